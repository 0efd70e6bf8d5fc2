#include "core/base/secrets.h"
#include "tests/support/coding_agent.h"

#include <thread>

namespace stillgreen {
namespace {

using testing::AllOf;
using testing::Not;

struct AgentsHook : testing::TestWithParam<std::string> {
    CodingAgent agent{GetParam()};
    Sandbox& box = agent.box;

    void SetUp() override {
        box.write("config", "a\n");
        ASSERT_EQ(agent.read("config"), "");
    }
};

TEST_P(AgentsHook, AnothersChangeBlocksEditsAndCommandsUntilTheFileIsReadAgain) {
    EXPECT_EQ(agent.run("touch config"), "");
    box.write("config", "b");
    EXPECT_THAT(agent.edit("other"), HasSubstr(box.path("config") + " has changed"));
    EXPECT_THAT(agent.act(), HasSubstr("config has changed"));
    EXPECT_EQ(box.ask({"audit"}, {"/entries/*/details/allowed"}), "false false");
    agent.session = "two";
    EXPECT_EQ(agent.act(), "");
    agent.session = "one";
    EXPECT_EQ(agent.read("config"), "");
    EXPECT_EQ(agent.edit("other"), "");

    box.shell("rm config");
    EXPECT_THAT(agent.act(), HasSubstr("config is gone"));
    EXPECT_EQ(agent.read("config"), "");
    EXPECT_EQ(agent.edit("other"), "");
    box.shell("rm other; mkdir other");
    EXPECT_THAT(agent.act(), AllOf(HasSubstr("other can no longer be read"), HasSubstr("try this again")));
    EXPECT_EQ(agent.act(), "");
}

TEST_P(AgentsHook, ItsOwnChangesNeverCountButOneDuringAReadDoes) {
    box.shell("ln -s config link");
    EXPECT_EQ(agent.read("link"), "");
    EXPECT_EQ(agent.edit("config"), "");
    EXPECT_EQ(agent.use(agent.shell("tidy"), "echo c > config"), "");
    EXPECT_EQ(agent.use(agent.reading("config"), "echo d > config"), "");
    EXPECT_THAT(agent.edit("config"), HasSubstr("has changed"));
    EXPECT_EQ(agent.read("link"), "");
    EXPECT_EQ(agent.edit("config"), "");
}

TEST_P(AgentsHook, LookingPassesWhileBlockedAndNeitherClearsNorHidesAChange) {
    EXPECT_EQ(agent.use(agent.shell("git status"), "echo b > config"), "");
    EXPECT_EQ(agent.run("git diff; ls -l | grep b config; cat config > /dev/null"), "");
    EXPECT_THAT(agent.act(), HasSubstr("config has changed"));
    box.configure("hooks: [{match: '^ls', require: ['lane:tests']}]");
    box.must({"report", "tests", "failed"});
    EXPECT_THAT(agent.run("ls"), HasSubstr("lane:tests"));
}

TEST_P(AgentsHook, AReadThatMayHaveBeenSkippedClearsNoChange) {
    box.write("config", "target: production\n");
    for (const char* line : {"ls || cat config", "if false; then cat config; fi"}) {
        EXPECT_EQ(agent.run(line), "");
        EXPECT_THAT(agent.act(), HasSubstr("config has changed")) << line;
    }
    EXPECT_EQ(agent.run("ls && cat config"), "");
    EXPECT_EQ(agent.act(), "");
}

TEST_P(AgentsHook, ARuleHoldsACommandToItsPremises) {
    box.configure(R"(hooks: [{match: "^./deploy", require: ["lane:tests"]}])");
    EXPECT_THAT(agent.run("./deploy"), HasSubstr("no ledger"));
    box.must({"report", "tests", "failed"});
    EXPECT_THAT(agent.run("cd ops && ./deploy now"), HasSubstr("lane:tests"));
    box.write("config", "b");
    EXPECT_THAT(agent.act(), HasSubstr("config has changed"));
    EXPECT_EQ(agent.run("ls ./deploy; cat config"), "");
    box.must({"report", "tests", "success"});
    EXPECT_EQ(agent.run("./deploy"), "");
}

TEST_P(AgentsHook, ItBlocksWithAReasonWhenItFailsItselfAndLeavesAWayOut) {
    box.configure("hooks: [{match: '(', require: [lane:tests]}]");
    EXPECT_THAT(agent.act(), HasSubstr("no regular expression"));
    EXPECT_EQ(agent.run("cat ~/.config/stillgreen/config.yaml"), "");
    EXPECT_EQ(agent.edit(".config/stillgreen/config.yaml", "{}"), "");
    EXPECT_EQ(agent.act(), "");

    box.shell("for each in .local/state/stillgreen/sessions/*/files.json; do echo { > $each; done");
    EXPECT_EQ(agent.read("config"), "");
    EXPECT_THAT(agent.act(), HasSubstr("damaged"));
    EXPECT_EQ(agent.act(), "");
}

TEST_P(AgentsHook, WithoutTheProgramOnlyEditsAndCommandsAreDenied) {
    box.shell("sed -i 's/stillgreen /stillgreen-gone /g' " + agent.settings());
    EXPECT_THAT(agent.edit("config"), HasSubstr("not found"));
    for (const char* tool : {"Read", "view", "read_file", "grep", "report_progress", "mcp_db_replace"})
        EXPECT_EQ(agent.use({tool, Json::object()}), "") << tool;
    EXPECT_EQ(agent.end(agent.shell("make")), "");
    EXPECT_EQ(agent.fire("PostToolBatch", "", "{}"), "");
    box.environment["COPILOT_AGENT_PROMPT"] = "Mend the build";
    EXPECT_EQ(agent.act().empty(), agent.name == "copilot");
}

TEST_P(AgentsHook, UndoingLeavesNoFileThatWasNotThere) {
    EXPECT_EQ(box.ask({"hook", "install", agent.name, "--undo"}, {"/changed"}), "true");
    EXPECT_FALSE(box.has(agent.settings()));
}

TEST_P(AgentsHook, AFormatterInAnotherHookIsPartOfTheEdit) {
    Json settings = Json::parse(box.read(agent.settings()));
    for (const char* event : {"PostToolUse", "AfterTool", "postToolUse"})
        if (settings["hooks"].contains(event))
            settings["hooks"][event].push_back(
                {{"bash", "true"}, {"hooks", Json::array({{{"command", "true"}}})}});
    box.write(agent.settings(), settings.dump());
    EXPECT_EQ(agent.edit("config"), "");
    box.write("config", "formatted");
    EXPECT_EQ(agent.act(), "");
    box.write("config", "a colleague's");
    EXPECT_THAT(agent.act(), HasSubstr("config has changed"));
}

INSTANTIATE_TEST_SUITE_P(Each, AgentsHook, testing::Values("claude", "codex", "gemini", "copilot"),
                         [](const auto& each) { return each.param; });

/// An agent that has read `src/rates.py`.
struct RatesReader : CodingAgent {
    explicit RatesReader(const std::string& agent) : CodingAgent(agent) {
        change("one\n");
        read("src/rates.py");
    }

    void change(std::string_view text) const { box.write("src/rates.py", text); }
    bool isBlocked() const { return contains(edit("other"), "rates.py has changed"); }
    void endBatch(const Tool& tool) const {
        const Json call{{"tool_name", tool.name}, {"tool_input", tool.arguments}};
        fire("PostToolBatch", tool, {{"tool_calls", Json::array({call})}});
    }
};

TEST(Hook, ALogOrAFileThatGitIgnoresBlocksOnlyWhatNamesIt) {
    const CodingAgent agent("claude");
    agent.box.shell(R"(git init -q; printf 'build\n.env\n*.lock\n' > .gitignore; mkdir build)");
    const std::string files = "server.log .env build/out.js yarn.lock";
    agent.box.shell("touch " + files + "; git add -f yarn.lock");
    EXPECT_EQ(agent.run("tail /proc/uptime " + files), "");
    agent.box.shell("echo more | tee -a " + files);
    EXPECT_THAT(agent.act(),
                AllOf(HasSubstr("yarn.lock"), Not(HasSubstr(".env")), Not(HasSubstr("server.log"))));
    EXPECT_EQ(agent.read("yarn.lock"), "");
    EXPECT_EQ(agent.act(), "");
    EXPECT_EQ(agent.edit("other"), "");
    EXPECT_THAT(agent.run("./start --env-file=.env"), HasSubstr(".env has changed"));
    EXPECT_THAT(agent.run("cp -r build/ site"), HasSubstr("out.js has changed"));
    EXPECT_THAT(agent.edit("server.log"), HasSubstr("server.log has changed"));
    EXPECT_EQ(agent.use(agent.reading("server.log"), "echo more >> server.log"), "");
    EXPECT_EQ(agent.edit("server.log"), "");
}

TEST(Hook, AFileThatOutrunsItsReaderStopsBlocking) {
    const auto blocksOf = [](const std::string& reading, const std::string& writing) {
        const CodingAgent agent("codex");
        agent.box.write("state", "up\n");
        int blocks = 0;
        for (; blocks < 9; ++blocks) {
            agent.run(reading);
            agent.box.shell(writing);
            if (agent.act().empty())
                break;
        }
        return blocks;
    };
    EXPECT_EQ(blocksOf("cat state", "date +%N > state"), 3);
    EXPECT_EQ(blocksOf("cat state", "echo tick >> state"), 2);
    EXPECT_EQ(blocksOf("tail state", "echo tick >> state"), 1);
}

TEST(Hook, TheIgnoreListStatusAndForget) {
    const RatesReader agent("claude");
    const Sandbox& box = agent.box;
    agent.change("two");
    EXPECT_EQ(box.ask({"hook", "status"},
                      {"/sessions/0/session", "/sessions/0/blocked", "/sessions/0/changes/0/state"}),
              "one true changed");
    EXPECT_EQ(box.run({"hook", "status"}).status, 1);
    for (const char* pattern : {"'*.py'", "src/", "src/**/rates.py", "~/src"}) {
        box.configure(fmt::format("hooks: [{{ignore: [x, {}]}}]", pattern));
        EXPECT_EQ(agent.begin(agent.editing("src/rates.py")), "") << pattern;
    }
    EXPECT_THAT(box.must({"hook", "status"}), HasSubstr("on the ignore list"));
    box.configure("hooks: [{ignore: ['*.py', '!rates.py']}]");
    EXPECT_TRUE(agent.isBlocked());
    EXPECT_EQ(box.must({"hook", "forget", "other"}), "Forgot 0 files.\n");
    EXPECT_EQ(box.must({"hook", "forget", "src"}), "Forgot 1 file.\n");
    EXPECT_FALSE(agent.isBlocked());
    EXPECT_EQ(box.run({"hook", "forget", "--session", "nonesuch"}).status, 2);
}

TEST(Hook, AChangeOfBranchGivesAShortMessageWithAWayOut) {
    const CodingAgent agent("codex");
    const std::string writeAll = "mkdir -p src; for n in $(seq 400); do date +%N > src/$n; done";
    agent.box.shell(writeAll);
    agent.run("cat src/*");
    agent.box.shell(writeAll);
    const std::string message = agent.act();
    EXPECT_LT(message.size(), 10'000U);
    const std::vector<std::string_view> parts = split(message, "`");
    EXPECT_EQ(agent.run(std::string(parts.at(parts.size() - 2))), "");
    EXPECT_EQ(agent.act(), "");
}

TEST(Hook, ASubagentHasItsOwnReadsAndWorksForItsParent) {
    RatesReader agent("claude");
    agent.subagent = "first";
    EXPECT_EQ(agent.read("src/rates.py"), "");
    agent.subagent = "second";
    EXPECT_EQ(agent.edit("src/rates.py"), "");
    agent.subagent = "first";
    EXPECT_EQ(agent.act(), "");
    EXPECT_THAT(agent.edit("src/rates.py"), HasSubstr("has changed"));
    agent.subagent = "";
    EXPECT_EQ(agent.edit("src/rates.py", "again"), "");

    agent.change("a colleague's");
    agent.subagent = "third";
    EXPECT_EQ(agent.read("src/rates.py"), "");
    EXPECT_EQ(agent.edit("src/rates.py"), "");
    agent.subagent = "";
    EXPECT_TRUE(agent.isBlocked());
}

TEST(Hook, CopilotsSubagentIsTheSessionThatBeginsDuringATask) {
    RatesReader agent("copilot");
    const auto editIn = [&](const std::string& session) {
        agent.session = session;
        agent.read("src/rates.py");
        EXPECT_EQ(agent.edit("src/rates.py", session), "");
        agent.session = "one";
    };
    editIn("neighbour");
    agent.read("src/rates.py");
    const CodingAgent::Tool task{"task", {{"prompt", "Mend the rates"}}};
    for (const char* session : {"child", "neighbour"}) {
        agent.begin(task);
        editIn(session);
        agent.end(task);
        EXPECT_EQ(agent.isBlocked(), session == std::string("neighbour"));
    }
    agent.read("src/rates.py");
    agent.use({"task", {{"mode", "background"}}});
    editIn("later");
    EXPECT_FALSE(agent.isBlocked());
}

TEST(Hook, APatchWithNoReportedEndIsKnownByItsResult) {
    const RatesReader agent("codex");
    const auto patch = [&](std::string_view prefix, std::string_view file, const char* before,
                           const char* after) {
        return agent.begin(agent.shell(
            fmt::format("{}apply_patch <<'EOF'\n{}EOF", prefix, CodingAgent::patchOf(file, before, after))));
    };
    EXPECT_EQ(patch("cd src && ", "rates.py", "one", "it's two"), "");
    agent.change("it's two\n");
    EXPECT_EQ(patch("", "rates.py", "it's two", "three"), "");
    agent.change("three\n");
    EXPECT_EQ(patch("", "src/rates.py", "three", "refused"), "");
    agent.change("a colleague's\n");
    EXPECT_THAT(agent.act(), HasSubstr("rates.py has changed"));
}

TEST(Hook, CodexMayReadInAFolderThatItDoesNotName) {
    const RatesReader agent("codex");
    agent.change("a colleague's\n");
    const CodingAgent::Tool reading = agent.shell("cat rates.py");
    agent.begin(reading);
    agent.end(reading, {{"tool_response", "cat: rates.py: No such file or directory"}});
    EXPECT_TRUE(agent.isBlocked());
    agent.begin(reading);
    agent.end(reading, {{"tool_response", "a colleague's\n"}});
    EXPECT_FALSE(agent.isBlocked());
}

TEST(Hook, CodexsFolderIsFoundInItsTranscriptOrAllowedFor) {
    const RatesReader agent("codex");
    agent.use(agent.shell("sed -i s/one/two/ rates.py"), "sed -i s/one/two/ src/rates.py");
    EXPECT_FALSE(agent.isBlocked());

    agent.change("a colleague's\n");
    agent.box.write("rates.py", "another file of that name");
    const Json item{{"type", "function_call"},
                    {"name", "exec_command"},
                    {"arguments", R"({"cmd":"cat rates.py","workdir":"src"})"},
                    {"call_id", "call_7"}};
    agent.box.write("transcript", Json{{"type", "response_item"}, {"payload", item}}.dump() + '\n');
    for (const char* event : {"PreToolUse", "PostToolUse"})
        agent.fire(event, agent.shell("cat rates.py"), {{"tool_use_id", "call_7"}});
    EXPECT_FALSE(agent.isBlocked());
}

TEST(Hook, AFileThatIsPipedThroughGrepCountsAsSearched) {
    const CodingAgent agent("claude");
    agent.box.write("config", "port a");
    agent.run("cat config | grep port | head");
    agent.box.write("config", "port b");
    EXPECT_EQ(agent.run("./check"), "");
    EXPECT_THAT(agent.edit("config"), HasSubstr("config has changed"));
}

TEST(Hook, AFileThatWasOnlySearchedBlocksOnlyAnEditOfIt) {
    const CodingAgent agent("codex");
    agent.box.write("config", "a");
    agent.run("rg -n -C 3 port config");
    agent.box.write("config", "b");
    EXPECT_EQ(agent.run("./check config"), "");
    EXPECT_THAT(agent.edit("config"), HasSubstr("config has changed"));
    EXPECT_EQ(agent.read("config"), "");
    EXPECT_EQ(agent.edit("config"), "");
}

TEST(Hook, AProjectThatGitIgnoresAsAWholeIsStillGuarded) {
    const CodingAgent agent("claude");
    agent.box.shell("git init -q; echo '*' > .gitignore");
    const Json inProject{{"cwd", agent.box.path("shop")}};
    agent.box.write("shop/config", "a");
    agent.end(agent.reading("shop/config"), inProject);
    agent.box.write("shop/config", "b");
    EXPECT_THAT(agent.act(), HasSubstr("config has changed"));
}

TEST(Hook, GeminisFoldersGlobsAndShortNames) {
    const RatesReader agent("gemini");
    for (const CodingAgent::Tool& reading : std::vector<CodingAgent::Tool>{
             {"run_shell_command", {{"command", "cat rates.py"}, {"dir_path", "src"}}},
             {"read_many_files", {{"include", {"**/*.{py,md}"}}}},
             {"read_file", {{"file_path", "@src/rates.py"}}}}) {
        agent.change(reading.name);
        agent.use({"read_many_files", {{"include", {"**/*.py"}}, {"exclude", {"src/**"}}}});
        EXPECT_TRUE(agent.isBlocked());
        agent.use(reading);
        EXPECT_FALSE(agent.isBlocked()) << reading.name;
    }
    agent.use({"replace", {{"file_path", "rates.py"}}}, "echo mine > src/rates.py");
    EXPECT_FALSE(agent.isBlocked());
}

TEST(Hook, CopilotUnderClaudesSettingsSendsPatchesAsEditsAndGetsItsReason) {
    const RatesReader agent("claude");
    agent.use({"Edit", CodingAgent::patchOf("src/rates.py", "one", "two")}, "echo two > src/rates.py");
    EXPECT_FALSE(agent.isBlocked());
    agent.change("a colleague's");
    const Finished denied = agent.box.run({"hook"}, R"({"hook_event_name": "PreToolUse", "session_id": "one",
        "timestamp": "2026-07-28T09:00:00Z", "tool_name": "Bash", "tool_input": {"command": "make"}})");
    EXPECT_THAT(pick(denied.out, {"/permissionDecisionReason"}), HasSubstr("rates.py has changed"));
    agent.use({"Edit", {{"command", "view"}, {"path", "src/rates.py"}}});
    EXPECT_FALSE(agent.isBlocked());
}

TEST(Hook, EveryToolThatRunsACommandIsHeldToTheRules) {
    for (const auto& [name, tool] : std::vector<std::pair<std::string, CodingAgent::Tool>>{
             {"claude", {"Monitor", {{"command", "./deploy"}}}},
             {"claude", {"PowerShell", {{"command", "./deploy"}}}},
             {"copilot", {"write_bash", {{"input", "./deploy{enter}"}}}}}) {
        const CodingAgent agent(name);
        agent.box.configure(R"(hooks: [{match: "^./deploy", require: ["lane:tests"]}])");
        agent.box.must({"report", "tests", "failed"});
        EXPECT_THAT(agent.begin(tool), HasSubstr("lane:tests")) << tool.name;
    }
}

TEST(Hook, WorkThatGoesOnOrRunsBesideACallIsTheAgentsOwn) {
    RatesReader agent("claude");
    agent.edit("src/rates.py");
    agent.change("formatted by a plugin's hook");
    agent.endBatch(agent.editing("src/rates.py"));
    EXPECT_FALSE(agent.isBlocked());

    agent.use({"Bash", {{"command", "black src"}, {"run_in_background", true}}});
    agent.change("formatted later");
    EXPECT_FALSE(agent.isBlocked());
    agent.session = "two";
    agent.read("src/rates.py");

    agent.subagent = "builder";
    agent.begin(agent.shell("make all"));
    agent.change("built");
    agent.subagent = "";
    EXPECT_FALSE(agent.isBlocked());
    agent.subagent = "builder";
    agent.end(agent.shell("make all"));
    agent.subagent = "";
    agent.use({"mcp__files__write", {{"path", "src/rates.py"}}}, "echo written > src/rates.py");
    EXPECT_FALSE(agent.isBlocked());

    agent.begin(agent.shell("make one"));
    agent.change("made");
    EXPECT_EQ(agent.begin(agent.shell("make two")), "");
    EXPECT_EQ(agent.end(agent.shell("make one")), "");
    EXPECT_EQ(agent.end(agent.shell("make two")), "");

    agent.use({"Bash", {{"command", "npm run dev"}, {"run_in_background", true}}});
    agent.change("a colleague's");
    EXPECT_TRUE(agent.isBlocked());
}

TEST(Hook, AChangeThatACallCannotHaveMadeIsNotItsWork) {
    RatesReader agent("claude");
    const auto expectNoticed = [&](const char* what) {
        EXPECT_THAT(agent.act(), HasSubstr("rates.py has changed")) << what;
        EXPECT_EQ(agent.read("src/rates.py"), "");
        EXPECT_EQ(agent.act(), "");
    };
    agent.use(agent.shell("mkdir out && git push"), "echo two > src/rates.py");
    expectNoticed("during a command that names what it writes");

    agent.begin(agent.shell("sed -i s/a/b/ src/rates.py"));
    agent.endBatch(agent.shell("sed -i s/a/b/ src/rates.py"));
    agent.change("three");
    expectNoticed("after a command that the user refused");

    agent.edit("src/rates.py", "interrupted");
    agent.change("four");
    agent.endBatch(agent.shell("ls"));
    expectNoticed("after an edit whose batch never ended");

    agent.begin(agent.shell("make test"));
    agent.session = "two";
    agent.edit("src/rates.py");
    agent.session = "one";
    agent.end(agent.shell("make test"));
    expectNoticed("by another session during a command");

    agent.begin(agent.shell("make test"));
    agent.change("five");
    std::this_thread::sleep_for(std::chrono::milliseconds(1100));
    agent.end(agent.shell("make test"), {{"duration_ms", 5}});
    expectNoticed("while the command waited for permission");
}

TEST(Hook, AReadCountsWhereItBeganAndOnlyIfItPrinted) {
    const RatesReader agent("claude");
    const auto fail = [&](const CodingAgent::Tool& tool) {
        agent.begin(tool);
        agent.fire("PostToolUseFailure", tool, {{"error", "Exit code 1"}});
    };
    agent.change("two");
    fail(agent.reading("src/rates.py"));
    fail(agent.shell("ls nonesuch && cat src/rates.py"));
    EXPECT_TRUE(agent.isBlocked());
    fail(agent.shell("cat src/rates.py nonesuch"));
    EXPECT_FALSE(agent.isBlocked());

    agent.change("three");
    agent.begin(agent.shell("cd src && cat rates.py"));
    agent.end(agent.shell("cd src && cat rates.py"), {{"cwd", agent.box.path("src")}});
    EXPECT_FALSE(agent.isBlocked());
}

TEST(Hook, WhatItDoesNotUseCannotFailACall) {
    const RatesReader agent("claude");
    for (const std::string& result :
         {std::string(R"({"stdout": "cut \ud83c, \udf89\\ud83c \ud83c\udf89"})"), std::string("\"\xFF\""),
          std::string("[123456789012345678901234567890, -1e999]"),
          std::string(500, '[') + std::string(500, ']'), '"' + std::string(5'000'000, 'x') + '"'}) {
        agent.begin(agent.shell("make"));
        agent.change(result.substr(0, 20));
        const Finished after =
            agent.box.run({"hook"}, R"({"hook_event_name": "PostToolUse", "session_id": "one",
            "tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": )" +
                                        result + '}');
        EXPECT_EQ(after.err, "");
        EXPECT_FALSE(agent.isBlocked()) << result.substr(0, 20);
    }
    for (const char* input : {"", "{", "[]", R"({"hook_event_name":"PreToolUse"})"})
        EXPECT_THAT(agent.fire("PreToolUse", "Bash", input), HasSubstr("could not check")) << input;
}

TEST(Hook, ASessionOfTheLastReleaseGoesOn) {
    const CodingAgent agent("claude");
    const Json files{
        {agent.box.write("same", "a"), {{"fingerprint", sha256("a")}, {"beingRead", ""}, {"changed", false}}},
        {agent.box.write("moved", "b"),
         {{"fingerprint", sha256("a")}, {"beingRead", ""}, {"changed", true}}}};
    agent.box.write(".local/state/stillgreen/sessions/" + sha256("one").substr(0, 32) + "/files.json",
                    files.dump());
    EXPECT_THAT(agent.act(), AllOf(HasSubstr("moved has changed"), Not(HasSubstr("same"))));
}

TEST(Hook, TheUsersSettingsAreWhereTheAgentsVariableSays) {
    for (const auto& [agent, variable, file] :
         {std::tuple("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
          std::tuple("codex", "CODEX_HOME", "hooks.json"),
          std::tuple("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
          std::tuple("copilot", "COPILOT_HOME", "hooks/stillgreen.json")}) {
        Sandbox box;
        box.environment[variable] = box.path("moved");
        box.must({"hook", "install", agent, "--user"});
        EXPECT_TRUE(box.has(std::string("moved/") + file)) << agent;
    }
}

TEST(Hook, BlocksBeforeTheAgentWouldGiveUpOnIt) {
    const Finished finished = Sandbox().shell("sleep 2 | stillgreen hook --budget 100ms");
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, HasSubstr("took too long"));
}

TEST(Hook, InstallingKeepsWhatIsThereAndUndoingGivesBackTheVeryBytes) {
    const Sandbox box;
    const std::string file = ".claude/settings.json";
    const std::string own =
        R"({"model":"é", "hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"type":"command","command":"lint"}]}]}})";
    box.write(file, own);
    EXPECT_THAT(box.shell("stillgreen hook install claude --dry-run").out,
                testing::ContainsRegex("\\+ .*stillgreen hook"));
    EXPECT_EQ(box.read(file), own);
    box.shell("stillgreen hook install claude; stillgreen hook install claude");
    EXPECT_EQ(pick(box.read(file), {"/model", "/hooks/PreToolUse/*/hooks/0/command"}),
              "é lint stillgreen hook || exit 2 stillgreen hook || true");
    box.must({"hook", "install", "claude", "--undo"});
    EXPECT_EQ(box.read(file), own);

    box.must({"hook", "install", "claude"});
    box.write(file, replaced(box.read(file), "lint", "check"));
    box.must({"hook", "install", "claude", "--undo"});
    EXPECT_EQ(Json::parse(box.read(file)), Json::parse(replaced(own, "lint", "check")));
}

TEST(Hook, SettingsFromWindowsKeepTheirIndentAndLineEnds) {
    const Sandbox box;
    box.write(".codex/hooks.json", "\xEF\xBB\xBF{\r\n\t\"a\": 1\r\n}\r\n");
    box.must({"hook", "install", "codex"});
    EXPECT_THAT(box.read(".codex/hooks.json"), testing::StartsWith("{\r\n\t\"a\": 1,\r\n\t\"hooks\""));
}

TEST(Hook, SettingsThatCannotBeKeptAreLeftAlone) {
    const Sandbox box;
    for (const char* settings : {"{} // mine", "[]", R"({"hooks": []})", R"({"hooks": {"AfterTool": 1}})"}) {
        box.write(".gemini/settings.json", settings);
        EXPECT_EQ(box.run({"hook", "install", "gemini"}).status, 2) << settings;
        EXPECT_EQ(box.read(".gemini/settings.json"), settings);
    }
}

} // namespace
} // namespace stillgreen
