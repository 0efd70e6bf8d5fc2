#pragma once

#include "core/base/secrets.h"
#include "tests/support/web_source.h"

#include <algorithm>

namespace stillgreen {

/// A stand-in for Airflow's REST API, with two entries to a page.
struct AirflowSource : WebSource {
    int release = 301; ///< 2.5 is 205.
    Json dags = Json::array();
    Json runs = Json::array(); ///< In the order of their ids.
    Json tasks = Json::array();
    std::map<std::string, std::string> zones;
    std::size_t pageSize = 2;
    const Instant due = std::chrono::floor<std::chrono::minutes>(clockNow() - 3h);

    bool isThird() const { return release >= 300; }
    std::string below(const std::string& path) const { return (isThird() ? "/api/v2" : "/api/v1") + path; }

    static std::string dailyAt(Instant time) {
        const Duration ofDay = time - std::chrono::floor<std::chrono::days>(time);
        return fmt::format("{} {} * * *", ofDay % 1h / 1min, ofDay / 1h);
    }

    void serveSignedIn(const std::string& path, const harness::WebServer::Handler& handler) {
        const std::string wanted = isThird() ? "Bearer s3cretjwt" : "Basic " + toBase64("ops:s3cretoken");
        serve(below(path), [=](const ApiRequest& request) {
            return valueIn(request.headers, "authorization") == wanted ? handler(request) : ApiPage{"", 401};
        });
    }

    ApiPage pageOf(const char* key, const Json& all, const ApiRequest& request) const {
        const std::size_t offset = parseInteger(valueIn(request.query, "offset")).value_or(0);
        const std::size_t limit = parseInteger(valueIn(request.query, "limit")).value_or(100);
        Json page = Json::array();
        for (std::size_t index = offset; index < std::min(all.size(), offset + std::min(limit, pageSize));
             ++index)
            page.push_back(all[index]);
        return {Json{{key, page}, {"total_entries", all.size()}}.dump()};
    }

    ApiPage runsOf(const std::string& dag, const ApiRequest& request) const {
        if (release < 206 && request.query.contains("updated_at_gte"))
            return {
                R"({"title":"Bad Request","detail":"Extra query parameter(s) updated_at_gte not in spec"})",
                400};
        const auto isWanted = [&](const Json& run) {
            const std::string start = run["start_date"].is_null() ? "" : run["start_date"];
            const std::string end = run["end_date"].is_null() ? "" : run["end_date"];
            return (dag == "~" || run["dag_id"] == dag) &&
                   start >= valueIn(request.query, "start_date_gte") &&
                   end >= valueIn(request.query, "end_date_gte") &&
                   std::max(start, end) >= valueIn(request.query, "updated_at_gte");
        };
        Json wanted = Json::array();
        std::copy_if(runs.rbegin(), runs.rend(), std::back_inserter(wanted), isWanted);
        if (valueIn(request.query, "order_by") != "-id")
            std::stable_sort(wanted.begin(), wanted.end(), [](const Json& left, const Json& right) {
                return left["data_interval_end"] > right["data_interval_end"];
            });
        return pageOf("dag_runs", wanted, request);
    }

    /// `run` is the id of a run of `dag`, or both are `~`.
    void serveTasksOf(const std::string& dag, const std::string& run) {
        serveSignedIn(fmt::format("/dags/{}/dagRuns/{}/taskInstances", dag, run),
                      [=, this](const ApiRequest& request) {
                          const std::string date = isThird() ? "run_after" : "execution_date";
                          Json wanted = Json::array();
                          std::ranges::copy_if(tasks, std::back_inserter(wanted), [&](const Json& task) {
                              return (dag == "~" || (task["dag_id"] == dag && task["dag_run_id"] == run)) &&
                                     task["state"] == valueIn(request.query, "state") &&
                                     task[date] >= valueIn(request.query, date + "_gte");
                          });
                          return pageOf("task_instances", wanted, request);
                      });
    }

    /// Adds a task to the run that was added last.
    void addTask(const std::string& id, const std::string& state, int mapIndex = -1) {
        const Json& run = runs.back();
        tasks.push_back({{"dag_id", run["dag_id"]},
                         {"dag_run_id", run["dag_run_id"]},
                         {"task_id", id},
                         {"map_index", mapIndex},
                         {"state", state},
                         {isThird() ? "run_after" : "execution_date", run["data_interval_end"]}});
    }

    void start(int version, std::string_view settings = {}) {
        release = version;
        serve(below(isThird() ? "/monitor/health" : "/health"),
              [](const ApiRequest&) { return ApiPage{R"({"scheduler":{"status":"healthy"}})"}; });
        serve("/auth/token", [](const ApiRequest& request) {
            return contains(request.body, "s3cretoken") ? ApiPage{R"({"access_token":"s3cretjwt"})", 201}
                                                        : ApiPage{"", 401};
        });
        serveSignedIn("/dags", [this](const ApiRequest& request) { return pageOf("dags", dags, request); });
        serveSignedIn("/dags/~/dagRuns", [this](const ApiRequest& request) { return runsOf("~", request); });
        serveTasksOf("~", "~");
        box.use(fmt::format("{{kind: airflow, user: ops, password: {{env: API_TOKEN}}, url: '{}'{}}}",
                            server.url(), settings));
    }

    /// By default the DAG is due daily, last three hours ago.
    void addDag(const std::string& id, const Json& more = Json::object(), std::string summary = {}) {
        summary = summary.empty() ? dailyAt(due) : summary;
        Json dag{{"dag_id", id}, {"is_paused", false}};
        if (isThird())
            dag["timetable_summary"] = summary;
        else
            dag["schedule_interval"] = {{"__type", "CronExpression"}, {"value", summary}};
        dag.update(more);
        dags.push_back(dag);
        serveSignedIn("/dags/" + id + "/dagRuns",
                      [=, this](const ApiRequest& request) { return runsOf(id, request); });
        serveSignedIn("/dags/" + id + "/details", [=, this](const ApiRequest&) {
            return ApiPage{Json{{"timezone", zones.contains(id) ? zones[id] : "UTC"}}.dump()};
        });
    }

    void addRun(const std::string& dag, Instant at, const std::string& state,
                const Json& more = Json::object()) {
        const std::string time = formatInstant(at);
        Json run{{"dag_id", dag},
                 {"dag_run_id", "scheduled__" + time},
                 {"run_type", "scheduled"},
                 {"state", state},
                 {"data_interval_end", time},
                 {"start_date", state == "queued" ? Json() : Json(time)},
                 {"end_date", isOneOf(state, "queued running") ? Json() : Json(time)}};
        if (isThird())
            run["run_after"] = time;
        run.update(more);
        runs.push_back(run);
    }

    /// More runs than a first poll lists.
    void addBusyDag() {
        pageSize = 100;
        addDag("busy", Json::object(), "* * * * *");
        const Instant now = std::chrono::floor<std::chrono::minutes>(clockNow());
        for (int minutes = 2010; minutes >= 0; --minutes)
            addRun("busy", now - minutes * 1min, "success");
    }

    void meddle(const std::function<std::optional<ApiPage>(const ApiRequest&)>& meddler) {
        const std::scoped_lock lock(changing);
        mishap = meddler;
    }

    /// The standing and the reasons, with the DAGs and the runs as a file each.
    std::string judgedAsFiles() {
        box.write("dags.json", Json{{"dags", dags}, {"total_entries", dags.size()}}.dump());
        box.write("runs.json", Json{{"dag_runs", runs}, {"total_entries", runs.size()}}.dump());
        return box.ask({"status", "dags.json", "runs.json", "--at", ago(0s)},
                       {"/standing", "/lanes/*/reason"});
    }

    std::string shown() const { return box.run({"status"}).out; }
};

} // namespace stillgreen
