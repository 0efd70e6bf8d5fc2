#include "app/present/period_summary.h"

#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/json/array.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

using Totals = PeriodSummary::Totals;

Totals totalsOf(const FleetStats& stats) {
    Totals totals;
    for (const LaneStats& lane : stats.lanes) {
        totals.due += lane.due;
        totals.served += lane.served;
        totals.incidents += lane.incidents;
        std::ranges::copy(lane.toRecover, std::back_inserter(totals.toRecover));
    }
    if (stats.hasDashboard)
        totals.dashboardsWrong = stats.falselyGreen;
    return totals;
}

/// The share served in tenths of a percent. It is rounded down, so that 100% means every due time.
std::size_t tenthsServed(const Totals& totals) {
    return totals.served * 1000 / totals.due;
}

std::string shareServed(const Totals& totals) {
    return fmt::format("{}%", static_cast<double>(tenthsServed(totals)) / 10);
}

/// `, up from 3`, `, down from 3` or `, as in the period before`.
template <class Value>
std::string changeInWords(Value now, Value before, const std::string& beforeInWords) {
    if (now == before)
        return ", as in the period before";
    return fmt::format(", {} from {}", now > before ? "up" : "down", beforeInWords);
}

Line servedLine(const PeriodSummary& summary) {
    const Totals& totals = summary.totals;
    if (totals.due == 0)
        return {"Runs: none was due by a schedule, so nothing shows whether one was missed.", Tone::Warning};
    std::string text = fmt::format("Runs: {} of {} served on {}. That is {}", totals.served, totals.due,
                                   counted(summary.lanes, "lane"), shareServed(totals));
    if (const auto& previous = summary.previous; previous && previous->due > 0)
        text += changeInWords(tenthsServed(totals), tenthsServed(*previous), shareServed(*previous));
    return {text + '.', totals.served < totals.due ? Tone::Warning : Tone::Plain};
}

Line incidentsLine(const PeriodSummary& summary) {
    const Totals& totals = summary.totals;
    std::string text = fmt::format("Incidents: {} opened", totals.incidents);
    if (const auto& previous = summary.previous)
        text += changeInWords(totals.incidents, previous->incidents, std::to_string(previous->incidents));
    const std::vector<Duration>& lengths = totals.toRecover;
    if (lengths.size() > 1)
        text +=
            fmt::format(". {} recovered, half within {} and all within {}", lengths.size(),
                        lengthInWords(*percentile(lengths, 50)), lengthInWords(std::ranges::max(lengths)));
    else if (lengths.size() == 1)
        text += ". 1 recovered, after " + lengthInWords(lengths.front());
    if (totals.incidents > lengths.size())
        text += fmt::format(". {} did not recover", totals.incidents - lengths.size());
    return text + '.';
}

Line dashboardsLine(const PeriodSummary& summary) {
    const std::optional<Duration> wrong = summary.totals.dashboardsWrong;
    if (!wrong)
        return {"Dashboards: none was compared.", Tone::Muted};
    const bool wasWrong = *wrong > Duration::zero();
    std::string text = wasWrong ? "Dashboards: green over trouble for " + lengthInWords(*wrong)
                                : "Dashboards: never green over trouble";
    if (const auto before = summary.previous ? summary.previous->dashboardsWrong : std::nullopt)
        text += changeInWords(*wrong, *before, *before > Duration::zero() ? lengthInWords(*before) : "never");
    return {text + '.', wasWrong ? Tone::Bad : Tone::Plain};
}

std::string worstLaneInWords(const LaneStats& lane) {
    std::string text = fmt::format("{}: in trouble for {}", lane.lane->id(), lengthInWords(lane.inTrouble));
    if (lane.due > 0)
        text += fmt::format(", served {} of {}", lane.served, lane.due);
    return lane.incidents > 0 ? text + ", " + counted(lane.incidents, "incident") : text;
}

Page summaryPage(const PeriodSummary& summary) {
    return Page()
        .heading(fmt::format("From {} to {}", summary.times.full(summary.from),
                             summary.times.full(summary.times.asOf)))
        .paragraph({servedLine(summary), incidentsLine(summary), dashboardsLine(summary)})
        .bullets("The worst lanes", transformed(summary.worst, worstLaneInWords));
}

Json totalsJson(const Totals& totals) {
    const double share =
        static_cast<double>(totals.served) / static_cast<double>(std::max<std::size_t>(totals.due, 1));
    return {{"due", totals.due},
            {"served", totals.served},
            {"servedShare", totals.due > 0 ? Json(share) : Json()},
            {"incidents", totals.incidents},
            {"recovered", totals.toRecover.size()},
            {"recoverP50Seconds", secondsJson(percentile(totals.toRecover, 50))},
            {"recoverMaxSeconds", secondsJson(percentile(totals.toRecover, 100))},
            {"falseGreenSeconds", secondsJson(totals.dashboardsWrong)}};
}

} // namespace

std::string PeriodSummary::headline() const {
    const std::string runs =
        totals.due > 0 ? fmt::format("{} of {} served", shareServed(totals), counted(totals.due, "run"))
                       : "no run was due";
    return fmt::format("{}, {}", runs, counted(totals.incidents, "incident"));
}

Result<PeriodSummary> summaryOf(const FleetStats& stats, const Workspace& workspace, StatusQuery query) {
    PeriodSummary summary{stats.times, stats.from, stats.lanes.size(), totalsOf(stats)};
    for (const LaneStats& lane : stats.lanes)
        if (summary.worst.size() < PeriodSummary::mostLanes &&
            (lane.inTrouble > Duration::zero() || lane.served < lane.due))
            summary.worst.push_back(lane);

    // The period before cannot be read if it is pruned, or if a lane that was asked for did not exist yet.
    const Instant from = std::max(stats.from - (stats.times.asOf - stats.from), distantPast);
    query.asOf = stats.from;
    const Result<FleetStats> before = statsOf(workspace, from, query);
    if (!before && before.error().code == ProblemCode::Storage)
        return fail(before.error());
    if (before && before->from == from)
        summary.previous = totalsOf(*before);
    if (summary.previous && summary.previous->due + summary.previous->incidents == 0)
        summary.previous.reset();
    return summary;
}

Report report(const PeriodSummary& summary) {
    const auto whole = [&]() -> Json {
        return {{"from", toJson(summary.from)},
                {"to", toJson(summary.times.asOf)},
                {"totals", totalsJson(summary.totals)},
                {"previous", summary.previous ? totalsJson(*summary.previous) : Json()},
                {"lanes", json::arrayOf(summary.worst, laneStatsJson)}};
    };
    const auto csv = [&] {
        return csvOf(Json::array({totalsJson(summary.totals)}),
                     nameList("due", "served", "servedShare", "incidents", "recovered", "recoverP50Seconds",
                              "recoverMaxSeconds", "falseGreenSeconds"));
    };
    return {
        .page = [&] { return summaryPage(summary); }, .json = whole, .csv = csv, .asOf = summary.times.asOf};
}

} // namespace stillgreen
