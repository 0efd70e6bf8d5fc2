#pragma once

#include "app/present/report.h"
#include "snapshots/read_options.h"

#include <any>

namespace stillgreen {

struct Operation;

/// What any request can say beside its own arguments.
struct Options {
    std::optional<Instant> asOf;
    /// How files are read. It also holds the request's clock, and the zone in which times are shown.
    ReadOptions reading{.now = clockNow()};
    /// The zone of a schedule that names none, where `local` is this machine's. If empty, it is UTC.
    std::string localZone;

    Format format = Format::Text;
    bool isOnTerminal = false;         ///< A person reads the answer on a terminal, so it may be folded.
    bool isForModel = false;           ///< A language model reads the answer, so it should be short.
    std::optional<std::int64_t> limit; ///< The most items that the list in a JSON answer may have.

    std::string server; ///< The URL at which the caller reaches the server, if there is one.

    // The command line acts on these itself: they set up its client, and say where its output goes.
    std::optional<std::string> db;
    std::string caFile;
    bool isInsecure = false;
    std::string output;

    Instant now() const { return reading.now; }
    Zone zone() const { return reading.zone.value_or(Zone()); }
    /// `asOf`, unless it was given as `now`.
    std::optional<Instant> fixedInstant() const { return asOf == now() ? std::nullopt : asOf; }
};

/// A request for any operation, in the form that a Client takes.
struct Request {
    const Operation* operation = nullptr;
    std::any arguments; ///< The operation's own struct.
    Options options;

    /// A request whose arguments all have their defaults. `operation` has to outlive it.
    [[nodiscard]] static Request blank(const Operation& operation, Options options = {});

    /// A request from a struct that names its operation, as in `Request::of(RetireLanes{.lane = "backup"})`.
    template <class Arguments>
    [[nodiscard]] static Request of(Arguments arguments, Options options = {}) {
        static const auto operation = Arguments::operation();
        return {&operation, std::move(arguments), std::move(options)};
    }

    template <class Arguments>
    Arguments& as() {
        return std::any_cast<Arguments&>(arguments);
    }
};

} // namespace stillgreen
