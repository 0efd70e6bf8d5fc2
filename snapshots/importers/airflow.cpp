#include "core/time/duration.h"
#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"

#include <fmt/format.h>

namespace stillgreen::importers {
namespace {

using json::Kind;
using json::Value;

/// A DAG's answer does not say how long it may take, and many take hours.
constexpr Duration maxRuntime = std::chrono::hours(6);

bool recognises(const Value& root) {
    return root.has("dag_runs") || root.has("dags") || itselfOrFirstHas(root, "dag_id");
}

void readRun(const Value& entry, ImportedFile& imported) {
    const std::string dag = entry.at("dag_id").string();
    const std::string state = asciiLower(trimmed(entry.at("state").text()));
    Run run{.id = entry.at(entry.has("run_id") ? "run_id" : "dag_run_id").string(),
            .startedAt = timeAt(entry, "start_date")};
    // Not `logical_date`, which in Airflow 2 lies a whole period earlier.
    run.scheduledAt = timeAt(entry, entry.has("run_after") ? "run_after" : "data_interval_end");
    run.url = fmt::format("airflow:dags/{}/runs/{}", percentEncoded(dag), percentEncoded(run.id));
    if (!isOneOf(state, "queued running")) {
        run.endedAt = timeAt(entry, "end_date");
        run.endedAt = run.endedAt ? run.endedAt : run.startedAt;
        run.outcome = state == "success" ? Outcome::Success : Outcome::Failed;
        run.summary =
            isOneOf(state, "success failed") ? "" : fmt::format("Airflow says {}.", inQuotes(state));
    }
    FoundJob& job = imported.job(dag);
    job.isHistory = job.reusesIds = true;
    if (run.startedAt || run.endedAt)
        job.runs.push_back(entry.orRefuse(catching([&] { return imported.checked(std::move(run)); })));
    else
        imported.leaveOut("run", "it has not started", dag);
}

/// Python's way of writing one: `6:00:00`, or `2 days, 0:00:00`.
std::optional<Duration> parseTimedelta(std::string_view text) {
    const std::vector<std::string_view> parts = words(text);
    const std::vector<std::string_view> clock = split(parts.empty() ? "" : parts.back(), ":");
    if (clock.size() != 3 || (parts.size() != 1 && parts.size() != 3))
        return std::nullopt;
    const auto parsed = parseDuration(
        fmt::format("{}d{}h{}m{}s", parts.size() == 3 ? parts.front() : "0", clock[0], clock[1], clock[2]));
    return parsed ? std::optional(*parsed) : std::nullopt;
}

/// Airflow 3 gives the schedule as text, and Airflow 2 as an object.
std::string scheduleText(const Value& dag) {
    const std::optional<Value> interval = dag.find("schedule_interval");
    if (!interval || !interval->is(Kind::Object))
        return std::string(dag.textAt(interval ? "schedule_interval" : "timetable_summary"));
    if (interval->textAt("__type") == "TimeDelta")
        return fmt::format("{} days, 0:0:{}", interval->at("days").integer(),
                           interval->at("seconds").integer());
    return std::string(interval->textAt(interval->has("value") ? "value" : "__type"));
}

void readDag(const Value& dag, ImportedFile& imported) {
    const std::string id = dag.at("dag_id").string();
    if (dag.flagAt("is_stale") || dag.maybe("is_active", &Value::boolean) == false)
        return imported.leaveOut("DAG", "its file is gone", id);
    const std::string text = scheduleText(dag);
    Timing timing{.every = parseTimedelta(text)};
    if (!timing.every && (text == "@quarterly" || parseCron(text, timing.dialect, Zone()))) {
        timing.cron = {text == "@quarterly" ? "0 0 1 */3 *" : text};
        // Only a DAG's details give its zone: `Europe/Berlin`, or `Timezone('Europe/Berlin')`.
        const std::vector<std::string_view> zone = split(dag.textAt("timezone"), "'");
        timing.tz =
            zone.front().empty() ? imported.zoneOfSchedules(Zone()) : std::string(zone[zone.size() / 2]);
    } else if (!timing.every && !text.empty()) {
        imported.leaveOut("schedule", "it has no due times that can be worked out", id + ": " + text);
    }
    const std::string_view label = dag.textAt("dag_display_name");
    LaneSettings settings{.label = std::string(label == id ? "" : label),
                          .schedule = dag.orRefuse(Schedule::from(timing)),
                          .maxRuntime = maxRuntime};
    FoundJob& job = imported.job(id);
    job.settings = std::move(settings);
    job.paused = dag.flagAt("is_paused");
}

void read(const Value& root, ImportedFile& imported) {
    forEachEntry(root, root.has("dags") ? "dags" : "dag_runs", imported, [&](const Value& entry) {
        (entry.has("dag_run_id") || entry.has("run_id") || root.has("dag_runs") ? readRun
                                                                                : readDag)(entry, imported);
    });
}

} // namespace

const Importer airflow{"airflow", "Airflow runs and DAGs", recognises, read};

} // namespace stillgreen::importers
