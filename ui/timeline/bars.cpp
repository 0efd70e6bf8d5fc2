#include "ui/timeline/bars.h"

#include <algorithm>

namespace stillgreen::ui {

std::vector<Bar> barsOf(const Lane& lane, const TimeScale& scale, Instant until) {
    constexpr double narrowest = 3;
    constexpr std::array<std::optional<Outcome>, 5> paintingOrder{
        Outcome::Skipped, Outcome::Success, std::nullopt, Outcome::PreservedLocal, Outcome::Failed};
    std::array<std::vector<Bar>, paintingOrder.size()> layers;

    for (const Run* run : lane.runsDuring(scale.view.from, scale.view.to)) {
        Bar bar{run->endedAt ? std::optional(run->outcome) : std::nullopt, scale.xOf(run->anchor()), 0,
                !run->startedAt};
        const Instant end = run->endedAt                 ? *run->endedAt
                            : run == &lane.runs().back() ? until
                                                         : std::min(until, run[1].anchor());
        bar.right = std::max(scale.xOf(end), bar.left + narrowest);

        std::vector<Bar>& layer =
            layers.at(std::ranges::find(paintingOrder, bar.outcome) - paintingOrder.begin());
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
    const auto declarations = lane.declarations();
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

} // namespace stillgreen::ui
