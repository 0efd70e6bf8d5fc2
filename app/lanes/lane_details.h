#pragma once

#include "app/lanes/runs.h"
#include "app/present/advice.h"

namespace stillgreen {

/// Everything that `lane show` reports about one lane.
struct LaneDetails {
    struct Setting {
        std::string key;
        std::string json;   ///< The setting's value, as JSON text.
        std::string origin; ///< `default`, `declared`, `lanes file`, `import` or `set`.
        std::string by;     ///< The file's name, or the system that was imported.
        std::optional<Instant> at;
    };

    Status status; ///< The status of the lane, its inputs and the lanes that need it.
    LaneVerdict verdict;
    std::vector<Setting> settings;
    std::vector<std::string> neededBy;
    std::vector<Instant> dueTimes;
    RunPage runs;
    /// For a lane with no schedule, a command that sets one which fits its recent runs. May be empty.
    std::string scheduleOffer;
    Advice advice; ///< `detailsOf` leaves this empty, for its caller to fill in.
};

/// The details of the one lane that `query` names. From a ledger it reads only that lane, its inputs and the
/// lanes that need it.
[[nodiscard]] Result<LaneDetails> detailsOf(const Workspace& workspace, const StatusQuery& query);

[[nodiscard]] Report report(const LaneDetails& details);

} // namespace stillgreen
