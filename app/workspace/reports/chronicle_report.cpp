#include "app/workspace/chronicle.h"
#include "app/workspace/reports/shapes.h"
#include "app/workspace/words/lanes.h"
#include "core/json/array.h"

#include <fmt/core.h>

namespace stillgreen {
namespace {

Page chroniclePage(const Chronicle& chronicle) {
    constexpr std::size_t maxChanges = 20;
    const History& history = chronicle.history;
    const Times& times = chronicle.times;
    Page page;
    page.line({fmt::format("From {} to {}", times.full(history.from), times.full(history.to)), Tone::Muted});

    for (const auto& [lane, changes] : history.lanes) {
        Page::Table table;
        const std::size_t first = changes.size() - std::min(changes.size(), maxChanges);
        for (std::size_t index = first; index < changes.size(); ++index) {
            const auto& [at, reason] = changes[index];
            const Instant until = index + 1 < changes.size() ? changes[index + 1].at : history.to;
            table.rows.push_back({"  " + times.brief(at),
                                  reason ? stateLine(*reason) : Line("retired", Tone::Muted),
                                  reason ? reasonInWords(*reason) : "",
                                  {"for " + lengthInWords(until - at), Tone::Muted}});
        }
        page.heading(lane->labelAt(history.to) +
                     (first > 0 ? fmt::format(" (the last {} of {} changes; --json has all)", maxChanges,
                                              changes.size())
                                : ""))
            .table(std::move(table));
    }
    page.bullets("False green", falseGreenInWords(history.falseGreen, times));
    if (history.falseGreen.empty())
        page.line(history.lanes.empty() ? "There were no lanes."
                                        : "The naive answer was never falsely green.");
    return page;
}

Json changeJson(const LaneChange& change) {
    return {{"at", toJson(change.at)},
            {"state", change.reason ? Json(nameOf(stateOf(*change.reason))) : Json()},
            {"reason", change.reason ? nameOf(*change.reason) : "retired"}};
}

std::string chronicleCsv(const History& history) {
    Json rows = Json::array();
    for (const auto& [lane, changes] : history.lanes) {
        for (std::size_t index = 0; index < changes.size(); ++index) {
            rows.push_back(changeJson(changes[index]));
            rows.back().update(
                {{"lane", lane->id()},
                 {"label", lane->labelAt(history.to)},
                 {"until", toJson(index + 1 < changes.size() ? changes[index + 1].at : history.to)}});
        }
    }
    return csvOf(rows, nameList("lane", "label", "at", "until", "state", "reason"));
}

Json chronicleJson(const Chronicle& chronicle) {
    const History& history = chronicle.history;
    const auto historyJson = [&](const LaneHistory& each) -> Json {
        return {{"id", each.lane->id()},
                {"label", each.lane->labelAt(history.to)},
                {"changes", json::arrayOf(each.changes, changeJson)}};
    };
    return {{"from", toJson(history.from)},
            {"to", toJson(history.to)},
            {"lanes", json::arrayOf(history.lanes, historyJson)},
            {"falseGreen", json::arrayOf(history.falseGreen)}};
}

} // namespace

Report report(const Chronicle& chronicle) {
    return {[&] { return chroniclePage(chronicle); }, [&] { return chronicleJson(chronicle); },
            [&] { return chronicleCsv(chronicle.history); }};
}

} // namespace stillgreen
