#include "core/base/text.h"
#include "core/json/writer.h"
#include "evals/harness/served.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <regex>

namespace stillgreen {
namespace {

using testing::AllOf;
using testing::StartsWith;

/// A server in one home, and its clients in two others.
struct ServedDecisions : testing::Test {
    Sandbox host;
    Sandbox laptop;
    Sandbox desktop;
    std::optional<harness::Served> server;

    static std::string tokenOf(const std::string& name) { return name + "-0123456789abcdef"; }

    void SetUp() override {
        std::string tokens =
            fmt::format("tokens:\n  narrow: {{token: {}, role: editor, lanes: backup}}\n", tokenOf("narrow"));
        for (const char* role : {"viewer", "operator", "editor", "admin"})
            tokens += fmt::format("  {0}: {{token: {1}, role: {0}}}\n", role, tokenOf(role));
        host.configure(tokens + fmt::format("  boss: {{token: {}, role: admin}}\n", tokenOf("boss")));
        host.must({"report", "backup", "success"});
        host.must({"report", "export", "failed"});
        server.emplace(host, Sandbox::Arguments{"--root", host.path(".")});
        laptop.environment["STILLGREEN_SERVER"] = desktop.environment["STILLGREEN_SERVER"] = server->url();
        laptop.write("deploy.env", "staging");
    }

    static Sandbox& as(const std::string& name, Sandbox& box) {
        box.environment["STILLGREEN_TOKEN"] = tokenOf(name);
        return box;
    }
    Sandbox& as(const std::string& name) { return as(name, laptop); }

    /// The status, and then the body.
    std::string curl(const std::string& name, const std::string& path,
                     const std::string& options = {}) const {
        return laptop
            .shell(fmt::format("curl -s -o reply -w '%{{http_code}} ' --oauth2-bearer {} {} '{}'; cat reply",
                               tokenOf(name), options, server->url(path)))
            .out;
    }

    /// Sends a request as a client would, with arguments that no client of ours sends.
    std::string send(const std::string& name, const std::string& operation, const Json& arguments) const {
        const Json request{
            {"revision", 1}, {"operation", operation}, {"format", "json"}, {"arguments", arguments}};
        return curl(name, "/v1/requests",
                    "-H Content-Type:application/json --data-binary @" +
                        laptop.write("sent", request.dump()));
    }

    std::string audited(const std::string& event, const std::string& key) const {
        std::vector<std::string> values;
        const Json audit = Json::parse(host.must({"audit", "--json"}));
        for (const Json& entry : audit["entries"])
            if (entry["event"] == event)
                values.push_back(entry["details"].value(key, Json()).dump());
        return fmt::to_string(fmt::join(values, " "));
    }

    std::string requestOf(const std::string& name) {
        return as(name).ask({"guard", "export", "--policy", "require-approval", "--json", "--", "true"},
                            {"/approvalId"});
    }

    /// The results of an MCP session's calls, after its list of tools.
    Json agent(const std::string& name, Sandbox::Arguments flags, const Json& calls = Json::object()) {
        std::string input = R"({"jsonrpc": "2.0", "id": 0, "method": "tools/list"})";
        for (const auto& call : calls.items())
            input += '\n' + Json{{"jsonrpc", "2.0"},
                                 {"id", 1},
                                 {"method", "tools/call"},
                                 {"params", {{"name", call.key()}, {"arguments", call.value()}}}}
                                .dump();
        flags.insert(flags.begin(), "mcp");
        const std::string output = as(name).run(flags, input).out;
        Json results = Json::array();
        for (const std::string_view line : split(trimmed(output), "\n")) {
            const Json reply = Json::parse(line);
            const Json result = reply.value("result", reply);
            results.push_back(result.value("structuredContent", result));
        }
        return results;
    }
};

TEST_F(ServedDecisions, TheCommandsSayWhatTheySayLocally) {
    const std::string script = R"sh(
        say() { stillgreen "$@" 2>&1; echo "status $?"; }
        echo staging > deploy.env
        mkdir -p notes; printf '# Rollback\n\nRevert it.\n' > notes/rollback.md
        stillgreen ingest notes --pages > /dev/null
        say observe file deploy.env --print
        say observe file nothing
        say decide deploy 'Go ahead' --on file:deploy.env --on lane:backup --on absent:freeze
        say decide book 'Follow it' --on page:rollback.md --scope one
        say decide bad 'No' --on lane:export
        say check deploy absent:freeze
        say check book --scope one
        say guard deploy -- sh -c 'echo ran; exit 7'
        say guard lane:backup --json -- true
        echo production > deploy.env; echo More. >> notes/rollback.md; touch freeze
        say check deploy nothing
        say check deploy --offline
        say stale
        say stale --format dot
        say guard deploy --policy replan -- echo ran
        say guard book --scope one --policy warn -- echo ran
        say guard lane:export --wait 100ms -- echo ran
        say retire deploy
        say audit --verify)sh";
    const auto saidIn = [&](const Sandbox& box) {
        const std::regex varying(
            R"(/tmp/\S*?/(?=deploy|freeze|not)|[0-9a-f]{8,}|[-\dT]*\d\d:\d\d[:.\d]*|\d+ ms|\bn\d+\b)");
        const std::string said = std::regex_replace(box.shell(script).out, varying, "_");
        // Ids differ between the ledgers, and they decide the order of premises and the numbers of a graph's
        // nodes.
        return box.shell("tr -s ' ' < " + box.write("said", said) + " | sort").out;
    };
    Sandbox alone;
    alone.must({"report", "backup", "success"});
    alone.must({"report", "export", "failed"});
    const std::string expected = saidIn(alone);
    EXPECT_THAT(expected,
                AllOf(HasSubstr("status 7\n"), HasSubstr("status 75"), HasSubstr("has changed since")));
    EXPECT_EQ(saidIn(as("editor")), expected);
    EXPECT_FALSE(laptop.has(".local/share/stillgreen/ledger.db"));
    EXPECT_FALSE(host.has(".config/stillgreen/signing.key"));
    EXPECT_EQ(audited("exit", "exitStatus"), "7 0 0");
    EXPECT_EQ(audited("start", "by"), R"("editor" "editor" "editor")");
}

TEST_F(ServedDecisions, ATeammatesObservationIsProbedOnlyOnceItIsTrusted) {
    const std::string id = as("editor").ask({"observe", "file", "deploy.env"}, {"/id"});
    EXPECT_EQ(as("operator", desktop).ask({"check", id}, {"/causes/0/reason"}), "untrusted");
    EXPECT_EQ(as("viewer", desktop).ask({"trust", id}, {"/error/code"}), "forbidden");
    as("operator", desktop).must({"trust", id});
    desktop.must({"guard", id, "--", "true"});
    laptop.must({"guard", id, "--", "true"});
}

TEST_F(ServedDecisions, EachCommandNeedsItsRole) {
    const std::string id = as("editor").ask({"observe", "file", "deploy.env"}, {"/id"});
    as("operator").must({"decide", "deploy", "Go", "--on", id});
    EXPECT_EQ(laptop.ask({"observe", "file", "deploy.env"}, {"/error/code"}), "forbidden");
    EXPECT_EQ(laptop.ask({"decide", "other", "Go", "--on", "file:deploy.env"}, {"/error/code"}), "forbidden");
    EXPECT_THAT(
        curl("operator", "/v1/decisions",
             R"(-H Content-Type:application/json -d '{"label":"a","content":"b","premises":["absent:x"]}')"),
        AllOf(StartsWith("403"), HasSubstr("needs the role editor")));
    EXPECT_EQ(laptop.ask({"retire", "observation:" + id}, {"/error/code"}), "forbidden");
    EXPECT_EQ(laptop.ask({"retire", id}, {"/error/code"}), "not_found");
    EXPECT_EQ(laptop.ask({"fact", "retract", id}, {"/error/code"}), "not_found");
    EXPECT_THAT(curl("operator", "/v1/facts/observation:" + id, "-X DELETE"), StartsWith("404"));
    laptop.must({"check", "deploy"});

    const std::string checks = audited("check", "state");
    EXPECT_EQ(as("viewer").ask({"check", "lane:backup"}, {"/error/code"}), "forbidden");
    EXPECT_EQ(laptop.ask({"decide", "other", "Go", "--on", "backup"}, {"/error/code"}), "forbidden");
    EXPECT_EQ(laptop.run({"guard", "lane:backup", "--policy", "allow", "--", "true"}).status, 75);
    EXPECT_THAT(laptop.ask({"stale"}, {"/state", "/warnings/0"}), StartsWith("CURRENT this check is not in"));
    EXPECT_EQ(audited("check", "state"), checks);
    EXPECT_THAT(curl("viewer", "/v1/freshness?references=backup"), StartsWith("200"));
    EXPECT_THAT(curl("viewer", "/v1/stale"), StartsWith("200"));
}

TEST_F(ServedDecisions, ANarrowTokenIsBlockedEvenOnItsOwnLane) {
    for (const char* reference : {"lane:backup", "backup"})
        EXPECT_EQ(as("narrow").run({"guard", reference, "--policy", "allow", "--", "true"}).status, 75);
    EXPECT_EQ(laptop.ask({"stale"}, {"/error/code"}), "forbidden");
    laptop.must({"status", "--lane", "backup"});
}

TEST_F(ServedDecisions, TheServerJudgesItsLedgerWhateverACallerSaysAndReadsNoFileForThem) {
    const std::string id = as("editor").ask({"observe", "file", "deploy.env"}, {"/id"});
    const std::string fact = laptop.ask({"fact", "add", "a", "b", "c"}, {"/id"});
    laptop.must({"retire", "observation:" + id});
    laptop.must({"fact", "retract", fact});
    for (const std::string& premise : {std::string("lane:export"), "observation:" + id, "fact:" + fact}) {
        const Json holds{{"premise", premise}, {"reason", "holds"}};
        EXPECT_THAT(
            send("operator", "make_ruling", {{"references", {premise}}, {"findings", {holds.dump()}}}),
            AllOf(HasSubstr(R"("allowed": false)"), HasSubstr("STALE_SOURCE")));
    }
    EXPECT_THAT(send("admin", "check_with_findings", {{"references", {"absent:" + host.path("nothing")}}}),
                HasSubstr("not_checked"));
    EXPECT_THAT(send("admin", "decide_with_findings",
                     {{"label", "a"}, {"content", "b"}, {"premises", {"file:" + host.write("own", "x")}}}),
                StartsWith("400"));

    // An observation that is sent again stays retracted, and one that was edited is refused.
    const std::string line = host.shell(R"(stillgreen dump | grep -m1 '^{"type":"observation"')").out;
    EXPECT_THAT(send("editor", "store_observations", {{"observations", {line}}}), StartsWith("200"));
    EXPECT_EQ(laptop.ask({"check", id}, {"/causes/0/reason"}), "retracted");
    Json edited = Json::parse(line);
    edited["fingerprint"] = "other";
    EXPECT_THAT(send("editor", "store_observations", {{"observations", {edited.dump()}}}), StartsWith("400"));
}

TEST_F(ServedDecisions, OnlyWhoStartedAnActionRecordsItsEndAndOnlyOnce) {
    send("operator", "make_ruling", {{"references", {"lane:backup"}}, {"command", "deploy"}});
    const Json ruling = Json::parse(audited("start", "guard"));
    for (int later = 0; later < 20; ++later)
        curl("viewer", "/v1/freshness?references=backup");
    EXPECT_THAT(send("admin", "record_ends", {{"rulings", {ruling}}, {"exitStatuses", {1}}}),
                StartsWith("404"));
    EXPECT_THAT(send("operator", "record_ends", {{"rulings", {"made-up"}}, {"exitStatuses", {2}}}),
                StartsWith("404"));
    for (const int status : {3, 4})
        send("operator", "record_ends", {{"rulings", {ruling}}, {"exitStatuses", {status}}});
    EXPECT_EQ(audited("exit", "exitStatus"), "3");
}

TEST_F(ServedDecisions, AnApprovalIsAnotherAdminsToGiveAndItsAskersToUseOnce) {
    const std::string first = requestOf("operator");
    const std::string second = requestOf("admin");
    EXPECT_NE(first, second);
    EXPECT_EQ(requestOf("admin"), second);
    EXPECT_THAT(laptop.must({"approve"}),
                AllOf(HasSubstr("by operator)"), HasSubstr("lane:export is not healthy")));
    EXPECT_THAT(laptop.run({"approve", second}).err, HasSubstr("admin made the request"));
    EXPECT_EQ(laptop.ask({"approve", second, "--deny"}, {"/error/code"}), "forbidden");
    EXPECT_EQ(as("editor").ask({"approve", first}, {"/error/code"}), "forbidden");
    EXPECT_THAT(as("admin").must({"approve", first}), HasSubstr("(asked by operator)"));

    const std::string guards =
        "for n in 1 2 3 4; do stillgreen guard export --policy require-approval -- true "
        "2> /dev/null && echo ran & done; wait";
    EXPECT_EQ(as("admin").shell(guards).out, "");
    EXPECT_EQ(as("operator").shell(guards).out, "ran\n");
    EXPECT_EQ(as("boss").ask({"approve", second, "--deny"}, {"/askedBy", "/by"}), "admin boss");
}

TEST_F(ServedDecisions, NoSecretInACommandReachesTheServer) {
    as("operator")
        .run({"guard", "export", "--policy", "require-approval", "--", "true", "--password=hunter22"});
    EXPECT_THAT(host.must({"dump"}), AllOf(HasSubstr("--password"), Not(HasSubstr("hunter22"))));
}

TEST_F(ServedDecisions, TheInstalledHookAsksTheServerAndEverythingBlocksOnceThatIsAway) {
    laptop.environment.erase("STILLGREEN_SERVER");
    laptop.configure("hooks: [{match: deploy, require: ['lane:backup'], policy: allow}]");
    EXPECT_EQ(laptop.run({"hook", "install", "claude", "--server", "http://me:secret@localhost"}).status, 2);
    as("operator").must({"hook", "install", "claude", "--server", server->url()});
    const std::string command =
        pick(laptop.read(".claude/settings.json"), {"/hooks/PreToolUse/0/hooks/0/command"});
    const auto call = [&](const std::string& stage, const std::string& text) {
        const Json asked{{"session_id", "s"},
                         {"cwd", laptop.path(".")},
                         {"hook_event_name", stage},
                         {"tool_name", "Bash"},
                         {"tool_input", {{"command", text}}}};
        return laptop.shell("exec < " + laptop.write("call", asked.dump()) + "; " + command).status;
    };
    EXPECT_EQ(call("PreToolUse", "./deploy"), 0);
    call("PostToolUse", "cat deploy.env");
    laptop.write("deploy.env", "production");
    EXPECT_EQ(call("PreToolUse", "make"), 2);
    call("PostToolUse", "cat deploy.env");
    EXPECT_EQ(audited("policy", "allowed") + ' ' + audited("policy", "by"),
              R"(true false "operator" "operator")");

    laptop.environment["STILLGREEN_SERVER"] = server->url();
    server.reset();
    EXPECT_EQ(call("PreToolUse", "make"), 0);
    EXPECT_EQ(call("PreToolUse", "./deploy"), 2);
    for (const char* reference : {"lane:backup", "backup"}) {
        EXPECT_EQ(laptop.run({"guard", reference, "--policy", "allow", "--", "true"}).status, 75);
        EXPECT_EQ(laptop.run({"check", reference}).status, 2);
    }
    EXPECT_EQ(laptop.run({"mcp"}).status, 2);
}

TEST_F(ServedDecisions, AnAgentIsOfferedWhatBothItsRoleAndItsUserAllow) {
    const auto toolsOf = [&](const std::string& name, const Sandbox::Arguments& flags) {
        return pick(agent(name, flags)[0].dump(), {"/tools/*/name"});
    };
    EXPECT_THAT(
        toolsOf("viewer", {"--allow-write"}),
        AllOf(HasSubstr("check_stale"), Not(HasSubstr("check_freshness")), Not(HasSubstr("record_fact"))));
    EXPECT_THAT(toolsOf("operator", {"--allow-write"}),
                AllOf(HasSubstr("record_decision"), Not(HasSubstr("observe"))));
    EXPECT_THAT(toolsOf("admin", {}), AllOf(HasSubstr("check_freshness"), Not(HasSubstr("record_fact"))));
    EXPECT_THAT(toolsOf("admin", {"--allow-write"}), AllOf(HasSubstr("observe"), Not(HasSubstr("approv"))));
    const Json fact{{"record_fact", {{"subject", "a"}, {"predicate", "b"}, {"object", "c"}}}};
    EXPECT_THAT(agent("admin", {}, fact)[1].dump(), HasSubstr("--allow facts"));
    EXPECT_THAT(agent("viewer", {"--allow-write"}, fact)[1].dump(), HasSubstr("needs the role operator"));
}

TEST_F(ServedDecisions, AnAgentsToolsProbeHereWithinItsRootsAndKeepToItsScope) {
    laptop.write("project/plan", "1");
    const Json results = agent(
        "editor", {"--allow-write", "--root", "project", "--scope", "one"},
        {{"observe", {{"probe", "file"}, {"target", "deploy.env"}}},
         {"record_decision", {{"label", "plan"}, {"content", "Go"}, {"premises", {"file:project/plan"}}}},
         {"check_freshness", {{"references", {"plan"}}}},
         {"check_stale", {{"scope", "two"}}},
         {"get_status", {{"limit", 1}}},
         {"report_run", {{"lane", "agent"}, {"outcome", "success"}}},
         {"retire_decision", {{"label", "plan"}}}});
    EXPECT_EQ(pick(results.dump(), {"/1/error/code", "/2/stored", "/2/holdsUntil", "/3/state",
                                    "/4/error/code", "/5/omitted/~1lanes", "/7/retired"}),
              "forbidden true null CURRENT forbidden 1 true");
    EXPECT_THAT(host.must({"dump"}), AllOf(HasSubstr("one::plan"), HasSubstr(R"("via":"mcp")")));
}

TEST_F(ServedDecisions, TheGateFailsCurlUnlessEveryPremiseIsCurrent) {
    const auto gate = [&](const std::string& query) {
        return curl("viewer", "/v1/freshness/gate?" + query, "-L --max-redirs 0");
    };
    EXPECT_THAT(gate("references=lane:backup"), AllOf(StartsWith("200"), HasSubstr("CURRENT")));
    EXPECT_THAT(gate("references=lane:backup&references=lane:export"),
                AllOf(StartsWith("409"), HasSubstr("lane:export is not healthy")));
    EXPECT_THAT(gate("references=lane:mistyped"), StartsWith("409"));
    EXPECT_THAT(gate(""), StartsWith("400"));
}

} // namespace
} // namespace stillgreen
