#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::importers {
namespace {

using json::Value;

bool isPgCron(const Value& root) {
    return root.has("job") && root.has("job_run_details");
}

/// Beside cron's fields it takes `30 seconds`, and `$` for the month's last day.
Timing timingOfPgJob(std::string schedule, const std::string& zone) {
    const std::vector<std::string_view> fields = words(schedule);
    if (fields.size() == 2 && fields.back().starts_with("second"))
        if (const auto seconds = parseInteger(fields.front()); seconds > 0 && seconds < 60)
            return {.every = std::chrono::seconds(*seconds)};
    std::ranges::replace(schedule, '$', 'L');
    return {.cron = {schedule}, .tz = zone};
}

/// A restart fails a run without giving it an end.
std::optional<Run> runOfDetails(const Value& row) {
    const std::string status = wordAt(row, "status");
    Run run{.id = idAt(row, "runid"), .startedAt = timeAt(row, "start_time")};
    if (!isOneOf(status, "starting connecting sending running")) {
        run.endedAt = std::max(timeAt(row, "end_time"), run.startedAt);
        run.outcome = status == "succeeded" ? Outcome::Success : Outcome::Failed;
        run.output = shortened(row.textAt("return_message"), 4096);
    }
    run.url = "pg_cron:runs/" + run.id;
    return run.startedAt || run.endedAt ? std::optional(std::move(run)) : std::nullopt;
}

void readPgCron(const Value& root, ImportedFile& imported) {
    imported.system = "pg_cron";
    imported.listsRuns = true;
    const std::string zone = root.textAt("timezone").empty() ? imported.zoneOfSchedules(Zone())
                                                             : std::string(root.textAt("timezone"));
    std::map<std::string, FoundJob*> byId;
    forEachEntry(root, "job", imported, [&](const Value& row) {
        const std::string id = idAt(row, "jobid");
        const std::string name =
            row.textAt("jobname").empty() ? "job-" + id : std::string(row.textAt("jobname"));
        FoundJob& job = imported.job(name, id);
        job.identity = {.system = "pg_cron", .owner = std::string(row.textAt("username")), .name = name};
        job.settings = {.schedule = imported.follow(timingOfPgJob(row.at("schedule").string(), zone), job)};
        job.paused = !row.at("active").boolean();
        byId[id] = &job;
    });
    forEachEntry(root, "job_run_details", imported, [&](const Value& row) {
        const auto job = byId.find(idAt(row, "jobid"));
        std::optional<Run> run = runOfDetails(row);
        if (job == byId.end() || !run)
            return imported.leaveOut("run", run ? "its job has been unscheduled" : "it has not started");
        job->second->isHistory = true;
        job->second->runs.push_back(imported.checked(std::move(*run)));
    });
}

} // namespace

const Importer pgCron{"pg_cron", "pg_cron's jobs and runs", isPgCron, readPgCron};

} // namespace stillgreen::importers
