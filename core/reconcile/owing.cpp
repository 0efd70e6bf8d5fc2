#include "core/reconcile/owing.h"

#include <algorithm>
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
    return lane.hasSeveralHosts() && settings.hosts != HostRule::Any;
}

/// A run that a person started, or that names no host, stands for the whole lane.
bool mendsEveryHost(const Run& run) {
    return run.manual || run.host.empty();
}

/// The runs around one instant, sorted by what they can do for a due time. Each list is in the
/// order of the runs' anchors.
struct NearbyRuns {
    std::vector<const Run*> all;
    std::vector<const Run*> results;
    std::vector<const Run*> open;
    std::vector<const Run*> skipped;

    NearbyRuns(const Lane& lane, const LaneSettings& settings, Instant asOf) {
        const auto finished = lane.resultsBy(asOf);
        Instant since = distantPast;
        if (const Run* last = finished.empty() ? nullptr : finished.back())
            since = tellsHostsApart(lane, settings)
                        ? slotRelevantSince(last->anchor(), last->scheduledAt, settings)
                        : relevantSince(last->anchor(), last->scheduledAt, settings.early);
        all = lane.runsDuring(since, asOf);
        for (const Run* run : all)
            (run->isOpenAt(asOf) ? open : run->isSkipped() ? skipped : results).push_back(run);
    }
};

const Run* decidingRun(std::span<const Run* const> results, const LaneSettings& settings) {
    if (results.size() <= 1)
        return results.empty() ? nullptr : results.front();
    return std::ranges::max(results, {}, [&](const Run* run) {
        return std::tuple(slotOf(*run, settings), run->anchor(), run->endedAt,
                          -static_cast<int>(run->outcome));
    });
}

std::vector<const Run*> lastByHost(std::vector<const Run*> results, Instant slot,
                                   const LaneSettings& settings) {
    std::erase_if(results, [&](const Run* run) { return slotOf(*run, settings) != slot; });
    std::ranges::stable_sort(results, std::ranges::greater{}, [](const Run* run) {
        return std::tuple(run->anchor(), run->endedAt, -static_cast<int>(run->outcome));
    });
    std::vector<const Run*> last;
    std::set<std::string_view> hosts;
    for (const Run* run : results) {
        if (!run->host.empty() && hosts.insert(run->host).second)
            last.push_back(run);
        if (mendsEveryHost(*run))
            break;
    }
    return last.size() > 1 ? last : std::vector<const Run*>();
}

std::span<const Run* const> anchoredIn(std::span<const Run* const> runs, Span span) {
    return {std::ranges::lower_bound(runs, span.from, {}, &Run::anchor),
            std::ranges::lower_bound(runs, span.to, {}, &Run::anchor)};
}

/// A later result writes off an open run: whatever became of it, the work has been done since.
bool isWrittenOff(const Run& open, std::span<const Run* const> results, const LaneSettings& settings) {
    // A client that gives a `rid` with only one half of its pair leaves a start and an end apart.
    const auto isItsEnd = [&](const Run* end) {
        return end->cameByPing() && !end->startedAt && end->host == open.host &&
               end->id.empty() != open.id.empty();
    };
    if (open.cameByPing() && std::ranges::any_of(anchoredIn(results, {open.anchor(), never}), isItsEnd))
        return true;
    const Instant slot = slotOf(open, settings);
    return std::ranges::any_of(
        anchoredIn(results, {open.anchor() + settings.maxRuntime, never}), [&](const Run* result) {
            const bool speaksForIt = settings.hosts == HostRule::Any || open.host.empty() ||
                                     open.host == result->host || mendsEveryHost(*result);
            return speaksForIt ? slotOf(*result, settings) >= slot : slotOf(*result, settings) > slot;
        });
}

struct Excuse {
    Instant through; ///< It covers every due time up to here, so the search can leap.
    bool isSkip = false;
};

std::optional<Excuse> excuseFor(Instant due, const NearbyRuns& runs, std::span<const Span> pauses,
                                const LaneSettings& settings, Instant asOf) {
    if (const auto pause = std::ranges::upper_bound(pauses, due, {}, &Span::to);
        pause != pauses.end() && pause->contains(due))
        return Excuse{pause->to - tick};
    if (runs.open.empty() && !settings.maySkip)
        return std::nullopt;

    const Span window{due - allowanceBefore(due, settings), due + settings.grace};
    if (const auto started = anchoredIn(runs.open, window); !started.empty())
        return Excuse{std::max(due, started.back()->anchor())};
    if (!settings.maySkip)
        return std::nullopt;

    const auto wasGoing = [&](const Run* run) { return run->isOpenAt(std::min(due, asOf)); };
    if (!anchoredIn(runs.skipped, window).empty() ||
        std::ranges::any_of(anchoredIn(runs.all, {due - settings.maxRuntime + tick, due}), wasGoing))
        return Excuse{due, true};
    return std::nullopt;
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

Instant relevantSince(Instant anchor, std::optional<Instant> scheduledAt, Duration early) {
    return scheduledAt ? std::min(anchor, *scheduledAt - early) : anchor;
}

Instant slotRelevantSince(Instant anchor, std::optional<Instant> scheduledAt, const LaneSettings& settings) {
    const Instant since = relevantSince(anchor, scheduledAt, settings.early);
    if (settings.schedule.kind() != Schedule::Kind::Clock)
        return since;
    return std::min(since,
                    slotOf({.startedAt = anchor, .scheduledAt = scheduledAt}, settings) - settings.early);
}

Owing owingAt(const Lane& lane, std::span<const Span> pauses, Instant asOf) {
    const LaneSettings& settings = lane.settingsAt(asOf);
    const NearbyRuns runs(lane, settings, asOf);

    Owing owing{.deciding = decidingRun(runs.results, settings)};
    if (owing.deciding != nullptr && tellsHostsApart(lane, settings))
        owing.lastByHost = lastByHost(runs.results, slotOf(*owing.deciding, settings), settings);
    for (const Run* open : runs.open) {
        if (isWrittenOff(*open, runs.results, settings))
            continue;
        owing.newestOpen = open;
        const bool wasUnheard =
            open->cameByPing() &&
            lane.outageDuring({open->anchor(), open->anchor() + settings.maxRuntime}, asOf) != nullptr;
        const Run*& oldest = wasUnheard ? owing.unheard : owing.overdue;
        oldest = oldest != nullptr ? oldest : open;
    }

    if (owing.deciding != nullptr)
        owing.origin = slotOf(*owing.deciding, settings);
    else if (!lane.declarations().empty())
        owing.origin = lane.declarations().front().at;
    else if (!lane.runs().empty())
        owing.origin = lane.runs().front().anchor();
    owing.origin = std::max({owing.origin, lane.scheduleChangedBy(asOf), lane.revivedBy(asOf)});

    std::size_t dueTimesSkipped = 0;
    std::size_t skips = 0;
    owing.firstOwed = settings.schedule.after(owing.origin, owing.origin);
    while (owing.firstOwed < never) {
        const auto excuse = excuseFor(owing.firstOwed, runs, pauses, settings, asOf);
        if (!excuse)
            break;
        dueTimesSkipped += excuse->isSkip && owing.firstOwed <= asOf ? 1 : 0;
        if (excuse->isSkip && ++skips == skipsTolerated + 1)
            owing.oneSkipTooMany = owing.firstOwed;
        owing.firstOwed = settings.schedule.after(excuse->through, owing.origin);
    }
    owing.firstHeard = owing.firstOwed;
    while (owing.firstHeard < never && owing.deciding != nullptr && owing.deciding->cameByPing()) {
        const Instant due = owing.firstHeard;
        const Outage* outage =
            lane.outageDuring({due - allowanceBefore(due, settings), due + settings.grace}, asOf);
        const auto excuse = outage != nullptr ? Excuse{std::max(due, outage->until - tick)}
                                              : excuseFor(due, runs, pauses, settings, asOf);
        if (!excuse)
            break;
        owing.firstHeard = settings.schedule.after(excuse->through, owing.origin);
    }
    const Instant decided = owing.deciding != nullptr ? owing.deciding->anchor() : distantPast;
    owing.skippedInARow = std::max(dueTimesSkipped, anchoredIn(runs.skipped, {decided, never}).size());
    return owing;
}

} // namespace stillgreen
