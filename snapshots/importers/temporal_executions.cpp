#include "snapshots/importers/temporal_executions.h"

#include "core/base/secrets.h"
#include "snapshots/importers/foreign_json.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::importers {
namespace {

using json::Kind;
using json::Value;

/// A workflow that has continued as new is still at work, under another execution.
constexpr StatusWords temporalStatuses{
    .system = "Temporal", .open = "running paused continued_as_new", .succeeded = "completed"};

/// A search attribute that holds text, or empty. It is written plainly, or as a payload of JSON in base64.
std::string searchAttribute(const Value& execution, std::string_view name) {
    const std::optional<Value> attributes = execution.find("searchAttributes");
    if (!attributes || !attributes->has("indexedFields"))
        return {};
    const Value fields = attributes->at("indexedFields");
    if (!fields.has(name))
        return {};
    const Value field = fields.at(name);
    if (field.is(Kind::String))
        return field.string();
    json::Document payload;
    if (!payload.parsePart(fromBase64(field.textAt("data")).value_or("")) || !payload.root().is(Kind::String))
        field.refuse("expected a JSON string in base64");
    return payload.root().string();
}

/// One execution of a workflow, or several that follow on from each other.
struct WorkflowExecution {
    std::string schedule; ///< Empty if it names none, as one that continues another may not.
    std::string status;
    std::optional<Instant> slot;
    std::optional<Instant> startedAt;
    std::optional<Instant> closedAt;
    bool awaitsWorker = false;

    static WorkflowExecution read(const Value& entry, std::string schedule) {
        constexpr std::string_view prefix = "workflow_execution_status_";
        WorkflowExecution execution{.schedule = std::move(schedule),
                                    .status = wordAt(entry, "status"),
                                    .startedAt = timeAt(entry, "startTime"),
                                    .closedAt = timeAt(entry, "closeTime")};
        if (execution.status.starts_with(prefix))
            execution.status.erase(0, prefix.size());
        if (const std::string slot = searchAttribute(entry, "TemporalScheduledStartTime"); !slot.empty())
            execution.slot = entry.orRefuse(parseInstant(slot));
        // A history begins with two events, and a worker adds the third. A poll adds the length of an open
        // one.
        execution.awaitsWorker = execution.status == "running" && idAt(entry, "historyLength") == "2";
        return execution;
    }

    /// A retry starts as the execution before it closes, and waits only then.
    bool isContinuedBy(const WorkflowExecution& next) const {
        const bool followsAtOnce = closedAt && next.startedAt <= *closedAt + std::chrono::seconds(1);
        return (!next.slot || next.slot == slot) && (status == "continued_as_new" || followsAtOnce);
    }
};

std::vector<WorkflowExecution> joinedExecutions(std::vector<WorkflowExecution> executions) {
    std::ranges::stable_sort(executions, {},
                             [](const WorkflowExecution& each) { return each.startedAt.value_or(never); });
    std::vector<WorkflowExecution> chains;
    for (WorkflowExecution& each : executions) {
        if (chains.empty() || !chains.back().isContinuedBy(each)) {
            chains.push_back(std::move(each));
            continue;
        }
        chains.back().status = std::move(each.status);
        chains.back().closedAt = each.closedAt;
    }
    return chains;
}

Accounted addWorkflow(const std::string& workflow, const WorkflowExecution& chain, ImportedFile& imported) {
    if (chain.schedule.empty())
        return imported.leaveOut(Exclusion::RunOfNoSchedule);
    FoundJob& job = imported.job(chain.schedule);
    job.isHistory = job.reusesIds = job.keepsStarts = true;
    if (chain.awaitsWorker) {
        job.queuedFor = std::min(job.queuedFor, chain.slot.value_or(never));
        return imported.leaveOut(Exclusion::NotStarted, job.lane);
    }
    // Temporal appends the due time to a workflow's id, unless the schedule tells it not to.
    const std::string slot =
        chain.slot ? formatInstant(std::chrono::floor<std::chrono::seconds>(*chain.slot)) : "";
    Run run{.id = workflow.ends_with(slot) ? workflow : fmt::format("{}-{}", workflow, slot),
            .startedAt = chain.startedAt,
            .endedAt = chain.closedAt,
            .scheduledAt = chain.slot,
            .url = "temporal:workflows/" + percentEncoded(workflow)};
    return imported.readOf(
        job, [&] { return imported.addRun(job, std::move(run), chain.status, temporalStatuses); });
}

} // namespace

std::string scheduleOfExecution(const Value& execution) {
    return searchAttribute(execution, "TemporalScheduledById");
}

void readTemporalExecutions(const Value& list, ImportedFile& imported) {
    imported.listsRuns = true;
    std::map<std::string, std::vector<WorkflowExecution>> byWorkflow;
    Instant firstClosed = imported.oldestRun;
    forEachEntry(list, "executions", imported, [&](const Value& entry) {
        const std::string schedule = scheduleOfExecution(entry);
        const auto keep = [&] {
            const Value names = entry.at("execution");
            const WorkflowExecution execution = WorkflowExecution::read(entry, schedule);
            firstClosed = std::min(firstClosed, execution.closedAt.value_or(never));
            byWorkflow[names.at("workflowId").string()].push_back(execution);
            return ImportedFile::partOfLater();
        };
        return schedule.empty() ? keep() : imported.readOf(imported.job(schedule), keep);
    });
    for (auto& [workflow, executions] : byWorkflow)
        for (const WorkflowExecution& chain : joinedExecutions(std::move(executions)))
            imported.attempt([&, &id = workflow] { return addWorkflow(id, chain, imported); });
    // Temporal deletes an execution some days after it closed, and lists by that time. So a list reaches back
    // only to its earliest end, however long ago its runs started.
    imported.oldestRun = firstClosed;
}

} // namespace stillgreen::importers
