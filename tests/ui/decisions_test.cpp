#include "core/base/folders.h"
#include "evals/harness/database.h"
#include "evals/harness/web_server.h"
#include "tests/ui/console.h"

namespace stillgreen::ui {
namespace {

TEST_F(Console, ALanesInspectorLeadsToTheDecisionsOnItAndThePathIsDrawn) {
    openLedger("stillgreen report backup success; stillgreen decide prune 'Backups are good' --on backup; "
               "stillgreen decide shrink x --on prune;"
               "stillgreen decide fine x --on $(stillgreen fact add a b c --json | jq -r .id); stillgreen "
               "report backup failed");
    EXPECT_THAT(textIn(find("Decisions on this lane")), HasSubstr("prune\nBackups are good"));
    QTest::mouseClick(find("Decisions on this lane").findChildren<QLabel*>().at(1), Qt::LeftButton);
    MainWindow::settle();
    EXPECT_EQ(label("Staleness"), "2 of 3 decisions are stale");
    EXPECT_EQ(keysIn("Decisions"), "prune shrink fine");
    press("Down");
    EXPECT_THAT(textIn(find("Decision")),
                testing::AllOf(HasSubstr("for this decision: retire it"), HasSubstr("healthy → failed")));
    EXPECT_EQ(find("Paths").accessibleDescription().toStdString(),
              "shrink rests on prune, which is broken. prune rests on backup, which is broken.");

    box.shell("rm l.db");
    EXPECT_TRUE(QTest::qWaitFor([&] { return label("Staleness") == "Cannot be verified"; }, 30'000));
    EXPECT_EQ(keysIn("Decisions"), "");
}

TEST_F(Console, ProbesOnlyOnRecheckAndGrantsAnApproval) {
    harness::WebServer web;
    web.put("/quote", {"90"});
    box.must({"decide", "order", "x", "--on", web.url("/quote"), "--db", "l.db"});
    web.put("/quote", {"118"});
    const std::string guard = "stillgreen guard order --db l.db --policy require-approval -- true";
    openLedger("true");
    web.takeRequests();
    press("Ctrl+5");
    EXPECT_EQ(label("Staleness"), "1 of 1 decision cannot be verified");
    EXPECT_THAT(textIn(find("Decision")), HasSubstr("it was last read at"));
    EXPECT_THAT(web.takeRequests(), IsEmpty());
    click("Re-check");
    EXPECT_EQ(label("Staleness"), "1 of 1 decision is stale");
    EXPECT_THAT(web.takeRequests(), ElementsAre("GET /quote"));

    EXPECT_EQ(box.shell(guard).status, 75);
    EXPECT_TRUE(soon([&] { return !session.approvals().pending.empty(); }));
    MainWindow::settle();
    EXPECT_EQ(label("Waiting approvals"), "1");
    click("Approve…");
    EXPECT_THAT(plainText("Reply"), HasSubstr("true\n\nIt was blocked because"));
    EXPECT_THAT(plainText("Reply"), HasSubstr(" asks to run:\n"));
    click("Approve");
    EXPECT_EQ(box.shell(guard).status, 0);
    press("Ctrl+6");
    EXPECT_THAT(label("Chain"), HasSubstr("The chain verifies"));
    const QAbstractItemModel& rulings = *find<QTableView>("Rulings").model();
    EXPECT_EQ(rulings.index(0, 1).data().toString().toStdString(), "approved by " + userName());
    EXPECT_EQ(rulings.index(1, 1).data().toString().toStdString(), "blocked, then approved by " + userName());
    box.shell("sqlite3 l.db \"DELETE FROM events WHERE body ->> 'number' = 2\"");
    press("Ctrl+5");
    press("Ctrl+6");
    EXPECT_EQ(label("Chain"), "The chain does not verify: entry 2 is missing");
}

TEST_F(Console, DeniesAnApproval) {
    openSample();
    press("Ctrl+5");
    EXPECT_EQ(label("Stale decisions"), "4");
    EXPECT_THAT(label("Why it waits"), HasSubstr("lane:docs-build is not healthy"));
    click("Deny…");
    click("Deny");
    EXPECT_THAT(label("Message"), testing::ContainsRegex("^Denied .*archive-wiki"));
    EXPECT_THROW(find("Waiting approvals"), std::runtime_error);
    window.showPage(PageId::Audit);
    MainWindow::settle();
    EXPECT_THAT(textIn(find("Ruling")), HasSubstr("Denied by " + userName()));
}

TEST_F(Console, RetiresTheDecisionThatIsSelectedInASortedList) {
    openLedger("stillgreen report backup success; for each in a b c; do stillgreen decide $each x --on "
               "lane:backup; done;"
               "stillgreen report backup failed");
    window.showPage(PageId::Decisions);
    MainWindow::settle();
    sortBy("Decisions", 0);
    sortBy("Decisions", 0);
    EXPECT_EQ(keysIn("Decisions"), "c b a");
    find<QTableView>("Decisions").setFocus();
    press("Home");
    EXPECT_THAT(textIn(find("Decision")), testing::StartsWith("c\n"));
    click("Retire…");
    click("Retire");
    EXPECT_EQ(keysIn("Decisions"), "b a");
}

TEST_F(Console, ADecisionIsNotCurrentOnceTheGuardHasBlockedOnIt) {
    box.write("config", "1");
    openLedger("stillgreen decide deploy x --on file:config");
    click("Re-check");
    ASSERT_EQ(cell("Decisions", "deploy", 1), "current | 1 premise");
    box.write("config", "2");
    EXPECT_EQ(box.run({"guard", "deploy", "--", "true"}).status, 75);
    EXPECT_TRUE(soon([&] { return label("Staleness") == "1 of 1 decision is stale"; }));
}

TEST_F(Console, FollowsATeamsLedgerThroughARestartAndKeepsItsPasswordToItself) {
    harness::Database database;
    box.environment = {{"STILLGREEN_DB", database.url()}};
    box.must({"report", "backup", "success"});
    open(database.url("postgres", "postgres:hunter"));
    const std::string healthy = label("Governed answer");
    database.crash();
    EXPECT_TRUE(becomes("Cannot be verified"));
    EXPECT_THAT(textIn(window) + window.windowTitle().toStdString(), Not(HasSubstr("hunter")));
    database.start();
    EXPECT_TRUE(becomes(healthy));
    box.must({"report", "backup", "failed"});
    EXPECT_TRUE(becomes("1 of 1 due lane needs attention"));
    EXPECT_EQ(preferences.recent().value(0).value(0).toStdString(), database.url());
}

} // namespace
} // namespace stillgreen::ui
