#include "app/notify/adviser.h"

#include "app/notify/composing.h"

namespace stillgreen::notify {

std::map<std::string, Advice> Adviser::adviceOn(const Difference& difference, const Times& times) {
    using namespace std::chrono_literals;
    std::vector<LaneVerdict> verdicts;
    std::vector<LanePointer> lanes;
    for (const Difference::Item& item : difference.items) {
        const LaneIncidents* lane =
            item.matter != nullptr && item.matter->isOpen() ? item.matter->lane : nullptr;
        if (lane != nullptr && lane->verdict && verdicts.size() < changesInFull) {
            verdicts.push_back(*lane->verdict);
            lanes.push_back(lane->lane);
        }
    }
    if (verdicts.empty() || (lookup_.valid() && lookup_.wait_for(0s) != std::future_status::ready))
        return {};
    // The verdicts point into the lanes, which the lookup therefore keeps alive.
    lookup_ = std::async(std::launch::async, [this, verdicts, lanes, times] {
        return adviceFor(verdicts, workspace_, indexer_, times);
    });
    if (lookup_.wait_for(2s) != std::future_status::ready)
        return {};
    std::map<std::string, Advice> byLane;
    for (std::size_t position = 0; Advice & advice : lookup_.get())
        byLane.emplace(lanes[position++]->id(), std::move(advice));
    return byLane;
}

} // namespace stillgreen::notify
