#include "app/present/answers.h"
#include "app/present/cautions.h"
#include "app/present/history.h"
#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "app/present/readings.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/json/array.h"
#include "core/reconcile/inputs.h"
#include "snapshots/diagnostic/draft.h"

#include <fmt/core.h>

#include <ranges>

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

struct ShownLane {
    const LaneVerdict* verdict;
    std::size_t depth = 0;
};

/// Orders lanes as a tree. Each troubled lane with no troubled input comes first, followed by the lanes that
/// depend on it. The other lanes come last.
std::vector<ShownLane> underTheirInputs(std::span<const LaneVerdict* const> verdicts, Instant asOf) {
    const NeedsGraph graph(transformed(verdicts, &LaneVerdict::lane));
    std::vector<std::vector<std::size_t>> readers(verdicts.size());
    std::vector<bool> isDownstream(verdicts.size());
    for (const std::size_t lane : graph.inputsFirst()) {
        for (const std::size_t input : graph.neededBy(lane, asOf)) {
            readers[input].push_back(lane);
            isDownstream[lane] =
                isDownstream[lane] || isDownstream[input] || isTrouble(verdicts[input]->state());
        }
    }

    std::vector<ShownLane> shown;
    std::vector<bool> isShown(verdicts.size());
    for (std::size_t first = 0; first < verdicts.size(); ++first) {
        if (isDownstream[first])
            continue;
        std::vector<std::pair<std::size_t, std::size_t>> stack{{first, 0}};
        while (!stack.empty()) {
            const auto [lane, depth] = stack.back();
            stack.pop_back();
            if (isShown[lane])
                continue;
            isShown[lane] = true;
            shown.push_back({verdicts[lane], depth});
            if (depth > 0 || isTrouble(verdicts[lane]->state()))
                for (const std::size_t reader : std::views::reverse(readers[lane]))
                    stack.emplace_back(reader, depth + 1);
        }
    }
    return shown;
}

void addLanes(Page& page, const Status& status, StatusView view) {
    constexpr std::size_t mostUnfolded = 30;
    constexpr std::size_t deepestIndent = 6;
    const Instant asOf = status.assessment.asOf;
    const std::vector<const LaneVerdict*> verdicts = status.troubleFirst();
    std::vector<ShownLane> shown;
    if (view.onTerminal)
        shown = underTheirInputs(verdicts, asOf);
    else
        shown = transformed(verdicts, [](const LaneVerdict* verdict) { return ShownLane{verdict}; });
    const bool foldsHealthy = view.onTerminal && verdicts.size() > mostUnfolded;
    const std::size_t folded = std::erase_if(shown, [&](const ShownLane& each) {
        const LaneState state = each.verdict->state();
        if (view.problemsOnly)
            return !isTrouble(state);
        return foldsHealthy && state == LaneState::Healthy && each.depth == 0;
    });

    Page::Table table{{"State", "Lane", "Reason"}};
    if (view.onTerminal)
        table.header.insert(table.header.begin() + 2, "When");
    if (status.takenAt)
        table.header.emplace_back("Receipt");
    for (const auto& [verdict, depth] : shown) {
        std::string indent;
        if (depth > 0)
            indent = std::string(2 * (std::min(depth, deepestIndent) - 1), ' ') + "└ ";
        std::vector<Line>& row = table.rows.emplace_back(
            std::vector<Line>{stateLine(verdict->reason), indent + verdict->lane->labelAt(asOf)});
        if (view.onTerminal)
            row.emplace_back(howLongAgo(*verdict, status.times));
        row.emplace_back(laneDetail(*verdict, status.times));
        const bool hasReceipt =
            verdict->state() == LaneState::Healthy || verdict->state() == LaneState::Attention;
        if (status.takenAt)
            row.emplace_back(hasReceipt ? textIfAny(verdict->deciding, receiptId) : "", Tone::Muted);
    }
    page.table(std::move(table));
    if (folded > 0)
        page.line({fmt::format("Not shown: {}. `stillgreen lane list` has them all.",
                               counted(folded, view.problemsOnly ? "other lane" : "healthy lane")),
                   Tone::Muted});
}

Page statusPage(const Status& status, StatusView view) {
    const Assessment& assessment = status.assessment;
    const Answers answers = answersFor(status);
    const std::string doubt = withPrefix(", ", answers.naiveFlag);
    std::string origin = fmt::format("As of {}, from {}", status.times.full(assessment.asOf), status.source);
    if (status.takenAt && *status.takenAt != assessment.asOf)
        origin += " (a replay)";

    Page page;
    page.heading(assessment.fleet->question)
        .line({origin, Tone::Muted})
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

    addLanes(page, status, view);
    page.bullets("False green",
                 capped(falseGreenInWords(status.falseGreen, status.times, assessment.fleet->horizon)))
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

Json lanesJson(const Status& status, StatusView view) {
    std::vector<const LaneVerdict*> lanes = status.troubleFirst();
    if (view.problemsOnly)
        lanes.resize(status.assessment.troubleCount());
    return json::arrayOf(lanes, [&](const LaneVerdict* verdict) { return laneJson(*verdict, status.times); });
}

Json statusJson(const Status& status, StatusView view) {
    const Assessment& assessment = status.assessment;
    const Answers answers = answersFor(status);
    const auto cautionJson = [](const Caution& caution) -> Json {
        return {{"code", caution.code}, {"lane", textOrNull(caution.lane)}, {"message", caution.message}};
    };
    Json answer{{"question", assessment.fleet->question},
                {"asOf", toJson(assessment.asOf)},
                {"naiveVerdict", nameOf(assessment.naive)},
                {"recencyVerdict", nameOf(assessment.recencyOnly())},
                {"governedVerdict", nameOf(assessment.standing)},
                {"standing", nameOf(assessment.standing)},
                {"headline", answers.governed},
                {"holdsUntil", toJson(unlessNever(assessment.holdsUntil))},
                {"why", answers.why()},
                {"cautions", json::arrayOf(cautionsFor(status), cautionJson)},
                {"falseGreen", status.takenAt ? json::arrayOf(status.falseGreen) : Json()},
                {"dashboard", dashboardJson(assessment)},
                {"lanes", lanesJson(status, view)}};
    if (std::ranges::any_of(readingsOf(status), isWorthTelling))
        answer["files"] = json::arrayOf(readingsOf(status));
    return answer;
}

} // namespace

Report report(const Status& status, StatusView view) {
    return {[&, view] { return statusPage(status, view); }, [&, view] { return statusJson(status, view); },
            [&, view] {
                return csvOf(lanesJson(status, view),
                             nameList("id", "label", "state", "reason", "detail", "running", "outcome",
                                      "dueAt", "nextDueAt", "lastSuccessAt", "holdsUntil"));
            }};
}

Json summaryJson(const Status& status) {
    // The summary is read by models, for which random-looking ids cost a token for about every two bytes.
    constexpr std::size_t mostBytes = 1100;
    const Assessment& assessment = status.assessment;
    Json counts = Json::object();
    for (const std::string_view state : allNames<LaneState>)
        counts[std::string(state)] = assessment.count(*fromName<LaneState>(state));
    Json summary{{"standing", nameOf(assessment.standing)},
                 {"headline", headlineOf(assessment)},
                 {"naiveVerdict", nameOf(assessment.naive)},
                 {"asOf", toJson(assessment.asOf)},
                 {"holdsUntil", toJson(unlessNever(assessment.holdsUntil))},
                 {"counts", std::move(counts)},
                 {"healthyOnAgentsWord", assessment.healthyByAgent},
                 {"moreTrouble", assessment.troubleCount()},
                 {"trouble", Json::array()}};
    for (const LaneVerdict* verdict : status.troubleFirst()) {
        if (!isTrouble(verdict->state()) || summary["trouble"].size() == lanesInSummary)
            break;
        Json lane{{"id", shortened(verdict->lane->id(), 120)},
                  {"reason", nameOf(verdict->reason)},
                  {"detail", shortened(laneDetail(*verdict, status.times), 80)}};
        if (json::compact(summary).size() + json::compact(lane).size() >= mostBytes)
            break;
        summary["trouble"].push_back(std::move(lane));
    }
    summary["moreTrouble"] = assessment.troubleCount() - summary["trouble"].size();
    return summary;
}

} // namespace stillgreen
