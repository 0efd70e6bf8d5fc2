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
    : reading{std::move(file)}, options_(std::move(options)),
      link_(!options_.link.empty()             ? options_.link
            : reading.file == displayName("-") ? "stdin:-"
                                               : "file://" + percentEncoded(realPath(reading.file))) {}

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
    run.url = !run.url.empty() ? redacted(run.url)
              : line > 0       ? fmt::format("{}#line={}", link_, line)
                               : link_;
    return run;
}

void ImportedFile::note(std::string text) {
    if (std::ranges::count(reading.notes, text) == 0)
        reading.notes.push_back(std::move(text));
}

void ImportedFile::leaveOut(std::string_view noun, std::string_view why, std::string_view name) {
    Omission& omission = omissions_[{std::string(why), std::string(noun)}];
    ++omission.count;
    if (!name.empty())
        omission.names.emplace(name);
}

void ImportedFile::attempt(const std::function<void()>& work, std::size_t line) {
    if (Result<void> done = catching(work); !done) {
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
            if (!parsed) {
                leaveOut("schedule", parsed.error().message, job.lane);
                include(job.scheduleGaps, {Gap::UnknownSchedule});
            }
            return !parsed;
        });
    }
    return orRefuse(Schedule::from(std::move(timing)));
}

void ImportedFile::finishNotes() {
    for (const auto& [reason, omission] : std::exchange(omissions_, {})) {
        const std::vector<std::string> names(omission.names.begin(), omission.names.end());
        note(fmt::format("Left out {}{}: {}.", counted(omission.count, reason.second),
                         names.empty() ? "" : " (" + listed(names, "and", 12) + ")", reason.first));
    }
}

} // namespace stillgreen
