#include "app/notify/adviser.h"

#include "app/notify/composing.h"

namespace stillgreen::notify {

std::map<std::string, Advice> Adviser::adviceOn(const Difference& difference, const Times& times) {
    using namespace std::chrono_literals;
    // Advice is cached for one instant, because each channel asks in turn about mostly the same lanes.
    if (std::exchange(knownAt_, times.asOf) != times.asOf)
        known_.clear();
    std::size_t incidents = 0;
    std::vector<LaneVerdict> verdicts;
    std::vector<LanePointer> lanes;
    for (const Difference::Item& item : difference.items) {
        if (item.alert == nullptr || !item.alert->isOpen())
            continue;
        const LaneIncidents* lane = item.alert->lane;
        if (lane == nullptr || !lane->verdict)
            continue;
        if (incidents++ < changesInFull && !known_.contains(lane->lane->id())) {
            verdicts.push_back(*lane->verdict);
            lanes.push_back(lane->lane);
        }
    }
    if (verdicts.empty() || (lookup_.valid() && lookup_.wait_for(0s) != std::future_status::ready))
        return known_;
    // The verdicts point into the lanes, which the lookup therefore keeps alive.
    lookup_ = std::async(std::launch::async, [this, verdicts, lanes, times] {
        return adviceFor(verdicts, workspace_, indexer_, times);
    });
    if (lookup_.wait_for(2s) == std::future_status::ready)
        for (std::size_t position = 0; Advice & advice : lookup_.get())
            known_.emplace(lanes[position++]->id(), std::move(advice));
    return known_;
}

} // namespace stillgreen::notify
