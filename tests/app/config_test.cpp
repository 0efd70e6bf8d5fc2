#include "evals/harness/web_server.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

TEST(ConfigFile, ASecretsFileMayBeNamedFromTheHomeFolder) {
    const Sandbox box;
    box.must({"report", "backup", "success"});
    box.write("url", "http://127.0.0.1:1/\n");
    box.write("key", "0123456789abcdef\n");
    box.configure("channels: {ops: {kind: slack, url: {file: ~/url}}}\n"
                  "keys: {data: {key: {file: ~/key}, lanes: '*'}}");
    EXPECT_EQ(box.ask({"doctor"}, {"/configuration/channels", "/configuration/revoked"}), "1 []");
}

TEST(ConfigFile, TheHookNeedsOnlyItsRulesButBlocksWhenTheyMayBeMisspelt) {
    const Sandbox box;
    box.must({"report", "tests", "success"});
    const auto hook = [&](const std::string& key) {
        box.configure(key + R"(: [{match: deploy, require: ["lane:tests"]}]
channels: {ops: {kind: slack, url: {env: UNSET}}}
sources: {prod: {kind: no-such-kind}}
probes: 7)");
        return box.run({"hook"}, R"({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": "/",
            "tool_name": "Bash", "tool_input": {"command": "./deploy"}})");
    };
    EXPECT_EQ(hook("hooks").status, 0);
    EXPECT_THAT(hook("hook").err, HasSubstr("Did you mean \"hooks\"?"));
    box.must({"report", "tests", "failed"});
    EXPECT_THAT(hook("hooks").err, HasSubstr("lane:tests"));
}

TEST(ConfigFile, SendingAndPollingDoNotWaitForEachOthersSections) {
    const Sandbox box;
    box.must({"report", "backup", "failed"});
    box.configure(
        "channels: {ops: {kind: command, run: [tee, told]}}\nsources: {prod: {kind: no-such-kind}}");
    box.must({"notify", "--now"});
    EXPECT_THAT(box.read("told"), HasSubstr("backup"));

    box.configure("channels: {ops: {kind: slack, url: {env: UNSET}}}\nhooks: 7");
    box.write("runs.csv", "job,status,end\nexport,ok,2026-07-28T08:00Z\n");
    box.must({"source", "add", "command", "run=[cat, " + box.path("runs.csv") + "]", "as=csv"});
    EXPECT_EQ(box.ask({"sync"}, {"/sources/*/ok"}), "true");
}

struct ProbesSection : testing::Test {
    Sandbox box;
    harness::WebServer web;

    ProbesSection() {
        web.put("/a", {"a"});
        box.write("server.sh",
                  R"(printf %s "$TOKEN" > token; read -r l; echo '{"jsonrpc":"2.0","id":1,"result":{}}'
            read -r l; echo '{"jsonrpc":"2.0","id":2,"result":{"tools":[{"name":"t","annotations":{"readOnlyHint":true}}]}}'
            read -r l; printf %s "$l" > call; echo '{"jsonrpc":"2.0","id":3,"result":{}}')");
    }

    std::string observe(Sandbox::Arguments arguments) const {
        arguments.insert(arguments.begin(), {"observe", "--json"});
        return pick(box.must(std::move(arguments)), {"/id"});
    }

    /// The `arguments` that the tool gets from a named call that has these.
    std::string argumentsSentFor(const std::string& written) const {
        box.configureProbes(fmt::format(
            "{{mcp: {{docs: {{command: [sh, server.sh], calls: {{a/b: {{tool: t, arguments: {}}}}}}}}}}}",
            written));
        observe({"mcp", "docs", "--named", "a/b"});
        return box.shell("jq -cj .params.arguments call").out;
    }
};

TEST_F(ProbesSection, SecretsComeFromTheEnvironmentOrAFileAndStayOutOfTheLedger) {
    box.environment = {{"QUOTE_URL", web.url("/a?key=hunter1")}, {"DOCS_TOKEN", "hunter2"}};
    box.write("header", "Bearer hunter3\n");
    box.configure(fmt::format(R"(
probes:
  http:
    urls: {{quote: {{env: QUOTE_URL}}}}
    origins:
      {}: {{headers: {{Authorization: {{file: ~/header}}}}}}
  mcp:
    docs: {{command: [sh, server.sh], env: {{TOKEN: {{env: DOCS_TOKEN}}}}}}
)",
                              web.url()));
    const std::string id = observe({"http", "quote"});
    EXPECT_THAT(web.takeRequests(), ElementsAre("GET /a Bearer hunter3"));
    observe({"mcp", "docs", "--tool", "t"});
    EXPECT_EQ(box.read("token"), "hunter2");

    box.shell("rm header");
    EXPECT_THAT(box.run({"guard", id, "--", "true"}).err, HasSubstr("headers.Authorization"));
    EXPECT_THAT(web.takeRequests(), IsEmpty());
    EXPECT_THAT(box.must({"dump"}), Not(HasSubstr("hunter")));
}

TEST_F(ProbesSection, AProbeNeedsNoOtherSectionAndNoOtherProbesSecret) {
    box.configure(fmt::format(R"(
channels: {{ops: {{kind: slack, url: {{env: UNSET}}}}}}
sources: {{prod: {{kind: no-such-kind}}}}
hooks: 7
retension: 90d
probes: {{postgres: {{db: {{env: UNSET}}}}, http: {{urls: {{quote: '{}'}}}}}}
)",
                              web.url("/a")));
    EXPECT_EQ(box.run({"guard", observe({"http", "quote"}), "--", "true"}).status, 0);
    EXPECT_EQ(box.ask({"observe", "postgres", "db", "--query", "SELECT 1"}, {"/error/message"}),
              "the variable \"UNSET\" is not set");

    box.configure("{not: yaml");
    EXPECT_EQ(box.run({"guard", observe({"file", "server.sh"}), "--", "true"}).status, 0);
}

TEST_F(ProbesSection, DoctorChecksItsShapeWithoutReadingOrQuotingASecret) {
    box.must({"report", "backup", "success"});
    box.configureProbes("{postgres: {db: {env: UNSET}}}");
    EXPECT_EQ(box.run({"doctor"}).status, 0);
    for (const char* section : {"{http: {urls: hunter}}", "{postgres: {db: {file: hunter}}}"}) {
        box.configureProbes(section);
        const Finished finished = box.run({"doctor"});
        EXPECT_EQ(finished.status, 2);
        EXPECT_THAT(finished.out, testing::AllOf(HasSubstr("at probes."), Not(HasSubstr("hunter"))));
    }
}

TEST_F(ProbesSection, AToolsArgumentsKeepTheirTypes) {
    const std::string arguments = R"({"n":7,"text":"7","on":true,"none":null,"list":[-1,"true",{}]})";
    EXPECT_EQ(argumentsSentFor(arguments), arguments);
    EXPECT_EQ(argumentsSentFor("{rate: 1.5, version: '1.5', agent: 007, country: no}"),
              R"({"rate":1.5,"version":"1.5","agent":"007","country":"no"})");
}

TEST_F(ProbesSection, TheUpgradeStepRestoresAnObservationWhoseNameWasInSourcesJson) {
    const std::string old =
        fmt::format("{{\n\t\"http\": {{\n\t\t\"urls\":{{\"quote\":\"{}\"}}\n\t}}\n}}", web.url("/a"));
    box.configureProbes(fmt::format("{{http: {{urls: {{quote: '{}'}}}}}}", web.url("/a")));
    const std::string id = observe({"http", "quote"});
    box.configure("retention: 90d");
    box.write(".config/stillgreen/sources.json", old);
    const Finished before = box.run({"check", id});
    EXPECT_EQ(before.status, 3);
    EXPECT_THAT(before.out, HasSubstr("Upgrading in the changelog"));

    box.shell(R"(cd .config/stillgreen; (printf '\nprobes:\n'; sed 's/^/  /' sources.json) >> config.yaml)");
    EXPECT_EQ(box.run({"check", id}).status, 0);
}

TEST(ConfigFile, ChangingOrRemovingAChannelKeepsEveryOtherByte) {
    const Sandbox box;
    const auto after = [&](const std::string& text, Sandbox::Arguments arguments) {
        box.configure(text);
        arguments.insert(arguments.begin(), "channel");
        const Finished finished = box.run(std::move(arguments));
        const std::string now = box.read(".config/stillgreen/config.yaml");
        return finished.status == 0 || now != text ? now : finished.err;
    };
    const std::string head = "# Köln\nchannels:\n  ops:  # the rota\n    kind: command\n";
    const std::string run = "    run:\n    - echo\n    - 'a: {b'\n";
    const std::string timeout = "    timeout: 5s # slow\n";
    const std::string tail = "\n  # By night.\n  night: {kind: command, run: [echo, \"}, #\"]} # last\n";
    const std::string block = head + run + timeout + tail;
    EXPECT_EQ(after(block, {"set", "ops", "timeout=9s"}), head + run + "    timeout: 9s # slow\n" + tail);
    EXPECT_EQ(after(block, {"set", "ops", "run=id"}), head + "    run: id\n" + timeout + tail);
    EXPECT_EQ(after(block, {"set", "ops", "--unset", "timeout"}), head + run + tail);
    EXPECT_EQ(after(head + run + tail, {"set", "ops", "timeout=9s"}),
              head + run + "    timeout: 9s\n" + tail);
    EXPECT_EQ(after(block, {"remove", "ops"}), "# Köln\nchannels:\n" + tail);
    EXPECT_EQ(after(block, {"remove", "night"}), head + run + timeout + "\n  # By night.\n");
    EXPECT_THAT(after(block, {"set", "night", "timeout=1s"}), HasSubstr("\"}, #\"], timeout: 1s} # last"));

    const std::string flow = "channels: {a: {kind: command, run: id}, b: {kind: command, run: id}}\r\n";
    EXPECT_EQ(after(flow, {"remove", "a"}), "channels: {b: {kind: command, run: id}}\r\n");
    EXPECT_EQ(after("\xEF\xBB\xBF" + flow, {"remove", "b"}), "\xEF\xBB\xBF"
                                                             "channels: {a: {kind: command, run: id}}\r\n");
    EXPECT_EQ(after("channels:\n  a: {kind: nonsense}", {"remove", "a"}), "channels:\n");

    EXPECT_THAT(after(flow, {"set", "a", "run=false"}), HasSubstr("was not changed"));
    EXPECT_THAT(after(flow, {"remove", "c"}), HasSubstr("there is no channel \"c\""));
    EXPECT_THAT(after(flow + "routes: [{to: a}]\r\n", {"remove", "a"}), HasSubstr("out of that route first"));
    EXPECT_THAT(
        after("channels:\n  a: &same {kind: command, run: id}\n  b: *same\n", {"set", "a", "run=pwd"}),
        HasSubstr("cannot be changed safely"));
}

TEST(ConfigFile, ARemovedSourcesLanesStayUnlessTheyAreRetired) {
    const Sandbox box;
    box.write("runs.csv", "lane,outcome,endedAt\nexport,failed," + formatInstant(clockNow() - 1min) + '\n');
    for (const char* name : {"a", "b"})
        box.must({"source", "add", "command", "--name", name, fmt::format("prefix={}/", name),
                  "run=cat " + box.path("runs.csv")});
    EXPECT_THAT(box.run({"source", "set", "a", "run=false"}).err, HasSubstr("was not changed"));
    box.must({"source", "set", "a", "every=1h"});
    EXPECT_EQ(box.ask({"source", "list"}, {"/sources/*/every"}), "1h 5m");
    box.must({"source", "remove", "a"});
    box.must({"source", "remove", "b", "--retire-lanes"});
    EXPECT_EQ(box.ask({"status"}, {"/lanes/*/id", "/standing"}), "a/export attention");
}

} // namespace
} // namespace stillgreen
