#include "snapshots/importers/coverage.h"

#include <algorithm>
#include <set>

namespace stillgreen::importers {
namespace {

bool mayLackNewest(const ImportedFile& history) {
    return history.runList.isCut() && !history.newestFirst;
}

/// The last due time whose grace had run out by `instant`.
Instant lastOverdue(const LaneSettings& settings, Instant instant) {
    const Instant latest = instant - settings.grace;
    const std::optional<Duration> every = settings.schedule.timing().every;
    return every ? latest : settings.schedule.before(latest + tick);
}

class Surveyor {
public:
    Surveyor(const std::string& lane, std::span<const Mention> mentions, const Lane* known)
        : lane_(lane), mentions_(mentions), known_(known) {}

    Coverage survey(std::span<const ImportedFile> files) && {
        const bool hasRuns =
            anyJob([](const FoundJob& job) { return !job.runs.empty() || !job.secondHand.empty(); });
        const auto [settings, system] = recurrence();
        for (const auto& [job, file] : mentions_) {
            if (job->isHistory && (hasRuns || settings == nullptr))
                see(mayLackNewest(*file) && !job->settings ? newestRunOf(*job, *file) : file->capturedAt,
                    *file);
            else if (has(job->historyGaps, Gap::SwitchedOff))
                see(file->capturedAt, *file);
            include(coverage_.scheduleGaps, job->scheduleGaps);
            if (job->settings && job->zoneIsAssumed && keepsAnotherZone(job->settings->schedule))
                include(coverage_.scheduleGaps, {Gap::UnknownZone});
        }
        for (const ImportedFile& file : files) {
            if (file.system.empty() || file.system != system)
                continue;
            if (file.jobList.isCut())
                include(coverage_.scheduleGaps, {Gap::JobsCut});
            if (file.listsRuns && !hasRuns && settings != nullptr)
                noteAbsenceFrom(file, *settings);
        }
        return std::move(coverage_);
    }

private:
    bool anyJob(const auto& test) const {
        return std::ranges::any_of(mentions_, [&](const Mention& each) { return test(*each.job); });
    }

    /// The lane's settings if it recurs, and the system that they are from.
    std::pair<const LaneSettings*, std::string_view> recurrence() const {
        const LaneSettings* settings = nullptr;
        std::string_view system = mentions_.front().file->system;
        if (known_ != nullptr && anyJob([](const FoundJob& job) { return !job.namesakes.empty(); }))
            settings = &known_->settingsAt(never);
        for (const auto& [job, file] : mentions_) {
            settings = job->settings ? &*job->settings : settings;
            system = job->settings ? file->system : system;
        }
        const Schedule::Kind kind = settings != nullptr ? settings->schedule.kind() : Schedule::Kind::None;
        return {kind == Schedule::Kind::Clock || kind == Schedule::Kind::Interval ? settings : nullptr,
                system};
    }

    static Instant newestRunOf(const FoundJob& job, const ImportedFile& file) {
        Instant newest = std::min(file.oldestRun, file.capturedAt);
        for (const Run& run : job.runs)
            newest = std::max(newest, run.anchor());
        return newest;
    }

    void see(Instant at, const ImportedFile& history, Gaps gaps = {}) {
        include(gaps, history.historyGaps);
        for (const auto& [job, file] : mentions_)
            if (file == &history)
                include(gaps, job->historyGaps);
        coverage_.seen.push_back({.kind = EventKind::Seen, .lane = lane_, .at = at, .gaps = std::move(gaps)});
    }

    void noteAbsenceFrom(const ImportedFile& history, const LaneSettings& settings) {
        const Instant due = lastOverdue(settings, history.capturedAt);
        const std::optional<Duration> every = settings.schedule.timing().every;
        Instant from = due - every.value_or(tick);
        bool isWhole = history.runList.isWhole();
        bool isAmbiguous = false;
        bool liesAhead = false;
        for (const auto& [job, file] : mentions_) {
            from = std::max(from, job->createdAt);
            // A job that carries its own status answers for all of its runs.
            isWhole = isWhole || (file == &history && job->isHistory && job->settings);
            isAmbiguous = isAmbiguous || (file == &history && !job->namesakes.empty());
            liesAhead = liesAhead || job->nextRunAt > history.capturedAt;
        }
        const bool reachesBack = !mayLackNewest(history) && history.oldestRun <= (every ? from : due);
        if (due <= distantPast || (!isAmbiguous && (isWhole || reachesBack)))
            see(history.capturedAt, history);
        else
            see(std::min(from, history.capturedAt), history,
                {isAmbiguous ? Gap::Ambiguous : Gap::NotReached});
        if (due > distantPast && !(isWhole && liesAhead) &&
            !anyJob([](const FoundJob& job) { return job.paused == true; }))
            coverage_.owedFrom = std::min(coverage_.owedFrom, from);
    }

    /// Whether the newest due times that the scheduler gave all lie one distance off `schedule`.
    bool keepsAnotherZone(const Schedule& schedule) const {
        if (schedule.kind() != Schedule::Kind::Clock)
            return false;
        std::set<Instant, std::greater<>> dueTimes;
        const auto collect = [&](std::span<const Run> runs) {
            for (const Run& run : runs)
                if (run.scheduledAt && !run.manual)
                    dueTimes.insert(*run.scheduledAt);
        };
        for (const Mention& each : mentions_)
            collect(each.job->runs);
        if (known_ != nullptr)
            collect(known_->runs());
        if (dueTimes.size() < 2)
            return false;
        const auto offsetOf = [&](Instant due) { return due - schedule.before(due + tick); };
        const Duration offset = offsetOf(*dueTimes.begin());
        return offset != Duration::zero() && offset == offsetOf(*std::next(dueTimes.begin()));
    }

    const std::string& lane_;
    std::span<const Mention> mentions_;
    const Lane* known_;
    Coverage coverage_;
};

} // namespace

void joinPages(std::span<ImportedFile> files) {
    for (ImportedFile& file : files) {
        for (const ImportedFile& other : files) {
            if (&other != &file && other.system == file.system) {
                file.jobList.complete(other.jobList);
                file.runList.complete(other.runList);
            }
        }
        if (file.runList.isCut())
            include(file.historyGaps, {Gap::RunsCut});
    }
    // A lane that only a history names has no declaration to carry this.
    for (const ImportedFile& list : files)
        for (ImportedFile& file : files)
            if (list.jobList.isCut() && file.system == list.system)
                include(file.historyGaps, {Gap::JobsCut});
}

Coverage coverageOf(const std::string& lane, std::span<const Mention> mentions,
                    std::span<const ImportedFile> files, const Lane* known) {
    return Surveyor(lane, mentions, known).survey(files);
}

} // namespace stillgreen::importers
