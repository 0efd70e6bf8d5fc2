#include "ui/timeline/bars.h"

#include "core/reconcile/run_verdict.h"

#include <algorithm>

namespace stillgreen::ui {

namespace {

constexpr std::array<std::optional<Outcome>, 5> paintingOrder{
    Outcome::Skipped, Outcome::Success, std::nullopt, Outcome::PreservedLocal, Outcome::Failed};

std::size_t layerOf(const Bar& bar) {
    return std::ranges::find(paintingOrder, bar.outcome) - paintingOrder.begin();
}

Bar barOf(const Lane& lane, const Run& run, const TimeScale& scale, Instant until) {
    constexpr double narrowest = 3;
    Bar bar{.left = scale.xOf(run.anchor()), .instantaneous = !run.startedAt};
    Instant end = run.endedAt.value_or(until);
    if (run.endedAt)
        bar.outcome = run.outcome;
    else if (&run != &lane.runs().back())
        end = std::min(until, (&run)[1].anchor());
    if (bar.outcome == Outcome::Success && isBadRun(verdictOn(lane, run, lane.settingsAt(*run.endedAt))))
        bar.outcome = Outcome::PreservedLocal;
    bar.right = std::max(scale.xOf(end), bar.left + narrowest);
    return bar;
}

} // namespace

const Run* runAt(const Lane& lane, const TimeScale& scale, Instant until, double x) {
    constexpr double slack = 4;
    const Run* found = nullptr;
    std::pair<std::size_t, double> best;
    for (const Run* run : lane.runsDuring(scale.instantAt(x - 2 * slack), scale.instantAt(x + slack))) {
        const Bar bar = barOf(lane, *run, scale, until);
        const double distance = std::max({0.0, bar.left - x, x - bar.right});
        if (const std::pair rank(layerOf(bar), -distance);
            distance <= slack && (found == nullptr || rank > best)) {
            found = run;
            best = rank;
        }
    }
    return found;
}

std::vector<Bar> barsOf(const Lane& lane, const TimeScale& scale, Instant until) {
    std::array<std::vector<Bar>, paintingOrder.size()> layers;
    for (const Run* run : lane.runsDuring(scale.view.from, scale.view.to)) {
        const Bar bar = barOf(lane, *run, scale, until);
        std::vector<Bar>& layer = layers.at(layerOf(bar));
        if (!layer.empty() && bar.left <= layer.back().right)
            layer.back() = {bar.outcome, layer.back().left, std::max(layer.back().right, bar.right)};
        else
            layer.push_back(bar);
    }

    std::vector<Bar> bars;
    for (const std::vector<Bar>& layer : layers)
        bars.insert(bars.end(), layer.begin(), layer.end());
    return bars;
}

std::vector<Instant> dueTimesOf(const Lane& lane, const TimeScale& scale) {
    constexpr double roomForEach = 14;
    std::vector<Instant> times;
    const auto declarations = lane.settingsHistory();
    for (std::size_t index = 0; index < declarations.size(); ++index) {
        const Schedule& schedule = declarations[index].settings.schedule;
        // An interval's due times depend on the runs, so only the verdict knows them.
        if (schedule.kind() == Schedule::Kind::Interval)
            continue;
        const Instant until =
            std::min(scale.view.to, index + 1 < declarations.size() ? declarations[index + 1].at : never);
        for (Instant due = std::max(scale.view.from, declarations[index].at);
             (due = schedule.after(due, distantPast)) < until;) {
            times.push_back(due);
            if (static_cast<double>(times.size()) * roomForEach > scale.width)
                return {};
        }
    }
    return times;
}

std::vector<Span> holidaysOf(const Lane& lane, const TimeScale& scale) {
    const Schedule& latest = lane.settingsAt(scale.view.to).schedule;
    const auto hasHolidays = [](const Declaration& each) {
        return !each.settings.schedule.timing().holidays.empty();
    };
    const auto dayCount = std::chrono::ceil<std::chrono::days>(scale.view.to - scale.view.from).count();
    if (static_cast<double>(dayCount) > scale.width ||
        std::ranges::none_of(lane.settingsHistory(), hasHolidays))
        return {};
    std::vector<Span> holidays;
    const Zone& zone = latest.zone();
    for (Day day = dayOf(scale.view.from, zone); day <= dayOf(scale.view.to, zone); ++day)
        if (const Span span{zone.instantOf(day), zone.instantOf(day + std::chrono::days(1))};
            lane.settingsAt(span.to - tick).schedule.isHoliday(day))
            holidays.push_back(span);
    return holidays;
}

} // namespace stillgreen::ui
