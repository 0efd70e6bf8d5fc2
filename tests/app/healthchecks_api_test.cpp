#include "core/base/text.h"
#include "tests/support/serve.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

/// A server with a token for each role, and two narrow ones. Each token is its name and then
/// `-0123456789abcdef`.
struct ChecksApi : Serve {
    std::string key = "ci";
    int version = 3;

    void SetUp() override {
        box.configure(R"(
tokens:
  ci: {token: ci-0123456789abcdef, role: editor}
  grafana: {token: grafana-0123456789abcdef}
  oncall: {token: oncall-0123456789abcdef, role: operator}
  tagged: {token: tagged-0123456789abcdef, role: editor, tags: [etl]}
  named: {token: named-0123456789abcdef, role: editor, lanes: ['etl-*']}
)");
        box.environment["URL"] = server.emplace(box).url();
    }

    /// These return the reply's status.
    std::string get(const std::string& path, const std::string& options = {}) const {
        const std::string header =
            key.empty() ? "" : fmt::format("-H 'X-Api-Key: {}-0123456789abcdef' ", key);
        return curlAsStranger(fmt::format("/api/v{}/{}", version, path), header + options).substr(0, 3);
    }
    std::string post(const std::string& path, const std::string& body = {}) const {
        return get(path, "--data-binary " + shellWord(body));
    }
    std::string ping(const std::string& check, const std::string& action = {},
                     const std::string& options = {}) const {
        return curlAsStranger("/ping/" + check.substr(check.find('/') + 1) + action, options).substr(0, 3);
    }

    /// Returns the new check's path.
    std::string create(const std::string& body) const {
        EXPECT_EQ(post("checks/", body), "201") << box.read("reply");
        return "checks/" + reply({"/uuid"});
    }
    std::string pathOf(const std::string& slug) const {
        get("checks/?slug=" + slug);
        return "checks/" + reply({key == "ci" ? "/checks/0/uuid" : "/checks/0/unique_key"});
    }
    std::string fields(const std::string& path, const Sandbox::Arguments& pointers) const {
        const std::string status = get(path);
        return status == "200" ? reply(pointers) : status;
    }
    std::string statusOfCheck(const std::string& check) const { return fields(check, {"/status"}); }
    std::string refusal(const std::string& body) const {
        const std::string status = post("checks/", body);
        return status + ' ' + reply({"/error"});
    }
    std::string ids() const { return box.ask({"status"}, {"/lanes/*/id"}); }
    static std::string ago(int minutes) { return formatInstant(clockNow() - std::chrono::minutes(minutes)); }
};

TEST_F(ChecksApi, ACreatedCheckIsALaneThatTakesPingsAtItsUrl) {
    const std::string check = create(R"({"name": "Nightly backup", "slug": "backup", "tags": "db prod",
        "desc": "Dumps it.", "timeout": 3600, "grace": 60, "methods": "POST", "unknown": null})");
    EXPECT_EQ(reply({"/name", "/slug", "/tags", "/desc", "/timeout", "/grace", "/methods"}),
              "Nightly backup backup db prod Dumps it. 3600 60 POST");
    EXPECT_EQ(reply({"/status", "/n_pings", "/last_ping", "/next_ping", "/manual_resume"}),
              "new 0 null null false");
    EXPECT_EQ(reply({"/ping_url"}), server->url("/ping/" + reply({"/uuid"})));
    EXPECT_EQ(reply({"/pause_url"}), server->url("/api/v3/" + check + "/pause"));
    EXPECT_THAT(box.read("reply"), Not(HasSubstr("\"tz\"")));
    EXPECT_THAT(box.must({"lane", "list", "--urls"}), HasSubstr(reply({"/uuid"})));
    EXPECT_THAT(box.must({"dump"}), HasSubstr(R"("type":"uuid")"));

    ping(check);
    EXPECT_EQ(statusOfCheck(check), "new");
    ping(check, "", "-X POST");
    EXPECT_EQ(fields("checks", {"/checks/0/status", "/checks/0/n_pings"}), "up 1");
    EXPECT_THAT(reply({"/checks/0/next_ping"}), testing::EndsWith("+00:00"));

    create("{}");
    EXPECT_EQ(reply({"/timeout", "/grace"}), "86400 3600");
}

TEST_F(ChecksApi, AnUpdateChangesOnlyWhatItGivesAndKeepsTheUuid) {
    const std::string check =
        create(R"({"slug": "a", "tags": "x", "schedule": "5 * * * *", "tz": "Europe/Riga", "timeout": 60})");
    EXPECT_THAT(box.read("reply"), Not(HasSubstr("timeout")));
    box.must({"lane", "set", "a", "--owner", "ops", "--max-runtime", "5h", "--failure-keyword", "ERROR"});

    ASSERT_EQ(post(check, R"({"schedule": "Mon 12:34", "grace": 120, "slug": "b"})"), "200");
    EXPECT_EQ(fields(check, {"/slug", "/name", "/tags", "/schedule", "/tz", "/grace"}),
              "b a x Mon 12:34 Europe/Riga 120");
    EXPECT_EQ(pathOf("b"), check);
    ASSERT_EQ(post(check, R"({"timeout": 600, "tags": ""})"), "200");
    EXPECT_EQ(reply({"/timeout", "/tags"}), "600 ");
    EXPECT_THAT(box.read("reply"), Not(HasSubstr("schedule")));
    ASSERT_EQ(post(check, R"({"schedule": "0 2 * * *"})"), "200");
    EXPECT_EQ(reply({"/schedule", "/tz"}), "0 2 * * * Europe/Riga");
    EXPECT_THAT(box.must({"lane", "list", "--json"}),
                testing::AllOf(HasSubstr("ops"), HasSubstr("5h"), HasSubstr("ERROR")));
}

TEST_F(ChecksApi, UniqueFindsACheckOnlyByFieldsThatAreGiven) {
    const std::string check =
        create(R"({"name": "A", "slug": "a", "tags": "x y", "timeout": 60, "grace": 70})");
    for (const char* body :
         {R"({"name": "A", "unique": ["name"]})", R"({"slug": "a", "unique": ["slug"]})",
          R"({"tags": "x  y", "unique": ["tags"]})",
          R"({"timeout": 60, "grace": 70, "desc": "new", "unique": ["timeout", "grace"]})"}) {
        EXPECT_EQ(post("checks/", body), "200") << body;
        EXPECT_EQ("checks/" + reply({"/uuid"}), check);
    }
    EXPECT_EQ(reply({"/desc"}), "new");
    create(R"({"name": "A", "unique": ["name", "slug"]})");
    create(R"({"name": "A", "unique": []})");
    create(R"({"name": " \n"})");
    EXPECT_EQ(ids(), "A A (2) Check a");
    EXPECT_THAT(refusal(R"({"slug": "a"})"), testing::StartsWith(R"(409 slug "a" is taken)"));
    EXPECT_EQ(fields(check, {"/timeout"}), "60");
}

TEST_F(ChecksApi, RequestsAtOnceCreateAUniqueCheckOnce) {
    box.shell(R"(for n in 1 2 3 4 5 6; do curl -s -o /dev/null -H 'X-Api-Key: ci-0123456789abcdef' \
        -d '{"name": "A", "unique": ["name"]}' "$URL/api/v3/checks/" & done; wait)");
    EXPECT_EQ(ids(), "A");
}

TEST_F(ChecksApi, BeforeVersion3TheNameSetsTheSlugAndVersion1SaysStarted) {
    version = 1;
    const std::string check = create(R"j({"name": " DB's dump (full)"})j");
    EXPECT_EQ(reply({"/slug"}), "dbs-dump-full");
    EXPECT_EQ(reply({"/update_url"}), server->url("/api/v1/" + check));
    ping(check, "/start");
    EXPECT_EQ(fields(check, {"/status", "/started"}), "started true");
    version = 2;
    post(check, R"({"name": "Dump"})");
    EXPECT_EQ(reply({"/slug", "/status", "/started"}), "dump new true");
    version = 3;
    post(check, R"({"name": "Other"})");
    EXPECT_EQ(reply({"/slug"}), "dump");
    create(R"({"name": "plain"})");
    EXPECT_EQ(reply({"/name", "/slug"}), "plain ");
}

TEST_F(ChecksApi, WhatTerraformAndAnsibleSendComesBackUnchangedAndASecondTimeStoresNothing) {
    version = 1;
    const std::string terraform =
        R"({"channels": "", "grace": 3600, "methods": "", "name": "My job", "slug": "my-job",
        "schedule": "0,30 2 * * *", "tags": "b a", "tz": "Asia/Tokyo"})";
    const std::string check = create(terraform);
    EXPECT_EQ(fields("checks/", {"/checks/0/name", "/checks/0/tags", "/checks/0/schedule", "/checks/0/tz",
                                 "/checks/0/channels"}),
              "My job b a 0,30 2 * * * Asia/Tokyo ");
    const std::string ansible =
        R"({"name": "logs", "tags": "", "desc": "", "timeout": 600, "grace": 3600, "slug": "",
        "manual_resume": true, "methods": "", "channels": "*", "unique": ["name"], "ping_api_token": null})";
    create(ansible);
    EXPECT_EQ(reply({"/name", "/slug", "/tags", "/manual_resume", "/channels"}), "logs   true ");

    const std::string before = box.must({"dump"});
    EXPECT_EQ(post(check, terraform) + post("checks/", ansible) + get("checks", "-X GET -d null"),
              "200200200");
    EXPECT_EQ(box.must({"dump"}), before);
    EXPECT_EQ(fields("channels", {"/channels"}), "[]");
}

TEST_F(ChecksApi, ABadValueIsRefusedInHealthchecksWordsAndAFieldThatWeCannotHonourByName) {
    const std::string tooLong(101, 'a');
    for (const auto& [member, words] : std::vector<std::pair<std::string, std::string>>{
             {R"("timeout": 59)", "timeout is too small"},
             {R"("grace": 31536001)", "grace is too large"},
             {R"("timeout": "60")", "timeout is not a number"},
             {R"("name": null)", "name is not a string"},
             {R"("name": ")" + tooLong + '"', "name is too long"},
             {R"("slug": "Hey!")", "slug does not match pattern"},
             {R"("manual_resume": "yes")", "manual_resume is not a boolean"},
             {R"("methods": "GET")", "methods has unexpected value"},
             {R"("unique": "name")", "unique is not an array"},
             {R"("unique": ["desc"])", "an item in 'unique' has unexpected value"},
             {R"("schedule": "61 * * * *")", "schedule is not a valid cron or OnCalendar expression"},
             {R"("schedule": "12:345")", "schedule is not a valid cron or OnCalendar expression"},
             {R"("tz": "Mars/Olympus")", "tz is not a valid timezone"}})
        EXPECT_EQ(refusal('{' + member + '}'), "400 json validation error: " + words);
    EXPECT_EQ(refusal("{"), "400 could not parse request body");
    EXPECT_EQ(refusal("[]"), "400 json validation error: value is not an object");

    for (const auto& [field, value] : {std::pair{"channels", R"("ops")"},
                                       {"subject", R"("OK")"},
                                       {"filter_body", "true"},
                                       {"success_kw", R"("OK")"},
                                       {"filter_default_fail", "true"}})
        EXPECT_THAT(refusal(fmt::format(R"({{"{}": {}}})", field, value)),
                    testing::AllOf(testing::StartsWith("400"), HasSubstr(field), HasSubstr("not supported")));
    EXPECT_EQ(fields("checks/", {"/checks"}), "[]");
    create(
        R"({"channels": "", "subject": "", "filter_body": false, "success_kw": "", "filter_default_fail": false})");
    EXPECT_EQ(get("checks/", "-X PUT") + get("badges/") + get("checks/nonsense"), "405404404");
}

TEST_F(ChecksApi, KeywordsDecideWhatAPingMeans) {
    const std::string check =
        create(R"({"filter_http_body": true, "success_kw": "done", "failure_kw": "bad,worse"})");
    ping(check, "", "-d worse");
    EXPECT_EQ(fields(check, {"/status", "/failure_kw"}), "down bad,worse");
    post(check, R"({"filter_http_body": false})");
    ping(check, "", "-d worse");
    EXPECT_EQ(fields(check, {"/status", "/failure_kw"}), "up ");
}

TEST_F(ChecksApi, APingEndsAPauseUnlessTheCheckResumesByHand) {
    box.must({"lane", "add", "native", "--every", "1h"});
    for (const std::string& check : {create(R"({"slug": "a"})"), pathOf("native")}) {
        EXPECT_EQ(post(check + "/resume"), "409");
        EXPECT_EQ(post(check + "/pause", "null"), "200");
        EXPECT_EQ(reply({"/status"}), "paused");
        ping(check);
        EXPECT_EQ(statusOfCheck(check), "up");

        post(check, R"({"manual_resume": true})");
        post(check + "/pause");
        post(check, R"({"tags": "x"})");
        ping(check, "/fail");
        EXPECT_EQ(fields(check, {"/status", "/tags"}), "paused x");
        EXPECT_EQ(post(check + "/resume"), "200");
        EXPECT_EQ(reply({"/status"}), "down");
    }
}

TEST_F(ChecksApi, DeletingRetiresAndEachChangeNamesItsToken) {
    const std::string check = create(R"({"slug": "a", "desc": "old"})");
    post(check, R"({"grace": 60})");
    post(check + "/pause");
    post(check + "/pause");
    EXPECT_EQ(get(check, "-X DELETE"), "200");
    EXPECT_EQ(reply({"/desc"}), "old");
    EXPECT_EQ(box.ask({"activity"}, {"/activity/*/by"}), "ci ci ci ci");
    EXPECT_EQ(get(check) + post(check, "{}") + get(check, "-X DELETE"), "404404404");
    EXPECT_EQ(fields("checks/", {"/checks"}), "[]");

    EXPECT_EQ(create(R"({"slug": "a"})"), check);
    EXPECT_EQ(reply({"/status", "/desc", "/grace"}), "new  3600");
}

TEST_F(ChecksApi, PingsAreListedNewestFirstWithTheirBodies) {
    const std::string check = create("{}");
    const std::string rid = "11111111-2222-4333-8444-555555555555";
    ping(check, "/start?rid=" + rid);
    ping(check, "?rid=" + rid, "-d fine");
    ping(check, "/3");
    EXPECT_EQ(fields(check + "/pings/", {"/pings/*/type", "/pings/*/n"}), "fail success start 3 2 1");
    EXPECT_EQ(reply({"/pings/0/body_url", "/pings/0/rid", "/pings/1/rid", "/pings/1/remote_addr"}),
              "null null " + rid + " 127.0.0.1");
    EXPECT_EQ(reply({"/pings/1/body_url"}), server->url("/api/v3/" + check + "/pings/2/body"));
    EXPECT_THAT(box.read("reply"), HasSubstr("duration"));
    EXPECT_EQ(get(check + "/pings/2/body"), "200");
    EXPECT_EQ(box.read("reply"), "fine");
    EXPECT_EQ(get(check + "/pings/3/body") + get(check + "/pings/4/body") + get(check + "/pings/0/body"),
              "404404404");
}

TEST_F(ChecksApi, StatusAndFlipsFollowTheVerdict) {
    box.must({"lane", "add", "a", "--every", "1h", "--grace", "30m", "--at", ago(400)});
    box.must({"report", "a", "success", "--at", ago(390)});
    const std::string check = pathOf("a");
    EXPECT_EQ(statusOfCheck(check), "down");
    box.must({"report", "a", "success", "--at", ago(70)});
    EXPECT_EQ(statusOfCheck(check), "grace");
    EXPECT_EQ(fields(check + "/flips/", {"/flips/*/up"}), "1 0 1");
    EXPECT_EQ(fields(check + "/flips/?seconds=7200", {"/flips/*/up"}), "1");
    const auto twoHoursAgo =
        (clockNow() - std::chrono::hours(2)).time_since_epoch() / std::chrono::seconds(1);
    EXPECT_EQ(fields(fmt::format("{}/flips/?start=1&end={}", check, twoHoursAgo), {"/flips/*/up"}), "0 1");
    EXPECT_EQ(get(check + "/flips/?start=soon") + get(check + "/flips/?seconds=-1"), "400400");
}

TEST_F(ChecksApi, ASuccessThatAGapPutsInDoubtIsNotUp) {
    box.write(
        "events.jsonl",
        fmt::format(R"({{"type":"lane","id":"a","every":"1h","at":"{}","gaps":["hidden_status"]}})", ago(5)));
    box.must({"import", "events.jsonl"});
    box.must({"report", "a", "success"});
    ASSERT_EQ(lane(), "succeeded false");
    EXPECT_EQ(statusOfCheck(pathOf("a")), "down");
    EXPECT_EQ(fields(pathOf("a") + "/flips", {"/flips/*/up"}), "0");
}

TEST_F(ChecksApi, OnlyAnEditorsKeyWritesOrLearnsAUuid) {
    const std::string check = create(R"({"slug": "a", "tags": "x y"})");
    create(R"({"slug": "b", "tags": "x yy"})");
    key = "";
    EXPECT_EQ(refusal("{}"), "401 missing api key");
    EXPECT_EQ(refusal(R"({"api_key": "nonsense"})"), "401 wrong api key");
    EXPECT_EQ(post(check, R"({"api_key": "ci-0123456789abcdef"})"), "200");

    key = "grafana";
    EXPECT_EQ(fields("checks/?tag=x&tag=y", {"/checks/*/slug"}), "a");
    EXPECT_THAT(box.read("reply"), Not(testing::AnyOf(HasSubstr("uuid"), HasSubstr("_url"))));
    const std::string byKey = pathOf("a");
    EXPECT_EQ(fields(byKey, {"/slug"}) + get(byKey + "/flips/"), "a200");
    EXPECT_EQ(post("checks/", "{}") + post(check, "{}") + post(check + "/pause") + get(check, "-X DELETE") +
                  get(check + "/pings/"),
              "401401401401401");

    key = "oncall";
    EXPECT_EQ(post(byKey + "/pause"), "200");
    EXPECT_THAT(box.read("reply"), Not(HasSubstr("uuid")));
    EXPECT_EQ(post(byKey + "/resume") + post(byKey, "{}"), "200401");
}

TEST_F(ChecksApi, AUuidThatANarrowKeyWasShownWorksOnAnotherServer) {
    key = "tagged";
    const std::string check = create(R"({"slug": "a", "tags": "etl"})");
    Sandbox second;
    second.configure(box.read(".config/stillgreen/config.yaml"));
    const harness::Served other(second, {"--db", box.path(".local/share/stillgreen/ledger.db")});
    box.environment["URL"] = other.url();
    EXPECT_EQ(ping(check), "200");
    EXPECT_EQ(post(check, R"({"desc": "new"})"), "200");
    EXPECT_EQ("checks/" + reply({"/uuid", "/status"}), check + " up");
}

TEST_F(ChecksApi, ANarrowKeyNeitherSeesNorChangesOtherChecks) {
    const std::string other = create(R"({"name": "Pay", "slug": "payroll", "desc": "kept"})");
    key = "grafana";
    const std::string otherByKey = pathOf("payroll");
    for (const char* name : {"tagged", "named"}) {
        key = name;
        const std::string own =
            create(R"({"name": "Pay", "slug": "etl-load", "tags": "etl", "unique": ["name"]})");
        EXPECT_EQ(fields("checks/", {"/checks/*/slug"}), "etl-load");
        EXPECT_EQ(ping(own), "200");
        EXPECT_EQ(fields(own + "/pings/", {"/pings/0/type"}) + get(own + "/flips/"), "success200");
        for (const std::string& check : {other, otherByKey})
            EXPECT_EQ(get(check) + post(check, "{}") + post(check + "/pause") + get(check + "/pings/") +
                          get(check + "/flips/") + get(check, "-X DELETE"),
                      "404404404404404404");
        EXPECT_EQ(post("checks/", R"({"slug": "payroll", "tags": "etl"})") +
                      post("checks/", R"({"slug": "elsewhere"})") + post(own, R"({"slug": "payroll"})"),
                  "403403403");
        EXPECT_EQ(get(own, "-X DELETE"), "200");
    }
    key = "ci";
    EXPECT_EQ(fields("checks/", {"/checks/*/desc"}), "kept");
}

} // namespace
} // namespace stillgreen
