#include "core/base/redaction.h"
#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"
#include "snapshots/importers/prefect_schedule.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::importers {
namespace {

using json::Kind;
using json::Value;

/// A run that waits to be tried again is `scheduled`.
constexpr StatusWords prefectStates{
    .system = "Prefect", .open = "scheduled pending running paused cancelling", .succeeded = "completed"};

/// The key of the list in an answer: that of `paginate`, or one of the two that a poll writes. An answer of
/// `filter` is a bare list.
std::string_view keyOfPrefectList(const Value& root) {
    for (const std::string_view key : {"deployments", "flow_runs"})
        if (root.has(key))
            return key;
    return "results";
}

bool startsWithPrefectEntry(const Value& root, std::string_view key) {
    if (root.is(Kind::Array)) {
        const std::optional<Value> first = root.firstItem();
        return first && startsWithPrefectEntry(*first, key);
    }
    if (root.has("results"))
        return startsWithPrefectEntry(root.at("results"), key);
    return root.has("flow_id") && root.has(key);
}

bool listsFlowRuns(const Value& root) {
    return root.has("flow_runs") || startsWithPrefectEntry(root, "state_type");
}

bool isPrefect(const Value& root) {
    const bool isPage = root.has("results") && root.has("count") && root.has("pages") && root.has("limit");
    return startsWithPrefectEntry(root, "schedules") || startsWithPrefectEntry(root, "state_type") ||
           (isPage && root.at("results").json() == "[]");
}

/// Runs name their deployment by its id. A deployment that is deleted and made again gets another id, but
/// keeps its flow and its name.
FoundJob& jobOfDeployment(const Value& deployment, ImportedFile& imported) {
    const std::string id = deployment.at("id").string();
    const std::string name = deployment.at("name").string();
    const std::string_view flow = deployment.textAt("flow_name");
    FoundJob& job = imported.job(name, id);
    job.lane = flow.empty() ? name : fmt::format("{}/{}", flow, name);
    job.identity = {
        .system = "prefect", .path = fmt::format("{}/{}", deployment.textAt("flow_id"), name), .name = id};
    return job;
}

/// `serve` pauses its deployments as it exits. Such a deployment has no work pool, and was paused just as it
/// was last polled for work.
bool wasPausedByServe(const Value& deployment, const PrefectSchedules& schedules) {
    const std::optional<Instant> polled = timeAt(deployment, "last_polled");
    const std::optional<Instant> paused =
        deployment.flagAt("paused") ? timeAt(deployment, "updated") : schedules.updatedAt;
    return deployment.textAt("work_pool_name").empty() && wordAt(deployment, "status") == "not_ready" &&
           polled && paused && std::chrono::abs(*paused - *polled) < std::chrono::minutes(1);
}

/// A poll adds `flow_name` to a deployment, and `runs_problem` if it could not fetch its runs.
Accounted readDeployment(const Value& deployment, FoundJob& job, ImportedFile& imported) {
    const PrefectSchedules schedules = PrefectSchedules::of(deployment);
    job.createdAt = timeAt(deployment, "created").value_or(distantPast);
    // Prefect holds a run back until its time, to the nearest second.
    job.settings = {.schedule = imported.follow(schedules.timing.value_or(Timing()), job),
                    .maxRuntime = std::chrono::hours(6),
                    .early = std::chrono::seconds(1)};
    if (!schedules.timing)
        include(job.scheduleGaps, {Gap::UnknownSchedule});
    job.whyUnscheduled = schedules.isEmpty ? "it has no schedule" : "";
    job.paused = deployment.flagAt("paused") || (!schedules.isEmpty && !schedules.isAnyActive);
    if (*job.paused && wasPausedByServe(deployment, schedules)) {
        job.paused = false;
        job.switchOff("because the process that served it has stopped");
    }
    if (const std::string_view problem = deployment.textAt("runs_problem"); !problem.empty())
        return ImportedFile::unreadable(job, fmt::format("its runs could not be fetched: {}", problem));
    return ImportedFile::defined(job);
}

/// Says which task failed or was rolled back in the run's last attempt. Empty if none is listed.
std::string whyTasksFailed(const Value& flowRun) {
    std::string why;
    const std::optional<Value> tasks = flowRun.find("task_runs");
    if (!tasks)
        return why;
    const std::int64_t attempt = flowRun.maybe("run_count", &Value::integer).value_or(0);
    tasks->forEachItem([&](const Value& task) {
        const std::int64_t ownAttempt = task.maybe("flow_run_run_count", &Value::integer).value_or(0);
        const bool isOfEarlierAttempt = ownAttempt > 0 && ownAttempt < attempt;
        if (!isOfEarlierAttempt && why.empty())
            why = fmt::format("The flow completed, but its task {} ended as {}.",
                              inQuotes(task.textAt("name")), inQuotes(task.textAt("state_name")));
    });
    return why;
}

/// Prefect calls a run completed even if its work was undone, or was not done. A poll adds `task_runs`, which
/// are the tasks that failed or were rolled back, and `all_tasks_cached`.
StatusWords meaningOfCompleted(const Value& flowRun, Run& run) {
    const std::string name = wordAt(flowRun, "state_name");
    const bool saysWhyNot = isOneOf(name, "rolledback cached skipped");
    run.summary = saysWhyNot ? fmt::format("Prefect says {}.", inQuotes(flowRun.textAt("state_name")))
                             : whyTasksFailed(flowRun);
    if (isOneOf(name, "cached skipped"))
        return {.system = "Prefect", .skipped = "completed"};
    if (!run.summary.empty())
        return {.system = "Prefect"};
    if (!flowRun.flagAt("all_tasks_cached"))
        return prefectStates;
    run.summary = "Every task's result came from the cache, so none of them ran.";
    return {.system = "Prefect", .skipped = "completed"};
}

std::string messageOfState(const Value& flowRun) {
    const std::optional<Value> state = flowRun.find("state");
    const std::string_view message =
        state && state->is(Kind::Object) ? trimmed(state->textAt("message")) : "";
    return shortened(redacted(message.substr(0, message.find('\n'))), 200);
}

/// Reads the flow runs of one answer.
class FlowRunReader {
public:
    explicit FlowRunReader(ImportedFile& imported) : imported_(imported) {}

    Accounted read(const Value& flowRun) {
        const std::string id(flowRun.textAt("deployment_id"));
        if (id.empty())
            return imported_.leaveOut(Exclusion::RunOfNoSchedule);
        const std::size_t jobsBefore = imported_.jobs.size();
        FoundJob& job = imported_.job(id);
        if (imported_.jobs.size() > jobsBefore) {
            job.identity = {.system = "prefect", .name = id};
            job.whyUnscheduled = "a schedule started none of its runs";
        }
        job.isHistory = job.keepsStarts = true;
        return imported_.readOf(job, [&] { return readOf(flowRun, job); });
    }

    /// Gives each job the due time of its first run that waits. One that a later run has overtaken may wait
    /// for ever, and is no longer owed.
    void noteWaitingRuns() const {
        for (const auto& [job, due] : waiting_)
            if (std::ranges::none_of(job->runs, [at = due](const Run& run) { return run.anchor() >= at; }))
                job->queuedFor = std::min(job->queuedFor, due);
    }

    bool isNewestFirst() const { return std::ranges::is_sorted(dueTimes_, std::greater<>()); }

private:
    Accounted readOf(const Value& flowRun, FoundJob& job) {
        Run run{.id = flowRun.at("id").string(),
                .startedAt = timeAt(flowRun, "start_time"),
                .endedAt = timeAt(flowRun, "end_time"),
                .scheduledAt = timeAt(flowRun, "expected_start_time")};
        run.url = "prefect:flow-runs/" + percentEncoded(run.id);
        run.manual = !flowRun.flagAt("auto_scheduled");
        if (!run.manual)
            job.whyUnscheduled.clear();
        dueTimes_.push_back(run.scheduledAt.value_or(never));

        const std::string type = wordAt(flowRun, "state_type");
        if (type == "completed") {
            const StatusWords meaning = meaningOfCompleted(flowRun, run);
            return imported_.addRun(job, std::move(run), type, meaning);
        }
        const bool isOver = prefectStates.outcomeOf(type).has_value();
        if (isOver)
            run.summary = messageOfState(flowRun);
        if (isOver && !run.startedAt && !run.endedAt && run.scheduledAt > imported_.options().now)
            return imported_.leaveOut(Exclusion::NotStarted);
        if (isOver || run.startedAt)
            return imported_.addRun(job, std::move(run), type, prefectStates);
        // Future runs exist already, and one that no worker takes stays `Late` for ever. Due times are whole
        // seconds, though an interval's anchor need not be.
        if (!run.manual && run.scheduledAt)
            waiting_.emplace_back(&job, std::chrono::floor<std::chrono::seconds>(*run.scheduledAt));
        return imported_.leaveOut(Exclusion::NotStarted);
    }

    ImportedFile& imported_;
    std::vector<std::pair<FoundJob*, Instant>> waiting_;
    std::vector<Instant> dueTimes_;
};

/// An answer of `filter` does not say whether more follow, so one of the server's usual size counts as cut.
void countPrefectPages(const Value& root, Listing& listing) {
    constexpr std::size_t usualLimit = 200;
    countPages(root, keyOfPrefectList(root), "count", listing);
    if (!root.is(Kind::Array) || !itselfOrFirstHas(root, "flow_id"))
        return;
    if (root.size() == usualLimit)
        listing.goesOn = true;
    else
        listing.goesOn.reset();
}

void readPrefect(const Value& root, ImportedFile& imported) {
    imported.system = "prefect";
    if (listsFlowRuns(root)) {
        imported.listsRuns = true;
        countPrefectPages(root, imported.runList);
    } else if (root.has("deployments") || startsWithPrefectEntry(root, "schedules")) {
        countPrefectPages(root, imported.jobList);
    }
    FlowRunReader runs(imported);
    forEachEntry(root, keyOfPrefectList(root), imported, [&](const Value& entry) {
        if (entry.has("state_type") || listsFlowRuns(root))
            return runs.read(entry);
        FoundJob& job = jobOfDeployment(entry, imported);
        return imported.readOf(job, [&] { return readDeployment(entry, job, imported); });
    });
    runs.noteWaitingRuns();
    imported.newestFirst = imported.newestFirst && runs.isNewestFirst();
}

} // namespace

const Importer prefect{"prefect", "Prefect deployments and flow runs", isPrefect, readPrefect};

} // namespace stillgreen::importers
