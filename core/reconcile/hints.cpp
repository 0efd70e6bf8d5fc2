#include "core/reconcile/hints.h"

#include "core/reconcile/owing.h"

#include <algorithm>
#include <set>

namespace stillgreen {

using namespace std::chrono_literals;

std::optional<Duration> suspectedZoneOffset(const Lane& lane, Instant asOf) {
    using QuarterHours = std::chrono::duration<std::int64_t, std::ratio<900>>;
    const Schedule& schedule = lane.settingsAt(asOf).schedule;
    const auto results = lane.resultsBy(asOf);
    if (schedule.kind() != Schedule::Kind::Clock || results.size() < recentResults)
        return std::nullopt;

    std::optional<Duration> shared;
    for (const Run* run : results.last(recentResults)) {
        const Duration late = run->anchor() - schedule.before(run->anchor() + tick);
        const Duration early = schedule.after(run->anchor(), distantPast) - run->anchor();
        const Duration away = late <= early ? late : -early;
        const Duration offset = std::chrono::round<QuarterHours>(away);
        if (abs(offset) < 30min || abs(offset) > 14h || abs(away - offset) > 5min ||
            shared.value_or(offset) != offset)
            return std::nullopt;
        shared = offset;
    }
    return shared;
}

bool hearsFromSeveralHosts(const Lane& lane, Instant asOf) {
    const LaneSettings& settings = lane.settingsAt(asOf);
    if (!lane.hasSeveralHosts() || settings.schedule.kind() == Schedule::Kind::Clock || settings.hosts)
        return false;
    const auto results = lane.resultsBy(asOf);
    std::set<std::string_view> hosts;
    for (const Run* run : results.last(std::min(results.size(), recentResults)))
        hosts.insert(run->host);
    return hosts.size() - hosts.count("") > 1;
}

bool keepsSkipping(const LaneVerdict& verdict) {
    return verdict.skippedInARow > skipsTolerated;
}

const Run* uncountedFailure(const LaneVerdict& verdict, Instant asOf) {
    const auto results = verdict.lane->resultsBy(asOf);
    if (verdict.state() != LaneState::NotDue || results.empty() ||
        results.back()->outcome == Outcome::Success)
        return nullptr;
    return results.back();
}

const Run* runSinceRetirement(const Lane& lane, Instant asOf) {
    const std::optional<Instant> retired = lane.retiredAt(asOf);
    const auto later = std::ranges::upper_bound(lane.runs(), asOf, {}, &Run::anchor);
    if (!retired || later == lane.runs().begin())
        return nullptr;
    return std::prev(later)->anchor() > *retired ? &*std::prev(later) : nullptr;
}

bool ranOnlyByHand(const LaneVerdict& verdict, Instant asOf) {
    const LaneSettings& settings = verdict.lane->settingsAt(asOf);
    if (verdict.deciding == nullptr || !verdict.deciding->manual ||
        settings.schedule.kind() != Schedule::Kind::Clock)
        return false;
    const Instant slot = slotOf(*verdict.deciding, settings);
    return std::ranges::none_of(verdict.lane->runsDuring(slot - settings.early, asOf), [&](const Run* run) {
        return !run->manual && slotOf(*run, settings) == slot;
    });
}

} // namespace stillgreen
