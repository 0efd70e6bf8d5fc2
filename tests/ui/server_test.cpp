#include "app/config/saved_logins.h"
#include "evals/harness/served.h"
#include "evals/harness/slow_link.h"
#include "tests/ui/console.h"
#include "ui/pages/evidence_page.h"
#include "ui/pages/lane_page.h"
#include "ui/start.h"

#include <QMenuBar>
#include <csignal>

namespace stillgreen::ui {
namespace {

/// The window, and a real `serve` in a home of its own.
struct OnServer : Console {
    Sandbox host;
    std::optional<harness::Served> server;
    std::map<std::string, std::string> tokens;

    void SetUp() override {
        Console::SetUp();
        qunsetenv("STILLGREEN_TOKEN");
        qunsetenv("STILLGREEN_SERVER");
        for (const char* role : {"viewer", "operator", "editor", "admin"})
            addToken(role, {"--role", role});
        addToken("narrow", {"--role", "operator", "--tag", "etl"});
        onHost("for lane in load report; do stillgreen lane add $lane --every 1d --tag etl; done;"
               "stillgreen lane add backup --every 1d;"
               "for lane in load report backup; do stillgreen report $lane success; done");
        server.emplace(host);
    }

    void addToken(const std::string& name, Sandbox::Arguments rights) {
        rights.insert(rights.begin(), {"token", "add", name});
        tokens[name] = qt(host.must(std::move(rights))).trimmed().toStdString();
    }

    void onHost(const std::string& script) const {
        const Finished finished = host.shell("set -e; " + script);
        ASSERT_EQ(finished.status, 0) << finished.err;
    }

    void connectTo(const std::string& url, const std::string& token) {
        window.showPage(PageId::Welcome);
        MainWindow::settle();
        fill("Server's URL", url);
        fill("Token", token);
        click("Connect");
    }

    void connectAs(const std::string& name) { connectTo(server->url(), tokens.at(name)); }

    std::string offeredIn(const QString& menu) const {
        QStringList texts;
        for (const QAction* title : window.menuBar()->actions())
            if (title->isVisible() && title->iconText() == menu)
                for (const QAction* action : title->menu()->actions())
                    if (action->isVisible() && !action->isSeparator())
                        texts << action->iconText().remove("…");
        return texts.join(", ").toStdString();
    }

    std::string answer() { return label("Governed answer"); }
};

TEST_F(OnServer, FollowsAndActsUnderTheTokensName) {
    connectAs("operator");
    EXPECT_EQ(label("You"), "You are operator, with the role operator for all lanes");
    EXPECT_EQ(keysIn("Lanes"), "backup load report");
    onHost("stillgreen report load failed");
    ASSERT_TRUE(soon([&] { return keysIn("Lanes") == "load backup report"; }));

    window.lead(Subject::lane("load"));
    MainWindow::settle();
    click("Pause…");
    press("Return");
    EXPECT_EQ(host.ask({"activity"}, {"/activity/0/by", "/activity/0/action"}), "operator pause");
    click("Undo");
    EXPECT_EQ(host.ask({"status", "--lane", "load"}, {"/lanes/0/reason"}), "failed");
    EXPECT_FALSE(box.has("l.db"));
}

TEST_F(OnServer, KeepsItsTokenAsLoginDoes) {
    connectAs("viewer");
    EXPECT_EQ(findLogin(server->url()).value_or(""), tokens["viewer"]);
    ASSERT_EQ(preferences.recent(), QList<QStringList>{{qt(server->url())}});
    openSample();
    window.open(preferences.recent().front());
    MainWindow::settle();
    EXPECT_THAT(label("You"), HasSubstr("You are viewer"));
}

TEST_F(OnServer, HidesWhatTheRoleCannotDo) {
    connectAs("viewer");
    EXPECT_EQ(offeredIn("Lanes") + offeredIn("Set up"), "");
    EXPECT_THROW(find("Pause…"), std::runtime_error);
    connectAs("operator");
    EXPECT_EQ(
        offeredIn("Lanes"),
        "Undo, Acknowledge, Take back the acknowledgement, Add a note, Close the hung run, Pause, Resume");
    EXPECT_EQ(offeredIn("Set up"), "");
    connectAs("editor");
    EXPECT_THAT(offeredIn("Lanes"), testing::EndsWith("Tag, Edit, Retire"));
    EXPECT_EQ(offeredIn("Set up"), "Add a lane, Import");
    openSample();
    EXPECT_THAT(offeredIn("Set up"), HasSubstr("Add a source"));
}

TEST_F(OnServer, AnEditorAddsLanesAndImportsLocalFiles) {
    connectAs("editor");
    command("Add a lane");
    fill("Id", "fresh");
    fill("Every", "1h");
    click("Add");
    EXPECT_THAT(plainText("Text"), HasSubstr("stillgreen run fresh --server " + server->url() + " -- "));
    click("Close");
    box.write("runs.jsonl",
              eventLine(stillgreen::Run{.lane = "imported", .endedAt = clockNow() - 1h}) + '\n');
    answerDialog("Ctrl+I", box.path("runs.jsonl"));
    click("Import");
    EXPECT_EQ(host.ask({"lane", "list"}, {"/lanes/*/id"}), "backup fresh imported load report");
    EXPECT_THAT(keysIn("Lanes"), HasSubstr("imported"));
}

TEST_F(OnServer, OnlyAnAdminIsOfferedToApprove) {
    onHost("stillgreen report backup failed; stillgreen decide prune 'Prune them' --on lane:load;"
           "stillgreen guard lane:backup --policy require-approval -- true || true");
    connectAs("editor");
    press("Ctrl+5");
    EXPECT_EQ(keysIn("Decisions"), "prune");
    EXPECT_THROW(find("Approve…"), std::runtime_error);
    connectAs("admin");
    press("Ctrl+5");
    click("Approve…");
    click("Approve");
    EXPECT_TRUE(session.approvals().pending.empty());
    press("Ctrl+6");
    EXPECT_THAT(label("Chain"), HasSubstr("The chain verifies"));
}

TEST_F(OnServer, ReplaysAndSearchesItsHistory) {
    const Instant failedAt = clockNow() - 30 * 24h;
    onHost("stillgreen report old failed --at " + formatInstant(failedAt) +
           "; stillgreen report old success --at " + formatInstant(failedAt + 1h));
    connectAs("viewer");
    EXPECT_LT(session.timeline()->readFrom, clockNow() - openingReach);
    session.showInstant(failedAt + 1min);
    MainWindow::settle();
    EXPECT_EQ(session.status()->assessment.lane("old")->reason, Reason::Failed);
    session.endReplay();
    window.showPage(PageId::Evidence);
    window.evidence().setQuery("old failed");
    MainWindow::settle();
    EXPECT_THAT(textIn(window.evidence()), HasSubstr("old"));
}

TEST_F(OnServer, IsNeverGreenWhileTheServerIsAway) {
    connectAs("viewer");
    const std::string green = answer();
    server->process().signal(SIGSTOP);
    EXPECT_TRUE(becomes("Cannot be verified"));
    server->process().signal(SIGCONT);
    EXPECT_TRUE(becomes(green));

    const std::string address = "127.0.0.1:" + std::to_string(server->port());
    server->process().signal(SIGTERM);
    server->process().wait();
    EXPECT_TRUE(becomes("Cannot be verified"));
    onHost("stillgreen report report failed");
    server.emplace(host, Sandbox::Arguments{"--listen", address});
    EXPECT_TRUE(
        soon([&] { return !session.lost() && session.timeline()->readFrom < clockNow() - openingReach; }));
    EXPECT_EQ(keysIn("Lanes"), "report backup load");
}

TEST_F(OnServer, ARevokedTokenEndsTheAnswer) {
    connectAs("viewer");
    onHost("stillgreen token revoke viewer");
    ASSERT_TRUE(becomes("Cannot be verified"));
    EXPECT_THAT(textIn(find("Lost evidence")), HasSubstr("does not accept this token"));
    MainWindow::settle();
    click("Type a token");
    type(tokens["operator"].c_str());
    press("Return");
    EXPECT_THAT(label("You"), HasSubstr("You are operator"));
    EXPECT_FALSE(session.lost());
}

TEST_F(OnServer, ALaneLeavesANarrowTokensWindowWithItsTag) {
    connectAs("narrow");
    EXPECT_EQ(keysIn("Lanes"), "load report");
    onHost("stillgreen lane set report --remove-tag etl");
    EXPECT_TRUE(soon([&] { return keysIn("Lanes") == "load"; }));
    onHost("stillgreen report load failed");
    press("Ctrl+2");
    ASSERT_TRUE(soon([&] { return !keysIn("Incident list").empty(); }));
    EXPECT_EQ(cell("Incident list", keysIn("Incident list"), 3), "not known");
    window.lead(Subject::lane("load"));
    window.lane().showTab(LaneTab::Graph);
    MainWindow::settle();
    EXPECT_THAT(textIn(window.lane()), HasSubstr("only its own lanes"));
    press("Ctrl+6");
    EXPECT_THAT(textIn(window), HasSubstr("cannot read decisions or the audit"));
}

TEST_F(OnServer, ANarrowFollowerMovesPastWhatItCannotSeeOnOneConnection) {
    harness::SlowLink link(server->port(), 0ms);
    const ServerClient client({.url = link.url(), .token = tokens["narrow"]}, {}, {});
    Follower follower(client.ledger());
    const Instant from = clockNow();
    ASSERT_TRUE(follower.catchUp(from, clockNow()));
    const std::optional<Sequence> before = follower.position().sequence;
    onHost("stillgreen report backup failed");
    link.takeTraffic();
    EXPECT_TRUE(orRefuse(follower.catchUp(from, clockNow())).feed.isEmpty());
    EXPECT_GT(follower.position().sequence, before);
    EXPECT_EQ(link.takeTraffic().connections, 0);

    // A request that could be a write never uses a kept connection, on which it might be sent twice.
    ASSERT_TRUE(client.whoAmI());
    ASSERT_TRUE(client.whoAmI());
    EXPECT_EQ(link.takeTraffic().connections, 2);
}

TEST_F(OnServer, SaysWhyItCannotBeOpened) {
    const auto refusalOf = [&](const std::string& url, const std::string& token) {
        connectTo(url, token);
        EXPECT_EQ(findLogin(url).value_or(""), "");
        return textIn(find("Problem"));
    };
    EXPECT_THAT(refusalOf(server->url(), ""), HasSubstr("needs a token"));
    EXPECT_THAT(refusalOf(server->url(), "wrong"), HasSubstr("does not accept this token"));
    EXPECT_THAT(refusalOf(server->url("/v1/old"), tokens["viewer"]), HasSubstr("earlier release"));
    EXPECT_THAT(refusalOf("green", "any"), HasSubstr("an HTTP or HTTPS URL"));
    // This is refused before any connection is made.
    EXPECT_THAT(refusalOf("http://green.invalid", "any"), HasSubstr("without TLS"));
    EXPECT_TRUE(preferences.recent().empty());
}

TEST(ConsoleStart, TakesAServerFromAnArgumentOrTheEnvironment) {
    const auto opened = [](QStringList arguments) {
        arguments.prepend("stillgreen-console");
        const Result<Start> start = parseStart(arguments);
        return start ? start->origin->names.front() : start.error().message;
    };
    qputenv("STILLGREEN_SERVER", "https://usual.invalid");
    EXPECT_EQ(opened({}), "https://usual.invalid");
    EXPECT_EQ(opened({"--server=https://other.invalid", "--insecure", "--ca-file=ca.pem"}),
              "https://other.invalid");
    EXPECT_EQ(opened({"--server=https://usual.invalid", "snapshot.json"}), "snapshot.json");
    EXPECT_EQ(opened({"--db=own.db"}), "own.db");
    EXPECT_EQ(opened({"--server=own.db"}), "a server is named by an HTTP or HTTPS URL");
    EXPECT_EQ(opened({"--server=https://other.invalid", "--db=own.db"}),
              "--db and --server do not go together");
    qunsetenv("STILLGREEN_SERVER");
}

} // namespace
} // namespace stillgreen::ui
