#include "core/base/secrets.h"
#include "tests/support/web_source.h"

#include <algorithm>

namespace stillgreen {
namespace {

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

TEST_F(AirflowSource, OneThatListsNoDagOrHasNoSchedulerFailsItsPoll) {
    start(301);
    for (const std::string name : {"failed", "running", "success"}) {
        addDag(name, Json::object(), "1:00:00");
        addRun(name, due + 175min, name);
    }
    EXPECT_EQ(box.syncedReasons(), "failed=failed running=new source/s=succeeded success=succeeded");
    EXPECT_THAT(box.reasons(7h), HasSubstr("running=unobserved"));

    answerInstead("/dags#", {R"({"dags":[],"total_entries":0})"});
    box.expectFailedPoll("may not read");
    answerInstead("~/dagRuns", {"", 500});
    box.expectFailedPoll("answered 500");
    answerInstead("health", {R"({"scheduler":{"status":"unhealthy"}})"});
    box.expectFailedPoll("scheduler is not healthy");
    answerInstead("health", {"", 503});
    box.expectFailedPoll("answered 503");
}

struct AirflowTasks : AirflowSource {
    void addRunsWithFailedTasks() {
        addDag("hidden");
        addDag("mended");
        addRun("mended", due - 24h, "success");
        addTask("load", "failed");
        addRun("mended", due, "success");
        addTask("load", "success");
        addRun("hidden", due, "success");
        addTask("load", "failed", 0);
        addTask("load", "failed", 1);
        addTask("clean_up", "success");
    }
};

TEST_F(AirflowTasks, AFailedTaskFailsARunThatAirflowCallsASuccess) {
    start(301);
    addRunsWithFailedTasks();
    answerInstead("taskInstances", {"", 500});
    box.expectFailedPoll("answered 500");
    meddle({});
    EXPECT_EQ(box.syncedReasons(), "hidden=failed mended=succeeded source/s=succeeded");
    EXPECT_THAT(box.must({"runs", "hidden"}), HasSubstr("but the task load failed"));
}

TEST_F(AirflowTasks, AmongTooManyToListEachDagsLastSuccessIsAskedAbout) {
    start(210);
    pageSize = 100;
    addDag("wide");
    addRun("wide", due, "failed");
    for (int item = 0; item < 2001; ++item)
        addTask("each", "failed", item);
    addRunsWithFailedTasks();
    for (const char* dag : {"hidden", "mended"})
        serveTasksOf(dag, "scheduled__" + formatInstant(due));
    EXPECT_EQ(box.syncedReasons(), "hidden=failed mended=succeeded source/s=succeeded wide=failed");
}

TEST_F(AirflowTasks, AirflowIsBelievedIfTheSourceSaysSo) {
    start(301, ", ignoreFailedTasks: true");
    addRunsWithFailedTasks();
    EXPECT_EQ(box.syncedReasons(), "hidden=succeeded mended=succeeded source/s=succeeded");
}

TEST_F(AirflowTasks, ARunSaysSoIfItsTasksAreWithheld) {
    start(301);
    addRunsWithFailedTasks();
    answerInstead("taskInstances", {"", 403});
    EXPECT_EQ(box.syncedReasons(), "hidden=succeeded mended=succeeded source/s=succeeded");
    EXPECT_THAT(box.ask({"runs", "hidden"}, {"/runs/0/summary"}), HasSubstr("does not let us see"));
}

TEST_F(AirflowSource, VersionTwoIsAskedWithBasicAuthenticationAndGivesEachDagsZone) {
    start(210);
    zones = {{"east", R"(FixedTimezone(32400, name="+09:00"))"},
             {"etl", "Timezone('Asia/Tokyo')"},
             {"odd", "Mars"}};
    for (const auto& [id, zone] : zones) {
        addDag(id, Json::object(), dailyAt(due + 9h));
        addRun(id, due, "success");
    }
    EXPECT_EQ(box.syncedReasons(), "east=succeeded etl=succeeded odd=unobserved source/s=succeeded");
    EXPECT_EQ(box.ask({"lane", "show", "etl"}, {"/settings/tz/value", "/settings/dialect/value"}),
              "Asia/Tokyo airflow");
    box.environment["API_TOKEN"] = "expired";
    box.expectFailedPoll("401");
}

TEST_F(AirflowSource, AGatewayMayWantCredentialsEverywhereAndRefuseUnknownPaths) {
    start(210);
    addDag("etl");
    addRun("etl", due, "success");
    serve("/api/v2/monitor/health", [](const ApiRequest&) { return ApiPage{"", 403}; });
    meddle([](const ApiRequest& request) {
        return request.headers.contains("authorization") ? std::nullopt : std::optional(ApiPage{"", 401});
    });
    EXPECT_EQ(box.syncedReasons(), "etl=succeeded source/s=succeeded");
}

TEST_F(AirflowSource, BeforeVersion26ChangedRunsAreFoundByTheirStartsAndEnds) {
    start(205);
    addDag("ends");
    addDag("starts");
    addRun("ends", due, "running");
    addRun("starts", due - 24h, "success");
    EXPECT_EQ(box.syncedReasons(), "ends=new source/s=succeeded starts=missed");
    runs[0].update({{"state", "failed"}, {"end_date", ago(0s)}});
    addRun("starts", due, "running", {{"start_date", ago(0s)}});
    EXPECT_THAT(box.syncedReasons(), HasSubstr("ends=failed source/s=succeeded"));
    EXPECT_EQ(box.ask({"status", "--lane", "starts"}, {"/lanes/0/running"}), "true");
}

TEST_F(AirflowSource, ADagInAnotherZoneIsNotBlamedBeforeOrAfterItsZoneIsGiven) {
    start(210);
    addDag("etl", {{"next_dagrun_create_after", formatInstant(due + 15h)}}, dailyAt(due));
    addRun("etl", due - 9h, "success");
    EXPECT_EQ(box.syncedReasons(), "etl=unobserved source/s=succeeded");
    box.must({"lane", "set", "etl", "--tz", "Asia/Tokyo"});
    EXPECT_EQ(box.syncedReasons(), "etl=succeeded source/s=succeeded");
    EXPECT_EQ(box.ask({"status"}, {"/cautions"}), "[]");
}

TEST_F(AirflowSource, AnEditedCronIsNotTakenForAnotherZone) {
    addDag("etl", {{"timezone", "UTC"}, {"next_dagrun_run_after", formatInstant(due + 24h)}});
    addRun("etl", due - 23h, "success");
    addRun("etl", due + 1h, "success");
    EXPECT_EQ(judgedAsFiles(), "healthy succeeded");
}

TEST_F(AirflowSource, ADagWhoseOwnRequestsFailIsUnobservedUntilTheyWork) {
    start(301);
    for (const std::string id : {"lost", "plain", "zoneless"}) {
        addDag(id);
        addRun(id, due, id == "lost" ? "failed" : "success");
    }
    addDag("held", {{"is_paused", true}});
    addBusyDag();
    meddle([](const ApiRequest& request) -> std::optional<ApiPage> {
        if (contains(request.path, "/lost/dagRuns") || contains(request.path, "/held/"))
            return ApiPage{R"({"detail":"not found for s3cretoken and s3cretjwt"})", 404};
        return contains(request.path, "/zoneless/details") ? std::optional(ApiPage{"<html>"}) : std::nullopt;
    });
    EXPECT_EQ(box.syncedReasons(), "busy=succeeded held=paused lost=unobserved plain=succeeded "
                                   "source/s=succeeded zoneless=unobserved");
    EXPECT_THAT(box.must({"dump"}),
                testing::AllOf(HasSubstr("its runs could not be fetched"),
                               HasSubstr("its zone could not be fetched"), Not(HasSubstr("s3cret"))));
    meddle(nullptr);
    EXPECT_EQ(box.syncedReasons(),
              "busy=succeeded held=paused lost=failed plain=succeeded source/s=succeeded zoneless=succeeded");
}

TEST_F(AirflowSource, ARateLimitOnOneDagFailsThePoll) {
    start(301);
    addDag("etl");
    answerInstead("details", {"", 429});
    box.expectFailedPoll("rate limit");
}

TEST_F(AirflowSource, ABackfillDoesNotCrowdOutTheLatestRun) {
    start(301);
    addDag("etl");
    addRun("etl", due, "failed");
    addBusyDag();
    for (int days = 30; days > 20; --days)
        addRun("etl", due - days * 24h, "success",
               {{"run_type", "backfill"}, {"start_date", ago(1h)}, {"end_date", ago(1h)}});
    EXPECT_THAT(box.syncedReasons(), HasSubstr("etl=failed"));
}

TEST_F(AirflowSource, ADagThatBecomesVisibleBringsItsLastResult) {
    start(301);
    addDag("etl");
    addRun("etl", due, "success");
    EXPECT_EQ(box.syncedReasons(), "etl=succeeded source/s=succeeded");
    addDag("granted", {{"next_dagrun_run_after", formatInstant(due + 24h)}});
    addRun("granted", due, "failed");
    EXPECT_EQ(box.syncedReasons(), "etl=succeeded granted=failed source/s=succeeded");
}

TEST_F(AirflowSource, PagesThatIgnoreTheOffsetFailThePoll) {
    start(301);
    addDag("etl");
    for (int days = 0; days < 6; ++days)
        addRun("etl", due - days * 24h, days == 0 ? "failed" : "success");
    answerInstead("~/dagRuns", runsOf("~", {}));
    box.expectFailedPoll("the same page at every offset");
}

TEST_F(AirflowSource, ADagDeletedBetweenPagesHidesNoOther) {
    start(301);
    for (const std::string id : {"a", "b", "c", "d", "e"})
        addDag(id, {{"is_paused", true}});
    meddle([this](const ApiRequest& request) -> std::optional<ApiPage> {
        if (request.path == "/api/v2/dags" && valueIn(request.query, "offset") == "2" && dags.size() == 5)
            dags.erase(0);
        return std::nullopt;
    });
    EXPECT_THAT(box.syncedReasons(), HasSubstr("b=paused c=paused d=paused e=paused source/s=succeeded"));
}

TEST_F(AirflowSource, APauseThatAirflowMadeAfterFailuresIsTrouble) {
    start(210);
    for (const std::string id : {"byAirflow", "byPerson"}) {
        addDag(id, {{"max_consecutive_failed_dag_runs", 2}});
        addRun(id, due - 24h, id == "byAirflow" ? "failed" : "success");
        addRun(id, due, "failed");
    }
    EXPECT_EQ(box.syncedReasons(), "byAirflow=failed byPerson=failed source/s=succeeded");
    dags[0]["is_paused"] = dags[1]["is_paused"] = true;
    EXPECT_EQ(judgedAsFiles(), "attention missed paused");
    const std::string switchedOff = "byAirflow=missed byPerson=paused source/s=succeeded";
    EXPECT_EQ(box.syncedReasons(), switchedOff);
    EXPECT_THAT(shown(), HasSubstr("switched off by its scheduler after 2 failed runs in a row"));

    server.takeRequests();
    EXPECT_EQ(box.syncedReasons(), switchedOff);
    EXPECT_THAT(server.takeRequests(), testing::Each(Not(HasSubstr("/by"))));
    runs[1].update({{"state", "success"}, {"end_date", ago(0s)}});
    EXPECT_EQ(box.syncedReasons(), switchedOff);

    dags[0]["is_paused"] = false;
    addRun("byAirflow", due, "success",
           {{"dag_run_id", "again"}, {"start_date", ago(0s)}, {"end_date", ago(0s)}});
    EXPECT_EQ(box.syncedReasons(), "byAirflow=succeeded byPerson=paused source/s=succeeded");
}

TEST_F(AirflowSource, APauseExcusesNothingWhileTheRunsBeforeItCannotBeFetched) {
    start(301);
    addDag("etl", {{"max_consecutive_failed_dag_runs", 2}, {"is_paused", true}});
    answerInstead("/etl/dagRuns", {"", 500});
    EXPECT_EQ(box.syncedReasons(), "etl=unobserved source/s=succeeded");
}

TEST_F(AirflowSource, ADagThatCannotBeImportedIsInTroubleUntilItCan) {
    start(301);
    addDag("etl", {{"has_import_errors", true}, {"is_stale", true}});
    addRun("etl", due, "success");
    EXPECT_EQ(box.syncedReasons(), "etl=missed source/s=succeeded");
    EXPECT_THAT(shown(), HasSubstr("its file cannot be imported"));
    dags[0].update({{"has_import_errors", false}, {"is_stale", false}});
    EXPECT_EQ(box.syncedReasons(), "etl=succeeded source/s=succeeded");
}

TEST_F(AirflowSource, ACustomTimetableIsOwedByItsNextDueTimeAndByAQueuedRun) {
    addDag("etl", {{"next_dagrun_run_after", formatInstant(due + 24h)}}, "Never on a holiday");
    addRun("etl", due - 24h, "success");
    EXPECT_EQ(judgedAsFiles(), "healthy succeeded");
    dags[0]["next_dagrun_run_after"] = nullptr;
    EXPECT_EQ(judgedAsFiles(), "unverified succeeded");
    dags[0].update({{"next_dagrun_run_after", formatInstant(due)}, {"timetable_summary", nullptr}});
    EXPECT_EQ(judgedAsFiles(), "attention missed");
    dags[0]["next_dagrun_run_after"] = formatInstant(due + 24h);
    addRun("etl", due, "queued");
    EXPECT_EQ(judgedAsFiles(), "attention missed");
}

TEST_F(AirflowSource, AFirstRunThatStaysQueuedIsMissed) {
    addDag("etl", {{"next_dagrun_run_after", formatInstant(due + 24h)}});
    addRun("etl", due, "queued");
    EXPECT_EQ(judgedAsFiles(), "attention missed");
    dags[0]["timetable_summary"] = dailyAt(due + 178min);
    runs.clear();
    addRun("etl", due + 178min, "queued");
    EXPECT_EQ(judgedAsFiles(), "unverified new");
}

TEST_F(AirflowSource, ATimetableWithoutTimesOwesNothingAndOneBesideAnAssetDoes) {
    addDag("etl");
    addRun("etl", due, "success");
    for (const char* summary : {"@once", "@continuous", "Asset", "Partitioned Asset",
                                "Unresolved DatasetAlias", "Asset or 1 day, 0:00:00"}) {
        dags[0]["timetable_summary"] = summary;
        EXPECT_EQ(judgedAsFiles(), "healthy succeeded") << summary;
    }
    dags[0]["timetable_summary"] = "Dataset or 1:00:00";
    EXPECT_EQ(judgedAsFiles(), "attention missed");
}

TEST_F(AirflowSource, ARunAnswersOnlyForItsOwnInterval) {
    addDag("etl");
    addRun("etl", due, "failed");
    addRun("etl", due + 1h, "success",
           {{"run_type", "manual"}, {"data_interval_end", formatInstant(due - 48h)}});
    EXPECT_EQ(judgedAsFiles(), "attention failed");
    runs[1]["data_interval_end"] = formatInstant(due);
    EXPECT_EQ(judgedAsFiles(), "healthy succeeded");

    release = 210;
    addRun("etl", due + 2h, "failed",
           {{"run_type", "dataset_triggered"}, {"data_interval_end", formatInstant(due - 48h)}});
    EXPECT_EQ(judgedAsFiles(), "attention failed");
    // Airflow 2.2 gives neither a type nor an interval.
    runs.push_back({{"dag_id", "etl"},
                    {"dag_run_id", "backfill__old"},
                    {"state", "success"},
                    {"execution_date", formatInstant(due - 72h)},
                    {"start_date", ago(5min)},
                    {"end_date", ago(4min)}});
    EXPECT_EQ(judgedAsFiles(), "attention failed");
}

} // namespace
} // namespace stillgreen
