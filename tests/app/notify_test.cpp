#include "core/base/text.h"
#include "core/json/writer.h"
#include "evals/harness/receiver.h"
#include "evals/harness/served.h"
#include "tests/support/ledgers.h"
#include "tests/support/properties.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <random>

namespace stillgreen {
namespace {

using HookAnswer = harness::WebServer::Page;

std::string webhookTo(const harness::Receiver& receiver, const std::string& more = {}) {
    return fmt::format("channels:\n  hook: {{kind: webhook, url: '{}', timeout: 1s}}\nroutes:\n  - {{to: "
                       "hook, wait: 0s}}\n{}",
                       receiver.url(), more);
}

bool receives(const harness::Receiver& receiver, std::string_view words) {
    return eventually([&] { return contains(fmt::to_string(fmt::join(receiver.accepted(), "")), words); });
}

struct Notify : testing::Test {
    Sandbox box;
    harness::Receiver receiver;

    std::string lastChanges(const std::string& key) const {
        const std::vector<std::string> bodies = receiver.accepted();
        return bodies.empty() ? "" : pick(bodies.back(), {"/changes/*/" + key});
    }
};

TEST_F(Notify, AMessageAnswersTheFirstFiveQuestions) {
    box.configure(webhookTo(receiver));
    box.must({"lane", "add", "backup", "--every", "1d", "--owner", "storage", "--runbook",
              "https://wiki.example.com/backup"});
    box.must({"run", "backup", "--", "true"});
    box.run({"run", "backup", "--", "sh", "-c", "seq 100; echo disk full; exit 3"});
    box.must(
        {"import", box.write("page.jsonl",
                             eventLine(Dashboard{
                                 "status-page", Verdict::Healthy, clockNow(), {.until = clockNow() + 1h}}))});
    box.must({"notify"});
    for (const char* words :
         {"backup failed", "In trouble since", "Last success:", "100\n  disk full", "Owner: storage",
          "Runbook: https://wiki.example.com/backup", "status-page still shows green"})
        EXPECT_THAT(lastChanges("text"), HasSubstr(words));
    box.must({"notify"});
    EXPECT_EQ(receiver.arrivals().size(), 1);
}

TEST_F(Notify, AMessageSaysWhatToReadAndHowFreshItIs) {
    box.configure(webhookTo(receiver) + "\nhandbooks: [~/docs]\n");
    box.write("docs/backup.md", "---\ndate: 2020-01-01\nreview_in: 1 year\n---\nAt two.");
    box.write("docs/disk.md", "# When a disk is full");
    box.must({"lane", "add", "backup", "--every", "1d", "--runbook", "backup.md"});
    box.shell("fail() { stillgreen run backup -- sh -c 'echo disk full; exit 1'; }; fail; "
              "stillgreen note backup 'Freed 40 GB.'; stillgreen run backup -- true; fail");
    box.must({"notify"});
    for (const char* words :
         {"Runbook: backup.md (careful, it is stale: past review since 1 Jan 2021 · updated ",
          "Last time: ", "Noted then: Freed 40 GB.", "May help: When a disk is full, disk.md:1"})
        EXPECT_THAT(lastChanges("text"), HasSubstr(words));
}

TEST_F(Notify, AHandbookThatHangsDoesNotHoldUpAMessage) {
    box.configure(webhookTo(receiver) + "\nhandbooks: [~/docs]\n");
    // Git waits for this pipe until somebody opens its other end.
    box.shell("git init -q docs; rm docs/.git/config; mkfifo docs/.git/config");
    box.must({"lane", "add", "backup", "--every", "1d", "--runbook", "backup.md"});
    box.must({"report", "backup", "failed"});
    harness::Process sender(box.launch({"notify"}));
    EXPECT_TRUE(eventually([&] { return contains(lastChanges("text"), "Runbook: backup.md"); }));
    box.shell("cd docs/.git; exec 3<>config; rm config");
    EXPECT_EQ(sender.wait(), 0);
}

TEST_F(Notify, WhatWaitsIsStillOwed) {
    box.configure(replaced(webhookTo(receiver), "0s", "1h"));
    box.must({"report", "job", "failed"});
    EXPECT_EQ(box.run({"notify"}).status, 1);
    EXPECT_THAT(receiver.arrivals(), IsEmpty());
    EXPECT_EQ(box.ask({"notify", "--now"}, {"/channels/0/sent", "/channels/0/owed"}), "1 0");
}

TEST_F(Notify, AStaleDecisionAndAWaitingGuardGoWhereTheyAreRouted) {
    box.write("plan", "1");
    box.must({"decide", "deploy", "ship it", "--on", "file:plan"});
    box.write("plan", "2");
    box.run({"guard", "deploy", "--policy", "require-approval", "--", "true"});
    box.configure(webhookTo(receiver));
    box.must({"notify"});
    EXPECT_THAT(receiver.arrivals(), IsEmpty());
    box.configure(webhookTo(receiver, "  - {match: {topic: [decision, approval]}, to: hook, wait: 0s}"));
    box.must({"notify"});
    EXPECT_EQ(lastChanges("topic") + ' ' + lastChanges("kind"), "decision approval opened opened");
    box.must({"decide", "deploy", "ship it", "--on", "file:plan"});
    box.must({"notify", "--now"});
    EXPECT_THAT(lastChanges("text"), HasSubstr("deploy is no longer stale"));
}

TEST_F(Notify, NoSecretReachesTheLedgerALogOrAnError) {
    harness::Receiver echo("/services/s3cretpath");
    echo.answerWith([](const harness::WebServer::Request& request) {
        return HookAnswer{request.path + request.headers.at("authorization").substr(7), 403};
    });
    box.environment["HOOK_URL"] = echo.url();
    box.configure(
        fmt::format("channels:\n  echo: {{kind: webhook, url: {{env: HOOK_URL}}, token: {{file: {}}}}}\n"
                    "  shut: {{kind: slack, url: 'http://u:s3cretword@127.0.0.1:1/s3cretpart'}}",
                    box.write("token", "s3cretoken\n")));
    box.must({"report", "job", "failed"});
    const Finished shown = box.shell(
        "exec 2>&1; stillgreen notify --now; stillgreen notify --test echo; stillgreen notify --test shut; "
        "stillgreen notify --log; stillgreen doctor; stillgreen status; stillgreen dump");
    EXPECT_THAT(shown.out,
                testing::AllOf(HasSubstr("403"), HasSubstr("channel/shut"), Not(HasSubstr("s3cret"))));
    for (const char* broken : {"{kind: slack, url: s3cret}", "{kind: slack, url: [s3cret]}",
                               "{kind: slack, url: 's3cret", "https://x.invalid/s3cret"}) {
        box.configure(std::string("channels:\n  ops: ") + broken);
        EXPECT_THAT(box.run({"notify"}).err,
                    testing::AllOf(HasSubstr("config.yaml:"), Not(HasSubstr("s3cret"))))
            << broken;
    }
}

TEST_F(Notify, ABrokenConfigurationIsRefusedAtStartWithItsLine) {
    box.must({"report", "job", "success"});
    for (const auto& [yaml, words] : std::vector<std::pair<std::string, std::string>>{
             {"\nchanels: {}", "channels"},
             {"channels:\n  a: {kind: slak}", "slack"},
             {"channels:\n  a: {kind: slack, url: {env: NOT_SET}}", "NOT_SET"},
             {"channels: {ops: {kind: command, run: x}}\nroutes: [{to: opz}]", "ops"},
             {"channels: {ops: {kind: command, run: x}}\nroutes: [{to: ops, wait: soon}]", "soon"}}) {
        box.configure(yaml);
        for (const Sandbox::Arguments& command :
             {Sandbox::Arguments{"notify"}, {"doctor"}, {"serve", "--listen", "127.0.0.1:0"}}) {
            const Finished finished = box.run(command);
            EXPECT_NE(finished.status, 0);
            EXPECT_THAT(finished.out + finished.err,
                        testing::AllOf(HasSubstr("config.yaml:2"), HasSubstr(words)))
                << command.front();
        }
    }
}

TEST_F(Notify, AServerKeepsTheLastGoodConfigurationAndReadsSecretsAgainOnAHangup) {
    box.configure(webhookTo(receiver));
    harness::Served server(box);
    const auto logs = [&](const char* words) {
        return eventually([&] { return contains(server.process().err(), words); });
    };
    box.configure("channels: [");
    ASSERT_TRUE(logs("keeping the last good configuration"));
    box.must({"report", "first", "failed"});
    EXPECT_TRUE(receives(receiver, "first failed"));

    const harness::Receiver moved;
    box.configure(fmt::format("channels: {{hook: {{kind: webhook, url: {{file: {}}}}}}}",
                              box.write("url", "http://127.0.0.1:1/")));
    ASSERT_TRUE(logs("again"));
    box.must({"report", "second", "failed", "--at", formatInstant(clockNow() - 1min)});
    ASSERT_TRUE(logs("is failing"));
    box.write("url", moved.url());
    server.process().signal(SIGHUP);
    EXPECT_TRUE(receives(moved, "second failed"));
}

TEST_F(Notify, TheHeartbeatStopsWhileSendingFails) {
    const harness::Receiver watchdog;
    box.configure(webhookTo(receiver, fmt::format("heartbeat: {{url: '{}'}}", watchdog.url())));
    box.must({"report", "job", "success"});
    box.must({"notify"});
    EXPECT_EQ(watchdog.arrivals().size(), 1);
    box.must({"report", "job", "failed"});
    receiver.answerWith(HookAnswer{"", 500});
    box.run({"notify"});
    box.run({"notify", "--db", box.write("broken.db", "not a ledger")});
    EXPECT_EQ(watchdog.arrivals().size(), 1);
}

struct TwoSenders : OnEachEngine {};

INSTANTIATE_TEST_SUITE_P(, TwoSenders, testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& engine) { return engine.param; });

TEST_P(TwoSenders, ThatAreKilledAtAnyPointTellAnUnwillingReceiverEverythingInOrder) {
    constexpr int kills = 100;
    constexpr int lanes = 5;
    harness::Receiver receiver;
    receiver.answerWith([dice = std::mt19937(seedOr(1))](const auto&) mutable {
        return std::vector<HookAnswer>{
            {"", 500}, {"", 429, {{"Retry-After", "1"}}}, {"", 403}, {.delay = 300ms}, {}, {}, {}, {}}
            .at(dice() % 8);
    });
    box.environment["STILLGREEN_DB"] = ledger.location();
    box.configure(webhookTo(receiver));

    std::mt19937 dice(seedOr(2));
    std::array<std::optional<harness::Process>, 2> senders;
    std::array<bool, lanes> isDown{};
    const auto flip = [&](int lane) {
        isDown.at(lane) = !isDown.at(lane);
        orRefuse(
            ledger.append({stillgreen::Run{.lane = std::to_string(lane),
                                           .endedAt = clockNow(),
                                           .outcome = isDown.at(lane) ? Outcome::Failed : Outcome::Success}},
                          clockNow()));
    };
    for (int round = 0; round < kills; ++round) {
        flip(static_cast<int>(dice() % lanes));
        // To replace a process is to end it with SIGKILL.
        senders.at(round % 2).emplace(box.launch(round % 10 == 9
                                                     ? Sandbox::Arguments{"serve", "--listen", "127.0.0.1:0"}
                                                     : Sandbox::Arguments{"notify", "--now"}));
        std::this_thread::sleep_for(2ms + 1ms * (dice() % 60));
    }
    for (auto& sender : senders)
        sender.reset();
    for (int lane = 0; lane < lanes; ++lane)
        if (isDown.at(lane))
            flip(lane);
    ASSERT_TRUE(eventually([&] { return box.run({"notify", "--now"}).status == 0; }));

    std::map<std::string, std::string> told;
    std::set<std::string> ids;
    Json last;
    for (const std::string& body : receiver.accepted()) {
        const Json message = Json::parse(body);
        if (std::exchange(last, message) == message)
            continue;
        EXPECT_TRUE(ids.insert(message["id"]).second) << "A repeat differs, or is out of order.";
        for (const Json& change : message["changes"])
            told[change["incident"]["id"]] += change["kind"].get<std::string>() + ' ';
    }
    const Json incidents = Json::parse(box.must({"incidents", "--lane", "?", "--json"}))["incidents"];
    EXPECT_GE(incidents.size(), kills / 2);
    EXPECT_EQ(told.size(), incidents.size());
    for (const Json& incident : incidents)
        EXPECT_THAT(told[incident["id"]], testing::AnyOf("opened closed ", "closed ")) << incident;
}

} // namespace
} // namespace stillgreen
