#include "app/lanes/answers.h"
#include "app/lanes/cautions.h"
#include "app/lanes/history.h"
#include "app/lanes/words.h"
#include "app/present/readings.h"
#include "core/base/text.h"
#include "core/json/array.h"

#include <fmt/core.h>

namespace stillgreen {
namespace {

/// A page names this many cautions or spans; the JSON has them all.
constexpr std::size_t maxListed = 10;

std::vector<std::string> capped(std::vector<std::string> items) {
    if (const std::size_t count = items.size(); count > maxListed + 1) {
        items.resize(maxListed);
        items.push_back(fmt::format("And {} more.", count - maxListed));
    }
    return items;
}

std::span<const Reading> readingsOf(const Status& status) {
    return status.readings ? *status.readings : std::span<const Reading>();
}

Page statusPage(const Status& status) {
    const Assessment& assessment = status.assessment;
    const Answers answers = answersFor(status);
    const std::string doubt = answers.naiveFlag.empty() ? "" : ", " + answers.naiveFlag;
    const bool replay = status.takenAt && *status.takenAt != assessment.asOf;

    Page page;
    page.heading(assessment.fleet->question)
        .line({fmt::format("As of {}, from {}{}", status.times.full(assessment.asOf), status.source,
                           replay ? " (a replay)" : ""),
               Tone::Muted})
        .table({.rows = {{"Naive",
                          nameOf(assessment.naive),
                          {"(" + answers.naiveSource + doubt + ")", Tone::Muted}},
                         {"Recency-only",
                          nameOf(assessment.recencyOnly()),
                          {"(the same, distrusted when stale)", Tone::Muted}},
                         {{"Governed", Tone::Strong},
                          {standingInWords(assessment.standing), toneOf(assessment.standing)},
                          "(" + answers.governed + ")"}}})
        .bullets("Why", answers.why());

    Page::Table lanes{{"State", "Lane", "Reason", "Receipt"}};
    for (const LaneVerdict* verdict : status.troubleFirst()) {
        lanes.rows.push_back({stateLine(verdict->reason), verdict->lane->labelAt(assessment.asOf),
                              laneDetail(*verdict, status.times)});
        if (status.takenAt)
            lanes.rows.back().emplace_back(verdict->deciding != nullptr ? verdict->deciding->recordId : "",
                                           Tone::Muted);
    }
    if (!status.takenAt)
        lanes.header.pop_back();

    page.table(std::move(lanes))
        .bullets("False green", capped(falseGreenInWords(status.falseGreen, status.times)))
        .bullets("Cautions", capped(messagesOf(cautionsFor(status))));
    for (const Reading& reading : readingsOf(status))
        if (isWorthTelling(reading))
            addReading(page, reading);
    return page.line(answers.holds);
}

Json dashboardJson(const Assessment& assessment) {
    const Dashboard* dashboard = assessment.dashboard;
    if (dashboard == nullptr)
        return nullptr;
    return {{"name", dashboard->name},
            {"verdict", nameOf(dashboard->verdict)},
            {"observedAt", toJson(dashboard->observedAt)},
            {"validUntil", toJson(dashboard->validity.until)},
            {"stale", assessment.dashboardIsStale()}};
}

Json lanesJson(const Status& status) {
    return json::arrayOf(status.troubleFirst(),
                         [&](const LaneVerdict* verdict) { return laneJson(*verdict, status.times); });
}

Json statusJson(const Status& status) {
    const Assessment& assessment = status.assessment;
    const Answers answers = answersFor(status);
    const auto cautionJson = [](const Caution& caution) -> Json {
        return {{"code", caution.code}, {"lane", textOrNull(caution.lane)}, {"message", caution.message}};
    };
    Json answer{{"question", assessment.fleet->question},
                {"asOf", toJson(assessment.asOf)},
                {"naiveVerdict", nameOf(assessment.naive)},
                {"recencyVerdict", nameOf(assessment.recencyOnly())},
                {"governedVerdict", nameOf(assessment.governed())},
                {"standing", nameOf(assessment.standing)},
                {"headline", answers.governed},
                {"holdsUntil", toJson(unlessNever(assessment.holdsUntil))},
                {"why", answers.why()},
                {"cautions", json::arrayOf(cautionsFor(status), cautionJson)},
                {"falseGreen", status.takenAt ? json::arrayOf(status.falseGreen) : Json()},
                {"dashboard", dashboardJson(assessment)},
                {"lanes", lanesJson(status)}};
    if (std::ranges::any_of(readingsOf(status), isWorthTelling))
        answer["files"] = json::arrayOf(readingsOf(status));
    return answer;
}

} // namespace

Report report(const Status& status) {
    return {[&] { return statusPage(status); }, [&] { return statusJson(status); },
            [&] {
                return csvOf(lanesJson(status),
                             nameList("id", "label", "state", "reason", "detail", "running", "outcome",
                                      "dueAt", "nextDueAt", "lastSuccessAt", "holdsUntil"));
            }};
}

} // namespace stillgreen
