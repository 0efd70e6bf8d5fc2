#include "core/reconcile/owing.h"

#include "core/reconcile/run_verdict.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>

namespace stillgreen {
namespace {

/// How long before `due` a run may start and still count for it.
Duration allowanceBefore(Instant due, const LaneSettings& settings) {
    const Schedule& schedule = settings.schedule;
    const Duration gap = schedule.timing().every ? *schedule.timing().every : due - schedule.before(due);
    return std::min(settings.early, gap / 4);
}

bool tellsHostsApart(const Lane& lane, const LaneSettings& settings) {
    return lane.hasSeveralHosts() && settings.hosts.rule != Hosts::Rule::Any;
}

bool hasClockSlots(const LaneSettings& settings) {
    return settings.schedule.kind() == Schedule::Kind::Clock;
}

/// Whether the run's host is meaningful. A ping's host is only its sender's address, which may change from
/// run to run. So it counts only if the lane has a cron or calendar schedule, or judges each host separately.
bool namesHost(const Run& run, const LaneSettings& settings) {
    return !run.host.empty() &&
           (run.via != "ping" || hasClockSlots(settings) || settings.hosts.areJudgedApart());
}

/// Whether the run counts for every host, as one does that was started by hand or names no host.
bool mendsEveryHost(const Run& run, const LaneSettings& settings) {
    return run.manual || !namesHost(run, settings);
}

/// The results that can still affect the lane's state, in the order of their anchors.
std::vector<const Run*> nearbyResults(const Lane& lane, const LaneSettings& settings, Instant asOf) {
    const auto finished = lane.resultsBy(asOf);
    if (finished.empty())
        return {};
    const Run& last = *finished.back();
    // Where each host must report, a run that names no host stands beside even a single host's.
    const bool comparesRunsOfSlot =
        tellsHostsApart(lane, settings) || (settings.hosts.areJudgedApart() && lane.host().empty());
    const Instant since = comparesRunsOfSlot ? slotRelevantSince(last.anchor(), last.scheduledAt, settings)
                                             : relevantSince(last.anchor(), last.scheduledAt, settings.early);
    std::vector<const Run*> results(std::ranges::lower_bound(finished, since, {}, &Run::endOrNever),
                                    finished.end());
    std::ranges::sort(results);
    return results;
}

auto rankOf(const Run& run, const LaneSettings& settings) {
    return std::tuple(slotOf(run, settings), run.anchor(), run.endedAt);
}

using RankedRun = std::pair<decltype(rankOf({}, {})), const Run*>;

/// Orders results so that the deciding one comes first. Of two with the same rank, the worse verdict does.
auto decidingFirst(const Lane& lane, const LaneSettings& settings) {
    return [&](const RankedRun& left, const RankedRun& right) {
        if (left.first != right.first)
            return left.first > right.first;
        return verdictOn(lane, *left.second, settings) < verdictOn(lane, *right.second, settings);
    };
}

std::vector<RankedRun> inDecidingOrder(std::span<const Run* const> results, const Lane& lane,
                                       const LaneSettings& settings) {
    std::vector<RankedRun> ranked;
    for (const Run* run : results)
        ranked.emplace_back(rankOf(*run, settings), run);
    std::ranges::stable_sort(ranked, decidingFirst(lane, settings));
    return ranked;
}

const Run* decidingRun(const Lane& lane, std::span<const Run* const> results, const LaneSettings& settings) {
    if (results.size() <= 1)
        return results.empty() ? nullptr : results.front();
    return std::ranges::min(results, decidingFirst(lane, settings),
                            [&](const Run* run) { return RankedRun(rankOf(*run, settings), run); });
}

std::span<const Run* const> anchoredFrom(std::span<const Run* const> runs, Instant from) {
    return {std::ranges::lower_bound(runs, from, {}, &Run::anchor), runs.end()};
}

/// Whether a later result supersedes an open run. Whatever became of that run, the work has been done since.
bool isWrittenOff(const Run& open, std::span<const Run* const> results, const LaneSettings& settings) {
    return std::ranges::any_of(
        anchoredFrom(results, open.anchor() + settings.maxRuntime), [&](const Run* result) {
            const bool speaksForIt = settings.hosts.rule == Hosts::Rule::Any || !namesHost(open, settings) ||
                                     open.host == result->host || mendsEveryHost(*result, settings);
            const Instant slot = slotOf(open, settings);
            if (speaksForIt)
                return slotOf(*result, settings) >= slot;
            return slotOf(*result, settings) >
                   (hasClockSlots(settings) ? slot : slot + halfPeriodOf(settings));
        });
}

/// Whether the end of `open` was stored as a separate run. That happens when a client sends a `rid` with only
/// its start ping, or only its end ping.
bool hasEndApart(const Run& open, std::span<const Run* const> results) {
    return open.cameByPing() &&
           std::ranges::any_of(anchoredFrom(results, open.anchor()), [&](const Run* end) {
               return end->cameByPing() && !end->startedAt && end->host == open.host &&
                      end->id.empty() != open.id.empty();
           });
}

} // namespace

Instant slotOf(const Run& run, const LaneSettings& settings) {
    Instant slot = run.anchor();
    if (const Schedule& schedule = settings.schedule; schedule.kind() == Schedule::Kind::Clock) {
        const Instant next = schedule.after(slot, distantPast);
        const bool earlyForNext =
            next - slot <= settings.early && next - slot <= allowanceBefore(next, settings);
        slot = earlyForNext ? next : schedule.before(slot + tick);
    }
    return std::min(slot, run.scheduledAt.value_or(never));
}

void sortDecidingFirst(std::span<const Run*> results, const Lane& lane, const LaneSettings& settings) {
    std::ranges::transform(inDecidingOrder(results, lane, settings), results.begin(), &RankedRun::second);
}

Instant relevantSince(Instant anchor, std::optional<Instant> scheduledAt, Duration early) {
    return scheduledAt ? std::min(anchor, *scheduledAt - early) : anchor;
}

std::span<const Declaration> settingsFrom(std::span<const Declaration> history, Instant instant) {
    const auto later = std::ranges::upper_bound(history, instant, {}, &Declaration::at);
    return {later == history.begin() ? later : std::prev(later), history.end()};
}

Instant neededSince(std::span<const Declaration> history, Instant instant, Instant anchor,
                    std::optional<Instant> scheduledAt) {
    if (history.empty())
        return slotRelevantSince(anchor, scheduledAt, LaneSettings());
    Instant since = relevantSince(anchor, scheduledAt, LaneSettings().early);
    for (const Declaration& each : history)
        since = std::min(since, relevantSince(anchor, scheduledAt, each.settings.early));
    for (const Declaration& each : settingsFrom(history, instant))
        since = std::min(since, slotRelevantSince(anchor, scheduledAt, each.settings));
    return since;
}

Instant slotRelevantSince(Instant anchor, std::optional<Instant> scheduledAt, const LaneSettings& settings) {
    const Instant since = relevantSince(anchor, scheduledAt, settings.early);
    if (!hasClockSlots(settings))
        return settings.hosts.rule == Hosts::Rule::Any ? since : since - halfPeriodOf(settings);
    return std::min(since,
                    slotOf({.startedAt = anchor, .scheduledAt = scheduledAt}, settings) - settings.early);
}

Duration halfPeriodOf(const LaneSettings& settings) {
    const std::optional<Duration> every = settings.schedule.timing().every;
    return every ? *every / 2 : std::chrono::hours(1);
}

bool servesAnnounced(Instant due, const Run& run, const LaneSettings& settings) {
    return run.anchor() >= due - settings.early && (!run.isSkipped() || settings.maySkip);
}

Instant owedByAnnouncement(const Lane& lane, const Pauses& pauses, Instant asOf) {
    const Instant due = lane.announcedDueAt(asOf);
    if (due == never || pauses.covering(due) || due <= lane.revivedBy(asOf))
        return never;
    const LaneSettings& settings = lane.settingsAt(asOf);
    const bool isServed =
        std::ranges::any_of(lane.runsDuring(due - settings.early, asOf), [&](const Run* run) {
            return run->isOpenAt(asOf) ? run->anchor() >= due - settings.early
                                       : servesAnnounced(due, *run, settings);
        });
    return isServed ? never : due;
}

Span windowOf(Instant due, const LaneSettings& settings) {
    return {due - allowanceBefore(due, settings), due + settings.grace};
}

std::vector<const Run*> lastResultsOfSlot(const Lane& lane, Instant asOf) {
    const LaneSettings& settings = lane.settingsAt(asOf);
    const std::vector<RankedRun> ranked =
        inDecidingOrder(nearbyResults(lane, settings, asOf), lane, settings);

    std::vector<const Run*> last;
    std::set<std::string_view> hosts;
    for (const auto& [rank, run] : ranked) {
        const auto& [decidingRank, deciding] = ranked.front();
        const bool sharesSlot = std::get<0>(rank) == std::get<0>(decidingRank);
        const bool endedNearby =
            !hasClockSlots(settings) && *run->endedAt >= *deciding->endedAt - halfPeriodOf(settings);
        if (!sharesSlot && !endedNearby)
            continue;
        if ((sharesSlot || namesHost(*run, settings)) && hosts.insert(run->host).second)
            last.push_back(run);
        if (mendsEveryHost(*run, settings))
            break;
    }
    return last;
}

struct OwingTracker::Excuse {
    enum class Kind { Other, Skip, Maintenance };

    Instant through; ///< The excuse covers every due time up to here, so the search can jump ahead.
    Kind kind = Kind::Other;
    Instant lapsesAt = never;
};

std::optional<OwingTracker::Excuse> OwingTracker::excuseFor(Instant due, const Pauses& pauses) const {
    if (const auto cover = pauses.covering(due))
        return Excuse{cover->until - tick,
                      cover->isMaintenance ? Excuse::Kind::Maintenance : Excuse::Kind::Other};
    const auto anchoredIn = [&](Span span) {
        return lane_->runsAnchoredIn({span.from, std::min(span.to, asOf_ + tick)});
    };

    // Computing the exact window evaluates the schedule, so first check cheaply whether any run is near.
    const bool isAnyNear = !anchoredIn({due - settings_->early, due + settings_->grace}).empty();
    const std::span<const Run> started =
        isAnyNear ? anchoredIn(windowOf(due, *settings_)) : std::span<const Run>();
    for (const Run& run : std::views::reverse(started))
        if (run.isOpenAt(asOf_))
            return Excuse{std::max(due, run.anchor()), Excuse::Kind::Other, run.endOrNever()};

    const auto wasGoing = [&](const Run& run) { return run.isOpenAt(std::min(due, asOf_)); };
    if (settings_->maySkip &&
        (std::ranges::any_of(started, &Run::isSkipped) ||
         std::ranges::any_of(anchoredIn({due - settings_->maxRuntime + tick, due}), wasGoing)))
        return Excuse{due, Excuse::Kind::Skip};
    return std::nullopt;
}

template <class Excusing>
std::pair<Instant, OwingTracker::Walk> OwingTracker::walk(Walk& settled, Instant from, Instant origin,
                                                          const Excusing& excusing) const {
    // Maintenance windows may excuse every future due time, so the search is bounded. That is safe, because
    // the next window changes the state anyway.
    constexpr int windowsLookedAhead = 16;

    if (settled.from != from || asOf_ >= settled.validUntil)
        settled = {from, from};
    Walk walked = settled;
    bool isSettled = true;
    for (int windowsAhead = 0; windowsAhead < windowsLookedAhead;) {
        const Instant due = settings_->schedule.after(walked.through, origin);
        const std::optional<Excuse> excuse = due < never ? excusing(due) : std::nullopt;
        if (!excuse)
            return {due, walked};

        const bool counts = excuse->kind != Excuse::Kind::Other;
        if (counts && ++walked.passedOver == skipsTolerated + 1)
            walked.oneTooMany = due;
        if (excuse->kind == Excuse::Kind::Skip && due <= asOf_)
            ++walked.skipped;
        walked.through = counts && walked.passedOver <= skipsTolerated ? due : excuse->through;
        walked.validUntil = std::min(walked.validUntil, excuse->lapsesAt);
        if (excuse->kind == Excuse::Kind::Maintenance && due > asOf_)
            ++windowsAhead;

        isSettled = isSettled && walked.through + settings_->grace < asOf_;
        if (isSettled)
            settled = walked;
    }
    return {never, walked};
}

void OwingTracker::followOpenRuns(Instant asOf, std::span<const Run* const> results) {
    const auto admit = [&](const Run& run) {
        if (!run.isOpenAt(asOf))
            return;
        if (run.endedAt)
            ending_.emplace(*run.endedAt, &run);
        if (!isWrittenOff(run, results, *settings_))
            open_.insert(open_.end(), &run);
    };
    if (const std::size_t count = lane_->resultsBy(asOf).size(); std::exchange(resultCount_, count) != count)
        std::erase_if(open_, [&](const Run* run) { return isWrittenOff(*run, results, *settings_); });
    for (; !ending_.empty() && ending_.begin()->first <= asOf; ending_.erase(ending_.begin()))
        open_.erase(ending_.begin()->second);

    if (asOf_ == never)
        for (const Run* run : lane_->runsDuring(asOf + tick, asOf))
            admit(*run);
    else
        std::ranges::for_each(lane_->runsAnchoredIn({asOf_ + tick, asOf + tick}), admit);
    asOf_ = asOf;
}

void OwingTracker::pickOpenRuns(std::span<const Run* const> results, Owing& owing) const {
    for (const Run* open : open_) {
        if (hasEndApart(*open, results))
            continue;
        const Span allowed{open->anchor(), open->anchor() + settings_->maxRuntime};
        if (lane_->outageDuring(allowed, open->cameByPing(), asOf_) == nullptr) {
            owing.overdue = open;
            break;
        }
        if (owing.unheard == nullptr)
            owing.unheard = open;
    }
    const auto newest = std::find_if(open_.rbegin(), open_.rend(),
                                     [&](const Run* open) { return !hasEndApart(*open, results); });
    owing.newestOpen = newest != open_.rend() ? *newest : nullptr;
}

Owing OwingTracker::at(Instant asOf, const Pauses& pauses) {
    const Lane& lane = *lane_;
    const LaneSettings& settings = lane.settingsAt(asOf);
    if (&settings != settings_ || asOf < asOf_)
        *this = OwingTracker(lane);
    settings_ = &settings;

    const std::vector<const Run*> results = nearbyResults(lane, settings, asOf);
    Owing owing{.deciding = decidingRun(lane, results, settings)};
    if (owing.deciding != nullptr && tellsHostsApart(lane, settings)) {
        owing.lastByHost = lastResultsOfSlot(lane, asOf);
        std::erase_if(owing.lastByHost, [&](const Run* run) { return !namesHost(*run, settings); });
        if (owing.lastByHost.size() == 1)
            owing.lastByHost.clear();
    }
    followOpenRuns(asOf, results);
    pickOpenRuns(results, owing);

    const bool hasRun = !lane.runs().empty() && lane.runs().front().anchor() <= asOf;
    const bool owesFromFirstRun = settings.hosts.rule == Hosts::Rule::Each && !lane.host().empty() && hasRun;
    if (owing.deciding != nullptr)
        owing.origin = slotOf(*owing.deciding, settings);
    else if (!owesFromFirstRun)
        owing.origin = lane.owesSince(asOf);
    else if (hasClockSlots(settings))
        owing.origin = slotOf(lane.runs().front(), settings) - tick;
    else
        owing.origin = slotOf(lane.runs().front(), settings);
    owing.origin = std::max({owing.origin, lane.scheduleChangedBy(asOf), lane.revivedBy(asOf)});

    const auto [firstOwed, walked] =
        walk(owed_, owing.origin, owing.origin, [&](Instant due) { return excuseFor(due, pauses); });
    owing.firstOwed = owing.firstHeard = firstOwed;
    owing.oneSkipTooMany = walked.oneTooMany;

    const bool byPing = owing.deciding != nullptr && owing.deciding->cameByPing();
    const auto excuseOrOutage = [&](Instant due) -> std::optional<Excuse> {
        if (const Outage* outage = lane.outageDuring(windowOf(due, settings), byPing, asOf))
            return Excuse{std::max(due, outage->until - tick)};
        return excuseFor(due, pauses);
    };
    if (firstOwed < never && lane.hasOutages())
        owing.firstHeard = walk(heard_, firstOwed - tick, owing.origin, excuseOrOutage).first;

    const Instant decided = owing.deciding != nullptr ? owing.deciding->anchor() : distantPast;
    const std::size_t yetToEnd = std::ranges::count_if(ending_, [&](const auto& each) {
        return each.second->isSkipped() && each.second->anchor() >= decided;
    });
    owing.skippedInARow = std::max(walked.skipped, lane.countSkippedIn({decided, asOf + tick}) - yetToEnd);
    return owing;
}

} // namespace stillgreen
