#pragma once

#include "core/decisions/entry_state.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace stillgreen {

/// Whether a premise still holds. Unverifiable comes first, so that a value nobody filled in never reads as
/// current.
enum class Freshness { Unverifiable, Current, StaleSource, StaleReasoning };

constexpr auto namesOf(Freshness /*tag*/) {
    return nameList("UNVERIFIABLE", "CURRENT", "STALE_SOURCE", "STALE_REASONING");
}

constexpr bool isStale(Freshness state) {
    return state >= Freshness::StaleSource;
}

/// The worse of two states. Stale is worse than unverifiable, which is worse than current.
constexpr Freshness worseOf(Freshness left, Freshness right) {
    if (left == Freshness::Current)
        return right;
    if (right == Freshness::Current)
        return left;
    return std::max(left, right);
}

/// A root cause: a premise that does not hold or cannot be verified, with the path to it from the premise
/// that was asked about. The causes of one evaluation share their storage, so each is small however long its
/// path is.
class Cause {
public:
    const Premise& premise() const { return premiseAt(trails_->troubles[step().trouble].node); }
    const Finding& finding() const { return trails_->troubles[step().trouble].finding; }

    /// The number of steps on a shortest path from the premise that was asked about to this cause.
    std::size_t depth() const { return step().height; }
    /// The premises on that shortest path, including both ends. A path of over `longest` premises is cut to
    /// its start and the cause itself.
    std::vector<Premise> path(std::size_t longest = longestPath) const;
    /// The number of premises that `path` leaves out.
    std::size_t omitted(std::size_t longest = longestPath) const {
        return depth() - std::min(depth(), longest - 1);
    }

    static constexpr std::size_t longestPath = 100;

private:
    friend class PremiseGraph;

    struct Trouble {
        std::uint32_t node = 0;
        Finding finding;
    };

    /// One step of carrying a trouble up the graph. `from` is the position of the previous step.
    struct Step {
        std::uint32_t trouble = 0;
        std::uint32_t node = 0;
        std::size_t from = 0;
        std::size_t height = 0;
    };

    struct Trails {
        std::vector<Trouble> troubles;
        std::vector<Step> steps;
        /// By node, for the nodes that a trouble reached.
        std::unordered_map<std::uint32_t, Premise> premises;
    };

    Cause(std::shared_ptr<const Trails> trails, std::size_t step) : trails_(std::move(trails)), step_(step) {}

    const Step& step() const { return trails_->steps[step_]; }
    const Premise& premiseAt(std::uint32_t node) const { return trails_->premises.at(node); }

    std::shared_ptr<const Trails> trails_;
    std::size_t step_;
};

/// The state of one of the premises that were asked about.
struct PremiseStatus {
    Premise premise;
    Freshness state = Freshness::Unverifiable;
    std::vector<Cause> causes; ///< Sorted with the stale ones first, then by greatest confidence.
    std::size_t premises = 0;  ///< For a decision, the number of its direct premises.
    std::size_t brokenPremises = 0;
};

/// The graph of everything that some premises rest on, with one node for each premise. Every check of
/// freshness goes through it. It reads no clock and no source, and refers to the EntryState, which must
/// outlive it.
class PremiseGraph {
public:
    /// A premise keeps no more causes than this, so that the work stays linear in the size of the graph.
    static constexpr std::size_t maxCauses = 256;

    PremiseGraph(const EntryState& entryState, std::vector<Premise> asked);
    PremiseGraph(const PremiseGraph&) = delete;
    PremiseGraph& operator=(const PremiseGraph&) = delete;

    /// The graph's premises of one kind. The caller has to check the lanes, records and observations, and
    /// pass the findings to `evaluate`.
    std::vector<Premise> reached(PremiseKind kind) const;

    /// The status of each premise that was asked about and is not current, in the order asked. A lane, a
    /// record or an observation that is not in `findings` is unverifiable.
    std::vector<PremiseStatus> evaluate(const std::map<Premise, Finding>& findings) const;

    /// The labels of all the graph's decisions that are stale, with those that others rest on first.
    std::vector<std::string> staleDecisions(const std::map<Premise, Finding>& findings) const;

private:
    struct Node {
        const Premise* premise = nullptr;
        const Decision* decision = nullptr; ///< Null unless the premise is a decision that still stands.
        std::vector<std::uint32_t> parents;
        bool beingVisited = false;
        bool closesCycle = false;
    };
    class Propagation;

    /// Finds or adds the node of `premise`. Returns its position, and whether it was added.
    std::pair<std::uint32_t, bool> nodeFor(const Premise& premise);
    void descendFrom(std::uint32_t top);
    std::optional<Finding> troubleOf(const Node& node, const std::map<Premise, Finding>& findings) const;

    struct ByValue {
        std::size_t operator()(const Premise* premise) const { return std::hash<std::string>()(premise->id); }
        bool operator()(const Premise* left, const Premise* right) const { return *left == *right; }
    };

    const EntryState& entryState_;
    std::vector<Premise> asked_;
    std::vector<std::uint32_t> tops_;
    std::vector<Node> nodes_;
    std::unordered_map<const Premise*, std::uint32_t, ByValue, ByValue> positions_;
};

} // namespace stillgreen
