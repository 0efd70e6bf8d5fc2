#include "evals/harness/database.h"
#include "evals/harness/sockets.h"
#include "evals/harness/web_server.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

struct GuardCommand : testing::Test {
    Sandbox box;

    void SetUp() override {
        box.write("config", "1");
        box.must({"decide", "lower", "x", "--on", "file:config"});
        box.must({"decide", "upper", "x", "--on", "lower"});
    }

    int guard(const std::string& options = {}) {
        return box.shell("rm -f ran; stillgreen guard upper " + options + " -- touch ran").status;
    }
};

TEST_F(GuardCommand, StandsAsideWhileCurrent) {
    const Finished finished =
        box.run({"guard", "upper", "--", "sh", "-c", "cat; stillgreen audit | tail -n 1 >&2; exit 7"}, "in");
    EXPECT_EQ(finished.status, 7);
    EXPECT_EQ(finished.out, "in");
    EXPECT_EQ(pick(finished.err, {"/event"}), "start");
    EXPECT_EQ(box.ask({"audit"}, {"/entries/*/event", "/entries/4/details/exitStatus"}),
              "observation check policy start exit 7");
    EXPECT_EQ(
        box.ask({"guard", "upper", "--", "echo", "noise"}, {"/allowed", "/exitStatus", "/premises/0/reason"}),
        "true 0 holds");
    EXPECT_EQ(box.run({"guard", "upper", "--", "no-such-program"}).status, 127);
}

TEST_F(GuardCommand, EachPolicyDoesWhatItSays) {
    box.write("config", "2");
    const Finished blocked = box.run({"guard", "upper", "--", "touch", "ran"});
    EXPECT_EQ(blocked.status, 75);
    EXPECT_EQ(blocked.out, "");
    EXPECT_THAT(blocked.err, testing::ContainsRegex(
                                 "config.* has changed.*decision:upper → decision:lower → observation:"));
    EXPECT_EQ(
        box.ask({"guard", "upper", "--policy", "replan", "--", "touch", "ran"}, {"/allowed", "/replan/*"}),
        "false lower upper");
    EXPECT_EQ(box.run({"guard", "typo", "--", "touch", "ran"}).status, 75);
    EXPECT_FALSE(box.has("ran"));
    EXPECT_THAT(box.run({"guard", "upper", "--policy", "warn", "--", "touch", "ran"}).err,
                HasSubstr("Warning"));
    EXPECT_TRUE(box.has("ran"));
    EXPECT_EQ(box.run({"guard", "upper", "--policy", "allow", "--", "true"}).err, "");
    EXPECT_EQ(pick(box.shell("stillgreen audit | tail -n 3 | head -n 1").out,
                   {"/details/state", "/details/allowed"}),
              "STALE_REASONING true");
}

TEST_F(GuardCommand, AnApprovalIsForOneRunOfOneCommandOnOneStateOfTheEvidence) {
    const auto ask = [&](const std::string& token, const std::string& folder = ".") {
        return pick(box.shell("cd " + folder +
                              "; stillgreen guard upper --json --policy require-approval -- true --token " +
                              token)
                        .out,
                    {"/allowed", "/approvalId"});
    };
    box.write("config", "2");
    const std::string id = ask("one").substr(6);
    EXPECT_EQ(box.ask({"approve"}, {"/pending/*/id"}), id);
    EXPECT_EQ(ask("one"), "false " + id);
    box.must({"approve", id.substr(0, 8)});
    EXPECT_THAT(ask("two"), HasSubstr("false"));
    EXPECT_THAT(ask("one", ".config"), HasSubstr("false"));
    box.write("config", "3");
    EXPECT_THAT(ask("one"), HasSubstr("false"));
    box.write("config", "2");
    EXPECT_EQ(ask("one"), "true " + id);
    EXPECT_EQ(box.run({"approve", id}).status, 2);
    box.must({"approve", ask("one").substr(6), "--for", "1ms"});
    EXPECT_THAT(ask("one"), HasSubstr("false"));
}

TEST_F(GuardCommand, GuardsAtOnceShareOneApprovalAndKeepOneChain) {
    box.write("config", "2");
    const std::string command =
        "stillgreen guard upper --json --policy require-approval -- sh -c 'echo x >> ran'";
    box.must({"approve", pick(box.shell(command).out, {"/approvalId"})});
    box.shell("for n in 1 2 3 4 5 6; do " + command + " & done; wait");
    EXPECT_EQ(box.read("ran"), "x\n");
    box.must({"audit", "--verify"});
}

TEST_F(GuardCommand, DoesNotRunWhatItCannotAuditWhateverThePolicy) {
    harness::Process holder({{"sqlite3", box.path(".local/share/stillgreen/ledger.db"), "BEGIN IMMEDIATE",
                              ".shell touch held; sleep 100"},
                             {},
                             {},
                             box.path()});
    ASSERT_TRUE(eventually([&] { return box.has("held"); }));
    EXPECT_EQ(guard("--policy allow --budget 300ms"), 75);
    EXPECT_FALSE(box.has("ran"));
    EXPECT_THAT(box.run({"check", "upper", "--budget", "2s"}).err, HasSubstr("not in the audit"));
}

TEST_F(GuardCommand, KeepsNoSecretAndNoContent) {
    box.write("secrets.env", "PLAIN=hunter0");
    box.must({"observe", "file", "secrets.env"});
    box.must({"guard", "upper", "--", "true", "--api-key", "hunter1 hunter2", "PASSWORD=hunter3 hunter4",
              "https://me:hunter5@example.com/?token=hunter6", "-H", "Authorization: Basic hunter7", "-u",
              "me:hunter8", "visible"});
    EXPECT_THAT(box.run({"dump"}).out, testing::AllOf(Not(HasSubstr("hunter")), HasSubstr("visible")));
    EXPECT_EQ(box.shell("stat -c %a .config/stillgreen/signing.key").out, "600\n");
}

TEST_F(GuardCommand, VerifyFindsTamperingInTheLedger) {
    guard();
    const std::string head = box.ask({"audit", "--verify"}, {"/head"});
    const auto faultAfter = [&](const std::string& sql) {
        box.shell("cp .local/share/stillgreen/ledger.db t.db; sqlite3 t.db \"" + sql + '"');
        return box.ask({"audit", "--head", head, "--db", "t.db"}, {"/fault"});
    };
    EXPECT_EQ(faultAfter("SELECT 1"), "null");
    EXPECT_EQ(faultAfter("UPDATE events SET body = replace(body, 'touch ran', 'true')"),
              "entry 3 has been edited");
    EXPECT_EQ(faultAfter("DELETE FROM events WHERE body ->> 'event' = 'check'"), "entry 2 is missing");
    EXPECT_THAT(faultAfter("DELETE FROM events WHERE body ->> 'event' = 'exit'"), HasSubstr("tail was cut"));
    EXPECT_THAT(faultAfter("UPDATE events SET body = '{' WHERE body ->> 'event' = 'check'"),
                HasSubstr("cannot be read"));
}

TEST_F(GuardCommand, TheBudgetEndsACheckAndWhatWasNotReachedIsUnverifiable) {
    harness::WebServer web;
    web.put("/a", {"a"});
    box.must(
        {"decide", "remote", "x", "--on", web.url("/a"), "--on", web.url("/a?2"), "--on", web.url("/a?3")});
    web.put("/a", {.body = "a", .delay = 1500ms});
    EXPECT_THAT(box.ask({"guard", "remote", "--budget", "400ms", "--workers", "1", "--", "touch", "ran"},
                        {"/state", "/causes/*/detail"}),
                testing::AllOf(HasSubstr("UNVERIFIABLE"), HasSubstr("budget was spent")));
    EXPECT_FALSE(box.has("ran"));
}

TEST(Examples, TheLibraryBlocksASecondRefundAndWritesNothing) {
    const Sandbox box;
    EXPECT_THAT(
        box.shell("stillgreen-example; ls -A").out,
        testing::MatchesRegex("refunded\nblocked: observation:[0-9a-f]+ .order A-17. has changed[^\n]*\n"));
}

TEST(Examples, ThePythonAgentActsOnWhatItRead) {
    const Sandbox box;
    box.write("config.json", R"({"target": "staging"})");
    const Finished finished = box.shell("PYTHONPATH=" + harness::sourcePath("app/python") + " python3 -B " +
                                        harness::sourcePath("docs/examples/agent.py") + " config.json");
    EXPECT_EQ(finished.status, 0);
    EXPECT_EQ(finished.out, "deploying to staging\n");
}

TEST(PythonValues, MeanTheSameToPostgres) {
    const Sandbox box;
    const harness::Database database;
    box.configureProbes(fmt::format(R"({{"postgres": {{"db": "{}"}}}})", database.url()));
    box.write("ask.py", R"py(
import datetime as time, decimal, stillgreen
noon = time.datetime(2026, 1, 2, 12, tzinfo=time.timezone(time.timedelta(hours=2)))
for test, value in [
    ("$1::boolean IS FALSE", False),
    ("$1::numeric = 1.1", decimal.Decimal("1.10")),
    ("$1::timestamptz = '2026-01-02 10:00Z'", noon),
    ("$1::interval = '-1.5 s'", time.timedelta(seconds=-1.5)),
    ("$1::bytea = decode('00ff', 'hex')", b"\0\xff"),
    ("$1::jsonb -> 'a' = 'null'", {"a": None}),
    (r"""$1::text[] = ARRAY['a,"\', NULL, 'NULL']""", ['a,"\\', None, "NULL"]),
    ("$1::text = ''", ""),
]:
    seen = stillgreen.observe("db", "postgres", query="SELECT " + test, param=[value])
    print("same" if seen.text == '[["t"]]\n' and stillgreen.check(seen) else test, end=" ")
)py");
    const Finished finished =
        box.shell("PYTHONPATH=" + harness::sourcePath("app/python") + " python3 -B ask.py");
    EXPECT_EQ(finished.out + finished.err, "same same same same same same same same ");
}

TEST_F(GuardCommand, WaitsForItsPremisesButNoLongerThanItWasTold) {
    box.write("config", "2");
    EXPECT_EQ(guard("--wait 200ms"), 75);
    EXPECT_EQ(box.shell("(sleep 0.3; printf 1 > config) & stillgreen guard upper --wait 30s -- true").status,
              0);
    EXPECT_EQ(box.shell("stillgreen audit | grep -c '\"policy\"'").out, "2\n");
}

TEST_F(GuardCommand, AnAbsenceHoldsUntilAnythingIsThere) {
    box.must({"decide", "unlocked", "x", "--on", "absent:locks/deploy"});
    EXPECT_EQ(guard("unlocked absent:other"), 0);
    box.shell("mkdir locks; ln -s nowhere locks/deploy");
    EXPECT_EQ(guard("unlocked"), 75);
    EXPECT_EQ(guard("absent:config"), 75);
    EXPECT_EQ(box.run({"decide", "again", "x", "--on", "absent:config"}).status, 2);
}

TEST_F(GuardCommand, ObservingAMissingPathSuggestsAbsent) {
    EXPECT_EQ(box.ask({"observe", "file", "nope"}, {"/error/help"}),
              "Check the path. To observe that nothing is there, give --absent.");
    box.must({"observe", "file", "nope", "--absent"});
}

TEST_F(GuardCommand, AGitRefIsFollowedAndTheWorkingTreeIsNot) {
    const std::string commit = "git add .; git -c user.name=a -c user.email=a@example.invalid commit -qm x; ";
    box.shell("git init -qb main repo; cd repo; echo 1 > a; echo 1 > b; " + commit);
    const std::string id = box.ask({"observe", "git", "repo/a", "--ref", "main"}, {"/id"});
    box.shell("cd repo; echo 2 > b; " + commit + "git checkout -qb side; echo 2 > a; " + commit);
    EXPECT_EQ(guard(id), 0);
    box.shell("cd repo; git branch -f main side");
    EXPECT_EQ(guard(id), 75);
    EXPECT_EQ(box.run({"observe", "git", "repo", "--ref", "mian"}).status, 2);
}

TEST_F(GuardCommand, ADecisionMadeForAWhileRetiresByItself) {
    box.must({"decide", "brief", "x", "--on", "file:config", "--for", "1s"});
    box.must({"decide", "long", "x", "--on", "file:config", "--for", "1h"});
    EXPECT_TRUE(eventually([&] { return guard("brief") == 75; }));
    EXPECT_EQ(box.ask({"check", "brief"}, {"/causes/0/reason"}), "retired");
    EXPECT_EQ(guard("long"), 0);
    EXPECT_EQ(box.run({"stale"}).status, 0);
}

TEST_F(GuardCommand, AScopeSeesOnlyItsOwnDecisionsAndNoScopeSeesAll) {
    box.write("theirs", "1");
    box.must({"decide", "upper", "x", "--on", "file:theirs", "--scope", "a"});
    box.write("theirs", "2");
    EXPECT_EQ(guard(), 0);
    EXPECT_EQ(box.ask({"stale"}, {"/alerts/*/label"}), "a::upper");
    box.environment["STILLGREEN_SCOPE"] = "a";
    EXPECT_EQ(box.ask({"stale"}, {"/alerts/*/label"}), "upper");
    for (const char* reference : {"upper", "lower", "a::upper"})
        EXPECT_EQ(
            box.ask({"check", std::string("decision:") + reference, "--scope", "b"}, {"/causes/0/reason"}),
            "missing");
}

} // namespace
} // namespace stillgreen
