#pragma once

#include "app/decisions/audit_trail.h"
#include "app/decisions/staleness.h"
#include "app/present/status.h"
#include "app/present/subject.h"

namespace stillgreen {

/// A dependency graph of lanes, decisions and actions, laid out in layers for drawing. Each arrow goes from a
/// node to one in a later layer that depends on it.
struct SupportGraph {
    struct Node {
        std::string title;
        std::string detail;
        Tone tone = Tone::Muted;
        Subject subject;
        std::optional<Reason> reason; ///< Set only for a lane.
        std::size_t layer = 0;

        bool isBroken() const { return tone == Tone::Bad || tone == Tone::Warning; }
    };
    struct Arrow {
        std::size_t from = 0;
        std::size_t to = 0;
        bool isBroken = false; ///< Whether the node at `from` is broken.
    };

    std::vector<Node> nodes;
    std::vector<Arrow> arrows;
    std::size_t omitted = 0; ///< How many neighbouring nodes were left out for lack of room.
};

/// The graph around one lane: the lanes that it needs, and the lanes, decisions and guarded actions that rest
/// on it. The lane is the first node. `actions` must be newest first. If there are too many nodes to draw,
/// the broken ones are kept.
[[nodiscard]] SupportGraph graphAround(const LaneVerdict& verdict, const Status& status,
                                       const Staleness& staleness, std::span<const GuardedAction> actions);

/// The graph of the paths from a decision's first few broken premises to the decision.
[[nodiscard]] SupportGraph graphOfCauses(std::span<const Cause> causes);

/// The Subject to link to for a premise. Empty for a fact or an observation, which has no page.
[[nodiscard]] Subject subjectOf(const Premise& premise);

} // namespace stillgreen
