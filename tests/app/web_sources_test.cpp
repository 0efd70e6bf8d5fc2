#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/json/writer.h"
#include "evals/harness/served.h"
#include "evals/harness/web_server.h"
#include "tests/support/polled_box.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

using ApiPage = harness::WebServer::Page;
using ApiRequest = harness::WebServer::Request;

std::string valueIn(const std::map<std::string, std::string>& map, const std::string& key) {
    return map.contains(key) ? map.at(key) : "";
}

/// Two items to a page, as a server may give fewer than were asked for. Returns whether more follow.
bool keepPage(Json& items, std::size_t first) {
    const bool goesOn = first + 2 < items.size();
    items =
        Json(items.begin() + std::min<std::ptrdiff_t>(std::ssize(items), static_cast<std::ptrdiff_t>(first)),
             goesOn ? items.begin() + static_cast<std::ptrdiff_t>(first) + 2 : items.end());
    return goesOn;
}

std::size_t pageNumberOf(const ApiRequest& request) {
    return parseInteger(valueIn(request.query, "page")).value_or(1);
}

struct WebSource : testing::Test {
    PolledBox box;
    harness::WebServer server;
    std::mutex changing;
    std::function<std::optional<ApiPage>(const ApiRequest&)> mishap;

    WebSource() { box.environment["API_TOKEN"] = "s3cretoken"; }

    void serve(const std::string& path, const harness::WebServer::Handler& handler) {
        server.handle(path, [=, this](const ApiRequest& request) {
            const std::scoped_lock lock(changing);
            const std::optional<ApiPage> instead = mishap ? mishap(request) : std::nullopt;
            return instead ? *instead : handler(request);
        });
    }

    /// From now on, the requests whose path and page have that in them get `page`.
    void answerInstead(const std::string& part, const ApiPage& page) {
        const std::scoped_lock lock(changing);
        mishap = [=](const ApiRequest& request) {
            return contains(fmt::format("{}#{}", request.path, pageNumberOf(request)), part)
                       ? std::optional(page)
                       : std::nullopt;
        };
    }
};

/// A repository as GitHub's documentation describes it: paged by `Link`, with ETags, and 404 to a stranger.
struct GitHubSource : WebSource {
    Json workflows = Json::array();
    Json runs = Json::array();
    std::atomic<int> chargedRequests = 0;

    ApiPage conditional(const ApiRequest& request, ApiPage page) {
        if (valueIn(request.headers, "authorization") != "Bearer s3cretoken" ||
            !request.headers.contains("user-agent"))
            return {R"({"message":"Not Found"})", 404};
        page.headers["ETag"] = '"' + sha256(page.body) + '"';
        if (valueIn(request.headers, "if-none-match") == page.headers["ETag"])
            return {"", 304};
        ++chargedRequests;
        return page;
    }

    ApiPage paged(const ApiRequest& request, const char* key, Json items) {
        const std::size_t total = items.size();
        ApiPage page;
        if (keepPage(items, 2 * (pageNumberOf(request) - 1)))
            page.headers["Link"] =
                fmt::format(R"(<{}?event={}&page={}>; rel="next")", server.url(request.path),
                            valueIn(request.query, "event"), pageNumberOf(request) + 1);
        page.body = Json{{"total_count", total}, {key, items}}.dump();
        return conditional(request, page);
    }

    void addWorkflow(const std::string& name, const std::string& trigger, const char* state = "active") {
        const std::string path = ".github/workflows/" + name + ".yml";
        workflows.push_back({{"id", sha256(name)[0] * 256 + sha256(name)[1]},
                             {"name", name},
                             {"path", path},
                             {"state", state},
                             {"created_at", ago(1000h)}});
        serve("/repos/acme/shop/contents/" + path, [=, this](const ApiRequest& request) {
            return conditional(
                request, {Json{{"content", toBase64(fmt::format("name: {}\non: {}\n", name, trigger)) + '\n'}}
                              .dump()});
        });
    }

    void addRun(std::size_t workflow, Duration age, const char* conclusion, const char* event = "schedule") {
        runs.insert(runs.begin(), Json{{"id", runs.size() + 1},
                                       {"workflow_id", workflows[workflow]["id"]},
                                       {"name", workflows[workflow]["name"]},
                                       {"path", workflows[workflow]["path"]},
                                       {"event", event},
                                       {"head_branch", "main"},
                                       {"status", "completed"},
                                       {"conclusion", conclusion},
                                       {"created_at", ago(age)},
                                       {"updated_at", ago(age - 1min)}});
    }

    void SetUp() override {
        const std::string hourly = "{schedule: [{cron: '0 * * * *'}]}";
        addWorkflow("nightly", hourly);
        addWorkflow("ci", "push");
        addWorkflow("silent", hourly);
        addWorkflow("asleep", hourly, "disabled_inactivity");
        for (const Duration age : {300h, 200h, 100h, 50h})
            addRun(0, age, "success");
        addRun(0, 10min, "failure");
        serve("/repos/acme/shop/actions/workflows",
              [this](const ApiRequest& request) { return paged(request, "workflows", workflows); });
        serve("/repos/acme/shop/actions/runs", [this](const ApiRequest& request) {
            Json wanted = Json::array();
            std::ranges::copy_if(runs, std::back_inserter(wanted), [&](const Json& run) {
                return run["event"] == valueIn(request.query, "event");
            });
            return paged(request, "workflow_runs", wanted);
        });
        box.use(fmt::format("{{kind: github, repo: acme/shop, token: {{env: API_TOKEN}}, url: '{}'}}",
                            server.url()));
    }
};

TEST_F(GitHubSource, EveryPageIsReadAndAQuietRepositoryCostsOnlyConditionalRequests) {
    EXPECT_EQ(box.syncedReasons(), "asleep=missed nightly=failed silent=missed source/s=succeeded");
    EXPECT_EQ(box.ask({"runs", "nightly"}, {"/runs/*/run"}), "5 4 3 2 1");
    chargedRequests = 0;
    EXPECT_EQ(box.sync(), "s: 3 lanes, and nothing new.\n");
    EXPECT_EQ(chargedRequests, 0);

    {
        const std::scoped_lock lock(changing);
        addRun(0, 2min, "success", "workflow_dispatch");
        workflows.erase(2);
    }
    EXPECT_EQ(box.syncedReasons(), "asleep=missed nightly=succeeded silent=vanished source/s=succeeded");
}

TEST_F(GitHubSource, EachBadDayIsAFailedPollWithItsCause) {
    box.must({"sync"});
    answerInstead("workflows#2", {"", 502});
    box.expectFailedPoll("502");
    answerInstead("/contents/", {"", 404});
    box.expectFailedPoll("read Contents");
    answerInstead("/", {R"({"message":"Bad credentials: s3cretoken"})", 401});
    box.expectFailedPoll("expired");
    answerInstead("/", {"<html>Log in</html>"});
    box.expectFailedPoll("not JSON");
    answerInstead("nowhere", {});
    box.environment["API_TOKEN"] = "another";
    box.expectFailedPoll("no access");
    EXPECT_THAT(box.must({"dump"}), Not(HasSubstr("s3cret")));

    const auto reset = std::chrono::floor<std::chrono::seconds>(clockNow() + 1h).time_since_epoch().count();
    answerInstead("/",
                  {"", 403, {{"X-RateLimit-Remaining", "0"}, {"X-RateLimit-Reset", std::to_string(reset)}}});
    box.expectFailedPoll("rate limit");
    server.takeRequests();
    box.expectFailedPoll("nothing was asked");
    EXPECT_THAT(server.takeRequests(), IsEmpty());
}

TEST_F(GitHubSource, ARedirectOrALinkToAnotherOriginGetsNoCredentials) {
    harness::WebServer other;
    other.put("/more", {R"({"workflows":[]})"});
    answerInstead("actions/workflows", {"", 302, {{"Location", other.url("/more")}}});
    box.sync();
    answerInstead(
        "actions/workflows",
        {R"({"workflows":[]})", 200, {{"Link", fmt::format(R"(<{}>; rel="next")", other.url("/more"))}}});
    box.sync();
    EXPECT_THAT(other.takeRequests(), ElementsAre("GET /more", "GET /more"));
}

/// An older GitLab, which lists the oldest pipeline first whatever it is asked.
struct GitLabSource : WebSource {
    Json pipelines = Json::array();

    void serveList(const std::string& path, const std::function<Json()>& items) {
        serve("/api/v4/projects/7/pipeline_schedules" + path, [items](const ApiRequest& request) -> ApiPage {
            if (valueIn(request.headers, "private-token") != "s3cretoken")
                return {R"({"message":"401 Unauthorized"})", 401};
            Json page = items();
            const bool goesOn = keepPage(page, 2 * (pageNumberOf(request) - 1));
            return {page.dump(), 200,
                    goesOn ? std::map<std::string, std::string>{{"X-Next-Page",
                                                                 std::to_string(pageNumberOf(request) + 1)}}
                           : std::map<std::string, std::string>()};
        });
    }

    void SetUp() override {
        Json schedules = Json::array();
        for (const auto& [name, isActive, owner] : {std::tuple{"nightly", true, Json{{"state", "active"}}},
                                                    {"held", false, Json{{"state", "active"}}},
                                                    {"orphan", false, Json()}}) {
            schedules.push_back({{"id", schedules.size() + 1},
                                 {"description", name},
                                 {"cron", "0 * * * *"},
                                 {"cron_timezone", "Pacific Time (US & Canada)"},
                                 {"active", isActive},
                                 {"owner", owner},
                                 {"created_at", ago(100h)}});
            serveList(
                fmt::format("/{}/pipelines", schedules.size()),
                [this, isFirst = schedules.size() == 1] { return isFirst ? pipelines : Json::array(); });
        }
        serveList("", [schedules] { return schedules; });
        for (const auto& [age, status] :
             {std::pair{180min, "success"}, {120min, "success"}, {20min, "canceled"}})
            pipelines.push_back({{"id", pipelines.size() + 1},
                                 {"status", status},
                                 {"created_at", ago(age)},
                                 {"updated_at", ago(age - 5min)}});
        box.use(
            fmt::format("{{kind: gitlab, project: 7, token: {{env: API_TOKEN}}, url: '{}'}}", server.url()));
    }
};

TEST(GitLabFile, APipelineMadeJustBeforeTheNextDueTimeIsMendedByItsRetry) {
    const Sandbox box;
    for (const auto& [status, ended] : {std::pair{"failed", "01:03"}, {"success", "01:20"}})
        box.must(
            {"import", "--at", fmt::format("2026-07-28T{}Z", ended),
             box.write(
                 "schedules.json",
                 fmt::format(R"([{{"id": 1, "description": "n", "cron": "0 * * * *", "cron_timezone": "UTC",
                                "active": true, "pipelines": [{{"id": 1, "status": "{}",
                                "created_at": "2026-07-28T00:58:00Z", "updated_at": "2026-07-28T{}:00Z"}}]}}])",
                             status, ended))});
    EXPECT_EQ(box.ask({"status", "--as-of", "2026-07-28T01:20Z"}, {"/lanes/0/reason"}), "succeeded");
}

TEST_F(GitLabSource, SchedulesKeepTheirRailsZoneAndARetriedPipelineMendsItsSlot) {
    EXPECT_EQ(box.syncedReasons(), "held=paused nightly=failed orphan=missed source/s=succeeded");
    EXPECT_EQ(box.ask({"lane", "show", "nightly"}, {"/settings/tz/value"}), "America/Los_Angeles");
    {
        const std::scoped_lock lock(changing);
        pipelines.back().update({{"status", "success"}, {"updated_at", ago(1min)}});
    }
    EXPECT_THAT(box.syncedReasons(), HasSubstr("nightly=succeeded"));
    EXPECT_THAT(box.sync(), HasSubstr("nothing new"));
    answerInstead("1/pipelines#2", {"", 500});
    box.expectFailedPoll("500");
    answerInstead("/", {"", 429, {{"Retry-After", "600"}}});
    box.expectFailedPoll("rate limit");
}

TEST_F(WebSource, AnAirflowThatListsNoDagOrHasNoSchedulerFailsItsPoll) {
    serve("/api/v2/monitor/health",
          [](const ApiRequest&) { return ApiPage{R"({"scheduler":{"status":"healthy"}})"}; });
    serve("/auth/token", [](const ApiRequest& request) {
        return contains(request.body, "s3cretoken") ? ApiPage{R"({"access_token":"jwt"})", 201}
                                                    : ApiPage{"", 401};
    });
    const auto serveList = [&](const char* path, const char* key, const Json& items) {
        serve(path, [=](const ApiRequest& request) {
            Json page = items;
            keepPage(page, parseInteger(valueIn(request.query, "offset")).value_or(0));
            return valueIn(request.headers, "authorization") == "Bearer jwt"
                       ? ApiPage{Json{{key, page}, {"total_entries", items.size()}}.dump()}
                       : ApiPage{"", 401};
        });
    };
    Json dags = Json::array();
    Json runs = Json::array();
    for (const std::string name : {"failed", "running", "success"}) {
        dags.push_back({{"dag_id", name}, {"timetable_summary", "1:00:00"}, {"is_paused", false}});
        runs.push_back({{"dag_id", name}, {"dag_run_id", "r"}, {"state", name}, {"start_date", ago(5min)}});
    }
    serveList("/api/v2/dags", "dags", dags);
    serveList("/api/v2/dags/~/dagRuns", "dag_runs", runs);
    box.use(
        fmt::format("{{kind: airflow, user: ops, password: {{env: API_TOKEN}}, url: '{}'}}", server.url()));
    EXPECT_EQ(box.syncedReasons(), "failed=failed running=new source/s=succeeded success=succeeded");
    EXPECT_THAT(box.reasons(7h), HasSubstr("running=unobserved"));

    answerInstead("/dags#", {R"({"dags":[],"total_entries":0})"});
    box.expectFailedPoll("may not read");
    answerInstead("health", {R"({"scheduler":{"status":"unhealthy"}})"});
    box.expectFailedPoll("scheduler is not healthy");
}

TEST_F(WebSource, AirflowTwoIsAskedWithBasicAuthenticationAndGivesEachDagsZone) {
    for (
        const auto& [path, body] :
        {std::pair{"/health", R"({"scheduler":{"status":"healthy"}})"},
         {"/dags",
          R"({"total_entries":1,"dags":[{"dag_id":"etl","schedule_interval":{"__type":"CronExpression","value":"0 2 * * *"},"next_dagrun_create_after":"2099-01-01T00:00Z"}]})"},
         {"/dags/etl/details", R"x({"timezone":"Timezone('Asia/Tokyo')"})x"},
         {"/dags/~/dagRuns", R"({"total_entries":0,"dag_runs":[]})"}})
        serve(std::string("/api/v1") + path, [page = ApiPage{body}](const ApiRequest& request) {
            return valueIn(request.headers, "authorization") == "Basic " + toBase64("ops:s3cretoken")
                       ? page
                       : ApiPage{"", 401};
        });
    box.use(
        fmt::format("{{kind: airflow, user: ops, password: {{env: API_TOKEN}}, url: '{}'}}", server.url()));
    EXPECT_EQ(box.syncedReasons(), "etl=new source/s=succeeded");
    EXPECT_EQ(box.ask({"lane", "show", "etl"}, {"/settings/tz/value"}), "Asia/Tokyo");
    box.environment["API_TOKEN"] = "expired";
    box.expectFailedPoll("401");
}

TEST_F(WebSource, ADagInAnotherZoneIsNotBlamedBeforeOrAfterItsZoneIsGiven) {
    const Instant due = std::chrono::floor<std::chrono::hours>(clockNow() - 12h);
    const auto hourInTokyo = (due + 9h - std::chrono::floor<std::chrono::days>(due + 9h)) / 1h;
    box.write(
        "dags.json",
        fmt::format(
            R"({{"dags":[{{"dag_id":"etl","timetable_summary":"0 {0} * * *","next_dagrun_run_after":"{2}"}}]}})"
            R"({{"dag_runs":[{{"dag_id":"etl","dag_run_id":"r","state":"success","run_after":"{1}","start_date":"{1}"}}]}})",
            hourInTokyo, formatInstant(due), formatInstant(due + 24h)));
    box.use("{kind: command, run: cat dags.json}");
    EXPECT_EQ(box.syncedReasons(), "etl=unobserved source/s=succeeded");
    box.must({"lane", "set", "etl", "--tz", "Asia/Tokyo"});
    EXPECT_EQ(box.syncedReasons(), "etl=succeeded source/s=succeeded");
    EXPECT_EQ(box.ask({"status"}, {"/cautions"}), "[]");
}

TEST_F(WebSource, ADashboardKeepsTheNaiveAnswerLive) {
    serve("/summary", [](const ApiRequest& request) {
        return valueIn(request.headers, "x-api-key") == "s3cretoken"
                   ? ApiPage{R"({"page":{"name":"Status"},"status":{"indicator":"none"}})"}
                   : ApiPage{"", 401};
    });
    box.use(fmt::format("{{kind: http, url: '{}', headers: {{X-Api-Key: {{env: API_TOKEN}}}}}}",
                        server.url("/summary")));
    box.must({"report", "job", "failed"});
    for (int poll = 0; poll < 3; ++poll)
        box.must({"sync"});
    EXPECT_EQ(box.ask({"status"}, {"/naiveVerdict", "/dashboard/stale", "/governedVerdict"}),
              "healthy false attention");
    EXPECT_EQ(box.shell("stillgreen dump | grep -c dashboard").out, "3\n");
}

struct FromHealthchecks : WebSource {
    Json checks = Json::array();

    static std::string uuidOf(std::size_t check) { return harness::runIdOf(7, static_cast<int>(check)); }

    void addCheck(Json check, const Json& pings) {
        check.update({{"uuid", uuidOf(checks.size())}, {"grace", 600}});
        serve(fmt::format("/api/v3/checks/{}/pings/", uuidOf(checks.size())), [pings](const ApiRequest&) {
            return ApiPage{Json{{"pings", pings}}.dump()};
        });
        checks.push_back(check);
    }

    static Json ping(const char* type, Duration age) {
        return {{"type", type}, {"date", ago(age)}, {"n", age.count()}};
    }

    void SetUp() override {
        box.environment = {{"HEALTHCHECKS_API_KEY", "s3cretoken"}, {"STILLGREEN_PING_KEY", "old-key"}};
        addCheck({{"name", "Backup"},
                  {"slug", "backup"},
                  {"tags", "db prod"},
                  {"desc", "Nightly."},
                  {"timeout", 3600},
                  {"filter_http_body", true},
                  {"success_kw", "OK, DONE"},
                  {"start_kw", "GO"}},
                 {ping("log", 1min), ping("success", 5min), ping("start", 50h)});
        addCheck({{"name", "Backup"}, {"slug", "backup"}, {"schedule", "0 * * * *"}, {"tz", "Europe/Riga"}},
                 Json::array({ping("success", 3h)}));
        addCheck({{"name", "Held"}, {"slug", "held"}, {"schedule", "*-*-* 02:00"}, {"status", "paused"}},
                 Json::array({ping("fail", 3h)}));
        serve("/api/v3/checks/", [this](const ApiRequest& request) {
            return valueIn(request.headers, "x-api-key") == "s3cretoken"
                       ? ApiPage{Json{{"checks", checks}}.dump()}
                       : ApiPage{R"({"error":"wrong api key"})", 401};
        });
    }
};

TEST_F(FromHealthchecks, ChecksBecomeLanesThatAnswerAtTheirOldUrls) {
    const std::string told = box.must({"import", "--from-healthchecks", server.url()});
    EXPECT_THAT(told, testing::AllOf(HasSubstr("start keyword (backup)"), HasSubstr("ping by UUID"),
                                     HasSubstr("lane resume")));
    EXPECT_THAT(box.reasons(),
                testing::MatchesRegex("backup-[0-9a-f]{6}=missed backup=succeeded held=paused"));
    EXPECT_EQ(box.ask({"lane", "export"}, {"/lanes/backup/tags/*", "/lanes/backup/successKeywords/*",
                                           "/lanes/backup/description", "/lanes/held/calendar"}),
              "db prod OK DONE Nightly. *-*-* 02:00");
    const std::string stored = box.must({"dump"});
    EXPECT_THAT(told + stored, Not(HasSubstr(uuidOf(0))));
    box.must({"import", "--from-healthchecks", server.url()});
    EXPECT_EQ(box.must({"dump"}), stored);

    const harness::Served ours(box);
    for (const std::string& path :
         {"/" + uuidOf(1), "/ping/" + uuidOf(1) + "/0", std::string("/old-key/backup/fail")})
        EXPECT_EQ(box.shell("curl -s " + ours.url(path)).out, "OK") << path;
    EXPECT_THAT(box.reasons(),
                testing::MatchesRegex("backup-[0-9a-f]{6}=succeeded backup=failed held=paused"));
}

TEST_F(FromHealthchecks, AReadOnlyKeyOrAFailureHalfwayStoresNothing) {
    answerInstead(uuidOf(2), {"", 500});
    EXPECT_THAT(box.run({"import", "--from-healthchecks", server.url()}).err,
                testing::AllOf(HasSubstr("500"), Not(HasSubstr(uuidOf(2)))));
    answerInstead("checks/#", {R"({"checks":[{"name":"a","unique_key":"b"}]})"});
    EXPECT_THAT(box.run({"import", "--from-healthchecks", server.url()}).err, HasSubstr("read-write"));
    EXPECT_EQ(box.ask({"status"}, {"/error/code"}), "no_ledger");
}

} // namespace
} // namespace stillgreen
