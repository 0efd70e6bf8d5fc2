#include "app/sources/polled_lanes.h"

#include "core/base/text.h"
#include "core/events/event_kinds.h"
#include "core/reconcile/fleet.h"
#include "core/reconcile/judge.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::sources {

using importers::Mention;

namespace {

bool givesSettings(const FoundJob& job) {
    return job.settings.has_value();
}

/// Whether a lane whose last run lay beyond the first poll's reach is still unknown. It is until the grace of
/// a later due time has passed.
bool staysUnreached(const Lane& lane, Instant seen, Instant now) {
    const LaneSettings& settings = lane.settingsAt(now);
    const Instant unreached = settings.schedule.after(seen, seen);
    return unreached < never && now - settings.grace < settings.schedule.after(unreached, seen);
}

/// Whether the lane was made only because a definition could not be read, and nothing has shown since that it
/// is scheduled work.
bool isOnlySuspected(const Lane& lane, Instant now) {
    const auto isScheduled = [](const Declaration& each) {
        return each.settings.schedule.kind() != Schedule::Kind::None || has(each.gaps, Gap::UnknownSchedule);
    };
    const auto isUnreadable = [](const Doubt* doubt) { return has(doubt->gaps, Gap::Unreadable); };
    return std::ranges::any_of(lane.doubtsAt(now), isUnreadable) &&
           std::ranges::none_of(lane.declarations(), isScheduled) &&
           std::ranges::all_of(lane.runs(), &Run::manual);
}

/// Makes jobs of the runs and declarations among a file's own events, so that their lanes are bound too. A
/// source may say nothing of facts, decisions or records.
Result<void> takeOwnEventsAsJobs(ImportedFile& file) {
    std::map<std::string, Instant> declaredAt;
    for (Event& event : std::exchange(file.events, {})) {
        const EventKind kind = kindOf(event);
        const bool isInScope = rulesOf(kind).scope == Scope::Lane || rulesOf(kind).scope == Scope::Dashboards;
        if (!isInScope || kind == EventKind::Alias || kind == EventKind::Revoke)
            return fail(
                ProblemCode::Forbidden,
                fmt::format("a source can tell of lanes and dashboards, and this has an event of the type {}",
                            inQuotes(nameOf(kind))));
        if (auto* run = std::get_if<Run>(&event)) {
            FoundJob& job = file.job(run->lane);
            job.isHistory = true;
            job.runs.push_back(std::move(*run));
            continue;
        }
        const auto* declaration = std::get_if<Declaration>(&event);
        if (declaration != nullptr && declaration->at >= declaredAt[declaration->lane]) {
            declaredAt[declaration->lane] = declaration->at;
            file.job(declaration->lane).settings = declaration->settings;
        }
        if (declaration == nullptr || declaration->dated)
            file.events.push_back(std::move(event));
    }
    if (!file.options().prefix.empty() && !declaredAt.empty())
        return fail(ProblemCode::Usage, "events name their own lanes, so their source takes no prefix");
    return {};
}

/// The settings to declare again for a job that brings none. What a person set is kept by the overlay alone,
/// so that it ends when they take it back.
LaneSettings settingsBeneathOverlay(const Lane& lane) {
    const SettingsPatch defaults{.given = lane.overlayAt(never).given};
    return defaults.appliedTo(lane.declarations().back().settings);
}

} // namespace

Result<void> PolledLanes::admit(ImportedFile& file) {
    TRY(takeOwnEventsAsJobs(file));
    const bool showsNewest = file.newestFirst || !file.runList.isCut();
    file.continuesEarlier = poll_.continues && showsNewest;
    if (showsNewest && (file.listsRuns || std::ranges::any_of(file.jobs, &FoundJob::isHistory)))
        hasHistory_ = true;
    // Only Kubernetes' empty list proves that there are no jobs. Other systems also give an empty list to a
    // user who may not read it.
    const bool isEmptyCluster = file.jobs.empty() && file.system == "kubernetes";
    const bool isOfSchedules = isEmptyCluster || std::ranges::any_of(file.jobs, givesSettings);
    if (file.jobList.isWhole() && isOfSchedules)
        listsEveryJob_ = true;
    return {};
}

/// Runs that outlive their schedule do not show that the source still has the job.
bool PolledLanes::holds(std::span<const Mention> mentions) const {
    return std::ranges::any_of(mentions, [&](const Mention& each) {
        const bool isFromJobList = !each.job->isHistory || each.job->paused.has_value();
        const bool mayHaveSchedule = !each.job->whyUnreadable.empty() && isFromJobList;
        return !listsEveryJob_ || each.job->settings || mayHaveSchedule || each.file->options().all;
    });
}

/// Fails if another active source feeds the lane. Each would overwrite the other at every poll.
Result<void> PolledLanes::requireNoOtherSource(const Lane& lane) {
    const std::string other(lane.sourceIdAt(never));
    if (other.empty() || other == poll_.source || formerSources_.contains(other))
        return {};
    const Fleet fleet = TRY(ledger_.fleet({other}, poll_.at));
    if (fleet.lanes.empty() || !fleet.lanes.front()->existsAt(poll_.at)) {
        formerSources_.insert(other);
        return {};
    }
    return fail(ProblemCode::DuplicateId, fmt::format("the lane {} is fed by {}", inQuotes(lane.id()), other),
                fmt::format("Give this source a prefix. If that one is gone: stillgreen lane retire {}",
                            shellWord(other)));
}

/// Gives the job the settings with which to declare it.
Result<void> PolledLanes::prepare(const std::string& lane, std::span<const Mention> mentions,
                                  const Lane* known) {
    if (known != nullptr)
        TRY(requireNoOtherSource(*known));
    held_.insert(lane);
    const bool isDeclared = known != nullptr && !known->declarations().empty();
    if (std::ranges::none_of(mentions, [](const Mention& each) { return givesSettings(*each.job); }))
        mentions.front().job->settings = isDeclared ? settingsBeneathOverlay(*known) : LaneSettings();
    for (const Mention& each : mentions)
        if (each.job->settings && !poll_.tags.empty())
            each.job->settings->tags = poll_.tags;
    return {};
}

bool PolledLanes::needsMarks(std::span<Mark> marks, const Lane& known, bool hasNews, bool wasRead) const {
    const LaneVerdict verdict = judge(known, poll_.at);
    const std::optional<Instant> seen = known.lastSeenBy(never);
    if (!seen || verdict.butForPause == Reason::Vanished)
        return true;
    const bool isUnreached = known.runs().empty() && has(verdict.gaps, Gap::NotReached);
    if (!hasNews && isUnreached && staysUnreached(known, *seen, poll_.at))
        return false;

    // An incremental listing does not repeat what earlier ones found, so their gaps are carried over.
    Gaps gaps = known.declarations().empty() ? Gaps() : known.declarations().back().gaps;
    for (Mark& mark : marks) {
        if (!hasNews && has(verdict.gaps, Gap::NoOutcome))
            include(mark.gaps, {Gap::NoOutcome});
        if (!mark.from && known.resultsBy(never).empty() &&
            known.owesSince(never) != known.owesSince(distantPast))
            mark.from = known.owesSince(never);
        include(gaps, mark.gaps);
    }
    const bool hasLastingGap = has(gaps, Gap::UnknownZone) || has(gaps, Gap::NoOutcome);
    const bool staysUnreadable = !wasRead && has(verdict.gaps, Gap::Unreadable);
    const bool awaitsLook = verdict.butForPause == Reason::Unobserved && !hasLastingGap && !staysUnreadable;
    return hasNews || awaitsLook || gaps != known.gapsAt(poll_.at);
}

/// A mark for every lane at every poll would fill the ledger, so one is kept only where it decides something.
void PolledLanes::keepNews(std::vector<Event>& news, std::span<const Mention> mentions, const Lane* known) {
    const auto isReadable = [](const Mention& each) { return each.job->whyUnreadable.empty(); };
    const bool wasRead = !mentions.empty() && std::ranges::all_of(mentions, isReadable);
    std::vector<Mark> marks;
    for (Event& event : std::exchange(news, {})) {
        if (auto* declaration = std::get_if<Declaration>(&event)) {
            declaration->source = poll_.source;
            if (known != nullptr &&
                !addsTo(known->declarations(), known->marks(), *declaration).value_or(true))
                continue;
        }
        if (auto* mark = std::get_if<Mark>(&event); mark != nullptr && mark->kind == EventKind::Seen)
            marks.push_back(std::move(*mark));
        else
            news.push_back(std::move(event));
    }
    if (known == nullptr ||
        (!known->isRetiredByPersonAt(poll_.at) && needsMarks(marks, *known, !news.empty(), wasRead)))
        news.insert(news.end(), marks.begin(), marks.end());
}

std::vector<Event> PolledLanes::newsOfAbsent(const Lane& known) {
    std::vector<Event> news;
    if (!known.existsAt(poll_.at) || known.sourceIdAt(poll_.at) != poll_.source)
        return news;
    // A listing with no job at all is more often a lost permission than the end of every job.
    if (listsEveryJob_ && !held_.empty() && (poll_.retiresVanished || isOnlySuspected(known, poll_.at))) {
        news.emplace_back(
            Mark{.kind = EventKind::Retire, .lane = known.id(), .at = poll_.at, .source = poll_.source});
    } else if (listsEveryJob_ && !known.hasVanishedBy(poll_.at)) {
        news.emplace_back(Mark{EventKind::Gone, known.id(), poll_.at});
    } else if (!listsEveryJob_ && hasHistory_ && !known.hasVanishedBy(poll_.at)) {
        news.emplace_back(Mark{EventKind::Seen, known.id(), poll_.at});
        keepNews(news, {}, &known);
    }
    return news;
}

} // namespace stillgreen::sources
