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

void failRunsWithFailedTasks(std::span<ImportedFile> files) {
    decltype(ImportedFile::failedTasks) tasksByRun;
    for (const ImportedFile& file : files)
        for (const auto& [run, tasks] : file.failedTasks)
            tasksByRun[run].insert(tasks.begin(), tasks.end());
    if (tasksByRun.empty())
        return;

    std::set<std::pair<std::string, std::string>> listedRuns;
    for (ImportedFile& file : files) {
        for (FoundJob& job : file.jobs) {
            for (Run& run : job.runs) {
                const auto tasks = tasksByRun.find({job.lane, run.id});
                if (tasks == tasksByRun.end())
                    continue;
                listedRuns.insert(tasks->first);
                if (run.endedAt && run.outcome == Outcome::Success)
                    failByTasks(run, tasks->second);
            }
        }
    }
    for (ImportedFile& file : files)
        for (const auto& [run, tasks] : file.failedTasks)
            if (!listedRuns.contains(run))
                file.noteOmission("run", "its failed task is listed, but the run itself is not", run.first);
}

} // namespace stillgreen::importers
