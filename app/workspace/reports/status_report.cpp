#include "app/workspace/reports/shapes.h"
#include "app/workspace/words/answers.h"
#include "app/workspace/words/cautions.h"
#include "app/workspace/words/lanes.h"
#include "app/workspace/words/readings.h"
#include "core/base/text.h"
#include "core/json/array.h"
#include "snapshots/diagnostic/draft.h"
#include "snapshots/tables/rows.h"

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

Json laneJson(const LaneVerdict& verdict, const Times& times) {
    const Run* deciding = verdict.deciding;
    const Run* success = verdict.lane->lastSuccessBy(times.asOf);
    return {{"id", verdict.lane->id()},
            {"label", verdict.lane->labelAt(times.asOf)},
            {"state", nameOf(verdict.state())},
            {"reason", nameOf(verdict.reason)},
            {"detail", laneDetail(verdict, times)},
            {"running", verdict.running()},
            {"outcome", deciding != nullptr ? Json(nameOf(deciding->outcome)) : Json()},
            {"dueAt", toJson(verdict.dueAt)},
            {"nextDueAt", toJson(verdict.nextDueAt)},
            {"lastSuccessAt", success != nullptr ? toJson(success->endedAt) : Json()},
            {"holdsUntil", toJson(unlessNever(verdict.holdsUntil))},
            {"evidenceRecordId", deciding != nullptr ? Json(receiptId(*deciding)) : Json()}};
}

Json toJson(const FalseGreen& falseGreen) {
    return {{"from", toJson(falseGreen.span.from)},
            {"to", toJson(falseGreen.span.to)},
            {"ongoing", falseGreen.ongoing},
            {"lanes", falseGreen.lanes}};
}

Line stateLine(Reason reason) {
    return {stateInWords(stateOf(reason)), toneOf(reason)};
}

std::vector<std::string> falseGreenInWords(std::span<const FalseGreen> spans, const Times& times) {
    std::vector<std::string> lines;
    for (const auto& [span, lanes, ongoing] : spans)
        lines.push_back(fmt::format("{} to {} ({}{}): {}", times.brief(span.from), times.brief(span.to),
                                    lengthInWords(span.to - span.from), ongoing ? ", and counting" : "",
                                    listed(lanes)));
    return lines;
}

std::string csvOf(const Json& objects, std::span<const std::string_view> keys) {
    std::string text = tables::csvLine(std::vector<std::string>(keys.begin(), keys.end()));
    for (const Json& object : objects) {
        std::vector<std::string> cells;
        for (const std::string_view key : keys) {
            const Json& value = object.at(std::string(key));
            cells.push_back(value.is_string() ? printable(value.get<std::string>())
                            : value.is_null() ? ""
                                              : value.dump());
        }
        text += tables::csvLine(cells);
    }
    return text;
}

Report report(const Status& status) {
    return {[&] { return statusPage(status); }, [&] { return statusJson(status); },
            [&] {
                return csvOf(lanesJson(status),
                             nameList("id", "label", "state", "reason", "detail", "running", "outcome",
                                      "dueAt", "nextDueAt", "lastSuccessAt", "holdsUntil"));
            }};
}

} // namespace stillgreen
