#pragma once

#include "core/decisions/entry_state.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace stillgreen {

/// Best first, but for the default: a value nobody filled in never reads as current.
enum class Freshness { Unverifiable, Current, StaleSource, StaleReasoning };

constexpr auto namesOf(Freshness /*tag*/) {
    return nameList("UNVERIFIABLE", "CURRENT", "STALE_SOURCE", "STALE_REASONING");
}

constexpr bool isStale(Freshness state) {
    return state >= Freshness::StaleSource;
}

/// Stale outranks unverifiable, which outranks current.
constexpr Freshness worseOf(Freshness left, Freshness right) {
    return left == Freshness::Current ? right : right == Freshness::Current ? left : std::max(left, right);
}

/// A premise at the bottom of the graph that does not hold, or cannot be verified. The causes of one
/// evaluation share their paths and findings, so each is small however deep it lies.
class Cause {
public:
    const Premise& premise() const { return premiseAt(trails_->troubles[step().trouble].node); }
    const Finding& finding() const { return trails_->troubles[step().trouble].finding; }

    /// How many steps a shortest way takes, from what was asked about down to that premise.
    std::size_t depth() const { return step().height; }
    /// That way, with both of its ends. One of over `longest` premises loses those before its last.
    std::vector<Premise> path(std::size_t longest = longestPath) const;
    /// How many those are.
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

    /// A trouble arriving at a node.
    struct Step {
        std::uint32_t trouble = 0;
        std::uint32_t node = 0;
        std::size_t from = 0;
        std::size_t height = 0;
    };

    struct Trails {
        std::vector<Trouble> troubles;
        std::vector<Step> steps;
        std::unordered_map<std::uint32_t, Premise> premises; ///< Of the nodes that a trouble reached.
    };

    Cause(std::shared_ptr<const Trails> trails, std::size_t step) : trails_(std::move(trails)), step_(step) {}

    const Step& step() const { return trails_->steps[step_]; }
    const Premise& premiseAt(std::uint32_t node) const { return trails_->premises.at(node); }

    std::shared_ptr<const Trails> trails_;
    std::size_t step_;
};

/// How one of the premises that were asked about stands.
struct PremiseStatus {
    Premise premise;
    Freshness state = Freshness::Unverifiable;
    std::vector<Cause> causes; ///< The stale ones first, the most confident first.
    std::size_t premises = 0;  ///< Of a decision, those that it rests on directly.
    std::size_t brokenPremises = 0;
};

/// The one evaluator: everything that some premises rest on, each once. It reads no clock and no
/// source. It refers to the EntryState, which must outlive it.
class PremiseGraph {
public:
    /// A premise keeps no more causes than this, so that the work stays linear in the size of the graph.
    static constexpr std::size_t maxCauses = 256;

    PremiseGraph(const EntryState& entryState, std::vector<Premise> asked);
    PremiseGraph(const PremiseGraph&) = delete;
    PremiseGraph& operator=(const PremiseGraph&) = delete;

    /// Those of one kind that were reached. Lanes, records and observations are for the caller to check.
    std::vector<Premise> reached(PremiseKind kind) const;

    /// For each premise asked about that is not current, in their order. A lane, a record or an
    /// observation that has no finding is unverifiable.
    std::vector<PremiseStatus> evaluate(const std::map<Premise, Finding>& findings) const;

    /// The labels of the decisions that were asked about, or lie below, and have a stale premise.
    std::vector<std::string> staleDecisions(const std::map<Premise, Finding>& findings) const;

private:
    struct Node {
        const Premise* premise = nullptr;
        const Decision* decision = nullptr; ///< Only if it stands.
        std::vector<std::uint32_t> parents;
        bool beingVisited = false;
        bool closesCycle = false;
    };
    class Propagation;

    /// The node, and whether it is new.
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
