#pragma once

#include "app/workspace/workspace.h"

namespace stillgreen {

/// Picks lanes. A lane has to match one item of each list that is not empty.
struct LaneSelector {
    std::vector<std::string> lanes; ///< Ids or shell patterns. `*` matches a slash too.
    std::vector<std::string> tags;
    std::vector<std::string> owners;

    bool isEmpty() const { return lanes.empty() && tags.empty() && owners.empty(); }
    /// Whether the selector lists only ids, so that no change of settings can change what it picks.
    bool isFixed() const;
    bool matches(const std::string& id, const LaneSettings& settings) const;
};

[[nodiscard]] bool isLanePattern(std::string_view text);

/// The ids that `selector` picks at `asOf`, in order, or none if it is empty. Picking nothing is a problem,
/// and so is an item that matches no lane: a typing error must not read as all clear.
[[nodiscard]] Result<std::vector<std::string>> selectLanes(const Workspace& workspace,
                                                           const LaneSelector& selector, Instant asOf);

} // namespace stillgreen
