#include "app/sources/kinds/airflow_tasks.h"

#include "core/net/url.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::sources {
namespace {

constexpr std::size_t mostFailedTasks = 2000;
constexpr std::size_t failedTasksOfOneRun = 10;

/// The date by which the list of tasks can be limited to the run and later ones, or empty.
std::string dateOfDagRun(const AirflowApi& api, const Json& run) {
    const Json date = run.value(api.isThird() ? "run_after" : "execution_date", Json());
    return date.is_string() ? date.get<std::string>() : "";
}

AirflowApi::Entries listFailedTasks(const AirflowApi& api, std::string_view dag, std::string_view run,
                                    const std::string& since, std::size_t most) {
    std::string path = fmt::format("/dags/{}/dagRuns/{}/taskInstances?state=failed", dag, run);
    if (api.isThird())
        path += "&order_by=id";
    if (!since.empty())
        path += fmt::format("&{}_gte={}", api.isThird() ? "run_after" : "execution_date",
                            http::pathSegment(since));
    return api.list(path, "task_instances", most);
}

/// The failed tasks of `successes`, which are sorted by date, among others. If there are too many to list,
/// it has at least some of each DAG's last success.
std::map<std::string, Json> failedTasksOf(const AirflowApi& api, std::span<Json* const> successes) {
    auto [tasks, areAll] =
        listFailedTasks(api, "~", "~", dateOfDagRun(api, *successes.front()), mostFailedTasks);
    if (areAll)
        return tasks;
    std::map<std::string, std::string> lastByDag;
    for (const Json* run : successes)
        lastByDag[run->at("dag_id")] = run->at("dag_run_id");
    for (const auto& [dag, run] : lastByDag)
        tasks.merge(
            listFailedTasks(api, http::pathSegment(dag), http::pathSegment(run), {}, failedTasksOfOneRun)
                .byId);
    return tasks;
}

/// Whether asking again would not help, because the user's role or a gateway keeps the tasks from us.
bool areTasksWithheld(const Problem& problem) {
    return AirflowApi::wasAnswered(problem, 403) || AirflowApi::wasAnswered(problem, 404) ||
           problem.code == ProblemCode::UnknownFormat;
}

} // namespace

void addFailedTasks(const AirflowApi& api, std::map<std::string, Json>& runs) {
    std::vector<Json*> successes;
    for (auto& [id, run] : runs)
        if (run.value("state", Json()) == "success")
            successes.push_back(&run);
    if (successes.empty())
        return;
    std::ranges::sort(successes, {}, [&](const Json* run) { return dateOfDagRun(api, *run); });

    std::map<std::string, Json> tasks;
    if (const auto problem = api.problemOf([&] { tasks = failedTasksOf(api, successes); })) {
        if (!areTasksWithheld(*problem))
            throw Refusal(*problem);
        for (Json* run : successes)
            (*run)["tasks_withheld"] = true;
    }
    for (const auto& [id, task] : tasks)
        if (const auto run = runs.find(AirflowApi::runIdOf(task)); run != runs.end())
            run->second["failed_tasks"].push_back(task.at("task_id"));
}

} // namespace stillgreen::sources
