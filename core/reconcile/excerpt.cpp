#include "core/reconcile/excerpt.h"

#include "core/reconcile/assessment.h"
#include "core/reconcile/hints.h"
#include "core/reconcile/schedule_changes.h"

#include <algorithm>
#include <set>

namespace stillgreen {
namespace {

using RunPointers = std::span<const Run* const>;

RunPointers newestOf(RunPointers runs, std::size_t count) {
    return runs.last(std::min(runs.size(), count));
}

/// The most results in a row that the lane's incidents have ever depended on.
std::size_t longestRowIn(const Lane& lane) {
    std::int64_t count = 1;
    for (const Declaration& each : lane.settingsHistory())
        count = std::max({count, each.settings.alertAfter, each.settings.recoverAfter});
    return count;
}

/// Whether `unusualMeasures` could find anything in one of `runs`.
bool mayHaveUnusualRun(const std::set<const Run*>& runs) {
    std::vector<Duration> lengths;
    for (const Run* run : runs) {
        if (!run->metrics.empty())
            return true;
        if (run->endedAt)
            lengths.push_back(run->length());
    }
    return !lengths.empty() && standsOut(std::ranges::max(lengths), std::array{std::ranges::min(lengths)});
}

/// Chooses the runs of a lane that an excerpt needs.
class RunChooser {
public:
    RunChooser(const Lane& lane, Instant from, Instant to)
        : lane_(lane), from_(from), to_(to), row_(longestRowIn(lane)) {}

    /// The runs, in the lane's order.
    std::set<const Run*> choose(Instant countedSince, bool comparesRuns) && {
        chooseToJudgeBy(lane_.resultsBy(from_), std::nullopt);
        if (!lane_.byHost().empty() || row_ > 1)
            chooseForEachHost();
        keep(newestOf(lane_.successesBy(from_),
                      comparesRuns && mayHaveUnusualRun(kept_) ? successesCompared : 1));
        if (const Run* run = runSinceRetirement(lane_, from_))
            kept_.insert(run);
        if (countedSince < from_) {
            std::vector<const Run*> newer = lane_.runsDuring(countedSince + tick, from_);
            std::erase_if(newer, [&](const Run* run) { return run->endOrNever() > from_; });
            std::ranges::stable_sort(newer, {}, &Run::endOrNever);
            keep(newestOf(newer, maxNewerReceiptsCounted));
        }
        return std::move(kept_);
    }

private:
    void keep(RunPointers runs) { kept_.insert(runs.begin(), runs.end()); }

    /// Keeps the newest of `results`, and every run that can still matter after them: those of `host`, or of
    /// all hosts if none is given.
    void chooseToJudgeBy(RunPointers results, std::optional<std::string_view> host) {
        keep(newestOf(results, std::max(recentResults, row_)));
        Instant since = results.empty() ? distantPast : from_;
        for (const Run* result : newestOf(results, row_))
            since = std::min(
                since, neededSince(lane_.settingsHistory(), from_, result->anchor(), result->scheduledAt));
        for (const Run* run : host ? runsOfHost_[*host] : lane_.runsDuring(since, to_))
            if (run->endOrNever() >= since)
                kept_.insert(run);
    }

    void chooseForEachHost() {
        std::map<std::string_view, std::vector<const Run*>> results;
        for (const Run* run : lane_.resultsBy(from_))
            results[run->host].push_back(run);
        for (const Run& run : lane_.runsAnchoredIn({distantPast, to_ + tick}))
            if (!run.host.empty())
                runsOfHost_[run.host].push_back(&run);
        for (const auto& [host, runs] : runsOfHost_)
            chooseToJudgeBy(results[host], host);
    }

    const Lane& lane_;
    Instant from_;
    Instant to_;
    std::size_t row_;
    std::map<std::string_view, std::vector<const Run*>> runsOfHost_;
    std::set<const Run*> kept_;
};

/// What was known of `run` at `instant`.
Run runAsOf(const Run& run, Instant instant) {
    if (!run.endedAt || *run.endedAt <= instant)
        return run;
    return {.lane = run.lane,
            .id = run.id,
            .startedAt = run.startedAt,
            .scheduledAt = run.scheduledAt,
            .host = run.host,
            .url = run.url,
            .via = run.via,
            .manual = run.manual,
            .by = run.by};
}

/// The ends that the rhythm of `part` is measured from at `from`, without those of the results among `kept`.
/// `part` is a lane or one of its hosts.
std::vector<Instant> furtherEndsOf(const Lane& part, Instant from, std::span<const Run> kept) {
    std::vector<Instant> keptEnds;
    for (const Run& run : kept)
        if (run.isResultAt(from) && (part.host().empty() || run.host == part.host()))
            keptEnds.push_back(*run.endedAt);
    std::ranges::sort(keptEnds);
    std::vector<Instant> further;
    std::ranges::set_difference(endsInRhythm(part.resultEndsBy(from)), keptEnds, std::back_inserter(further));
    return further;
}

/// The `events` whose `time` is not after `to`.
template <class Content, class Time>
std::vector<Content> knownBy(std::span<const Content> events, Instant to, Time time) {
    std::vector<Content> known;
    std::ranges::copy_if(events, std::back_inserter(known),
                         [&](const Content& each) { return std::invoke(time, each) <= to; });
    return known;
}

/// The instants whose marks are needed to judge the lane at `from`: that one, and the one before each change
/// of schedule that a miss of the lane, or of one of its hosts, can have outlasted.
std::vector<Instant> instantsJudgedFor(const Lane& lane, Instant from) {
    const auto results = lane.resultsBy(from);
    const Instant mendedAt =
        results.empty() || !lane.byHost().empty() ? distantPast : *results.back()->endedAt;
    std::vector<Instant> instants;
    for (const Instant change : unmendedChanges(lane.scheduleChanges(), mendedAt, from))
        instants.push_back(change - tick);
    instants.push_back(from);
    return instants;
}

/// Whether a mark made at `at`, and replaced by another at `replacedAt`, is in force at one of the sorted
/// `instants` or after the last.
bool isNeeded(Instant at, Instant replacedAt, std::span<const Instant> instants) {
    const auto next = std::ranges::lower_bound(instants, at);
    return next == instants.end() || *next < replacedAt;
}

void addSeenMarks(const Lane& lane, std::span<const Instant> instants, Instant to, std::vector<Mark>& marks) {
    const auto times = lane.seenTimes();
    for (std::size_t index = 0; index < times.size() && times[index] <= to; ++index) {
        const Instant at = times[index];
        const Instant replacedAt = index + 1 < times.size() ? times[index + 1] : never;
        if (at == replacedAt || !isNeeded(at, replacedAt, instants))
            continue;
        const auto withFindings = std::ranges::equal_range(lane.seenWithFindings(), at, {}, &Mark::at);
        if (withFindings.empty())
            marks.push_back({EventKind::Seen, lane.id(), at});
        marks.insert(marks.end(), withFindings.begin(), withFindings.end());
    }
}

/// The lane's events, without its runs.
LaneEvents settingsAndMarksOf(const Lane& lane, Instant from, Instant to) {
    LaneEvents events{.declarations = knownBy(lane.declarations(), to, &Declaration::at),
                      .marks = knownBy(lane.marks(), to, &Mark::at),
                      .overlays = knownBy(lane.overlays(), to, &Overlay::at),
                      .remarks = knownBy(lane.remarks(), to, &Remark::at),
                      .formerIds = {lane.formerIds().begin(), lane.formerIds().end()},
                      .doubts = knownBy(lane.doubts(), to, &Doubt::countsFrom),
                      .holidays = lane.holidayLists()};
    // The first declaration also covers the runs before it.
    if (events.declarations.empty() && !lane.declarations().empty())
        events.declarations.push_back(lane.declarations().front());
    const std::vector<Instant> instants = instantsJudgedFor(lane, from);
    addSeenMarks(lane, instants, to, events.marks);
    const auto dues = lane.nextDues();
    for (std::size_t index = 0; index < dues.size() && dues[index].at <= to; ++index)
        if (isNeeded(dues[index].at, index + 1 < dues.size() ? dues[index + 1].at : never, instants))
            events.nextDues.push_back(dues[index]);
    return events;
}

} // namespace

LaneExcerpt excerptOf(const Lane& lane, const ExcerptTerms& terms) {
    const Instant from = terms.from;
    const Instant to = terms.to;
    LaneExcerpt excerpt{.id = lane.id(),
                        .events = settingsAndMarksOf(lane, from, to),
                        .outages = knownBy(lane.outages(), to, &Outage::at),
                        .sources = lane.sources()};
    // An outage that still goes on is known to have lasted only until `to`.
    for (Outage& outage : excerpt.outages)
        if (outage.until == never)
            outage.until = to + tick;

    std::vector<Run>& runs = excerpt.events.runs;
    const std::set<const Run*> chosen =
        RunChooser(lane, from, to).choose(terms.countedSince, terms.comparesRuns);
    runs.reserve(chosen.size());
    for (const Run* run : chosen)
        if (runs.emplace_back(runAsOf(*run, to)).endedAt)
            for (const InputFinding& finding : lane.inputsOf(*run))
                excerpt.inputs.push_back({run->anchor(), run->scheduledAt, finding});

    const auto addEnds = [&](const Lane& part) {
        if (std::vector<Instant> ends = furtherEndsOf(part, from, runs); !ends.empty())
            excerpt.events.furtherEnds[part.host()] = std::move(ends);
    };
    addEnds(lane);
    std::ranges::for_each(lane.byHost(), addEnds);
    return excerpt;
}

LanePointer laneFromExcerpt(LaneExcerpt excerpt) {
    excerpt.events.outages = excerpt.outages;
    const auto lane = std::make_shared<Lane>(std::move(excerpt.id), std::move(excerpt.events));
    for (RunInput& input : excerpt.inputs)
        lane->noteInput({.startedAt = input.anchor, .scheduledAt = input.scheduledAt},
                        std::move(input.finding));
    for (auto& [id, source] : excerpt.sources)
        lane->attachSource(id, std::move(source));
    return lane;
}

std::vector<SourceState> statesOfSource(const Lane& source, Instant from, Instant to) {
    std::vector<SourceState> states;
    LaneJudge laneJudge(source);
    for (Instant at = from; at <= to;) {
        const LaneVerdict verdict = laneJudge.at(at);
        if (const Run* poll = source.lastSuccessBy(at)) {
            const bool isHealthy = verdict.state() == LaneState::Healthy && source.existsAt(at);
            const SourceState state{at, poll->anchor(), isHealthy ? verdict.holdsUntil : at};
            if (states.empty() || states.back().lastPolledAt != state.lastPolledAt ||
                std::max(states.back().healthyUntil, at) != state.healthyUntil)
                states.push_back(state);
        }
        at = std::min(source.eventAfter(at), verdict.nextDeadline);
    }
    return states;
}

LanePointer standInForSource(const std::string& id, std::span<const SourceState> states) {
    // A lane with one due time is judged by its newest result alone, for as long as that result is valid.
    LaneEvents events{{Declaration{id, states.front().at, {.schedule = Schedule::once(states.front().at)}}}};
    for (const SourceState& state : states) {
        Run& poll = events.runs.emplace_back(Run{
            .lane = id, .startedAt = state.lastPolledAt, .endedAt = state.at, .outcome = Outcome::Success});
        if (state.healthyUntil < never)
            poll.validUntil = state.healthyUntil - tick;
    }
    return std::make_shared<const Lane>(id, std::move(events));
}

} // namespace stillgreen
