#include "core/base/text.h"
#include "core/ledger/sqlite.h"
#include "core/net/http_client.h"
#include "evals/harness/database.h"
#include "evals/harness/sockets.h"
#include "evals/harness/web_server.h"
#include "tests/support/serve.h"

#include <fmt/format.h>

#include <atomic>
#include <csignal>
#include <filesystem>

namespace stillgreen {
namespace {

/// The ids of the background processes that `run` has started in a home.
std::vector<int> backgroundFlushesIn(const std::string& home) {
    std::vector<int> ids;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        const std::optional<std::int64_t> id = parseInteger(entry.path().filename().string());
        if (id && contains(readBytes(entry.path() / "cmdline").value_or(""), "--background") &&
            contains(readBytes(entry.path() / "environ").value_or(""), "HOME=" + home + '\0'))
            ids.push_back(static_cast<int>(*id));
    }
    return ids;
}

/// `box` has the server and its ledger, and `host` runs the jobs.
struct JobsHost : Serve {
    std::optional<Sandbox> host{std::in_place};
    const std::string address = fmt::format("127.0.0.1:{}", harness::freePort());

    JobsHost() { host->environment["STILLGREEN_TO"] = urlWith("key"); }

    /// Every test also shows that a background process ends once its spool has gone.
    void TearDown() override {
        const std::string home = host->path();
        host.reset();
        EXPECT_TRUE(eventually([&] { return backgroundFlushesIn(home).empty(); }));
    }

    std::string urlWith(const std::string& key) const { return "http://" + address + "/ping/" + key; }
    void startServer() { start({"--listen", address}); }
    std::string reasonOf(const std::string& id) const {
        return box.ask({"status", "--lane", id}, {"/lanes/0/reason"});
    }
    bool comesToFail(const std::string& id) const {
        return eventually([&] { return reasonOf(id) == "failed"; });
    }
    std::string spoolFiles() const { return host->shell("find . -path '*spool/*' -type f").out; }
    bool comesToRest() const {
        return eventually([&] { return backgroundFlushesIn(host->path()).empty(); });
    }
    /// As a restart of the machine would.
    void endBackgroundFlush() const {
        for (const int id : backgroundFlushesIn(host->path()))
            ::kill(id, SIGKILL);
        EXPECT_TRUE(comesToRest());
    }
};

/// Stands in front of the server, and refuses the requests for which `refusal` gives a status.
struct RefusingProxy {
    harness::WebServer front;

    RefusingProxy(const std::string& serverUrl, const std::function<unsigned(const std::string&)>& refusal) {
        front.handle("/ping/key/events", [=](const harness::WebServer::Request& request) {
            if (const unsigned status = refusal(request.body); status != 0)
                return harness::WebServer::Page{"Cannot POST " + request.path, status};
            const Result<http::Response> response = http::exchange({.url = serverUrl + "/events",
                                                                    .body = request.body,
                                                                    .deadline = Deadline(20s),
                                                                    .maxBytes = 9999});
            return response
                       ? harness::WebServer::Page{response->body, static_cast<unsigned>(response->status)}
                       : harness::WebServer::Page{"", 502};
        });
    }
};

constexpr const char* twoNarrowKeys = "keys: {a: {key: first-0123456789abcdef, lanes: ['a-*']}, "
                                      "b: {key: second-0123456789abcdef, lanes: ['b-*']}}";

TEST_F(JobsHost, ABlipAsTheJobEndsIsRiddenOutByTheWrapperItself) {
    startServer();
    std::atomic<int> receipts = 0;
    const RefusingProxy proxy(urlWith("key"), [&](const std::string& body) {
        return contains(body, "failed") && ++receipts == 1 ? 503 : 0;
    });
    const Finished finished = host->run({"run", "job", "--to", proxy.front.url("/ping/key"), "--", "false"});
    EXPECT_EQ(finished.status, 1);
    EXPECT_EQ(finished.err, "");
    EXPECT_EQ(reasonOf("job"), "failed");
    EXPECT_EQ(spoolFiles(), "");
}

TEST_F(JobsHost, OneBackgroundProcessThatHoldsNothingOfTheJobsDeliversWhenTheServerIsBack) {
    // `cat` ends only when nobody holds the pipe.
    host->environment.clear();
    host->shell(fmt::format("for lane in a b; do flock $lane.lock stillgreen run $lane --to {} -- false 2>&1 "
                            "7>&1 | cat & done; wait",
                            urlWith("key")));
    EXPECT_EQ(host->shell("flock -n a.lock true && flock -n b.lock true").status, 0);
    ASSERT_TRUE(eventually([&] { return backgroundFlushesIn(host->path()).size() == 1; }));
    const int id = backgroundFlushesIn(host->path()).front();
    EXPECT_THAT(orRefuse(readBytes(fmt::format("/proc/{}/cmdline", id))), Not(HasSubstr("/ping/")));
    EXPECT_NE(::getsid(id), ::getsid(0));
    EXPECT_EQ(host->shell("find .local/state/stillgreen/spool -perm /077").out, "");

    const Finished doctor = host->run({"doctor"});
    EXPECT_EQ(doctor.status, 1);
    EXPECT_THAT(doctor.out, testing::AllOf(HasSubstr("Waiting"), HasSubstr("b: failed"), HasSubstr(address),
                                           Not(HasSubstr("/ping/"))));
    startServer();
    EXPECT_TRUE(comesToFail("a") && comesToFail("b"));
    EXPECT_TRUE(comesToRest());
    EXPECT_EQ(spoolFiles(), "");
    EXPECT_EQ(runs(), "2");
}

TEST_F(JobsHost, FlushNeedsNoArgumentsAndSaysWhatIsLeft) {
    host->run({"run", "job", "--", "false"});
    host->environment.clear();
    endBackgroundFlush();
    const Finished away = host->run({"flush", "--json"});
    EXPECT_EQ(away.status, 1);
    EXPECT_EQ(pick(away.out, {"/delivered", "/waiting/0/lane", "/setAside"}), "0 job []");
    EXPECT_THAT(backgroundFlushesIn(host->path()), testing::SizeIs(1));

    endBackgroundFlush();
    startServer();
    EXPECT_EQ(host->must({"flush"}), "Delivered 2 reports. None left.\n");
    EXPECT_EQ(reasonOf("job"), "failed");
    EXPECT_EQ(host->run({"doctor"}).status, 2);
    host->environment["STILLGREEN_TO"] = urlWith("key");
    EXPECT_EQ(host->ask({"doctor"}, {"/ok", "/ledger", "/waiting"}), "true null []");
}

TEST_F(JobsHost, ARefusedReceiptIsSetAsideAndNamedAndEachOtherGoesUnderItsOwnKey) {
    box.configure(twoNarrowKeys);
    host->environment = {{"A", urlWith("first-0123456789abcdef")}, {"B", urlWith("second-0123456789abcdef")}};
    host->shell("for lane in a-1 typo a-2; do stillgreen run $lane --to $A -- false & done; "
                "stillgreen run b-1 --to $B -- false; wait");
    startServer();
    EXPECT_TRUE(comesToFail("a-1") && comesToFail("a-2") && comesToFail("b-1"));
    EXPECT_TRUE(comesToRest());
    EXPECT_EQ(host->ask({"doctor"}, {"/ok", "/waiting", "/setAside/*/lane"}), "false [] typo typo");
    EXPECT_THAT(host->shell("stillgreen run a-1 --to $A -- true").err,
                testing::AllOf(HasSubstr("typo: failed"), HasSubstr("403")));
    EXPECT_EQ(host->shell("stillgreen run a-1 --to $A -- true").err, "");

    EXPECT_EQ(host->run({"flush"}).status, 1);
    host->must({"flush", "--to", urlWith("key")});
    EXPECT_EQ(reasonOf("typo"), "failed");

    EXPECT_THAT(host->shell("stillgreen run oops --to $A -- false").err, HasSubstr("oops is set aside in"));
    EXPECT_EQ(host->ask({"flush", "--discard"}, {"/discarded", "/setAside"}), "1 []");
    EXPECT_EQ(spoolFiles(), "");
}

TEST_F(JobsHost, AProxyThatRefusesEverythingSetsNothingAside) {
    startServer();
    std::atomic<unsigned> status = 403;
    RefusingProxy proxy(urlWith("key"), [&](const std::string&) { return status.load(); });
    host->environment["STILLGREEN_TO"] = proxy.front.url("/ping/key");
    EXPECT_THAT(host->run({"run", "job", "--", "false"}).err,
                testing::AllOf(HasSubstr("403"), Not(HasSubstr("/ping/key"))));
    for (const unsigned each : {400U, 401U, 404U, 413U}) {
        status = each;
        proxy.front.takeRequests();
        ASSERT_TRUE(eventually([&] { return !proxy.front.takeRequests().empty(); }));
    }
    EXPECT_EQ(host->ask({"doctor"}, {"/waiting/*/lane", "/setAside"}), "job job []");
    status = 0;
    EXPECT_TRUE(comesToFail("job"));
}

TEST_F(JobsHost, AFailureWhoseOutputAProxyRefusesArrivesWithoutIt) {
    startServer();
    const RefusingProxy proxy(urlWith("key"), [](const std::string& body) {
        if (contains(body, "DROP TABLE"))
            return 403;
        return body.size() > 2000 ? 413 : 0;
    });
    host->environment["STILLGREEN_TO"] = proxy.front.url("/ping/key");
    EXPECT_EQ(host->run({"run", "sql", "--shell", "--", "echo DROP TABLE; false"}).err, "");
    EXPECT_EQ(host->run({"run", "long", "--shell", "--", "seq 9999; false"}).err, "");
    EXPECT_EQ(reasonOf("sql") + reasonOf("long"), "failedfailed");
}

TEST_F(JobsHost, ANewKeyInTheFileReachesAReceiptThatIsWaiting) {
    startServer();
    host->environment.clear();
    host->write("url", urlWith("revoked") + '\n');
    EXPECT_THAT(host->run({"run", "job", "--to-file", "url", "--", "false"}).err,
                HasSubstr("check the ping key"));
    host->write("url", urlWith("key") + '\n');
    EXPECT_TRUE(comesToFail("job"));
}

TEST_F(JobsHost, ACaFileServesTheWrapperAndTheBackgroundProcess) {
    harness::makeCertificate(box);
    host->write("job/ca.pem", box.read("cert.pem"));
    host->environment["STILLGREEN_TO"] = "https://" + address + "/ping/key";
    host->shell("cd job; stillgreen run early --ca-file ca.pem -- false");
    start({"--listen", address, "--cert", "cert.pem", "--key", "key.pem"});
    EXPECT_TRUE(comesToFail("early"));
    EXPECT_EQ(host->shell("STILLGREEN_CA_FILE=job/ca.pem stillgreen run later -- true").err, "");
    EXPECT_THAT(host->run({"run", "unverified", "--", "true"}).err, HasSubstr("certificate"));
}

TEST_F(JobsHost, ALockedLedgerGetsItsReceiptWithNoFurtherCommand) {
    host->environment.clear();
    host->must({"run", "job", "--db", "l.db", "--", "true"});
    {
        sqlite::Connection lock(host->path("l.db"), sqlite::Connection::Mode::ReadWrite, 1s);
        lock.execute("BEGIN IMMEDIATE");
        EXPECT_THAT(host->run({"run", "job", "--db", "l.db", "--", "false"}).err, HasSubstr("is spooled"));
        EXPECT_EQ(host->ask({"doctor", "--db", "l.db"}, {"/waiting/0/outcome"}), "failed");
    }
    EXPECT_TRUE(comesToRest());
    EXPECT_EQ(host->ask({"doctor", "--db", "l.db"}, {"/ok", "/events", "/waiting"}), "true 4 []");
}

TEST_F(JobsHost, ADatabaseThatWasAwayGetsItsReceiptAndItsPasswordIsKeptNowhere) {
    harness::Database database;
    database.execute("CREATE ROLE writer LOGIN SUPERUSER PASSWORD 'hunter'");
    const std::string url = database.url("postgres", "writer:hunter");
    database.crash();
    host->run({"run", "job", "--db", url, "--", "false"});
    EXPECT_EQ(host->shell("grep -r hunter .").out, "");
    EXPECT_THAT(host->run({"doctor", "--db", url}).err, HasSubstr("job: failed"));
    database.start();
    EXPECT_TRUE(comesToRest());
    EXPECT_EQ(box.ask({"status", "--db", url}, {"/lanes/0/reason"}), "failed");
}

TEST_F(JobsHost, PythonsMonitorHandsOverToo) {
    host->environment["PYTHONPATH"] = harness::sourcePath("app/python");
    host->write("job.py", "import stillgreen\nwith stillgreen.monitor('job'): raise OSError()\n");
    EXPECT_THAT(host->shell("python3 -B job.py 2>&1 | cat").out, HasSubstr("is spooled"));
    startServer();
    EXPECT_TRUE(comesToFail("job"));
}

TEST_F(JobsHost, ARunWithNoUsableDestinationIsSetAsideUntilItsLaneHasOne) {
    startServer();
    host->environment.clear();
    int runsSoFar = 0;
    for (const char* arguments :
         {"run job --to ''", "run job --to $UNSET", "run --to $UNSET job", "run job --to= --timeout 1h",
          "run job --to $UNSET --timeout 1h", "run job --to-file absent", "run job --to example/ping/s3cret",
          "run job --too http://example/ping/s3cret", "run job --to-file http://example/ping/s3cret",
          "run job --db ''", "--db $UNSET run job"}) {
        const Finished finished = host->shell(fmt::format("stillgreen {} -- sh -c 'exit 7'", arguments));
        EXPECT_EQ(finished.status, 7) << arguments;
        EXPECT_THAT(finished.err, testing::AllOf(HasSubstr("job is set aside"), Not(HasSubstr("s3cret"))))
            << arguments;
        ++runsSoFar;
    }
    EXPECT_EQ(host->shell("find . -name '*.db'").out, "");
    EXPECT_EQ(host->run({"flush"}).status, 1);
    host->must({"run", "other", "--to", urlWith("key"), "--", "true"});
    EXPECT_EQ(runs(), "1");
    host->must({"run", "job", "--to", urlWith("key"), "--", "true"});
    EXPECT_EQ(runs(), std::to_string(runsSoFar + 2));
    EXPECT_EQ(spoolFiles(), "");
}

TEST_F(JobsHost, AFlagComesBeforeTheVariableAndAnEmptyOneFallsBackOnIt) {
    startServer();
    host->must({"run", "local", "--db", "l.db", "--", "true"});
    EXPECT_THAT(host->run({"run", "job", "--to", "", "--", "false"}).err,
                HasSubstr("$STILLGREEN_TO is used"));
    EXPECT_EQ(box.ask({"status"}, {"/lanes/*/id"}), "job");
    host->environment["STILLGREEN_TO"] = "";
    EXPECT_THAT(host->run({"run", "job", "--", "true"}).err, HasSubstr("to no server"));
}

TEST_F(JobsHost, NoKeyOrPasswordStaysInTheProcessList) {
    startServer();
    const std::string listed =
        host->shell(
                fmt::format("stillgreen run job --to {0} --to={0} --db postgresql://me:hunter@db/x -- sh -c "
                            "'cat /proc/$PPID/cmdline' http://the-jobs-own",
                            urlWith("key")))
            .out;
    EXPECT_THAT(listed, testing::AllOf(HasSubstr("--to=x"), HasSubstr("http://the-jobs-own"),
                                       Not(HasSubstr("key")), Not(HasSubstr("hunter"))));
    EXPECT_EQ(reasonOf("job"), "succeeded");
}

TEST_F(JobsHost, AnUnreadableFileInTheLedgersSpoolStopsNoPingAndBarsGreenUntilItIsDiscarded) {
    box.must({"lane", "add", "job", "--every", "1d"});
    box.write(".local/share/stillgreen/ledger.db.spool/torn.jsonl", R"({"type":"run","la)");
    startServer();
    EXPECT_EQ(curl("/ping/key/job"), "200 OK");
    EXPECT_EQ(box.ask({"status"}, {"/standing", "/lanes/0/reason"}), "unverified succeeded");
    EXPECT_THAT(box.run({"status"}).out, HasSubstr("torn.jsonl"));
    EXPECT_EQ(box.run({"guard", "job", "--", "true"}).status, 75);
    EXPECT_THAT(box.ask({"doctor"}, {"/setAside/0/file"}), HasSubstr("torn.jsonl"));
    EXPECT_THAT(box.must({"dump"}), Not(HasSubstr("torn")));

    const harness::Process watch(box.launch({"watch", "--json"}));
    EXPECT_TRUE(eventually([&] { return contains(watch.out(), R"("standing":"unverified")"); }));
    box.must({"flush", "--discard"});
    EXPECT_TRUE(eventually([&] { return contains(watch.out(), R"("standing":"healthy")"); }));
}

TEST_F(JobsHost, AnUnreadableFileInTheLedgersSpoolStopsTheHeartbeat) {
    harness::WebServer watchdog;
    box.configure(fmt::format("channels: {{hook: {{kind: webhook, url: '{}'}}}}\nheartbeat: {{url: '{}'}}",
                              watchdog.url("/hook"), watchdog.url("/beat")));
    box.must({"report", "job", "success"});
    box.write(".local/share/stillgreen/ledger.db.spool/torn.jsonl", "{");
    box.run({"notify"});
    EXPECT_THAT(watchdog.takeRequests(), IsEmpty());
    box.must({"flush", "--discard"});
    box.must({"notify"});
    EXPECT_THAT(watchdog.takeRequests(), testing::SizeIs(1));
}

} // namespace
} // namespace stillgreen
