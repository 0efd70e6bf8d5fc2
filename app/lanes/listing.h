#pragma once

#include "app/present/status.h"
#include "app/workspace/lane_selector.h"

namespace stillgreen {

/// What somebody typed to narrow a list of lanes: `tag:etl owner:"Data Platform" db-* failed`.
struct LaneFilter {
    LaneSelector selector; ///< From `tag:`, `owner:`, `lane:`, and any word that is a pattern.
    std::vector<std::string> sources;
    /// Names or patterns. A lane has to be expected on one of them, or to have run on one lately.
    std::vector<std::string> hosts;
    /// Lower-case words, each of which must occur in a lane's id, label, tags, owner or state.
    std::vector<std::string> words;
    bool onlyProblems = false; ///< Keep only lanes in trouble, including those paused in trouble.

    [[nodiscard]] static LaneFilter parse(std::string_view text);
    /// Whether nothing was typed, so that at most `onlyProblems` narrows the list.
    bool isOnlyOfState() const {
        return selector.isEmpty() && sources.empty() && hosts.empty() && words.empty();
    }
    bool picks(const LaneVerdict& verdict, Instant asOf) const;
};

enum class Grouping { None, Tag, Owner, Source, Cause };

constexpr auto namesOf(Grouping /*tag*/) {
    return nameList("none", "tag", "owner", "source", "cause");
}

struct LaneGroup {
    std::string title; ///< Empty if the lanes are not grouped.
    std::vector<const LaneVerdict*> lanes;
    std::size_t inTrouble = 0;
    std::size_t pausedInTrouble = 0;
};

/// Filters and groups the lanes. Groups with trouble come first. Within a group the order is: work not done,
/// work in doubt, paused in trouble, the rest. By tag, a lane appears under each of its tags. By cause, it
/// appears under the cause that `triageOf` finds, or else under its own reason.
[[nodiscard]] std::vector<LaneGroup> listLanes(const Status& status, const LaneFilter& filter,
                                               Grouping grouping);

} // namespace stillgreen
