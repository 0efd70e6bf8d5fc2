#pragma once

#include "core/time/instant.h"

#include <memory>
#include <vector>

namespace stillgreen {

/// A stretch of time in which a zone's clocks keep one offset from UTC.
struct ZonePeriod {
    Span span{distantPast, never};
    Duration offset{0};

    LocalTime toLocal(Instant instant) const { return LocalTime{instant.time_since_epoch() + offset}; }
    Instant toInstant(LocalTime local) const { return Instant{local.time_since_epoch() - offset}; }
};

/// An IANA time zone. A cheap value that any thread may use; the default one is UTC.
class Zone {
public:
    Zone() = default;

    /// Loads a zone from `$TZDIR`, or else from the system's zone folder. The error for an unknown name
    /// suggests a similar one.
    [[nodiscard]] static Result<Zone> named(std::string_view name);

    /// This machine's zone, from `$TZ` or `/etc/localtime`.
    [[nodiscard]] static Result<Zone> local();

    /// The zone that a user names: one of IANA's, or `local` for this machine's.
    [[nodiscard]] static Result<Zone> called(std::string_view name) {
        return name == "local" ? local() : named(name);
    }

    const std::string& name() const;
    ZonePeriod periodAt(Instant instant) const;
    LocalTime toLocal(Instant instant) const { return periodAt(instant).toLocal(instant); }

    /// The instants at which the zone's clocks show `local`, in order: none in a skipped hour, two in a
    /// repeated one.
    std::vector<Instant> instantsAt(LocalTime local) const;

    /// The one instant that RFC 5545 means by `local`: the first of a repeated time, and for a skipped time
    /// the instant that it would have been without the change.
    Instant instantOf(LocalTime local) const;

private:
    struct Rules;
    std::shared_ptr<const Rules> rules_;
};

} // namespace stillgreen
