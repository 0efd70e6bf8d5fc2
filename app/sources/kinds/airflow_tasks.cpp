#include "app/sources/kinds/airflow_tasks.h"

#include "core/net/url.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::sources {
namespace {

constexpr std::size_t mostFailedTasks = 2000;
constexpr std::size_t failedTasksOfOneRun = 10;

/// The key of the date by which the list of tasks can be limited to one run and later ones.
const char* dateKeyOf(const AirflowApi& api) {
    return api.isThird() ? "run_after" : "execution_date";
}

/// The run's date, or empty.
std::string dateOfDagRun(const AirflowApi& api, const Json& run) {
    const Json date = run.value(dateKeyOf(api), Json());
    return date.is_string() ? date.get<std::string>() : "";
}

AirflowApi::Entries listFailedTasks(const AirflowApi& api, std::string_view dag, std::string_view run,
                                    const std::string& since, std::size_t most) {
    std::string path = fmt::format("/dags/{}/dagRuns/{}/taskInstances?state=failed", dag, run);
    if (api.isThird())
        path += "&order_by=id";
    if (!since.empty())
        path += fmt::format("&{}_gte={}", dateKeyOf(api), http::pathSegment(since));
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

/// Whether the server has no list of all runs' tasks, as before Airflow 2.3.
bool lacksListOfTasks(const Problem& problem) {
    return AirflowApi::wasAnswered(problem, 404) || problem.code == ProblemCode::UnknownFormat;
}

} // namespace

Json failedTasksIn(const AirflowApi& api, std::map<std::string, Json>& runs) {
    std::vector<Json*> successes;
    for (auto& [id, run] : runs)
        if (run.value("state", Json()) == "success")
            successes.push_back(&run);
    Json failed = Json::array();
    if (successes.empty())
        return failed;
    std::ranges::sort(successes, {}, [&](const Json* run) { return dateOfDagRun(api, *run); });

    std::map<std::string, Json> tasks;
    if (const auto problem = api.problemOf([&] { tasks = failedTasksOf(api, successes); })) {
        if (AirflowApi::wasAnswered(*problem, 403))
            failPoll("Airflow does not let this user read tasks, so a success could hide a failed one",
                     "Give the user the Viewer role, or set the source's ignoreFailedTasks: true.");
        if (!lacksListOfTasks(*problem))
            throw Refusal(*problem);
        for (Json* run : successes)
            (*run)["tasks_unlisted"] = true;
    }
    for (auto& [id, task] : tasks)
        if (runs.contains(AirflowApi::runIdOf(task)))
            failed.push_back(std::move(task));
    return failed;
}

} // namespace stillgreen::sources
