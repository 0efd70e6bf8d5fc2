#include "core/base/text.h"
#include "evals/harness/served.h"
#include "evals/harness/sockets.h"
#include "tests/support/polled_box.h"

#include <fmt/format.h>

#include <csignal>

namespace stillgreen {
namespace {

/// `host` has the server and its ledger. `client` has the jobs and the files, and an editor's token.
struct JobsOnServer : testing::Test {
    Sandbox host;
    PolledBox client;
    const std::string address = fmt::format("127.0.0.1:{}", harness::freePort());
    const std::string url = "http://" + address;
    std::optional<harness::Served> server;
    const std::string editor = makeToken({"ci", "--role", "editor"});
    const std::string narrow = makeToken({"a-team", "--role", "editor", "--lane", "a-*"});

    JobsOnServer() { client.environment = {{"STILLGREEN_SERVER", url}, {"STILLGREEN_TOKEN", editor}}; }

    std::string makeToken(Sandbox::Arguments arguments) const {
        arguments.insert(arguments.begin(), {"token", "add"});
        return std::string(trimmed(host.must(std::move(arguments))));
    }
    void start() { server.emplace(host, Sandbox::Arguments{"--listen", address}); }
    void use(const std::string& token) { client.environment["STILLGREEN_TOKEN"] = token; }
    std::string lanes() const { return host.ask({"lane", "list"}, {"/lanes/*/id"}); }
    bool comesToFail(const std::string& lane) const {
        return eventually([&] {
            return host.ask({"status", "--lane", lane}, {"/lanes/0/reason"}) == "failed";
        });
    }
    static void giveCrontab(PolledBox& machine, const std::string& text) {
        machine.write("crontab.txt", text);
        machine.write("root/.keep", "");
        machine.provide("crontab", R"([ "$1" = -l ] && cat ~/crontab.txt || cat > ~/crontab.txt)");
    }
};

TEST_F(JobsOnServer, ARunIsJudgedByTheLanesKeywordsAndIsNoActivity) {
    start();
    client.must({"lane", "add", "job", "--failure-keyword", "ERROR"});
    const Finished finished = client.shell("stillgreen run job -- sh -c 'echo ERROR; seq 9999' > /dev/null");
    EXPECT_EQ(finished.err, "");
    EXPECT_EQ(host.run({"status"}).status, 1);
    EXPECT_EQ(host.ask({"activity"}, {"/activity/*/action"}), "lane");
    EXPECT_THAT(client.run({"run", "new", "--", "true"}).err, HasSubstr("has no schedule"));
    EXPECT_FALSE(client.has(".local/share/stillgreen"));
    EXPECT_EQ(client.ask({"doctor"}, {"/ok", "/server/name"}), "true ci");
}

TEST_F(JobsOnServer, FlagsComeBeforeVariablesAndAPingUrlBeforeAToken) {
    host.environment["STILLGREEN_PING_KEY"] = "key";
    start();
    client.must({"run", "local", "--db", "own.db", "--", "true"});
    client.environment["STILLGREEN_TO"] = url + "/ping/key";
    use(narrow);
    client.must({"run", "by-key", "--", "true"});
    client.environment["STILLGREEN_TO"] = url + "/ping/wrong";
    client.must({"run", "a-by-flag", "--server", url, "--", "true"});
    EXPECT_THAT(client.shell("stillgreen run --server $UNSET a-empty -- true").err,
                HasSubstr("--server is empty"));
    EXPECT_EQ(lanes(), "a-by-flag a-empty by-key");
}

TEST_F(JobsOnServer, TheJobRunsWhateverIsWrongWithTheUrlAndNoSecretIsKept) {
    client.environment.erase("STILLGREEN_SERVER");
    for (const std::string& wrong :
         {std::string(), address, url + "/ping/s3cret", "http://me:s3cret@" + address}) {
        const Finished finished = client.run({"run", "job", "--server", wrong, "--", "sh", "-c", "exit 7"});
        EXPECT_EQ(finished.status, 7);
        EXPECT_THAT(finished.err, testing::AllOf(HasSubstr("set aside"), Not(HasSubstr("s3cret"))));
    }
    EXPECT_EQ(client.shell("grep -r s3cret .local").out, "");
    EXPECT_FALSE(client.has(".local/share/stillgreen"));
    start();
    EXPECT_EQ(client.must({"flush", "--server", url}), "Delivered 4 reports. None left.\n");
}

TEST_F(JobsOnServer, EachTokensReportsArriveByThemselvesWhenTheServerIsBack) {
    const std::string other = makeToken({"b-team", "--role", "editor", "--lane", "b-*"});
    use(narrow);
    EXPECT_THAT(client.run({"run", "a-job", "--", "false"}).err, HasSubstr("is spooled"));
    use(other);
    client.run({"run", "b-job", "--", "false"});
    EXPECT_EQ(client.ask({"doctor"}, {"/ok", "/waiting/*/lane"}), "false b-job b-job a-job a-job");
    EXPECT_EQ(client.shell(fmt::format("grep -r -e {} -e {} .local", narrow, other)).out, "");
    start();
    EXPECT_TRUE(comesToFail("a-job") && comesToFail("b-job"));
}

TEST_F(JobsOnServer, AReportWaitsForAGoodTokenAndOneThatIsRefusedIsSetAside) {
    const std::string viewer = makeToken({"eve"});
    start();
    use("");
    EXPECT_THAT(client.run({"run", "first", "--", "false"}).err, HasSubstr("needs a token"));
    client.run({"login", url}, editor);
    EXPECT_TRUE(comesToFail("first"));

    for (const std::string& token : {narrow, viewer}) {
        use(token);
        EXPECT_THAT(client.run({"run", "second", "--", "false"}).err, HasSubstr("set aside"));
    }
    EXPECT_EQ(client.ask({"doctor"}, {"/setAside/*/lane", "/waiting"}), "second second []");

    // With no server named, nothing says that this token is for the one that the reports name.
    use(editor);
    client.environment.erase("STILLGREEN_SERVER");
    EXPECT_THAT(client.run({"flush"}).err, HasSubstr("may not be meant for"));
    EXPECT_EQ(lanes(), "first");
    EXPECT_EQ(client.must({"flush", "--server", url}), "Delivered 2 reports. None left.\n");
}

TEST_F(JobsOnServer, AdoptedLinesReportUnderCronsEnvironmentAndAreUndone) {
    const std::string crontab = "0 2 * * * /bin/false\n";
    const Sandbox::Arguments adopt{"discover", "--root", "root", "--adopt", "--yes"};
    giveCrontab(client, crontab);
    start();
    use(narrow);
    EXPECT_EQ(client.ask(adopt, {"/error/code"}), "forbidden");
    EXPECT_EQ(client.read("crontab.txt"), crontab);

    use(editor);
    client.must(adopt);
    const std::string lane = lanes();
    EXPECT_THAT(client.read("crontab.txt"), testing::AllOf(HasSubstr(url), Not(HasSubstr(editor))));
    client.shell(R"sh(env -i HOME=$HOME /bin/sh -c "$(cut -d' ' -f6- crontab.txt)")sh");
    EXPECT_TRUE(comesToFail(lane));

    PolledBox second;
    second.environment = {{"STILLGREEN_SERVER", url}, {"STILLGREEN_TOKEN", editor}};
    giveCrontab(second, crontab);
    EXPECT_THAT(second.must({"import", "crontab.txt", "--as", "crontab", "--dry-run"}),
                HasSubstr("--server " + url));
    second.must(adopt);
    EXPECT_THAT(lanes(), testing::StartsWith(fmt::format("{0} {0}@", lane)));
    second.must({"discover", "--undo"});
    EXPECT_EQ(second.read("crontab.txt"), crontab);
    EXPECT_EQ(lanes(), lane);

    client.environment.erase("STILLGREEN_SERVER");
    EXPECT_THAT(client.must({"discover", "--undo"}), HasSubstr(lane + " is not retired"));
}

TEST_F(JobsOnServer, ImportStampsItsCallerAndTakesNothingThatOnlyStillgreenWrites) {
    start();
    client.environment["STILLGREEN_PING_KEY"] = "key";
    const std::string lane = R"({"type":"lane","id":"job","every":"1h","by":"boss"})"
                             "\n";
    client.shell("stillgreen --db own.db import " + samplePath("fleet") +
                 "; stillgreen --db own.db key revoke db-backup");
    std::vector<std::string> forbidden{
        R"({"type":"outage","at":"2026-07-28T08:00Z","until":"2026-07-28T09:00Z"})",
        R"({"type":"uuid","lane":"job","at":"2026-07-28T08:00Z","fingerprint":"0123456789abcdef","issuer":"0123456789abcdef"})",
        R"({"type":"link","lane":"job","at":"2026-07-28T08:00Z","fingerprint":"0123456789abcdef","issuer":"0123456789abcdef"})"};
    for (const char* type : {"approval", "audit", "message", "revoke"})
        forbidden.push_back(
            client.shell(fmt::format(R"(stillgreen --db own.db dump | grep -m1 '^{{"type":"{}"')", type))
                .out);
    for (const std::string& line : forbidden)
        EXPECT_THAT(client.run({"import", "-"}, lane + line).err, HasSubstr("takes no event of the type"))
            << line;
    EXPECT_EQ(client.run({"import", "-"}, lane).status, 0);
    EXPECT_EQ(host.ask({"activity"}, {"/activity/*/by"}), "ci");
}

TEST_F(JobsOnServer, ANarrowTokenAppliesAndImportsOnlyItsOwnLanes) {
    start();
    client.write("lanes.yaml", "lanes: {a-1: {every: 1h}, a-2: {every: 1h}, secret: {every: 1h}}");
    client.must({"apply", "lanes.yaml"});
    use(narrow);
    client.write("lanes.yaml", "lanes: {a-1: {every: 1h}}");
    EXPECT_EQ(client.ask({"apply", "lanes.yaml"}, {"/leftOver/*"}), "a-2");
    EXPECT_EQ(client.ask({"apply", "lanes.yaml", "--prune"}, {"/changes/*/lane"}), "a-2");
    EXPECT_EQ(lanes(), "a-1 secret");

    const auto writeList = [&](const std::string& job) {
        client.write("jobs.json", fmt::format(R"({{"kind":"List","apiVersion":"v1","items":[
            {{"apiVersion":"batch/v1","kind":"CronJob","metadata":{{"name":"x","namespace":"a-ns","uid":"1"}},"spec":{{"schedule":"0 3 * * *"}}}},
            {{"apiVersion":"batch/v1","kind":"Job","metadata":{{"name":"{}","namespace":"a-ns","ownerReferences":[{{"kind":"CronJob","name":"x","uid":"1"}}]}},
              "status":{{"startTime":"2026-07-28T03:00:00Z","conditions":[{{"type":"Failed","status":"True","lastTransitionTime":"2026-07-28T03:01:00Z"}}]}}}}]}})",
                                              job));
    };
    writeList("x-1");
    client.must({"import", "jobs.json"});
    EXPECT_THAT(client.must({"runs"}), HasSubstr("x-1"));

    client.write("runs.csv", "lane,end,status\na-1,2026-07-28T08:00Z,ok\na-1,never,ok\n");
    EXPECT_THAT(client.run({"import", "runs.csv", "--skip-bad"}).err, HasSubstr("incomplete file"));
    client.write("a-flow.yml", "name: a-flow\non: {schedule: [{cron: '0 2 * * *'}]}\njobs: {}\n");
    EXPECT_THAT(client.run({"import", "a-flow.yml"}).err, HasSubstr("once with an editor's token"));
    use(editor);
    client.must({"import", "a-flow.yml"});
    use(narrow);
    client.must({"import", "a-flow.yml"});
}

TEST_F(JobsOnServer, WatchIsNotGreenWhileTheServerIsSilentOrGone) {
    start();
    client.must({"report", "job", "success"});
    const harness::Process watch(client.launch({"watch", "--json"}));
    const auto comesToSay = [&](const char* standing) {
        return eventually([&] {
            const std::string out = watch.out();
            return out.ends_with('\n') &&
                   pick(std::string(split(trimmed(out), "\n").back()), {"/standing"}) == standing;
        });
    };
    EXPECT_TRUE(comesToSay("healthy"));
    server->process().signal(SIGSTOP);
    EXPECT_TRUE(comesToSay("unverified"));
    server->process().signal(SIGCONT);
    EXPECT_TRUE(comesToSay("healthy"));
    client.must({"report", "job", "failed"});
    EXPECT_TRUE(comesToSay("attention"));
    server.reset();
    EXPECT_TRUE(comesToSay("unverified"));
}

} // namespace
} // namespace stillgreen
