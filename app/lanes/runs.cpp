#include "app/lanes/runs.h"

#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "app/present/run_views.h"
#include "core/json/array.h"
#include "core/reconcile/run_verdict.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

/// The instant by which a run is ordered: its end, or its start while it is open.
Instant placeOf(const Run& run, Instant asOf) {
    return run.isOpenAt(asOf) ? run.anchor() : *run.endedAt;
}

/// Where a page begins: at the instant `at`, after the first `passed` runs of that same instant.
struct RunCursor {
    Instant at;
    std::size_t passed = 0;
};

Result<RunCursor> cursorFrom(std::string_view text) {
    const std::size_t joint = text.rfind('_');
    const Result<Instant> at = parseInstant(text.substr(0, joint));
    const auto passed = parseInteger(text.substr(joint + 1));
    if (!at || !passed || *passed < 0)
        return fail({.message = "expected the `next` of an earlier page, found " + inQuotes(text),
                     .where = {.path = "--page"}});
    return RunCursor{*at, static_cast<std::size_t>(*passed)};
}

void sortNewestFirst(std::vector<const Run*>& runs, Instant asOf) {
    std::ranges::stable_sort(runs, std::ranges::greater{},
                             [&](const Run* run) { return placeOf(*run, asOf); });
}

Json runJson(const Run& run, Instant asOf) {
    // A run that is open at `asOf` shows nothing of how it ends later.
    const Run unfinished;
    const bool isOpen = run.isOpenAt(asOf);
    const Run& ended = isOpen ? unfinished : run;
    const auto length = isOpen ? std::nullopt : measureOf(run, Condition::duration);
    Json metrics = Json::object();
    for (const auto& [name, value] : ended.metrics)
        metrics[name] = numberJson(value);
    return {{"lane", run.lane},
            {"run", textOrNull(run.id)},
            {"outcome", isOpen ? Json() : Json(nameOf(run.outcome))},
            {"startedAt", toJson(run.startedAt)},
            {"endedAt", toJson(ended.endedAt)},
            {"scheduledAt", toJson(run.scheduledAt)},
            {"durationSeconds", valueOrNull(length, numberJson)},
            {"exitCode", valueOrNull(ended.exitCode)},
            {"host", textOrNull(run.host)},
            {"manual", run.manual},
            {"via", textOrNull(run.via)},
            {"metrics", std::move(metrics)},
            {"summary", textOrNull(ended.summary)},
            {"url", textOrNull(run.url)},
            {"hasOutput", !ended.output.empty()}};
}

/// Whether the run has the host and the outcome that `query` asks for.
bool passesRunFilters(const Run& run, const RunQuery& query, Instant asOf) {
    if (!query.host.empty() && query.host != run.host)
        return false;
    if (run.isOpenAt(asOf))
        return !query.outcome;
    return !query.onlyOpen && query.outcome.value_or(run.outcome) == run.outcome;
}

} // namespace

Result<RunPage> runsOf(const Workspace& workspace, const RunQuery& query) {
    const Instant asOf = workspace.instant(query.lanes.asOf, query.lanes.now);
    RunCursor cursor{std::min(asOf, query.to)};
    if (!query.page.empty())
        cursor = TRY(cursorFrom(query.page));
    const auto fleet =
        TRY(workspace.fleet({.from = cursor.at,
                             .to = cursor.at,
                             .lanes = query.lanes.lanes,
                             .listing = {cursor.passed + query.limit + 1, query.outcome, query.host}}));
    RunPage page{fleet, {asOf, query.lanes.zone}};
    const std::unordered_set<std::string_view> wanted(query.lanes.lanes.begin(), query.lanes.lanes.end());
    for (const LanePointer& lane : fleet->lanes) {
        if (!wanted.empty() && !lane->isAmong(wanted))
            continue;
        for (const Run& run : lane->runsAnchoredIn({distantPast, std::min(asOf, cursor.at) + tick}))
            if (passesRunFilters(run, query, asOf) &&
                Span{query.from, cursor.at + tick}.contains(placeOf(run, asOf)))
                page.runs.push_back(&run);
    }
    sortNewestFirst(page.runs, asOf);

    if (const std::size_t end = cursor.passed + query.limit; page.runs.size() > end) {
        const Instant at = placeOf(*page.runs[end], asOf);
        page.runs.resize(end);
        if (at >= fleet->horizon)
            page.next = fmt::format(
                "{}_{}", formatInstant(at),
                std::ranges::count(page.runs, at, [&](const Run* run) { return placeOf(*run, asOf); }));
    }
    page.runs.erase(page.runs.begin(),
                    page.runs.begin() +
                        std::min(std::ssize(page.runs), static_cast<std::ptrdiff_t>(cursor.passed)));
    return page;
}

RunPage newestRunsOf(std::shared_ptr<const Fleet> fleet, const Lane& lane, std::size_t count,
                     const Times& times) {
    RunPage page{std::move(fleet), times};
    for (const Run& run : lane.runsAnchoredIn({distantPast, times.asOf + tick}))
        page.runs.push_back(&run);
    sortNewestFirst(page.runs, times.asOf);
    page.runs.resize(std::min(page.runs.size(), count));
    return page;
}

Result<RunPage> runCalled(const Workspace& workspace, const StatusQuery& query, const std::string& id) {
    const Instant asOf = workspace.instant(query.asOf, query.now);
    const auto fleet = TRY(
        workspace.fleet({.from = asOf, .to = asOf, .lanes = query.lanes, .listing = {.count = 1, .id = id}}));
    const Lane& lane = *fleet->lane(query.lanes.front());
    RunPage page = newestRunsOf(fleet, lane, lane.runs().size(), {asOf, query.zone});
    std::erase_if(page.runs,
                  [&](const Run* run) { return id.empty() ? run->isOpenAt(asOf) : run->id != id; });
    const std::string wanted = id.empty() ? "finished run" : "run " + inQuotes(id);
    if (page.runs.empty())
        return fail(ProblemCode::NotFound, fmt::format("the lane {} has no {}", inQuotes(lane.id()), wanted),
                    fmt::format("`stillgreen runs {}` lists its runs.", shellWord(lane.id())));
    page.runs.resize(1);
    return page;
}

Piece resultInWords(const RunPage& page, const Run& run) {
    // Stale input is left out, because the lanes that earlier runs depended on were not read.
    return resultOf(*page.fleet->lane(run.lane), run, page.times.asOf, false);
}

std::string runRemarks(const Run& run) {
    std::vector<std::string> parts;
    if (run.exitCode.value_or(0) != 0)
        parts.push_back(fmt::format("exit status {}", *run.exitCode));
    for (const auto& [name, value] : run.metrics)
        parts.push_back(fmt::format("{}={}", name, value));
    if (run.manual)
        parts.emplace_back("by hand");
    if (run.cameFromAgent())
        parts.emplace_back("reported by an agent");
    parts.push_back(shortened(run.summary, 100));
    return joinedParts(parts);
}

Page::Table runTable(const RunPage& page, bool withLane) {
    Page::Table table{{"When", "Lane", "Outcome", "Took", "Host", "Run", ""}};
    const Instant asOf = page.times.asOf;
    for (const Run* run : page.runs) {
        const bool isOpen = run->isOpenAt(asOf);
        const auto [result, tone] = resultInWords(page, *run);
        table.rows.push_back({page.times.brief(placeOf(*run, asOf)),
                              run->lane,
                              Line(result, tone),
                              run->startedAt && !isOpen ? lengthInWords(run->length()) : "",
                              run->host,
                              {run->id, Tone::Muted},
                              isOpen ? "" : runRemarks(*run)});
        if (!withLane)
            table.rows.back().erase(table.rows.back().begin() + 1);
    }
    if (!withLane)
        table.header.erase(table.header.begin() + 1);
    return table;
}

Json runsJson(const RunPage& page) {
    return json::arrayOf(page.runs, [&](const Run* run) { return runJson(*run, page.times.asOf); });
}

Report report(const RunPage& page) {
    const auto text = [&] {
        Page shown = Page().table(runTable(page, true)).orIfEmpty("There is no such run.");
        if (!page.next.empty())
            shown.line({"There are more: give --page " + page.next, Tone::Muted});
        return shown;
    };
    const auto json = [&] { return Json{{"runs", runsJson(page)}, {"next", textOrNull(page.next)}}; };
    const auto csv = [&] {
        return csvOf(runsJson(page),
                     nameList("lane", "run", "outcome", "startedAt", "endedAt", "durationSeconds", "exitCode",
                              "host", "metrics", "summary", "url"));
    };
    return {.page = text, .json = json, .csv = csv, .asOf = page.times.asOf};
}

Report outputReport(const RunPage& page) {
    const Run& run = *page.runs.front();
    std::string_view output;
    if (!run.isOpenAt(page.times.asOf))
        output = run.output;
    return {.page = [output] { return Page().verbatim(std::string(output)); },
            .json =
                [&, output] {
                    Json result = runJson(run, page.times.asOf);
                    result["output"] = textOrNull(output);
                    return result;
                },
            .asOf = page.times.asOf};
}

} // namespace stillgreen
