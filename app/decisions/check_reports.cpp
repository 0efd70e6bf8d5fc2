#include "app/decisions/guarding.h"
#include "app/decisions/ledger_premises.h"
#include "app/decisions/reports.h"
#include "app/decisions/staleness.h"
#include "app/decisions/words.h"
#include "app/present/phrases.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/json/array.h"
#include "core/time/duration.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

Freshness freshnessOf(const Premise& premise, const Finding& finding) {
    if (finding.answer() == Answer::Equivalent)
        return Freshness::Current;
    if (finding.answer() != Answer::Changed)
        return Freshness::Unverifiable;
    return premise.kind == PremiseKind::Decision ? Freshness::StaleReasoning : Freshness::StaleSource;
}

Json findingJson(const Premise& premise, const Finding& finding) {
    return {{"premise", storableReference(premise)},
            {"title", textOrNull(finding.title)},
            {"state", nameOf(freshnessOf(premise, finding))},
            {"reason", nameOf(finding.reason)},
            {"oldValue", textOrNull(finding.was)},
            {"newValue", textOrNull(finding.now)},
            {"changedAt", toJson(finding.changedAt)},
            {"detail", textOrNull(finding.detail)},
            {"probeMs", valueOrNull(finding.took, [](Duration took) { return took.count(); })}};
}

Json causesJson(std::span<const Cause> causes, const Times& times) {
    return json::arrayOf(causes, [&](const Cause& cause) {
        Json object = findingJson(cause.premise(), cause.finding());
        object["confidence"] = cause.finding().confidence;
        object["path"] = json::arrayOf(cause.path(), storableReference);
        object["omittedSteps"] = cause.omitted();
        object["message"] = causeInWords(cause, times);
        return object;
    });
}

/// One line per cause. A cause at a depth of `plainPath` or more also shows the path that leads to it.
std::vector<std::string> causeLines(std::span<const Cause> causes, const Times& times,
                                    std::size_t plainPath) {
    return transformed(causes, [&](const Cause& cause) {
        return causeInWords(cause, times) +
               (cause.depth() >= plainPath ? " [" + pathInWords(cause) + ']' : "");
    });
}

Freshness stateOf(const Premise& asked, const CheckResult& checked) {
    const auto found = std::ranges::find(checked.troubled, asked, &PremiseStatus::premise);
    return found != checked.troubled.end() ? found->state : Freshness::Current;
}

Json checkedJson(const CheckResult& checked) {
    const auto referenceJson = [&](const Premise& each) -> Json {
        return {{"reference", storableReference(each)}, {"state", nameOf(stateOf(each, checked))}};
    };
    const auto premiseJson = [](const auto& each) { return findingJson(each.first, each.second); };
    return {{"state", nameOf(checked.state())},
            {"asOf", toJson(checked.times.asOf)},
            {"holdsUntil", toJson(unlessNever(checked.holdsUntil()))},
            {"causes", causesJson(checked.causes(), checked.times)},
            {"references", json::arrayOf(checked.asked, referenceJson)},
            {"premises", json::arrayOf(checked.findings, premiseJson)},
            {"warnings", checked.warnings}};
}

Page checkedPage(const CheckResult& checked) {
    Page::Table asked;
    for (const Premise& premise : checked.asked)
        asked.rows.push_back({{nameOf(stateOf(premise, checked)), toneOf(stateOf(premise, checked))},
                              storableReference(premise)});
    Page::Table probes{{"Probed", "Answer", "Took"}};
    for (const auto& [premise, finding] : checked.probed())
        probes.rows.push_back({finding.title,
                               {nameOf(finding.answer()), toneOf(finding.answer())},
                               fmt::format("{} ms", finding.took->count())});
    return Page()
        .table(std::move(asked))
        .bullets("Why", causeLines(checked.causes(), checked.times, 1))
        .table(std::move(probes));
}

std::vector<std::string> currentLabels(const Staleness& staleness) {
    std::set<std::string> labels;
    for (const Entry* entry : staleness.checked.entryState->liveDecisions())
        labels.insert(entry->as<Decision>()->label);
    for (const auto* alerts : {&staleness.alerts, &staleness.earlier})
        for (const DecisionAlert& alert : *alerts)
            labels.erase(alert.decision.label);
    return {labels.begin(), labels.end()};
}

std::string headlineOf(const Staleness& staleness) {
    const std::size_t stale = staleness.staleCount();
    if (staleness.earlier.empty())
        return stalenessInWords(staleness.decisions, stale, staleness.alerts.size() - stale);
    return fmt::format("{} began after that commit, and {} before it",
                       counted(staleness.alerts.size(), "alert"), staleness.earlier.size());
}

Page stalenessPage(const Staleness& staleness, bool listsAll) {
    const Times& times = staleness.checked.times;
    Page::Table table{{"Decision", "State", "Priority", "What to do"}};
    for (const DecisionAlert& alert : staleness.alerts)
        table.rows.push_back({alert.decision.label,
                              {nameOf(alert.status.state), toneOf(alert.status.state)},
                              nameOf(alert.priority()),
                              recommendationInWords(alert.recommendation())});
    Page page;
    page.heading(headlineOf(staleness))
        .line({"As of " + times.full(times.asOf), Tone::Muted})
        .table(std::move(table));
    for (const DecisionAlert& alert : staleness.alerts) {
        std::vector<std::string> lines = causeLines(alert.status.causes, times, 2);
        lines.push_back(adviceInWords(alert));
        page.bullets(alert.decision.label + ": " + shortened(alert.decision.content, 200), std::move(lines));
    }
    if (listsAll)
        page.bullets("Current", currentLabels(staleness));
    return page;
}

Json alertJson(const DecisionAlert& alert, const Times& times,
               std::size_t mostCauses = PremiseGraph::maxCauses) {
    const std::span<const Cause> causes = alert.status.causes;
    return {{"label", alert.decision.label},
            {"id", alert.decision.id},
            {"content", alert.decision.content},
            {"state", nameOf(alert.status.state)},
            {"impact", alert.impact},
            {"priority", nameOf(alert.priority())},
            {"recommendation", nameOf(alert.recommendation())},
            {"advice", adviceInWords(alert)},
            {"causes", causesJson(causes.first(std::min(mostCauses, causes.size())), times)}};
}

void addWorstAlerts(Json& answer, const Staleness& staleness, std::size_t most) {
    constexpr std::size_t mostCauses = 2;
    const std::span<const DecisionAlert> alerts = staleness.alerts;
    for (std::size_t index = 0; index < std::min(most, alerts.size()); ++index) {
        answer["alerts"].push_back(alertJson(alerts[index], staleness.checked.times, mostCauses));
        if (const std::size_t causes = alerts[index].status.causes.size(); causes > mostCauses)
            answer["omitted"][fmt::format("/alerts/{}/causes", index)] = causes - mostCauses;
    }
    if (alerts.size() > most)
        answer["omitted"]["/alerts"] = alerts.size() - most;
}

/// The JSON of a staleness report, with its `alerts` left empty for the caller to fill.
Json outlineOf(const Staleness& staleness, StalenessView view) {
    const Times& times = staleness.checked.times;
    const std::size_t stale = staleness.staleCount();
    Json object{{"state", nameOf(staleness.wholeState())},
                {"asOf", toJson(times.asOf)},
                {"holdsUntil", toJson(unlessNever(staleness.checked.holdsUntil()))},
                {"headline", headlineOf(staleness)},
                {"decisions", staleness.decisions},
                {"earlier", staleness.earlier.size()},
                {"counts",
                 {{"stale", stale},
                  {"unverifiable", staleness.alerts.size() - stale},
                  {"current", staleness.decisions - staleness.alerts.size() - staleness.earlier.size()}}},
                {"alerts", Json::array()},
                {"warnings", staleness.checked.warnings}};
    if (view.listsAll)
        object["current"] = currentLabels(staleness);
    return object;
}

Json stalenessJson(const Staleness& staleness, StalenessView view) {
    Json object = outlineOf(staleness, view);
    if (view.mostAlerts)
        addWorstAlerts(object, staleness, *view.mostAlerts);
    else
        object["alerts"] = json::arrayOf(staleness.alerts, [&](const DecisionAlert& alert) {
            return alertJson(alert, staleness.checked.times);
        });
    return object;
}

void writeStaleness(const Staleness& staleness, StalenessView view, json::PrettyWriter& writer) {
    const Json outline = outlineOf(staleness, view);
    writer.object([&] {
        for (const auto& member : outline.items()) {
            if (member.key() == "alerts")
                writer.key("alerts").arrayOf(staleness.alerts, [&](const DecisionAlert& alert) {
                    return alertJson(alert, staleness.checked.times);
                });
            else
                writer.key(member.key()).value(member.value());
        }
    });
}

std::vector<std::string> toReplan(const Ruling& ruling) {
    return ruling.policy == Policy::Replan ? ruling.checked.toDecideAgain : std::vector<std::string>();
}

std::string_view rulingInWords(const Ruling& ruling) {
    if (!ruling.allowed)
        return "Blocked";
    if (ruling.approval)
        return "Approved";
    return ruling.state() == Freshness::Current ? "Allowed" : "Warning: running";
}

Page rulingPage(const Ruling& ruling) {
    if (ruling.served)
        return ruling.served->page;
    std::vector<Line> lines{Line(rulingInWords(ruling), ruling.allowed ? Tone::Warning : Tone::Bad)
                                .add(fmt::format(" {}: {}", ruling.action, nameOf(ruling.state())))};
    if (ruling.failure)
        lines.emplace_back("  - no ruling could be recorded: " + describe(*ruling.failure));
    for (const std::string& cause : causeLines(ruling.checked.causes(), ruling.checked.times, 1))
        lines.emplace_back("  - " + cause);
    if (const std::vector<std::string> labels = toReplan(ruling); !labels.empty())
        lines.emplace_back("Decide again: " + listed(labels));
    if (ruling.approval && !ruling.allowed)
        lines.emplace_back("To let it run once: stillgreen approve " + ruling.approval->id);
    return Page().paragraph(std::move(lines));
}

Json rulingJson(const Ruling& ruling) {
    if (ruling.served) {
        Json object = Json::parse(ruling.served->json);
        object["exitStatus"] = valueOrNull(ruling.exitStatus);
        return object;
    }
    Json object = checkedJson(ruling.checked);
    object.update({{"state", nameOf(ruling.state())},
                   {"allowed", ruling.allowed},
                   {"policy", nameOf(ruling.policy)},
                   {"action", ruling.action},
                   {"exitStatus", valueOrNull(ruling.exitStatus)},
                   {"replan", toReplan(ruling)},
                   {"approvalId", valueOrNull(ruling.approval, &Approval::id)}});
    if (ruling.failure)
        object["error"] = toJson(*ruling.failure);
    return object;
}

} // namespace

Report report(const CheckResult& checked) {
    return {[&] { return checkedPage(checked); }, [&] { return checkedJson(checked); }};
}

Report report(const Staleness& staleness, StalenessView view) {
    return {.page = [&, view] { return stalenessPage(staleness, view.listsAll); },
            .json = [&, view] { return stalenessJson(staleness, view); },
            .dot = [&] { return dotOf(staleness); },
            .writeJson = [&, view](json::PrettyWriter& writer) { writeStaleness(staleness, view, writer); }};
}

Report report(const Ruling& ruling) {
    return {[&] { return rulingPage(ruling); }, [&] { return rulingJson(ruling); }};
}

} // namespace stillgreen
