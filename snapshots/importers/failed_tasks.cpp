#include "snapshots/importers/failed_tasks.h"

#include "core/base/redaction.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace stillgreen::importers {
namespace {

void failByTasks(Run& run, const std::set<std::string>& tasks) {
    const std::vector<std::string> names(tasks.begin(), tasks.end());
    run.outcome = Outcome::Failed;
    run.summary = redacted(fmt::format("Airflow says “success”, but the {} {} failed.",
                                       names.size() == 1 ? "task" : "tasks", listed(names, "and", 3)));
}

} // namespace

void failRunsWithFailedTasks(std::span<const Mention> mentions) {
    std::map<std::string, std::set<std::string>> tasksByRun;
    for (const Mention& each : mentions)
        for (const auto& [run, tasks] : each.job->failedTasks)
            tasksByRun[run].insert(tasks.begin(), tasks.end());
    if (tasksByRun.empty())
        return;

    std::set<std::string_view> listedRuns;
    for (const Mention& each : mentions) {
        for (Run& run : each.job->runs) {
            listedRuns.insert(run.id);
            if (run.endedAt && run.outcome == Outcome::Success && tasksByRun.contains(run.id))
                failByTasks(run, tasksByRun.at(run.id));
        }
    }
    for (const auto& [job, file] : mentions)
        for (const auto& [run, tasks] : job->failedTasks)
            if (!listedRuns.contains(run))
                file->noteOmission("run", "its failed task is listed, but the run itself is not", job->lane);
}

} // namespace stillgreen::importers
