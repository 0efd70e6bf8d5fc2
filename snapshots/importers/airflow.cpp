#include "snapshots/importers/airflow_timetable.h"
#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace stillgreen::importers {
namespace {

using json::Kind;
using json::Value;

/// Airflow's API does not say how long a DAG may take, and many take hours.
constexpr Duration longestDagRun = std::chrono::hours(6);

bool isAirflow(const Value& root) {
    return root.has("dag_runs") || root.has("dags") || root.has("task_instances") ||
           itselfOrFirstHas(root, "dag_id");
}

constexpr StatusWords airflowStates{.system = "Airflow", .open = "running", .succeeded = "success"};

/// The run's type, such as `scheduled`, `manual` or `backfill`. The API of Airflow 2.2 has no key for it.
std::string typeOfDagRun(const Value& entry, std::string_view id) {
    if (entry.has("run_type"))
        return wordAt(entry, "run_type");
    return entry.flagAt("external_trigger") ? "manual" : std::string(id.substr(0, id.find("__")));
}

/// The due time that a run counts for. It is not the logical date, which may lie a whole period earlier.
std::optional<Instant> dueTimeOfDagRun(const Value& entry, std::string_view type) {
    // A run that an asset started has its producers' interval, which says nothing of this DAG's schedule.
    if (type.starts_with("asset_") || type.starts_with("dataset_"))
        return std::nullopt;
    const std::optional<Instant> intervalEnd = timeAt(entry, "data_interval_end");
    const std::optional<Instant> runAfter = timeAt(entry, "run_after");
    // A person may start a run now for an interval that is long past.
    if (type == "manual" && runAfter && intervalEnd)
        return std::min(runAfter, intervalEnd);
    if (runAfter)
        return runAfter;
    // Airflow 2.2 gives no interval, and a backfill must not cover for the newest run.
    if (!intervalEnd && type == "backfill")
        return timeAt(entry, "execution_date");
    return intervalEnd;
}

Accounted readTaskInstance(const Value& task, ImportedFile& imported) {
    if (wordAt(task, "state") == "failed")
        imported.failedTasks[{task.at("dag_id").string(), task.at("dag_run_id").string()}].insert(
            task.at("task_id").string());
    return ImportedFile::partOfLater();
}

Accounted readDagRun(const Value& entry, FoundJob& job, ImportedFile& imported) {
    job.isHistory = job.reusesIds = imported.listsRuns = true;
    Run run{.id = entry.at(entry.has("run_id") ? "run_id" : "dag_run_id").string(),
            .startedAt = timeAt(entry, "start_date"),
            .endedAt = timeAt(entry, entry.has("end_date") ? "end_date" : "start_date")};
    const std::string type = typeOfDagRun(entry, run.id);
    const std::string state = wordAt(entry, "state");
    run.scheduledAt = dueTimeOfDagRun(entry, type);
    run.manual = type == "manual";
    run.url = fmt::format("airflow:dags/{}/runs/{}", percentEncoded(job.lane), percentEncoded(run.id));
    if (entry.flagAt("tasks_unlisted"))
        run.summary = "Airflow says “success”, but has no list that would show a failed task.";
    if (state != "queued")
        return imported.addRun(job, std::move(run), state, airflowStates);
    if (type == "scheduled")
        job.queuedFor = std::min(job.queuedFor, run.scheduledAt.value_or(never));
    return imported.leaveOut(Exclusion::NotStarted, job.lane);
}

/// Reads a DAG's definition. A DAG whose file is gone is still expected to run, since that is one way for a
/// job to die.
Accounted readDag(const Value& dag, FoundJob& job, ImportedFile& imported) {
    job.paused = dag.flagAt("is_paused");
    job.failuresThatPause = dag.maybe("max_consecutive_failed_dag_runs", &Value::integer).value_or(0);
    if (dag.flagAt("has_import_errors") && !*job.paused)
        job.switchOff("because its file cannot be imported");
    const std::string_view label = dag.textAt("dag_display_name");
    job.settings = {.label = std::string(label == job.lane ? "" : label),
                    .schedule = readAirflowTimetable(dag, job, imported),
                    .maxRuntime = longestDagRun};

    // A poll puts `runs_problem` on a DAG whose runs it could not fetch. The runs of a paused DAG matter only
    // if they could show that Airflow paused it.
    const std::string_view problem = dag.textAt("runs_problem");
    if (!problem.empty() && (!*job.paused || job.failuresThatPause > 0))
        return ImportedFile::unreadable(job, fmt::format("its runs could not be fetched: {}", problem));
    return ImportedFile::defined(job);
}

/// Airflow lists the oldest first unless it is asked otherwise, and does not say which it did.
bool listsNewestFirst(const Value& page) {
    std::vector<std::string_view> starts;
    if (const Value runs = page.at("dag_runs"); runs.is(Kind::Array))
        runs.forEachItem([&](const Value& run) {
            if (run.has("start_date") && !run.textAt("start_date").empty())
                starts.push_back(run.textAt("start_date"));
        });
    return !starts.empty() && starts.front() > starts.back();
}

std::string_view keyOfAirflowList(const Value& root) {
    for (const std::string_view key : {"dags", "task_instances"})
        if (root.has(key))
            return key;
    return "dag_runs";
}

void readAirflow(const Value& root, ImportedFile& imported) {
    imported.system = "airflow";
    if (root.has("dag_runs") && !std::exchange(imported.listsRuns, true))
        imported.newestFirst = listsNewestFirst(root);
    countPages(root, "dags", "total_entries", imported.jobList);
    countPages(root, "dag_runs", "total_entries", imported.runList);
    countPages(root, "task_instances", "total_entries", imported.taskList);
    forEachEntry(root, keyOfAirflowList(root), imported, [&](const Value& entry) {
        if (entry.has("task_id"))
            return readTaskInstance(entry, imported);
        FoundJob& job = imported.job(entry.at("dag_id").string());
        const bool isRun = entry.has("dag_run_id") || entry.has("run_id") || root.has("dag_runs");
        return imported.readOf(job, [&] { return (isRun ? readDagRun : readDag)(entry, job, imported); });
    });
}

} // namespace

const Importer airflow{"airflow", "Airflow runs and DAGs", isAirflow, readAirflow};

} // namespace stillgreen::importers
