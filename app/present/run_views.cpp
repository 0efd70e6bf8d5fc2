#include "app/present/run_views.h"

#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "core/reconcile/run_verdict.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace stillgreen {
namespace {

std::vector<Series::Threshold> thresholdsOn(std::string_view metric, const LaneSettings& settings) {
    std::vector<Series::Threshold> thresholds;
    const auto addLength = [&](const std::string& label, Duration length) {
        thresholds.push_back({std::chrono::duration<double>(length).count(), label + lengthInWords(length)});
    };
    if (metric == Condition::duration) {
        addLength("limit of ", settings.maxRuntime);
        if (settings.minRuntime)
            addLength("at least ", *settings.minRuntime);
    }
    for (const Condition& condition : settings.require)
        if (condition.metric == metric)
            thresholds.push_back({condition.bound, "requires " + condition.text});
    return thresholds;
}

} // namespace

Piece resultOf(const Lane& lane, const Run& run, Instant asOf, bool withInputs) {
    if (run.isOpenAt(asOf))
        return {"started", Tone::Muted};
    if (run.outcome == Outcome::Success) {
        const Reason reason = verdictOn(lane, run, lane.settingsAt(*run.endedAt));
        if (isBadRun(reason) && (withInputs || reason != Reason::StaleInput))
            return {std::string(reasonInWords(reason)), toneOf(reason)};
    }
    return {std::string(outcomeInWords(run)), toneOf(run.outcome)};
}

const Run* runCalled(const Lane& lane, const Subject& subject) {
    for (const Run& run : lane.runsAnchoredIn({subject.at, subject.at + tick}))
        if (Subject::of(run).part == subject.part)
            return &run;
    return nullptr;
}

const Run* lastGoodRunBefore(const Lane& lane, const Run& run) {
    const Run* elsewhere = nullptr;
    for (const Run* earlier : std::views::reverse(lane.successesBy(run.endedAt.value_or(run.anchor())))) {
        if (earlier == &run || resultOf(lane, *earlier, never - tick).tone != Tone::Good)
            continue;
        if (earlier->host == run.host)
            return earlier;
        if (elsewhere == nullptr)
            elsewhere = earlier;
    }
    return elsewhere;
}

std::vector<Series> seriesOf(const Lane& lane, Instant from, Instant asOf) {
    std::map<std::string, Series> byMetric;
    for (const Run* run : lane.resultsBy(asOf).subspan(lane.resultsBy(std::min(asOf, from - tick)).size())) {
        const Tone tone = resultOf(lane, *run, asOf).tone;
        if (const std::optional<double> seconds = measureOf(*run, Condition::duration))
            byMetric[""].points.push_back({run, *seconds, tone});
        for (const auto& [metric, value] : run->metrics)
            if (metric != Condition::duration)
                byMetric[metric].points.push_back({run, value, tone});
    }
    std::vector<Series> all;
    for (auto& [metric, series] : byMetric) {
        series.metric = textOr(metric, Condition::duration);
        series.thresholds = thresholdsOn(series.metric, lane.settingsAt(asOf));
        all.push_back(std::move(series));
    }
    return all;
}

std::vector<HostView> hostsOf(const LaneVerdict& verdict, Instant asOf) {
    std::map<std::string_view, HostView> byName;
    for (const auto& [host, reason] : verdict.hosts)
        byName[host].reason = reason;
    for (const Run* run : verdict.lane->resultsBy(asOf))
        if (!run->host.empty() || byName.contains(""))
            byName[run->host].last = run;
    // A verdict lists no hosts if there is only one, so that host is taken from the deciding run.
    if (verdict.hosts.empty() && verdict.deciding != nullptr && !verdict.deciding->host.empty())
        byName[verdict.deciding->host].reason = verdict.reason;
    std::vector<HostView> hosts;
    for (auto& [name, view] : byName) {
        view.host = name;
        hosts.push_back(std::move(view));
    }
    std::ranges::stable_sort(hosts, {}, [](const HostView& view) {
        return std::pair(!view.reason, stateOf(view.reason.value_or(Reason::New)));
    });
    return hosts;
}

} // namespace stillgreen
