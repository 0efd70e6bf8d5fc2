#include "tests/support/airflow_source.h"

namespace stillgreen {
namespace {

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
