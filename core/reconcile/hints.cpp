#include "core/reconcile/hints.h"

#include "core/reconcile/owing.h"
#include "core/reconcile/run_verdict.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace stillgreen {
namespace {

/// The median. For an even count it is the lower of the two middle values.
double medianOf(std::vector<double> values) {
    const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

/// Returns the median of `earlier` if `value` is an outlier: more than six deviations, and more than half of
/// the median, away from it.
std::optional<double> usualIfFarFrom(double value, std::vector<double> earlier) {
    constexpr std::size_t shortestHistory = 8;
    // This makes the median absolute deviation of normal data equal to its standard deviation.
    constexpr double deviationsPerMad = 1.4826;
    if (earlier.size() < shortestHistory)
        return std::nullopt;
    const double median = medianOf(earlier);
    // A count that is usually 0 has a deviation of 0, even if it is often something else. Then only a value
    // outside the earlier range is an outlier.
    const auto [least, most] = std::ranges::minmax(earlier);
    for (double& each : earlier)
        each = std::abs(each - median);
    const double mad = medianOf(std::move(earlier));
    const bool isFar = std::abs(value - median) > std::max(6 * deviationsPerMad * mad, std::abs(median) / 2);
    if (isFar && (mad > 0 || value < least || value > most))
        return median;
    return std::nullopt;
}

/// Whether `result` was started by hand, and the scheduler started no run for its due time.
bool isOnlyByHand(const Lane& lane, const Run& result, Instant asOf) {
    if (!result.manual)
        return false;
    const LaneSettings& settings = lane.settingsAt(asOf);
    const Instant slot = slotOf(result, settings);
    // Where each host must report, one host's scheduler says nothing of another's.
    const bool isOfOneHost = settings.hosts.areJudgedApart() && !result.host.empty();
    return std::ranges::none_of(lane.runsDuring(slot - settings.early, asOf), [&](const Run* run) {
        return !run->manual && (!isOfOneHost || run->host == result.host) && slotOf(*run, settings) == slot;
    });
}

} // namespace

using namespace std::chrono_literals;

std::optional<Duration> suspectedZoneOffset(const Lane& lane, Instant asOf) {
    using QuarterHours = std::chrono::duration<std::int64_t, std::ratio<900>>;
    const Schedule& schedule = lane.settingsAt(asOf).schedule;
    const auto results = lane.resultsBy(asOf);
    if (schedule.kind() != Schedule::Kind::Clock || results.size() < recentResults)
        return std::nullopt;

    std::optional<Duration> shared;
    std::set<Instant> dueTimes;
    for (const Run* run : results.last(recentResults)) {
        const Duration late = run->anchor() - schedule.before(run->anchor() + tick);
        const Duration early = schedule.after(run->anchor(), distantPast) - run->anchor();
        const Duration away = late <= early ? late : -early;
        const Duration offset = std::chrono::round<QuarterHours>(away);
        const bool looksLikeZone = abs(offset) >= 30min && abs(offset) <= 14h && abs(away - offset) <= 5min;
        if (!looksLikeZone || shared.value_or(offset) != offset)
            return std::nullopt;
        shared = offset;
        dueTimes.insert(run->anchor() - away);
    }
    // Several attempts for one due time show no habit.
    return dueTimes.size() > 1 ? shared : std::nullopt;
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
    if (!retired)
        return nullptr;
    const std::span<const Run> since = lane.runsAnchoredIn({*retired + tick, asOf + tick});
    if (since.empty())
        return nullptr;
    // Of runs that began together, an open one comes first and then the worst. No later end may decide.
    return &*std::ranges::min_element(
        lane.runsAnchoredIn({since.back().anchor(), asOf + tick}), {},
        [&](const Run& run) { return run.isOpenAt(asOf) ? std::nullopt : std::optional(run.outcome); });
}

bool ranOnlyByHand(const LaneVerdict& verdict, Instant asOf) {
    const Lane& lane = *verdict.lane;
    const LaneSettings& settings = lane.settingsAt(asOf);
    if (settings.schedule.kind() != Schedule::Kind::Clock)
        return false;
    if (verdict.deciding != nullptr && isOnlyByHand(lane, *verdict.deciding, asOf))
        return true;
    return settings.hosts.areJudgedApart() && std::ranges::any_of(lane.byHost(), [&](const Lane& host) {
               if (std::ranges::count(verdict.hosts, host.host(), &HostVerdict::host) == 0)
                   return false;
               const std::vector<const Run*> last = lastResultsOfSlot(host, asOf);
               return !last.empty() && isOnlyByHand(lane, *last.front(), asOf);
           });
}

bool standsOut(Duration newest, std::span<const Duration> before) {
    return std::ranges::any_of(before, [&](Duration other) {
        return abs(newest - other) >= 30s && abs(newest - other) * 4 >= other;
    });
}

std::vector<Unusual> unusualMeasures(const Lane& lane, Instant asOf) {
    const auto results = lane.resultsBy(asOf);
    if (results.empty() || results.back()->outcome != Outcome::Success)
        return {};
    const Run& newest = *results.back();
    std::vector<Duration> lengths;
    for (const Run* run : results.last(std::min(results.size(), recentResults)))
        lengths.push_back(run->length());
    lengths.pop_back();

    std::vector<std::string_view> names;
    if (newest.startedAt && standsOut(newest.length(), lengths))
        names.push_back(Condition::duration);
    for (const auto& [name, value] : newest.metrics)
        if (name != Condition::duration)
            names.emplace_back(name);

    const auto successes = lane.successesBy(asOf);
    const auto sample = successes.last(std::min(successes.size(), successesCompared));
    std::vector<Unusual> found;
    for (const std::string_view name : names) {
        std::vector<double> earlier;
        for (const Run* run : sample.first(sample.size() - 1))
            if (const auto value = measureOf(*run, name))
                earlier.push_back(*value);
        const double value = *measureOf(newest, name);
        if (const auto usual = usualIfFarFrom(value, std::move(earlier)))
            found.push_back({name, value, *usual});
    }
    return found;
}

} // namespace stillgreen
