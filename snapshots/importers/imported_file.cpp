#include "snapshots/importers/imported_file.h"

#include "core/base/byte_stream.h"
#include "core/base/redaction.h"
#include "core/events/event_kinds.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace stillgreen {

ImportedFile::ImportedFile(std::string file, ReadOptions options)
    : reading{std::move(file)}, options_(std::move(options)), link_(options_.link) {
    if (link_.empty())
        link_ =
            reading.file == displayName("-") ? "stdin:-" : "file://" + percentEncoded(realPath(reading.file));
}

std::string ImportedFile::systemName() const {
    return fmt::format("{}{}{}", system.empty() ? reading.format : system, options_.prefix.empty() ? "" : " ",
                       options_.prefix);
}

FoundJob& ImportedFile::job(std::string_view name, std::string_view key) {
    const auto [entry, isNew] = positions_.try_emplace(std::string(key.empty() ? name : key), jobs.size());
    return isNew ? jobs.emplace_back(FoundJob{std::string(name)}) : jobs[entry->second];
}

Run ImportedFile::checked(Run run, std::size_t line) {
    orRefuse(requirePlausible(run, options_.now));
    oldestRun = std::min(oldestRun, run.anchor());
    capturedAt = std::max(capturedAt, run.endedAt.value_or(run.anchor()));
    run.summary = redacted(run.summary);
    if (!run.url.empty())
        run.url = redacted(run.url);
    else if (line > 0)
        run.url = fmt::format("{}#line={}", link_, line);
    else
        run.url = link_;
    return run;
}

void ImportedFile::note(std::string text) {
    if (std::ranges::count(reading.notes, text) == 0)
        reading.notes.push_back(std::move(text));
}

Accounted ImportedFile::addRun(FoundJob& job, Run run, std::size_t line) {
    job.isHistory = true;
    job.runs.push_back(checked(std::move(run), line));
    return Accounted();
}

Accounted ImportedFile::addRun(FoundJob& job, Run run, std::string_view status, const StatusWords& words) {
    job.isHistory = true;
    const std::optional<Outcome> outcome = words.outcomeOf(status);
    if (!outcome) {
        run.endedAt.reset();
        if (!run.startedAt)
            return leaveOut(Exclusion::NotStarted, job.lane);
        return addRun(job, std::move(run));
    }
    run.outcome = *outcome;
    if (run.outcome != Outcome::Success && run.summary.empty())
        run.summary = fmt::format("{} says {}.", words.system, inQuotes(status));
    if (!run.endedAt && run.outcome != Outcome::Success)
        run.endedAt = run.startedAt ? run.startedAt : run.scheduledAt;
    if (!run.endedAt) {
        undated_.emplace_back(&job, std::move(run));
        return Accounted();
    }
    run.endedAt = std::max(run.endedAt, run.startedAt);
    return addRun(job, std::move(run));
}

/// A failure with no time may be the job's newest run, so it is dated just after the others.
void ImportedFile::settleUndatedRuns() {
    for (auto& [job, run] : std::exchange(undated_, {})) {
        const Instant began = run.startedAt.value_or(run.scheduledAt.value_or(never));
        Instant newest = distantPast;
        bool isSuperseded = false;
        for (const Run& other : job->runs) {
            newest = std::max(newest, other.endedAt.value_or(other.anchor()));
            isSuperseded = isSuperseded || (other.anchor() > began && other.isResultAt(capturedAt));
        }
        if (run.outcome == Outcome::Failed) {
            run.endedAt = job->runs.empty() ? capturedAt : newest + tick;
            job->secondHand.push_back(checked(std::move(run)));
        } else if (isSuperseded) {
            leaveOut(Exclusion::Superseded, job->lane);
        } else {
            unreadable(*job,
                       fmt::format("its run {} is over, and does not say when it ended", inQuotes(run.id)));
        }
    }
}

Accounted ImportedFile::addEvent(Event event) {
    events.push_back(std::move(event));
    return Accounted();
}

Accounted ImportedFile::unreadable(FoundJob& job, std::string cause) {
    if (job.whyUnreadable.empty())
        job.whyUnreadable = std::move(cause);
    return Accounted();
}

Accounted ImportedFile::readOf(FoundJob& job, const std::function<Accounted()>& read) {
    const Result<Accounted> done = catching(read);
    if (done)
        return *done;
    const Problem& problem = done.error();
    if (problem.code == ProblemCode::Limit || problem.lacks != Problem::Lack::Nothing || problem.isShortage)
        throw Refusal(problem);
    note(fmt::format("{} could not be read: {}.", job.lane, redacted(describe(problem))));
    return unreadable(job, problem.message);
}

Accounted ImportedFile::leaveOut(Exclusion rule, std::string_view name) {
    noteOmission(wordsFor(rule).noun, wordsFor(rule).why, name);
    return Accounted();
}

void ImportedFile::noteOmission(std::string_view noun, std::string_view why, std::string_view name) {
    Omission& omission = omissions_[{std::string(why), std::string(noun)}];
    ++omission.count;
    if (!name.empty())
        omission.names.emplace(name);
}

void ImportedFile::attempt(const std::function<Accounted()>& read, std::size_t line) {
    if (Result<Accounted> done = catching(read); !done) {
        done.error().where.line = std::max(done.error().where.line, line);
        reject(std::move(done.error()));
    }
}

void ImportedFile::reject(Problem problem) {
    problem = inFile(std::move(problem), reading.file);
    if (options_.skipBad && problem.code != ProblemCode::Limit) {
        reading.skipped.push_back(std::move(problem));
        return;
    }
    if (problem.code != ProblemCode::Limit)
        problem.help += (problem.help.empty() ? "" : " ") + std::string("--skip-bad goes on without it.");
    throw Refusal(std::move(problem));
}

std::string ImportedFile::zoneOfSchedules(const Zone& usual) {
    if (options_.zone)
        return options_.zone->name();
    note(
        fmt::format("A schedule that names no zone is taken to be in {}; --tz names another.", usual.name()));
    return usual.name();
}

Schedule ImportedFile::follow(Timing timing, FoundJob& job) {
    orRefuse(Zone::named(timing.tz));
    for (const auto list : {&Timing::cron, &Timing::calendar}) {
        std::erase_if(timing.*list, [&](const std::string& expression) {
            Timing one{.tz = timing.tz, .dialect = timing.dialect};
            one.*list = {expression};
            const Result<Schedule> parsed = Schedule::from(one);
            if (!parsed)
                noteOmission("schedule", parsed.error().message, job.lane);
            if (!parsed && !isNeverDue(one))
                include(job.scheduleGaps, {Gap::UnknownSchedule});
            return !parsed;
        });
    }
    Result<Schedule> schedule = Schedule::from(timing);
    if (schedule || timing.rrule.empty())
        return orRefuse(std::move(schedule));
    noteOmission("schedule", schedule.error().message, job.lane);
    include(job.scheduleGaps, {Gap::UnknownSchedule});
    return {};
}

void ImportedFile::finishNotes() {
    if (taskList.isCut())
        note("The list of tasks goes on, so a run may have a failed task that is not in this file.");
    for (const auto& [reason, omission] : std::exchange(omissions_, {})) {
        const std::vector<std::string> names(omission.names.begin(), omission.names.end());
        note(fmt::format("Left out {}{}: {}.", counted(omission.count, reason.second),
                         names.empty() ? "" : " (" + listed(names, "and", 12) + ")", reason.first));
    }
}

} // namespace stillgreen
