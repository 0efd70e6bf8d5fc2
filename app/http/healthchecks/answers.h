#pragma once

#include "core/json/writer.h"
#include "core/reconcile/fleet.h"

/// A lane's state, runs and history, as Healthchecks' API shows those of a check.
namespace stillgreen::web::healthchecks {

/// A check, without the fields that depend on the caller's key.
[[nodiscard]] Json checkJson(const Fleet& fleet, const Lane& lane, int version, Instant now);

/// What a caller who may not see a check's UUID addresses it by. It is no secret, and outlasts a rename.
[[nodiscard]] std::string uniqueKeyOf(const Lane& lane);

/// The start or the end of a run.
struct Ping {
    const Run* run = nullptr;
    Instant at;
    bool isStart = false;

    /// A run has one output, which counts as the body of its last ping.
    std::string_view body() const;
};

/// The lane's pings up to `now`, oldest first. The first has the number 1.
[[nodiscard]] std::vector<Ping> pingsOf(const Lane& lane, Instant now);

/// The newest of `pings`, newest first. `checkUrl` is the check's URL in the API.
[[nodiscard]] Json pingsJson(std::span<const Ping> pings, std::string_view checkUrl);

/// The changes of the check's status that lie in `span`, newest first. `fleet` has to hold the lane's whole
/// history.
[[nodiscard]] Json flipsJson(const Fleet& fleet, const Lane& lane, Span span, Instant now);

} // namespace stillgreen::web::healthchecks
