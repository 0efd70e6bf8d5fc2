#pragma once

#include "core/reconcile/fleet.h"
#include "snapshots/importers/poll_rules.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace stillgreen::importers {

/// The events that several imported files give together.
struct Joined {
    std::vector<Event> events;
    std::size_t known = 0; ///< The number of things left out of `events` because the ledger has them.
    /// To be stored for later imports. They decide no verdict themselves.
    std::vector<ListingRead> listings;
    std::vector<Reading> readings;
    Instant capturedAt = distantPast; ///< The latest capture time among the files.
    std::optional<Instant> ownInstant;
};

/// Queries for what a ledger already holds. The defaults answer as an empty ledger would.
struct KnownLanes {
    std::function<Result<std::vector<Alias>>()> aliases = [] { return std::vector<Alias>(); };
    /// Reads `lanes`, with the events that are needed to judge them from `from` on.
    std::function<Result<Fleet>(const std::vector<std::string>& lanes, Instant from)> fleet =
        [](const std::vector<std::string>&, Instant) { return Fleet(); };
    std::function<Result<std::vector<std::string>>()> withoutRuns = [] { return std::vector<std::string>(); };
    std::function<Result<std::vector<ListingRead>>(Instant from)> listings = [](Instant) {
        return std::vector<ListingRead>();
    };
    /// Every doubt, under its lane's current id.
    std::function<Result<std::vector<Doubt>>()> doubts = [] { return std::vector<Doubt>(); };
    std::function<Result<std::vector<IncompleteInput>>()> incompleteInputs = [] {
        return std::vector<IncompleteInput>();
    };
};

/// Turns imported files into events, with each job's schedule and history on one lane. Unscheduled work is
/// left out. Fails, with the reasons, if the files together give nothing.
[[nodiscard]] Result<Joined> join(std::vector<ImportedFile> files, const KnownLanes& ledger = {},
                                  PollRules* poll = nullptr);

} // namespace stillgreen::importers
