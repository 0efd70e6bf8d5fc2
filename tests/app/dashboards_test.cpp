#include "core/base/text.h"
#include "core/events/event_kinds.h"
#include "evals/harness/receiver.h"
#include "tests/support/web_source.h"

namespace stillgreen {
namespace {

struct Dashboards : testing::Test {
    Sandbox box;

    void store(const std::vector<Event>& events) const {
        std::string lines;
        for (const Event& event : events)
            lines += eventLine(event) + '\n';
        box.must({"import", box.write("events.jsonl", lines)});
    }

    static Event ended(const std::string& lane, Outcome outcome, Instant end = at("02:00")) {
        return stillgreen::Run{.lane = lane, .endedAt = end, .outcome = outcome};
    }

    static Event seen(const std::string& name, Verdict verdict, Instant observedAt,
                      std::vector<Tile> tiles = {}) {
        return Dashboard{.name = name,
                         .verdict = verdict,
                         .observedAt = observedAt,
                         .validity = {observedAt + 15min},
                         .tiles = Tiles(std::move(tiles))};
    }

    std::string atNoon(harness::Home::Arguments arguments, const harness::Home::Arguments& pointers) const {
        arguments.insert(arguments.end(), {"--as-of", "2026-07-28T12:00Z"});
        return box.ask(arguments, pointers);
    }

    std::string tilesIn(const std::string& text) const {
        return box.ask(
            {"dashboards", box.write("dashboard.json", text)},
            {"/dashboards/*/tiles/*/name", "/dashboards/*/tiles/*/group", "/dashboards/*/tiles/*/verdict"});
    }
};

constexpr Verdict green = Verdict::Healthy;
constexpr Verdict red = Verdict::Attention;

TEST_F(Dashboards, AMonitorIsAuditedFromTwoFilesWithNoLedger) {
    const std::string checks = box.write("checks.json", R"({"checks":[
        {"name":"DB Backup","status":"up","uuid":"31365bce-8da9-4729-8ff3-aaa71d56b712"},
        {"name":"","slug":"export","status":"paused"},{"name":"Website","status":"up"}]})");
    const std::string runs = box.write("runs.csv", fmt::format("job,status,end\nprod/db-backup,failed,{0}\n"
                                                               "export,ok,{0}\npurge,ok,{0}\nsync,ok,{0}\n",
                                                               formatInstant(clockNow() - 1h)));
    const Finished audit = box.run({"dashboards", checks, runs, "--format", "markdown"});
    EXPECT_EQ(audit.status, 1);
    EXPECT_THAT(audit.out,
                testing::AllOf(HasSubstr("1 tile is green over a failing job, 1 tile is red over a "
                                         "healthy job, and 2 jobs have no tile."),
                               HasSubstr("paused"), Not(HasSubstr("31365bce"))));
    EXPECT_EQ(
        box.ask({"dashboards", checks, runs, "--problems"}, {"/dashboards/0/tiles/*/lane", "/unwatched/*"}),
        "prod/db-backup export purge sync");
}

TEST_F(Dashboards, ATileThatSeveralLanesFitWaitsToBePaired) {
    store({ended("eu/backup", Outcome::Failed), ended("us/backup", Outcome::Success),
           ended("größe", Outcome::Success),
           seen("wall", green, at("09:00"), {{"Backup", green}, {"GRÖSSE!", green}})});
    const harness::Home::Arguments tiles{"/dashboards/0/tiles/*/finding",
                                         "/dashboards/0/tiles/0/candidates/*"};
    EXPECT_EQ(atNoon({"dashboards"}, tiles), "unbacked agrees eu/backup us/backup");
    // Asking about one of the two must not make the name look unambiguous.
    EXPECT_EQ(atNoon({"dashboards", "--lane", "eu/backup"}, {"/dashboards/0/finding", "/unwatched/*"}),
              "agrees eu/backup");

    EXPECT_THAT(box.run({"lane", "pair", "eu/backup", "wall/Bakup"}).err,
                HasSubstr("Did you mean \"wall/Backup\""));
    for (const char* lane : {"us/backup", "eu/backup"})
        box.must({"lane", "pair", lane, "wall/backup", "--as-of", "2026-07-28T10:00Z"});
    EXPECT_EQ(atNoon({"dashboards"}, {"/dashboards/0/tiles/0/lane", "/dashboards/0/tiles/0/since",
                                      "/dashboards/0/falseGreenSeconds"}),
              "eu/backup 2026-07-28T10:00:00Z 7200");
    box.must({"lane", "pair", "eu/backup", "wall/Backup", "--remove", "--as-of", "2026-07-28T11:00Z"});
    EXPECT_EQ(atNoon({"dashboards", "--from", "2026-07-28T10:30Z"},
                     {"/dashboards/0/finding", "/dashboards/0/falseGreenSeconds"}),
              "agrees 1800");
    EXPECT_THAT(box.run({"lane", "set", "eu/backup", "--tile", "Backup"}).err, HasSubstr("DASHBOARD/TILE"));
}

TEST_F(Dashboards, AFalseGreenSpanCountsOnlyCoveredLanes) {
    store({ended("backup", Outcome::Success), ended("backup", Outcome::Failed, at("10:00")),
           ended("export", Outcome::Failed), ended("source/wall", Outcome::Failed),
           seen("wall", green, at("01:00"), {{"backup", green}})});
    EXPECT_EQ(atNoon({"history"}, {"/falseGreen/*/from", "/falseGreen/*/lanes/*"}),
              "2026-07-28T10:00:00Z backup");
    EXPECT_EQ(atNoon({"history", "--lane", "export"}, {"/falseGreen"}), "[]");
    EXPECT_EQ(atNoon({"dashboards"}, {"/unwatched/*"}), "export");
}

TEST_F(Dashboards, OneThatExpiredOverAWeekAgoGivesWayToANewerOne) {
    store({ended("backup", Outcome::Failed), seen("old", green, at("2026-07-21T10:00Z")),
           seen("new", red, at("09:00"))});
    EXPECT_EQ(box.ask({"status", "--as-of", "2026-07-28T10:15Z"}, {"/dashboard/name"}), "old");
    EXPECT_EQ(atNoon({"status"}, {"/dashboard/name"}), "new");
    EXPECT_EQ(atNoon({"dashboards"}, {"/dashboards/*/name"}), "new");
}

TEST_F(Dashboards, ATileThatWentWrongLongAgoSaysWhen) {
    store({ended("backup", Outcome::Failed, at("2026-05-02T02:00Z")),
           seen("wall", green, at("2026-04-01T00:00Z"), {{"backup", green}})});
    EXPECT_EQ(atNoon({"dashboards"}, {"/dashboards/0/tiles/0/since", "/dashboards/0/falseGreenSeconds"}),
              "2026-05-02T02:00:00Z 604800");
}

TEST_F(Dashboards, EachImporterGivesTiles) {
    EXPECT_EQ(
        tilesIn(
            R"({"status":{"indicator":"minor"},"components":[{"id":"g","name":"EU","status":"operational"},
                          {"id":"a","name":"App","group_id":"g","status":"major_outage"}]})"),
        "App EU EU null attention healthy");
    EXPECT_EQ(tilesIn(R"([{"key":"core_api","group":"core","name":"api","results":[{"success":true}]},
                          {"key":"_new","name":"new","results":[]}])"),
              "api new core null healthy attention");
    EXPECT_EQ(tilesIn(R"({"status":"success","data":{"resultType":"vector","result":[
                          {"metric":{"job":"kube","cronjob":"purge"},"value":[1785239400,"0"]},
                          {"metric":{"__name__":"up","job":"api"},"value":[1785239400,"1"]}]}})"),
              "api purge null job=kube healthy attention");
}

TEST_F(Dashboards, TwoFilesOfOneSystemDoNotHideEachOther) {
    const auto gatus = [&](const std::string& file, const std::string& name) {
        return box.write(file,
                         fmt::format(R"([{{"key":"k","name":"{}","results":[{{"success":true}}]}}])", name));
    };
    EXPECT_EQ(
        box.ask({"dashboards", gatus("a.json", "api"), gatus("b.json", "backup")}, {"/dashboards/*/name"}),
        "Gatus Gatus (b.json)");
    EXPECT_EQ(box.ask({"dashboards", gatus("a.json", "api"), gatus("b.json", "api")}, {"/dashboards/*/name"}),
              "Gatus");
    EXPECT_EQ(
        box.ask({"dashboards", gatus("a.json", "api"), "--dashboard-name", "prod"}, {"/dashboards/*/name"}),
        "prod");
}

constexpr const char* kumaPage =
    R"({"config":{"slug":"jobs","title":"Night jobs"},"incidents":[],"maintenanceList":[],
    "publicGroupList":[{"id":1,"name":"Cron","weight":1,"monitorList":[
    {"id":7,"name":"backup","sendUrl":0,"type":"push"},{"id":8,"name":"export","sendUrl":0,"type":"push"},
    {"id":9,"name":"purge","sendUrl":0,"type":"push"}]}]})";
constexpr const char* kumaHeartbeats = R"({"uptimeList":{"7_24":0.5,"8_24":1,"9_24":0},"heartbeatList":{
    "7":[{"status":0,"time":"2026-07-28 01:00:00.120","msg":"","ping":null},
         {"status":1,"time":"2026-07-28 02:00:00.120","msg":"","ping":null}],
    "8":[{"status":2,"time":"2026-07-28 02:00:00.120","msg":"","ping":null}],"9":[]}})";

TEST_F(Dashboards, UptimeKumaIsReadFromItsTwoAnswers) {
    EXPECT_EQ(tilesIn(std::string(kumaPage) + kumaHeartbeats),
              "backup export purge Cron Cron Cron healthy attention attention");
    const std::string page = box.write("page.json", kumaPage);
    const std::string heartbeats = box.write("heartbeats.json", kumaHeartbeats);
    EXPECT_EQ(box.ask({"dashboards", heartbeats, page}, {"/dashboards/*/name", "/dashboards/0/tiles/0/name"}),
              "Night jobs backup");
    EXPECT_THAT(box.run({"dashboards", heartbeats}).out,
                testing::AllOf(HasSubstr("monitor 7"), HasSubstr("do not name their monitors")));
    EXPECT_THAT(box.run({"dashboards", page}).err, HasSubstr("does not say how they are"));
    // This is the answer for a slug that does not exist.
    EXPECT_THAT(
        box.run({"dashboards", box.write("none.json", R"({"heartbeatList":{},"uptimeList":{}})")}).err,
        HasSubstr("gives no verdict"));
}

TEST_F(WebSource, UptimeKumaIsPolledByItsPagesAddressAndItsTilesAreStoredOnce) {
    serve("/kuma/api/status-page/jobs", [](const ApiRequest&) { return ApiPage{kumaPage}; });
    serve("/kuma/api/status-page/heartbeat/jobs", [](const ApiRequest&) { return ApiPage{kumaHeartbeats}; });
    box.use(fmt::format("{{kind: uptime-kuma, url: '{}'}}", server.url("/kuma/status/jobs/")));
    box.must({"report", "backup", "failed"});
    for (int poll = 0; poll < 3; ++poll)
        box.must({"sync"});
    EXPECT_EQ(box.ask({"dashboards"}, {"/dashboards/0/tiles/*/finding"}), "false_green unbacked unbacked");
    EXPECT_EQ(box.shell("stillgreen dump | grep -c purge").out, "1\n");
    box.use(fmt::format("{{kind: uptime-kuma, url: '{}'}}", server.url("/kuma")));
    EXPECT_THAT(box.run({"sync"}).out, HasSubstr("not that of a status page"));
}

TEST_F(Dashboards, ARouteIsToldOnceOfAFalseGreenThatOutlastsItsWaitAndOfItsEnd) {
    const harness::Receiver receiver;
    box.configure(fmt::format("channels:\n  hook: {{kind: webhook, url: '{}'}}\nroutes:\n  - {{to: hook, "
                              "match: {{topic: dashboard}}, wait: 30m}}\n",
                              receiver.url()));
    const auto told = [&] {
        box.run({"notify"});
        std::string texts;
        for (const std::string& body : receiver.accepted())
            texts += pick(body, {"/changes/*/text"}) + '\n';
        return texts;
    };
    const Instant now = clockNow();
    store({ended("backup", Outcome::Failed, now - 1h), seen("wall", green, now - 2h, {{"Backup", green}})});
    EXPECT_THAT(told(),
                testing::AllOf(HasSubstr("The dashboard wall shows green over trouble\nThe tile \"Backup\" "
                                         "is green, but backup failed."),
                               HasSubstr("The dashboard wall still shows green on \"Backup\".")));
    const std::size_t sent = receiver.accepted().size();
    told();
    EXPECT_EQ(receiver.accepted().size(), sent);

    store({seen("wall", red, now - 1min, {{"Backup", red}})});
    EXPECT_THAT(told(), HasSubstr("The dashboard wall no longer shows green over trouble"));
    // A new false green that is younger than the wait is not told yet.
    store({seen("wall", green, now, {{"Backup", green}})});
    told();
    EXPECT_EQ(receiver.accepted().size(), sent + 1);
}

} // namespace
} // namespace stillgreen
