#include "core/base/secrets.h"
#include "tests/support/web_source.h"

namespace stillgreen {
namespace {

/// A namespace as the HTTP API of Temporal 1.31 gave it. tests/integration/temporal.sh tries the real one.
/// Each schedule is hourly, and was last due at `due`.
struct TemporalSource : WebSource {
    static constexpr const char* root = "/api/v1/namespaces/shop";
    const Instant due = std::chrono::floor<std::chrono::seconds>(clockNow()) - 20min;
    std::map<std::string, Json> schedules; ///< As each is described.
    Json executions = Json::array();

    static ApiPage pageOf(const ApiRequest& request, const char* key, Json items) {
        const std::string token = fromBase64(valueIn(request.query, "nextPageToken")).value_or("");
        const auto first = static_cast<std::size_t>(parseInteger(token).value_or(0));
        Json page = Json::object();
        if (keepPage(items, first))
            page["nextPageToken"] = toBase64(std::to_string(first + 2));
        if (!items.empty())
            page[key] = items;
        return {page.dump()};
    }

    static Json payloadOf(const std::string& text) {
        return {{"metadata", {{"encoding", "anNvbi9wbGFpbg=="}}}, {"data", toBase64(Json(text).dump())}};
    }

    Json listedSchedules() const {
        Json list = Json::array();
        for (const auto& [id, described] : schedules) {
            Json info = described.at("info");
            info.erase("createTime");
            info.update(described.at("schedule").at("state"));
            info.erase("limitedActions");
            info["spec"] = described.at("schedule").at("spec");
            list.push_back({{"scheduleId", id}, {"info", info}});
        }
        return list;
    }

    static bool matches(const Json& execution, const std::string& query) {
        const std::vector<std::string_view> parts = split(query, "\"");
        const Json schedule = execution.value(
            Json::json_pointer("/searchAttributes/indexedFields/TemporalScheduledById"), Json());
        if (query.starts_with("WorkflowId = "))
            return execution.at("execution").at("workflowId") == parts.at(1);
        if (query.starts_with("TemporalScheduledById = "))
            return schedule == payloadOf(std::string(parts.at(1)));
        return !schedule.is_null() &&
               (parts.size() == 1 || execution.value("closeTime", "9999") >= parts.at(3));
    }

    void SetUp() override {
        serve(fmt::format("{}/schedules", root), [this](const ApiRequest& request) -> ApiPage {
            if (valueIn(request.headers, "authorization") != "Bearer s3cretoken")
                return {R"({"code":16,"message":"Request unauthorized."})", 401};
            return pageOf(request, "schedules", listedSchedules());
        });
        serve(fmt::format("{}/workflows", root), [this](const ApiRequest& request) {
            Json found = Json::array();
            for (const Json& each : executions)
                if (matches(each, valueIn(request.query, "query")))
                    found.insert(found.begin(), each);
            return pageOf(request, "executions", found);
        });
        box.use(fmt::format("{{kind: temporal, namespace: shop, token: {{env: API_TOKEN}}, url: '{}'}}",
                            server.url()));
    }

    Json& add(const std::string& id) {
        serve(fmt::format("{}/schedules/{}", root, id),
              [this, id](const ApiRequest&) { return ApiPage{schedules.at(id).dump()}; });
        Json described =
            Json::parse(R"({"schedule": {"spec": {"interval": [{"interval": "3600s"}], "jitter": "0s"},
            "action": {"startWorkflow": {"input": ["hunter2"], "workflowExecutionTimeout": "0s"}},
            "policies": {"overlapPolicy": "SCHEDULE_OVERLAP_POLICY_SKIP", "catchupWindow": "31536000s"}, "state": {}}})");
        described["schedule"]["spec"]["interval"][0]["phase"] =
            fmt::format("{}s", due.time_since_epoch() % 1h / 1s);
        described["info"] = {{"createTime", ago(100h)},
                             {"futureActionTimes", Json::array({formatInstant(due + 1h)})}};
        return schedules[id] = described;
    }

    /// Adds an execution for the due time `slot`, which begins `delay` after it and takes a minute.
    Json& execute(const std::string& id, const std::string& status, Instant slot, Duration delay = {}) {
        const std::string workflow = fmt::format("{}-{}", id, formatInstant(slot));
        Json execution{
            {"execution", {{"workflowId", workflow}, {"runId", std::to_string(executions.size())}}},
            {"type", {{"name", "Job"}}},
            {"startTime", formatInstant(slot + delay)},
            {"status", "WORKFLOW_EXECUTION_STATUS_" + status}};
        execution["searchAttributes"]["indexedFields"] = {
            {"TemporalScheduledById", payloadOf(id)},
            {"TemporalScheduledStartTime", payloadOf(formatInstant(slot))}};
        if (status != "RUNNING")
            execution["closeTime"] = formatInstant(slot + delay + 1min);
        // The status of a recent action lags behind its workflow's.
        schedules.at(id)["info"]["recentActions"].push_back(
            {{"scheduleTime", formatInstant(slot)},
             {"startWorkflowStatus", "WORKFLOW_EXECUTION_STATUS_RUNNING"}});
        executions.push_back(execution);
        return executions.back();
    }

    void describe(Json execution, const char* historyLength) {
        execution["historyLength"] = historyLength;
        serve(fmt::format("{}/workflows/{}", root, execution.at("execution").value("workflowId", "")),
              [execution](const ApiRequest&) {
                  return ApiPage{Json{{"workflowExecutionInfo", execution}}.dump()};
              });
    }

    std::string reasonsOfFiles() const {
        const std::string answer =
            box.run({"status", "--json", box.write("schedules.json", listedSchedules().dump()),
                     box.write("workflows.json", executions.dump())})
                .out;
        return pick(answer, {"/lanes/*/id", "/lanes/*/reason"});
    }
};

TEST_F(TemporalSource, EveryEndButCompletedIsAFailure) {
    for (const char* status : {"COMPLETED", "FAILED", "CANCELED", "TERMINATED", "TIMED_OUT"}) {
        add(asciiLower(status));
        execute(asciiLower(status), status, due);
    }
    EXPECT_EQ(box.syncedReasons(), "canceled=failed completed=succeeded failed=failed source/s=succeeded "
                                   "terminated=failed timed_out=failed");
    server.takeRequests();
    EXPECT_THAT(box.sync(), HasSubstr("nothing new"));
    // There are three pages of schedules and an empty one of workflows, and nothing is described again.
    EXPECT_EQ(server.takeRequests().size(), 4U);
    EXPECT_EQ(
        box.shell("stillgreen dump | cat - $(find . -path '*/sources/*' -type f) | grep -c hunter2").out,
        "0\n");
    schedules.erase("failed");
    EXPECT_THAT(box.syncedReasons(), HasSubstr(" failed=vanished"));
    answerInstead("/workflows", {R"({"code":14,"message":"no luck"})", 503});
    box.expectFailedPoll("503");
    answerInstead("/schedules", {R"({"status":"ok"})"});
    box.expectFailedPoll("not a list of schedules");
}

TEST_F(TemporalSource, AFailureThatPausesItsScheduleIsNoPause) {
    add("brake")["schedule"]["state"] = {{"notes", "paused due to workflow failure: brake-1: disk full"},
                                         {"paused", true}};
    execute("brake", "FAILED", due);
    add("held")["schedule"]["state"] = {{"notes", "holiday"}, {"paused", true}};
    EXPECT_EQ(box.syncedReasons(), "brake=missed held=paused source/s=succeeded");
    EXPECT_THAT(box.run({"status"}).out, HasSubstr("switched off by its scheduler after a failed run"));
    EXPECT_EQ(reasonsOfFiles(), "brake held missed paused");
}

TEST_F(TemporalSource, AWorkflowThatNoWorkerHasTakenHasNotStarted) {
    for (const char* id : {"busy", "idle"}) {
        add(id);
        execute(id, "COMPLETED", due - 1h);
    }
    describe(execute("busy", "RUNNING", due), "5");
    describe(execute("idle", "RUNNING", due), "2");
    add("never");
    describe(execute("never", "RUNNING", due), "2");
    EXPECT_EQ(box.syncedReasons(), "busy=succeeded idle=missed never=missed source/s=succeeded");
}

TEST_F(TemporalSource, AWorkflowThatContinuesAsNewEndsWithItsLastExecution) {
    add("chain");
    execute("chain", "CONTINUED_AS_NEW", due);
    execute("chain", "RUNNING", due, 1min).erase("searchAttributes");
    EXPECT_EQ(box.syncedReasons(), "chain=new source/s=succeeded");
    executions.back().update({{"status", "WORKFLOW_EXECUTION_STATUS_FAILED"}, {"closeTime", ago(1min)}});
    EXPECT_EQ(box.syncedReasons(), "chain=failed source/s=succeeded");
    EXPECT_EQ(box.ask({"runs", "chain"}, {"/runs/*/startedAt"}), formatInstant(due));
}

TEST_F(TemporalSource, ARetryMendsItsRunAndABackfillMendsNoLaterOne) {
    add("retried");
    execute("retried", "FAILED", due, 12min);
    add("backfilled");
    execute("backfilled", "FAILED", due);
    execute("backfilled", "COMPLETED", due - 5h, 5h + 10min);
    EXPECT_EQ(box.syncedReasons(), "backfilled=failed retried=failed source/s=succeeded");
    execute("retried", "COMPLETED", due, 13min);
    EXPECT_EQ(box.syncedReasons(), "backfilled=failed retried=succeeded source/s=succeeded");
    EXPECT_THAT(box.sync(), HasSubstr("nothing new"));
}

TEST_F(TemporalSource, ExecutionsMayComeOneToALineAndNewestFirst) {
    add("chain");
    execute("chain", "COMPLETED", due - 3h, 1min);
    execute("chain", "CONTINUED_AS_NEW", due - 3h);
    add("retried");
    execute("retried", "COMPLETED", due, 1min);
    execute("retried", "FAILED", due);
    std::string lines;
    for (const Json& execution : executions)
        lines += execution.dump() + '\n';
    EXPECT_EQ(box.ask({"status", box.write("workflows.jsonl", lines)}, {"/lanes/*/id", "/lanes/*/reason"}),
              "chain retried succeeded succeeded");
}

TEST_F(TemporalSource, ATriggeredWorkflowIsAManualRunThatMendsItsSlot) {
    add("hand");
    execute("hand", "FAILED", due);
    execute("hand", "COMPLETED", due + 7min);
    EXPECT_EQ(box.syncedReasons(), "hand=succeeded source/s=succeeded");
    EXPECT_EQ(box.shell("stillgreen dump | grep -c '\"manual\":true'").out, "1\n");
}

TEST_F(TemporalSource, AJobWhoseExecutionsHaveBeenDeletedIsNotBlamed) {
    add("forgotten");
    execute("forgotten", "COMPLETED", due);
    executions.clear();
    add("stalled");
    add("young")["info"]["createTime"] = ago(1min);
    add("long");
    describe(execute("long", "RUNNING", due - 50h), "9");
    EXPECT_EQ(box.syncedReasons(),
              "forgotten=unobserved long=hung source/s=succeeded stalled=missed young=new");
}

TEST_F(TemporalSource, AScheduleThatALaneCannotHaveIsDueWhenTemporalSays) {
    add("except")["schedule"]["spec"]["excludeStructuredCalendar"] =
        Json::parse(R"([{"dayOfWeek": [{"start": 6}]}])");
    add("ending")["schedule"]["spec"]["endTime"] = "2099-01-01T00:00:00Z";
    add("limited")["schedule"]["state"]["limitedActions"] = true;
    add("two")["schedule"]["spec"]["interval"].push_back({{"interval", "7000s"}});
    for (auto& [id, schedule] : schedules) {
        schedule["info"]["futureActionTimes"] = Json::array({formatInstant(due + 9h)});
        execute(id, "COMPLETED", due - 3h);
    }
    EXPECT_EQ(box.syncedReasons(),
              "ending=succeeded except=succeeded limited=succeeded source/s=succeeded two=succeeded");
    EXPECT_EQ(box.ask({"status"}, {"/standing"}), "healthy");
    EXPECT_EQ(box.reasons(10h),
              "ending=unobserved except=unobserved limited=unobserved source/s=missed two=unobserved");

    for (const char* id : {"limited", "two"})
        schedules.at(id)["info"].erase("futureActionTimes");
    execute("limited", "COMPLETED", due);
    box.sync();
    EXPECT_EQ(box.ask({"status", "--lane", "limited"}, {"/lanes/0/reason", "/lanes/0/nextDueAt"}),
              "succeeded null");
}

TEST_F(TemporalSource, AScheduleThatCannotBeDescribedIsUnobservedAlone) {
    for (const char* id : {"fine", "odd"}) {
        add(id);
        execute(id, "COMPLETED", due);
    }
    answerInstead("/schedules/odd", {R"({"code":4,"message":"No luck for s3cretoken"})", 504});
    EXPECT_EQ(box.syncedReasons(), "fine=succeeded odd=unobserved source/s=succeeded");
    EXPECT_THAT(box.must({"dump"}), Not(HasSubstr("s3cret")));
    answerInstead("nowhere", {});
    EXPECT_EQ(box.syncedReasons(), "fine=succeeded odd=succeeded source/s=succeeded");
}

TEST_F(TemporalSource, ACalendarBecomesACronAndJitterAddsToGrace) {
    add("n")["schedule"]["spec"] = Json::parse(R"({"structuredCalendar": [{"second": [{"step": 1}],
        "minute": [{"start": 30, "end": 30, "step": 1}], "hour": [{"end": 23, "step": 6}],
        "dayOfMonth": [{"start": 1, "end": 31, "step": 1}], "month": [{"start": 1, "end": 12, "step": 1}],
        "dayOfWeek": [{"start": 1, "end": 5, "step": 1}]}], "jitter": "300s", "timezoneName": "Europe/Berlin"})");
    box.must({"sync"});
    EXPECT_EQ(box.ask({"lane", "show", "n"}, {"/settings/cron/value", "/settings/tz/value",
                                              "/settings/dialect/value", "/settings/grace/value"}),
              "30 */6 * * 1-5 Europe/Berlin temporal 15m");
}

TEST_F(TemporalSource, TheListsFirstTenCalendarsAreNotTakenForAll) {
    Json calendar = Json::parse(R"({"second": [{}], "minute": [{}], "dayOfMonth": [{"start": 29}],
        "month": [{"start": 2}], "dayOfWeek": [{"end": 6}]})");
    Json& spec = add("many")["schedule"]["spec"] = Json::object();
    for (int hour = 0; hour < 10; ++hour) {
        calendar["hour"] = Json::array({{{"start", hour}}});
        spec["structuredCalendar"].push_back(calendar);
    }
    box.must({"import", box.write("schedules.json", listedSchedules().dump())});
    EXPECT_EQ(box.ask({"status"}, {"/lanes/0/nextDueAt"}), formatInstant(due + 1h));
}

} // namespace
} // namespace stillgreen
