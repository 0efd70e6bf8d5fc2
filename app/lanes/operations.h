#pragma once

#include "app/operation/status_query.h"

/// The lanes feature: the operations that declare and change lanes, and that report on them.
namespace stillgreen {

[[nodiscard]] Operations statusOperations();
[[nodiscard]] Operations laneOperations();
[[nodiscard]] Operations undoOperations();
[[nodiscard]] Operations fleetOperations();
[[nodiscard]] Operations keyOperations();
[[nodiscard]] Operations snapshotOperations();

/// The arguments of `history` and `stats`.
struct LanesOverTime {
    std::vector<std::string> files;
    LaneSelector selector;
    std::optional<Instant> from;
    std::optional<Instant> to;

    /// The lanes, judged at the end of the span.
    [[nodiscard]] Result<LaneSelection> selection(const Context& context) const {
        LaneSelection selected = TRY(selectFrom(selector, context, files));
        if (to)
            selected.query.asOf = to;
        return selected;
    }
};

/// Which lanes a change is for, and when it takes effect. Exactly one of `lane` and `selector` is given.
struct ChangedLanes {
    std::string lane;
    LaneSelector selector;
    std::optional<Instant> at;
};

struct ReportRun {
    Run run; ///< Its `lane` is the dashboard's name, for a dashboard. Its outcome is taken from `outcome`.
    std::string outcome;
    bool isDashboard = false;
    std::optional<Duration> validFor;
    std::vector<std::string> metrics;

    static Operation operation();
};

struct DeclareLane {
    std::string lane;
    SettingsPatch settings;
    std::optional<Instant> at;
    std::string system; ///< The system whose rules the lane follows. It has no flag and no JSON key.

    static Operation operation();
};

struct SetLanes {
    ChangedLanes lanes;
    /// With no `lanes.lane`, its tags and its owner pick the lanes, as `--tag` and `--owner` do elsewhere.
    SettingsPatch settings;
    std::vector<std::string> unset;
    std::vector<std::string> newTags;
    std::vector<std::string> addedTags;
    std::vector<std::string> removedTags;
    std::string newOwner;

    static Operation operation();
};

struct ListLanes {
    LaneSelector selector;
    bool withUrls = false;

    static Operation operation();
};

struct RenameLane {
    std::string from;
    std::string to;

    static Operation operation();
};

struct PauseLanes {
    ChangedLanes lanes;
    std::optional<Instant> from;
    std::optional<Instant> until;
    std::optional<Duration> length;
    std::string note;
    std::string source; ///< The system whose rules end the pause. It has no flag and no JSON key.

    static Operation operation();
};

struct ResumeLanes {
    ChangedLanes lanes;
    bool cancelsPlanned = false;
    bool keepsPlanned =
        false; ///< If no pause of `lanes.lane` is in force, it fails and cancels no planned one.

    static Operation operation();
};

struct RetireLanes {
    ChangedLanes lanes;
    std::string host;
    std::string note;

    static Operation operation();
};

struct ShowSchedule {
    std::string lane;
    SettingsPatch settings;
    std::optional<Instant> after;
    std::optional<Instant> before;
    std::size_t count = 5;

    static Operation operation();
};

} // namespace stillgreen
