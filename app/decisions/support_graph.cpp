#include "app/decisions/support_graph.h"

#include "app/decisions/words.h"
#include "app/present/lane_words.h"
#include "app/present/phrases.h"

#include <algorithm>
#include <deque>
#include <fmt/format.h>
#include <map>
#include <set>

namespace stillgreen {
namespace {

/// Collects nodes by a key, and then gives each the first layer after all of its supports.
class GraphBuilder {
public:
    /// Adds `node` unless `key` is known. Returns the index of the key's node, and whether it is new.
    std::pair<std::size_t, bool> add(const std::string& key, SupportGraph::Node node) {
        const auto [found, isNew] = positions_.emplace(key, graph.nodes.size());
        if (isNew)
            graph.nodes.push_back(std::move(node));
        return {found->second, isNew};
    }

    bool has(const std::string& key) const { return positions_.contains(key); }

    void connect(std::size_t from, std::size_t to) {
        if (joined_.emplace(from, to).second)
            graph.arrows.push_back({from, to, graph.nodes[from].isBroken()});
    }

    SupportGraph finish() && {
        // Decisions that were imported can form a cycle, so the rounds are bounded.
        for (std::size_t round = 0; round < graph.nodes.size(); ++round)
            for (const SupportGraph::Arrow& arrow : graph.arrows)
                graph.nodes[arrow.to].layer =
                    std::min(graph.nodes.size() - 1,
                             std::max(graph.nodes[arrow.to].layer, graph.nodes[arrow.from].layer + 1));
        return std::move(graph);
    }

    SupportGraph graph;

private:
    std::map<std::string, std::size_t> positions_;
    std::set<std::pair<std::size_t, std::size_t>> joined_;
};

/// A decision's state and its first cause. The cause is named because it may lie outside the graph.
std::string troubleInWords(const PremiseStatus& status) {
    if (status.causes.empty())
        return std::string(freshnessInWords(status.state));
    const Cause& cause = status.causes.front();
    return fmt::format("{}: {} {}", freshnessInWords(status.state),
                       textOr(cause.finding().title, cause.premise().id),
                       findingReasonInWords(cause.finding().reason));
}

/// Every lane, decision and action that could be drawn, keyed by references such as `lane:backup`.
class Surroundings {
public:
    using Links = std::multimap<std::string, std::string>;

    Surroundings(const Status& status, const Staleness& staleness, std::span<const GuardedAction> actions)
        : status_(status) {
        for (const LaneVerdict& verdict : status.assessment.lanes)
            linkInputsOf(verdict);
        std::map<std::string_view, const PremiseStatus*> troubled;
        for (const DecisionAlert& alert : staleness.alerts)
            troubled[alert.decision.label] = &alert.status;
        for (const Entry* entry : staleness.checked.entryState->liveDecisions()) {
            const Decision& decision = *entry->as<Decision>();
            const std::string key = Premise{PremiseKind::Decision, decision.label}.reference();
            others_[key] = {decision.label, "decision · current", Tone::Good,
                            Subject::decision(decision.label)};
            if (const auto trouble = troubled.find(decision.label); trouble != troubled.end()) {
                others_[key].detail = troubleInWords(*trouble->second);
                others_[key].tone = toneOf(trouble->second->state);
            }
            for (const Premise& premise : decision.premises)
                dependants.emplace(keyOf(premise), key);
        }
        for (const GuardedAction& action : actions)
            if (action.at <= status.times.asOf)
                addAction(action);
    }

    SupportGraph::Node nodeFor(const std::string& key) const {
        if (const auto other = others_.find(key); other != others_.end())
            return other->second;
        const LaneVerdict& verdict = *lanes_.at(key);
        const Instant asOf = status_.times.asOf;
        SupportGraph::Node node{verdict.lane->labelAt(asOf),
                                fmt::format("lane · {}", reasonInWords(verdict.reason)),
                                toneOf(verdict.reason), Subject::lane(verdict.lane->id()), verdict.reason};
        if (isPausedInTrouble(verdict, asOf)) {
            node.detail += " in trouble";
            node.tone = Tone::Warning;
        }
        return node;
    }

    bool has(const std::string& key) const { return lanes_.contains(key) || others_.contains(key); }

    Links supports;
    Links dependants;

private:
    /// The key of a premise. A lane that is named by a former id gets the key of its current id.
    std::string keyOf(const Premise& premise) const {
        if (premise.kind == PremiseKind::Lane && currentIds_.contains(premise.id))
            return Premise{premise.kind, currentIds_.at(premise.id)}.reference();
        return Premise{premise.kind, premise.id}.reference();
    }

    static std::map<std::string, std::string> currentIdsIn(const Fleet& fleet) {
        std::map<std::string, std::string> ids;
        for (const LanePointer& lane : fleet.lanes)
            for (const std::string& former : lane->formerIds())
                ids[former] = lane->id();
        return ids;
    }

    void linkInputsOf(const LaneVerdict& verdict) {
        const std::string key = keyOf({PremiseKind::Lane, verdict.lane->id()});
        lanes_[key] = &verdict;
        std::vector<std::string> inputs = verdict.lane->settingsAt(status_.times.asOf).needs;
        if (const std::string_view source = verdict.lane->sourceIdAt(status_.times.asOf); !source.empty())
            inputs.emplace_back(source);
        for (const std::string& input : inputs) {
            supports.emplace(key, keyOf({PremiseKind::Lane, input}));
            dependants.emplace(keyOf({PremiseKind::Lane, input}), key);
        }
    }

    /// Adds an action unless it was added before, so that only its newest ruling is shown.
    void addAction(const GuardedAction& action) {
        const std::string key = "action:" + action.action;
        const std::string when = status_.times.brief(action.at);
        SupportGraph::Node node{action.action, "action · blocked " + when, Tone::Bad};
        if (action.allowed)
            node = {action.action, "action · allowed " + when, Tone::Muted};
        else if (!action.approval.empty())
            node.detail = "action · held for approval " + when;
        if (others_.emplace(key, node).second)
            for (const std::string& reference : action.references)
                dependants.emplace(keyOf(Premise::fromStored(reference)), key);
    }

    const Status& status_;
    std::map<std::string, std::string> currentIds_ = currentIdsIn(*status_.assessment.fleet);
    std::map<std::string, const LaneVerdict*> lanes_;
    std::map<std::string, SupportGraph::Node> others_;
};

/// Adds the nodes reachable from `start`, breadth first: those that it rests on if `upstream`, else those
/// that rest on it.
void spread(GraphBuilder& builder, const Surroundings& all, const std::string& start, bool upstream) {
    constexpr std::size_t mostEachWay = 20;
    const std::size_t most = builder.graph.nodes.size() + mostEachWay;
    const Surroundings::Links& links = upstream ? all.supports : all.dependants;
    for (std::deque<std::pair<std::string, std::size_t>> queue{{start, 0}}; !queue.empty();
         queue.pop_front()) {
        const auto [key, position] = queue.front();
        std::vector<std::pair<std::string, SupportGraph::Node>> neighbours;
        for (auto [link, last] = links.equal_range(key); link != last; ++link)
            if (all.has(link->second))
                neighbours.emplace_back(link->second, all.nodeFor(link->second));
        std::ranges::stable_partition(neighbours, [](const auto& each) { return each.second.isBroken(); });
        for (auto& [neighbour, node] : neighbours) {
            if (!builder.has(neighbour) && builder.graph.nodes.size() == most) {
                ++builder.graph.omitted;
                continue;
            }
            const auto [added, isNew] = builder.add(neighbour, std::move(node));
            if (upstream)
                builder.connect(added, position);
            else
                builder.connect(position, added);
            if (isNew)
                queue.emplace_back(neighbour, added);
        }
    }
}

} // namespace

SupportGraph graphAround(const LaneVerdict& verdict, const Status& status, const Staleness& staleness,
                         std::span<const GuardedAction> actions) {
    const Surroundings all(status, staleness, actions);
    const std::string key = Premise{PremiseKind::Lane, verdict.lane->id()}.reference();
    GraphBuilder builder;
    builder.add(key, all.nodeFor(key));
    spread(builder, all, key, true);
    spread(builder, all, key, false);
    return std::move(builder).finish();
}

SupportGraph graphOfCauses(std::span<const Cause> causes) {
    constexpr std::size_t mostCauses = 3;
    constexpr std::size_t mostLayers = 5;
    GraphBuilder builder;
    for (const Cause& cause : causes.first(std::min(causes.size(), mostCauses))) {
        const Finding& finding = cause.finding();
        const Tone tone = toneOf(finding.answer());
        std::vector<std::pair<std::string, SupportGraph::Node>> steps;
        for (const Premise& step : cause.path())
            steps.push_back({step.stored(), {step.id, "decision", tone, subjectOf(step)}});
        steps.back().second.title = textOr(finding.title, cause.premise().id);
        steps.back().second.detail =
            fmt::format("{} {}", nameOf(cause.premise().kind), findingReasonInWords(finding.reason));
        if (steps.size() > mostLayers) {
            const std::size_t hidden = steps.size() - mostLayers + 1 + cause.omitted();
            steps.erase(steps.begin() + mostLayers - 2, steps.end() - 2);
            steps[mostLayers - 2] = {"… " + steps.back().first,
                                     {fmt::format("{} more", hidden), "decisions", tone}};
        }
        std::optional<std::size_t> above;
        for (auto& [key, node] : steps) {
            const std::size_t position = builder.add(key, std::move(node)).first;
            if (above)
                builder.connect(position, *above);
            above = position;
        }
    }
    return std::move(builder).finish();
}

Subject subjectOf(const Premise& premise) {
    switch (premise.kind) {
    case PremiseKind::Lane: return Subject::lane(premise.id);
    case PremiseKind::Record: return Subject::record(premise.id);
    case PremiseKind::Decision: return Subject::decision(premise.id);
    default: return {};
    }
}

} // namespace stillgreen
