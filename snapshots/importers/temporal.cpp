#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"
#include "snapshots/importers/temporal_executions.h"
#include "snapshots/importers/temporal_schedule.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::importers {
namespace {

using json::Kind;
using json::Value;

/// Whether `root` is an entry that has `key`, a list of those, or a page that has such a list as `listKey`.
bool holdsTemporalEntries(const Value& root, std::string_view listKey, std::string_view key) {
    if (root.is(Kind::Array)) {
        const std::optional<Value> first = root.firstItem();
        return first && holdsTemporalEntries(*first, listKey, key);
    }
    return root.has(listKey) ? itselfOrFirstHas(root.at(listKey), key) : root.has(key);
}

bool isTemporal(const Value& root) {
    return holdsTemporalEntries(root, "schedules", "scheduleId") ||
           holdsTemporalEntries(root, "executions", "execution");
}

std::vector<Instant> timesUnder(const Value& info, std::string_view key, Instant (*read)(const Value&)) {
    return info.has(key) ? info.at(key).list(read) : std::vector<Instant>();
}

/// Reads an entry of the list of schedules. A poll adds `details`, which has what only the schedule's own
/// answer tells, or else `details_problem`. It adds `runs_problem` if it could not fetch the runs.
class TemporalScheduleReader {
public:
    TemporalScheduleReader(const Value& entry, FoundJob& job, ImportedFile& imported)
        : entry_(entry), info_(entry.at("info")), details_(entry.find("details")), job_(job),
          imported_(imported), spec_((details_ && details_->has("spec") ? *details_ : info_).at("spec")),
          future_(timesUnder(info_, "futureActionTimes", [](const Value& time) { return time.instant(); })),
          past_(timesUnder(info_, "recentActions",
                           [](const Value& action) { return action.at("scheduleTime").instant(); })) {}

    Accounted read(bool isWithRuns) {
        job_.settings = {.schedule = schedule(), .early = Duration::zero(), .maySkip = waitsForLastRun()};
        job_.settings->grace += temporalDurationAt(spec_, "jitter");
        readPause();
        if (details_)
            readDetails(*details_);
        // Temporal deletes old executions, so having none shows that a job never ran only if it has started
        // none. A job with no due times of its own cannot be blamed by that.
        if (isWithRuns && (past_.empty() || job_.settings->schedule.kind() == Schedule::Kind::None))
            job_.isHistory = true;
        for (const auto& [key, part] : {std::pair{"details_problem", "details"}, {"runs_problem", "runs"}})
            if (const std::string_view problem = entry_.textAt(key); !problem.empty())
                return ImportedFile::unreadable(
                    job_, fmt::format("its {} could not be fetched: {}", part, problem));
        return ImportedFile::defined(job_);
    }

private:
    bool hasEnd() const {
        return timeAt(spec_, "endTime") || (details_ && details_->flagAt("limitedActions"));
    }

    bool isYetToBegin() const {
        const std::optional<Instant> start = timeAt(spec_, "startTime");
        return start && std::ranges::none_of(past_, [&](Instant due) { return due >= *start; });
    }

    /// A schedule that is limited in a way that a lane's cannot be is due when Temporal says that it is.
    Schedule schedule() {
        const std::optional<Timing> timing = timingOfTemporalSpec(spec_);
        if (timing && *timing == Timing()) {
            job_.whyUnscheduled = "it has no calendar or interval";
            return {};
        }
        if (hasEnd() && future_.empty() && job_.queuedFor == never) {
            imported_.noteOmission("schedule", "it has come to its end", job_.lane);
            return {};
        }
        Schedule followed = imported_.follow(timing.value_or(Timing()), job_);
        const bool isWhole = details_ || !mayBeAbridged(spec_);
        const bool hasStopped = future_.empty() && followed.kind() != Schedule::Kind::None;
        if (!timing || !isWhole || hasEnd() || hasStopped || isYetToBegin())
            include(job_.scheduleGaps, {Gap::UnknownSchedule});
        if (!has(job_.scheduleGaps, Gap::UnknownSchedule))
            return followed;
        if (!future_.empty())
            job_.nextRunAt = future_.front();
        return {};
    }

    /// By default, Temporal starts nothing while the last workflow is running.
    bool waitsForLastRun() const {
        const std::string policy = details_ ? wordAt(*details_, "overlapPolicy") : "";
        return !policy.ends_with("allow_all") && !policy.ends_with("_other");
    }

    /// Only its note shows that `pauseOnFailure` paused a schedule. A person's pause replaces that note.
    void readPause() {
        job_.paused = info_.flagAt("paused");
        const std::string_view notes = info_.textAt("notes");
        if (!*job_.paused || !notes.starts_with("paused due to workflow"))
            return;
        job_.paused = false;
        job_.switchOff(notes.starts_with("paused due to workflow timeout") ? "after a run timed out"
                                                                           : "after a failed run");
    }

    void readDetails(const Value& details) {
        job_.createdAt = timeAt(details, "createTime").value_or(distantPast);
        // Some clients give a timeout of years, which stands for none.
        const Duration timeout = temporalDurationAt(details, "workflowExecutionTimeout");
        if (timeout > Duration::zero() && timeout <= std::chrono::days(30))
            job_.settings->maxRuntime = timeout;

        // A workflow that a person triggered differs only in that the schedule does not have its time.
        const Schedule& followed = job_.settings->schedule;
        const Instant unchangedSince = timeAt(details, "updateTime").value_or(job_.createdAt);
        if (followed.kind() == Schedule::Kind::Clock)
            for (Run& run : job_.runs)
                if (run.scheduledAt > unchangedSince)
                    run.manual = followed.before(*run.scheduledAt + tick) != *run.scheduledAt;
    }

    const Value& entry_;
    Value info_;
    std::optional<Value> details_;
    FoundJob& job_;
    ImportedFile& imported_;
    Value spec_;
    std::vector<Instant> future_;
    std::vector<Instant>
        past_; ///< The due times of the last workflows. Their statuses lag, and are not read.
};

/// Whether the last page in `root` is followed by another. Empty if `root` is a bare list.
std::optional<bool> hasNextPage(const Value& root, std::string_view listKey) {
    std::optional<bool> goesOn;
    if (root.is(Kind::Array))
        root.forEachItem([&](const Value& page) { goesOn = hasNextPage(page, listKey); });
    else if (root.has(listKey))
        goesOn = !root.textAt("nextPageToken").empty();
    return goesOn;
}

void readTemporal(const Value& root, ImportedFile& imported) {
    imported.system = "temporal";
    const bool hasRuns = root.has("executions") || holdsTemporalEntries(root, "executions", "execution");
    if (hasRuns) {
        readTemporalExecutions(root, imported);
        // Not even the last page makes the list whole, since Temporal deletes old executions.
        imported.runList.goesOn =
            hasNextPage(root, "executions") == true ? std::optional(true) : std::nullopt;
    }
    // An empty page is an object with no members.
    if (!root.has("schedules") && (hasRuns || root.json() == "{}"))
        return;
    imported.jobList.goesOn = hasNextPage(root, "schedules");
    forEachEntry(root, "schedules", imported, [&](const Value& entry) {
        FoundJob& job = imported.job(entry.at("scheduleId").string());
        return imported.readOf(job,
                               [&] { return TemporalScheduleReader(entry, job, imported).read(hasRuns); });
    });
}

} // namespace

const Importer temporal{"temporal", "Temporal schedules and workflows", isTemporal, readTemporal};

} // namespace stillgreen::importers
