#include "tests/support/web_source.h"

namespace stillgreen {
namespace {

/// A server as Prefect 3.6 answered, with a limit of two entries to a page. tests/integration/prefect.sh
/// tries the real one. Each deployment is hourly, and was last due at `due`.
struct PrefectSource : WebSource {
    const Instant due = std::chrono::floor<std::chrono::seconds>(clockNow()) - 20min;
    std::map<std::string, Json> tables{{"deployments", Json::array()},
                                       {"flows", Json::array()},
                                       {"flow_runs", Json::array()},
                                       {"task_runs", Json::array()}};

    static bool meets(const Json& value, const std::string& test, const Json& operand) {
        if (test == "is_null_")
            return value.is_null() == operand.get<bool>();
        if (test == "any_")
            return std::find(operand.begin(), operand.end(), value) != operand.end();
        if (test == "all_")
            return value == operand;
        if (value.is_null())
            return false;
        const auto [time, bound] = std::pair(at(value.get<std::string>()), at(operand.get<std::string>()));
        return test == "after_" ? time >= bound : time <= bound;
    }

    static bool matches(const Json& entry, const Json& filter, const std::string& prefix = {}) {
        std::set<bool> results;
        for (const auto& field : filter.items()) {
            if (field.key() == "state")
                results.insert(matches(entry, field.value(), "state_"));
            else if (field.key() != "operator")
                for (const auto& test : field.value().items())
                    results.insert(meets(entry.at(prefix + field.key()), test.key(), test.value()));
        }
        return filter.value("operator", "") == "or_" ? results.contains(true) : !results.contains(false);
    }

    Json select(const std::string& table, const Json& request) const {
        const auto hasTask = [&](const Json& run) {
            return std::ranges::any_of(tables.at("task_runs"), [&](const Json& task) {
                return task.at("flow_run_id") == run.at("id") && matches(task, request.at("task_runs"));
            });
        };
        std::vector<Json> found;
        for (const Json& entry : tables.at(table))
            if (matches(entry, request.value(table, Json::object())) &&
                (table != "flow_runs" || !request.contains("task_runs") || hasTask(entry)))
                found.push_back(entry);
        const std::string sort = asciiLower(request.value("sort", ""));
        const std::string key = sort.substr(0, sort.rfind('_'));
        std::ranges::stable_sort(found, {}, [&](const Json& each) { return each.value(key, Json()).dump(); });
        if (sort.ends_with("desc"))
            std::ranges::reverse(found);
        return found;
    }

    ApiPage answer(const std::string& table, const ApiRequest& request) const {
        if (valueIn(request.headers, "authorization") != "Bearer s3cretoken")
            return {R"({"exception_message":"Unauthorized"})", 401};
        const Json body = Json::parse(request.body);
        const std::size_t limit = body.value("limit", 2U);
        if (limit > 2)
            return {R"({"detail":"Invalid limit: must be less than or equal to 2."})", 422};
        Json results = select(table, body);
        const std::size_t count = results.size();
        const std::size_t number = body.value("page", 1U);
        keepPage(results, 2 * (number - 1));
        if (results.size() > limit)
            results.erase(1);
        if (request.path.ends_with("filter"))
            return {results.dump()};
        return {Json{{"results", results},
                     {"count", count},
                     {"limit", 2},
                     {"pages", (count + 1) / 2},
                     {"page", number}}
                    .dump()};
    }

    void SetUp() override {
        for (const auto& each : tables)
            for (const char* verb : {"filter", "paginate"})
                serve(
                    fmt::format("/api/{}/{}", each.first, verb),
                    [this, table = each.first](const ApiRequest& request) { return answer(table, request); });
        tables["flows"].push_back({{"id", "flow"}, {"name", "etl"}});
        use("");
    }

    void use(const char* more) const {
        box.use(fmt::format("{{kind: prefect, token: {{env: API_TOKEN}}, url: '{}'{}}}", server.url(), more));
    }

    Json& deploy(const std::string& name, Json schedule = {}) {
        if (schedule.is_null())
            schedule = {
                {"interval", 3600.0}, {"anchor_date", formatInstant(due + 223ms)}, {"timezone", "UTC"}};
        tables["deployments"].push_back(
            {{"id", "id-" + name},
             {"created", ago(100h)},
             {"updated", ago(100h)},
             {"name", name},
             {"flow_id", "flow"},
             {"paused", false},
             {"schedules", Json::array({{{"schedule", schedule}, {"active", true}}})},
             {"last_polled", nullptr},
             {"work_pool_name", nullptr},
             {"status", "NOT_READY"}});
        return tables["deployments"].back();
    }

    /// Adds a run that takes a minute. `state` is its type, or its type and name, as in `SCHEDULED/Late`.
    Json& runAt(const std::string& name, std::string_view state, Instant slot) {
        const std::vector<std::string_view> parts = split(state, "/");
        const bool waits = parts.front() == "SCHEDULED";
        tables["flow_runs"].push_back(
            {{"id", fmt::format("run-{}", tables["flow_runs"].size())},
             {"flow_id", "flow"},
             {"deployment_id", "id-" + name},
             {"parameters", {{"password", "hunter2"}}},
             {"tags", Json::array({"auto-scheduled"})},
             {"state_type", parts.front()},
             {"state_name", parts.back()},
             {"run_count", waits ? 0 : 1},
             {"expected_start_time", formatInstant(slot + 223ms)},
             {"start_time", waits ? Json() : toJson(slot + 1s)},
             {"end_time", waits || parts.front() == "RUNNING" ? Json() : toJson(slot + 1min)},
             {"auto_scheduled", true},
             {"state", {{"message", nullptr}}}});
        return tables["flow_runs"].back();
    }

    /// Deploys a flow whose last run completed, and had tasks in these states.
    Json& completeWith(const std::string& name,
                       std::initializer_list<std::pair<const char*, const char*>> tasks) {
        deploy(name);
        Json& run = runAt(name, "COMPLETED/Completed", due);
        for (const auto& [type, stateName] : tasks)
            tables["task_runs"].push_back({{"name", "load-3bb"},
                                           {"flow_run_id", run.at("id")},
                                           {"state_type", type},
                                           {"state_name", stateName},
                                           {"flow_run_run_count", 1}});
        return run;
    }

    std::string settingsOf(const Json& schedule, const std::vector<std::string>& keys) {
        const std::string name = fmt::format("d{}", tables["deployments"].size());
        box.must({"import", box.write("deployments.json", Json::array({deploy(name, schedule)}).dump())});
        std::vector<std::string> pointers;
        for (const std::string& key : keys)
            pointers.push_back(fmt::format("/settings/{}/value", key));
        return pick(box.must({"lane", "show", name, "--json"}), pointers);
    }
};

TEST_F(PrefectSource, RunsThatShareADueTimeAreAllFoundAndOnlyCompletedIsASuccess) {
    for (const char* type : {"COMPLETED", "FAILED", "CRASHED", "CANCELLED"}) {
        deploy(asciiLower(type));
        runAt(asciiLower(type), "COMPLETED", due - 1h);
        runAt(asciiLower(type), type, due)["state"]["message"] = "OSError: disk full\nTraceback";
        runAt(asciiLower(type), "SCHEDULED", due + 1h);
    }
    EXPECT_EQ(box.syncedReasons(),
              "etl/cancelled=failed etl/completed=succeeded etl/crashed=failed etl/failed=failed "
              "source/s=succeeded");
    EXPECT_THAT(box.must({"dump"}), AllOf(HasSubstr("\"OSError: disk full\""), Not(HasSubstr("hunter2"))));
    EXPECT_THAT(box.sync(), HasSubstr("nothing new"));
    answerInstead("flow_runs/paginate", {"", 500});
    box.expectFailedPoll("500");
    answerInstead("deployments/paginate",
                  {R"({"results": [], "count": 4, "limit": 2, "pages": 2, "page": 1})"});
    box.expectFailedPoll("do not add up");
}

TEST_F(PrefectSource, ARunThatNoWorkerTakesIsMissedThoughItNeverFails) {
    for (const char* name : {"first", "late", "young"})
        deploy(name);
    runAt("late", "COMPLETED", due - 1h);
    for (const char* name : {"first", "late"})
        runAt(name, "SCHEDULED/Late", due);
    for (const char* name : {"first", "late", "young"})
        runAt(name, "SCHEDULED", due + 1h);
    EXPECT_EQ(box.syncedReasons(), "etl/first=missed etl/late=missed etl/young=new source/s=succeeded");

    tables["flow_runs"][2].update(
        {{"state_type", "COMPLETED"}, {"start_time", ago(2min)}, {"end_time", ago(1min)}});
    EXPECT_THAT(box.syncedReasons(), HasSubstr("etl/late=succeeded"));
}

TEST_F(PrefectSource, ACompletedFlowIsNoSuccessIfItsWorkFailedOrWasNotDone) {
    completeWith("cached", {{"COMPLETED", "Cached"}});
    completeWith("partly", {{"COMPLETED", "Cached"}, {"COMPLETED", "Completed"}});
    completeWith("retried", {{"FAILED", "Failed"}})["run_count"] = 2;
    completeWith("swallows", {{"COMPLETED", "Completed"}, {"FAILED", "Failed"}});
    completeWith("undone", {{"COMPLETED", "RolledBack"}});
    completeWith("whole", {})["state_name"] = "RolledBack";
    EXPECT_EQ(box.syncedReasons(),
              "etl/cached=missed etl/partly=succeeded etl/retried=succeeded etl/swallows=failed "
              "etl/undone=failed etl/whole=failed source/s=succeeded");
    EXPECT_THAT(box.must({"dump"}), HasSubstr("The flow completed, but its task"));
}

TEST_F(PrefectSource, ASourceMayIgnoreTasks) {
    completeWith("swallows", {{"FAILED", "Failed"}});
    use(", ignoreTasks: true");
    EXPECT_EQ(box.syncedReasons(), "etl/swallows=succeeded source/s=succeeded");
}

TEST_F(PrefectSource, AFailedTaskThatIsRecordedAfterItsFlowStillCounts) {
    completeWith("n", {{"RUNNING", "Running"}})["end_time"] = ago(1min);
    EXPECT_THAT(box.syncedReasons(), HasSubstr("etl/n=succeeded"));
    tables["task_runs"][0].update({{"state_type", "FAILED"}, {"state_name", "Failed"}});
    EXPECT_THAT(box.syncedReasons(), HasSubstr("etl/n=failed"));
}

TEST_F(PrefectSource, ARetryKeepsItsRunsIdAndStartAndMendsOnlyItsOwnSlot) {
    deploy("n");
    runAt("n", "FAILED", due - 1h)
        .update({{"start_time", toJson(due + 2min)}, {"end_time", toJson(due + 3min)}});
    runAt("n", "FAILED", due);
    EXPECT_THAT(box.syncedReasons(), HasSubstr("etl/n=failed"));
    tables["flow_runs"][0].update({{"state_type", "COMPLETED"}, {"end_time", ago(2min)}});
    EXPECT_THAT(box.syncedReasons(), HasSubstr("etl/n=failed"));
    tables["flow_runs"][1].update({{"state_type", "COMPLETED"}, {"end_time", ago(1min)}});
    EXPECT_THAT(box.syncedReasons(), HasSubstr("etl/n=succeeded"));
}

TEST_F(PrefectSource, ThePauseThatServeMakesAsItExitsIsNoPause) {
    deploy("held").update({{"paused", true}, {"updated", ago(1h)}, {"last_polled", ago(9h)}});
    deploy("inactive")["schedules"][0]["active"] = false;
    deploy("pooled").update(
        {{"paused", true}, {"updated", ago(1h)}, {"last_polled", ago(1h)}, {"work_pool_name", "p"}});
    deploy("stopped").update({{"paused", true}, {"updated", ago(1h)}, {"last_polled", ago(1h + 5s)}});
    deploy("unscheduled")["schedules"].clear();
    EXPECT_EQ(box.syncedReasons(),
              "etl/held=paused etl/inactive=paused etl/pooled=paused etl/stopped=missed source/s=succeeded");
    EXPECT_THAT(box.run({"status"}).out, HasSubstr("the process that served it has stopped"));
}

TEST_F(PrefectSource, ADeploymentThatIsMadeAgainKeepsItsLane) {
    deploy("n");
    deploy("other")["paused"] = true;
    runAt("n", "COMPLETED", due);
    box.must({"sync"});
    tables["deployments"].erase(0);
    tables["flow_runs"][0]["deployment_id"] = nullptr;
    EXPECT_THAT(box.syncedReasons(), HasSubstr("etl/n=vanished"));
    deploy("n")["id"] = "id-again";
    runAt("again", "FAILED", due + 15min);
    EXPECT_EQ(box.syncedReasons(), "etl/n=failed etl/other=paused source/s=succeeded");
}

TEST_F(PrefectSource, AScheduleThatALaneCannotHaveIsDueWhenItsNextRunIs) {
    const Json daily{
        {"interval", 86400}, {"anchor_date", "2026-01-01T09:00:00Z"}, {"timezone", "Europe/Berlin"}};
    for (const char* name : {"fine", "late", "unplanned"}) {
        deploy(name, daily);
        runAt(name, "SCHEDULED/Late", due - 50h);
        runAt(name, "COMPLETED", due - 24h);
    }
    runAt("late", "SCHEDULED/Late", due);
    runAt("late", "SCHEDULED", due + 24h);
    runAt("fine", "SCHEDULED", due + 1h);
    EXPECT_EQ(box.syncedReasons(),
              "etl/fine=succeeded etl/late=missed etl/unplanned=succeeded source/s=succeeded");
    EXPECT_EQ(box.ask({"status", "--lane", "etl/fine"}, {"/standing", "/lanes/0/nextDueAt"}),
              "healthy " + formatInstant(due + 1h));
    EXPECT_EQ(box.ask({"status", "--lane", "etl/unplanned"}, {"/standing"}), "unverified");
    EXPECT_THAT(box.sync(), HasSubstr("nothing new"));
}

TEST_F(PrefectSource, ADeploymentWhoseRunsCannotBeFetchedIsUnobservedAlone) {
    deploy("fine");
    deploy("odd");
    runAt("fine", "COMPLETED", due);
    answerInstead("flow_runs/filter", {"", 500});
    EXPECT_EQ(box.syncedReasons(), "etl/fine=succeeded etl/odd=unobserved source/s=succeeded");
}

TEST_F(PrefectSource, SchedulesAreWrittenAsPrefectReadsThem) {
    EXPECT_EQ(settingsOf({{"cron", "0 9 13 * 5"}, {"timezone", nullptr}, {"day_or", false}},
                         {"cron", "tz", "dialect"}),
              "0 9 13 * 5& UTC prefect");
    EXPECT_EQ(
        settingsOf(
            {{"interval", 5400}, {"anchor_date", "2031-05-05T05:05:05.5Z"}, {"timezone", "Europe/Berlin"}},
            {"rrule", "tz"}),
        "DTSTART:20200101T003505\nRRULE:FREQ=MINUTELY;INTERVAL=90 UTC");
    EXPECT_EQ(settingsOf({{"rrule", "freq=weekly;byhour=9"}, {"timezone", "Asia/Tokyo"}}, {"rrule", "tz"}),
              "DTSTART:20200101T000000\nRRULE:FREQ=WEEKLY;BYHOUR=9 Asia/Tokyo");
    EXPECT_EQ(
        settingsOf(
            {{"rrule", "DTSTART;TZID=Asia/Tokyo:20260101T090000\nRRULE:FREQ=DAILY;UNTIL=20900101T000000Z\n"
                       "EXDATE:20300101T090000Z"},
             {"timezone", "Europe/Berlin"}},
            {"rrule", "tz"}),
        "DTSTART:20260101T090000\nRRULE:FREQ=DAILY;UNTIL=20900101T000000\nEXDATE:20300101T090000 "
        "Europe/Berlin");
}

TEST_F(PrefectSource, ARuleWithATimeThatTheClocksSkipIsNotFollowed) {
    for (const auto& [hour, isUnknown] : {std::pair{"2", true}, {"3", false}}) {
        const Json schedule{{"rrule", fmt::format("FREQ=DAILY;BYHOUR={}", hour)},
                            {"timezone", "Europe/Berlin"}};
        const std::string answer =
            box.run({"status", "--json", box.write("d.json", deploy(hour, schedule).dump())}).out;
        EXPECT_EQ(contains(answer, "unknown_schedule"), isUnknown) << answer;
    }
}

TEST_F(PrefectSource, AFullAnswerOfFilterIsNotTakenForAllDeployments) {
    for (int number = 0; number < 200; ++number) {
        deploy(std::to_string(number), {{"cron", "0 0 29 2 *"}});
        runAt(std::to_string(number), "COMPLETED", due);
    }
    const auto standing = [&] {
        return box.ask({"status", box.write("runs.json", tables["flow_runs"].dump()),
                        box.write("deployments.json", tables["deployments"].dump())},
                       {"/standing"});
    };
    EXPECT_EQ(standing(), "unverified");
    tables["deployments"].erase(0);
    tables["flow_runs"].erase(0);
    EXPECT_EQ(standing(), "healthy");
}

} // namespace
} // namespace stillgreen
