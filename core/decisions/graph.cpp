#include "core/decisions/graph.h"

namespace stillgreen {

std::vector<Premise> Cause::path(std::size_t longest) const {
    std::vector<Premise> premises;
    for (const Step* each = &step(); each->height > omitted(longest); each = &trails_->steps[each->from])
        premises.push_back(premiseAt(each->node));
    premises.push_back(premise());
    return premises;
}

/// Propagates each trouble, a premise that does not hold or cannot be verified, to every decision that rests
/// on it.
class PremiseGraph::Propagation {
public:
    Propagation(const PremiseGraph& graph, const std::map<Premise, Finding>& findings)
        : nodes_(graph.nodes_), reaches_(nodes_.size()), brokenPremises_(nodes_.size()) {
        for (std::uint32_t node = 0; node < nodes_.size(); ++node)
            if (auto finding = graph.troubleOf(nodes_[node], findings))
                troubles_.push_back({node, std::move(*finding)});
        // Take the most serious troubles first, since a premise keeps only `maxCauses` of them.
        std::ranges::stable_sort(troubles_, std::ranges::greater{}, [](const Trouble& each) {
            return std::pair(each.finding.answer(), each.finding.confidence);
        });
        for (std::uint32_t trouble = 0; trouble < troubles_.size(); ++trouble)
            carryUp(trouble);
        for (std::uint32_t node = 0; node < nodes_.size(); ++node)
            if (isStale(stateOf(node)))
                for (const std::uint32_t parent : nodes_[node].parents)
                    ++brokenPremises_[parent];
    }

    Freshness stateOf(std::uint32_t node) const {
        if (reaches_[node].empty())
            return Freshness::Current;
        if (troubles_[steps_[reaches_[node].front()].trouble].finding.answer() != Answer::Changed)
            return Freshness::Unverifiable;
        return nodes_[node].premise->kind == PremiseKind::Decision ? Freshness::StaleReasoning
                                                                   : Freshness::StaleSource;
    }

    PremiseStatus statusOf(std::uint32_t node) const {
        const Decision* decision = nodes_[node].decision;
        PremiseStatus status{*nodes_[node].premise,
                             stateOf(node),
                             {},
                             decision != nullptr ? decision->premises.size() : 0,
                             brokenPremises_[node]};
        for (const std::size_t step : reaches_[node])
            status.causes.push_back({trails_, step});
        return status;
    }

private:
    using Trouble = Cause::Trouble;
    using Step = Cause::Step;

    void carryUp(std::uint32_t trouble) {
        const auto arrive = [&](Step step) {
            std::vector<std::size_t>& reaches = reaches_[step.node];
            if (reaches.size() < maxCauses &&
                (reaches.empty() || steps_[reaches.back()].trouble != trouble)) {
                trails_->premises.try_emplace(step.node, *nodes_[step.node].premise);
                reaches.push_back(steps_.size());
                steps_.push_back(step);
            }
        };
        std::size_t next = steps_.size();
        for (arrive({trouble, troubles_[trouble].node}); next < steps_.size(); ++next)
            for (const std::uint32_t parent : nodes_[steps_[next].node].parents)
                arrive({trouble, parent, next, steps_[next].height + 1});
    }

    const std::vector<Node>& nodes_;
    std::shared_ptr<Cause::Trails> trails_ = std::make_shared<Cause::Trails>();
    std::vector<Trouble>& troubles_ = trails_->troubles;
    std::vector<Step>& steps_ = trails_->steps;
    std::vector<std::vector<std::size_t>> reaches_; ///< For each node, the steps that arrived there.
    std::vector<std::uint32_t> brokenPremises_;
};

PremiseGraph::PremiseGraph(const EntryState& entryState, std::vector<Premise> asked)
    : entryState_(entryState), asked_(std::move(asked)) {
    positions_.reserve(asked_.size());
    nodes_.reserve(asked_.size());
    for (const Premise& premise : asked_) {
        const auto [node, isNew] = nodeFor(premise);
        tops_.push_back(node);
        if (isNew)
            descendFrom(node);
    }
}

std::pair<std::uint32_t, bool> PremiseGraph::nodeFor(const Premise& premise) {
    const auto [position, isNew] = positions_.try_emplace(&premise, nodes_.size());
    if (isNew) {
        Node& node = nodes_.emplace_back(Node{&premise});
        if (premise.kind == PremiseKind::Decision && entryState_.stands(premise))
            node.decision = entryState_.decision(premise.id)->as<Decision>();
    }
    return {position->second, isNew};
}

// This depth-first search uses an explicit stack, because a chain of decisions may be as long as the ledger.
void PremiseGraph::descendFrom(std::uint32_t top) {
    std::vector<std::pair<std::uint32_t, std::size_t>> stack{{top, 0}};
    while (!stack.empty()) {
        const auto [node, done] = stack.back();
        const Decision* decision = nodes_[node].decision;
        const bool hasMore = decision != nullptr && done < decision->premises.size();
        nodes_[node].beingVisited = hasMore;
        if (!hasMore) {
            stack.pop_back();
            continue;
        }
        const Premise& premise = decision->premises[stack.back().second++];
        // Most premises are live facts, which cause no trouble and so need no node.
        if (premise.kind == PremiseKind::Fact && entryState_.stands(premise))
            continue;
        const auto [child, isNew] = nodeFor(premise);
        nodes_[child].parents.push_back(node);
        nodes_[child].closesCycle = nodes_[child].closesCycle || nodes_[child].beingVisited;
        if (isNew)
            stack.emplace_back(child, 0);
    }
}

std::vector<Premise> PremiseGraph::reached(PremiseKind kind) const {
    std::vector<Premise> premises;
    for (const Node& node : nodes_)
        if (node.premise->kind == kind)
            premises.push_back(*node.premise);
    return premises;
}

std::optional<Finding> PremiseGraph::troubleOf(const Node& node,
                                               const std::map<Premise, Finding>& findings) const {
    const Premise& premise = *node.premise;
    if (node.decision != nullptr && !node.closesCycle && !node.decision->premises.empty())
        return std::nullopt;
    if (node.decision != nullptr)
        return Finding{node.closesCycle ? FindingReason::Cycle : FindingReason::NoPremises, premise.id};
    if (premise.kind == PremiseKind::Fact || premise.kind == PremiseKind::Decision)
        return entryState_.stands(premise) ? std::nullopt : std::optional(entryState_.findingFor(premise));
    const auto found = findings.find(premise);
    if (found == findings.end())
        return Finding{premise.kind == PremiseKind::Unknown ? FindingReason::Missing
                                                            : FindingReason::NotChecked};
    return found->second.reason == FindingReason::Holds ? std::nullopt : std::optional(found->second);
}

std::vector<PremiseStatus> PremiseGraph::evaluate(const std::map<Premise, Finding>& findings) const {
    const Propagation spread(*this, findings);
    std::vector<PremiseStatus> troubled;
    for (const std::uint32_t top : tops_)
        if (spread.stateOf(top) != Freshness::Current)
            troubled.push_back(spread.statusOf(top));
    return troubled;
}

std::vector<std::string> PremiseGraph::staleDecisions(const std::map<Premise, Finding>& findings) const {
    const Propagation spread(*this, findings);
    std::vector<std::string> labels;
    // Go backwards, since the nodes added last are the deepest, and have to be decided again first.
    for (auto node = static_cast<std::uint32_t>(nodes_.size()); node-- > 0;)
        if (nodes_[node].decision != nullptr && isStale(spread.stateOf(node)))
            labels.push_back(nodes_[node].decision->label);
    return labels;
}

} // namespace stillgreen
