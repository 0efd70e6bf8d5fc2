#include "core/base/text.h"
#include "evals/harness/web_server.h"
#include "tests/ui/console.h"
#include "ui/pages/welcome_page.h"
#include "ui/shell/status_line.h"

#include <filesystem>

namespace stillgreen::ui {
namespace {

TEST_F(Console, AddsALaneWithItsDueTimesInViewAndThenEditsIt) {
    click("Add a lane…");
    type("backup");
    fill("Zone", "Europe/Berlin");
    fill("Cron", "0 25 * * *");
    EXPECT_THAT(label("Refusal"), testing::StartsWith("Cron: "));
    fill("Cron", "30 2 1,15 * *");
    EXPECT_THAT(plainText("Reply"), HasSubstr("-15T02:30"));
    fill("Tags", "db, night");
    fill("Grace", "1h");
    click("Add");
    EXPECT_THAT(plainText("Text"),
                testing::MatchesRegex(
                    "30 2 1,15 \\* \\* /.*/stillgreen run backup --db /.*/l.db -- /path/to/your-job"));
    click("Close");
    EXPECT_EQ(keysIn("Lanes"), "backup");

    press("F2");
    EXPECT_EQ(find<QLineEdit>("Tags").text().toStdString(), "db, night");
    fill("Owner", "Ana");
    click("Save");
    EXPECT_EQ(label("Message"), "Changed backup: set owner.");
    EXPECT_THAT(box.must({"lane", "export"}),
                testing::AllOf(HasSubstr("30 2 1,15 * *"), HasSubstr("Europe/Berlin"), HasSubstr("Ana"),
                               HasSubstr("1h")));
}

TEST_F(Console, AddsALaneWithARecurrenceAndHolidays) {
    box.must({"apply", box.write("lanes.yaml", "holidays: {bank: [2099-06-01]}")});
    click("Add a lane…");
    type("sprint");
    fill("Zone", "UTC");
    fill("Rrule", "DTSTART:20990601T090000 RRULE:FREQ=WEEKLY;INTERVAL=2");
    fill("Holidays", "bank");
    fill("On holiday", "next");
    EXPECT_THAT(plainText("Reply"),
                testing::AllOf(HasSubstr("2099-06-02T09:00"), HasSubstr("2099-06-15T09:00")));
    click("Add");
    EXPECT_THAT(box.must({"lane", "export"}),
                testing::AllOf(HasSubstr("INTERVAL=2"), HasSubstr("onHoliday: next")));
}

TEST_F(Console, TestsAndAddsASourceAndThenPollsItHere) {
    harness::WebServer web;
    web.put("/runs", {"", 500});
    window.statusLine().serveOwnLedger();
    click("Add a source…");
    choose("Kind", "http");
    fill("URL", web.url("/runs"));
    fill("Token", "s3cret");
    click("Add");
    EXPECT_THAT(label("Refusal"), HasSubstr("a trial poll failed"));
    web.put("/runs", {"lane,outcome,endedAt\nexport,success," + formatInstant(clockNow() - 1min) + '\n'});
    click("Test");
    EXPECT_THAT(web.takeRequests().back(), HasSubstr("Bearer s3cret"));
    EXPECT_FALSE(box.has(".config/stillgreen/config.yaml"));
    click("Add");
    EXPECT_EQ(keysIn("Lanes"), "export source/http");
    EXPECT_EQ(label("Polling"), "Polling 1 source here");
    EXPECT_EQ(label("Sending"), "No channel, so nobody is told");
}

TEST_F(Console, AsksBeforeItQuitsOnlyWhileItIsTheOnlySender) {
    box.configure("channels: {ops: {kind: command, run: 'true'}}");
    window.statusLine().serveOwnLedger();
    openLedger("stillgreen report job success");
    ASSERT_TRUE(soon([&] { return label("Sending") == "Sending here"; }));

    std::string asked;
    QTimer::singleShot(0, &window, [&] {
        asked = textIn(*QApplication::activeModalWidget());
        QTest::mouseClick(&find("Keep sending"), Qt::LeftButton);
    });
    EXPECT_FALSE(window.close());
    EXPECT_THAT(asked, HasSubstr("This console is the only sender to ops."));

    const harness::Process server(box.launch({"serve", "--listen", "127.0.0.1:0"}));
    ASSERT_TRUE(soon([&] { return window.statusLine().channelsSentOnlyHere().empty(); }));
    EXPECT_TRUE(window.close());
}

TEST_F(Console, TestsAndAddsAChannelAndSaysWhoSends) {
    harness::WebServer web;
    web.put("/hook", {});
    openLedger("stillgreen report job success");
    EXPECT_EQ(label("Sending"), "Nobody is sending");
    command("add a channel");
    choose("Kind", "webhook");
    fill("URL", web.url("/hook"));
    click("Test");
    EXPECT_THAT(plainText("Reply"), HasSubstr("webhook accepted the sample"));
    click("Add");
    EXPECT_EQ(box.run({"notify", "--test", "webhook"}).status, 0);

    const harness::Process server(box.launch({"serve", "--listen", "127.0.0.1:0"}));
    EXPECT_TRUE(soon([&] { return label("Sending") == "Sending elsewhere"; }));
}

TEST_F(Console, ImportsAfterAPreviewThatStoresNothing) {
    answerDialog("Ctrl+I", box.write("runs.csv", "Task;Result;End\nbackup;Error;2026-07-03 02:00\n"));
    EXPECT_THAT(label("Refusal"), HasSubstr("has no zone"));
    fill("Zone", "Asia/Tokyo");
    EXPECT_THAT(plainText("Reply"), HasSubstr("1 run"));
    EXPECT_FALSE(box.has("l.db"));
    click("Import");
    EXPECT_EQ(keysIn("Lanes"), "backup");
    EXPECT_EQ(box.ask({"runs"}, {"/runs/0/endedAt"}), "2026-07-02T17:00:00Z");
}

TEST_F(Console, AsksForAnEncodingAndShowsTheNamesInEach) {
    open(box.write("runs.csv", "Task;Result;End\nksi\xEAgowo\x9C\xE6;Error;2026-07-03 02:00\n"));
    click("Choose its encoding…");
    EXPECT_THAT(plainText("Preview"), HasSubstr("ksiêgowoœæ"));
    choose("Encoding", "windows-1255 (Hebrew)");
    EXPECT_THAT(label("Refusal"), HasSubstr("is not windows-1255"));
    EXPECT_FALSE(find("Open").isEnabled());
    choose("Encoding", "windows-1250 (Central European)");
    EXPECT_THAT(plainText("Preview"), HasSubstr("księgowość"));
    click("Open");
    click("They are in UTC");
    EXPECT_EQ(keysIn("Lanes"), "księgowość");
}

TEST_F(Console, ImportsAFileInANamedEncoding) {
    answerDialog("Ctrl+I", box.write("runs.csv", "Task;Result;End\nZ\xFCrich;Error;2026-07-03T02:00Z\n"));
    EXPECT_THAT(label("Refusal"), HasSubstr("not UTF-8"));
    fill("Encoding", "windows-1252");
    EXPECT_THAT(plainText("Reply"), HasSubstr("1 lane"));
    click("Import");
    EXPECT_EQ(keysIn("Lanes"), "Zürich");
}

TEST_F(Console, OffersTheJobsThatWereDiscoveredAndWrapsThemOnlyWhenToldTo) {
    const std::string crontab = "0 2 * * * /opt/backup.sh\n";
    box.write("crontab.txt", crontab);
    std::filesystem::permissions(
        box.write("bin/crontab", "#!/bin/sh\n[ \"$1\" = -l ] && cat ~/crontab.txt || cat > ~/crontab.txt\n"),
        std::filesystem::perms::owner_all);
    box.write("root/etc/crontab", "0 3 * * * root /opt/rotate.sh\n");
    const QByteArray path = qgetenv("PATH");
    qputenv("PATH", (box.path("bin") + ":/usr/bin:/bin").c_str());
    window.welcome().discover(box.path("root"));
    MainWindow::settle();
    EXPECT_THAT(plainText("Found"), testing::AllOf(HasSubstr("backup"), Not(HasSubstr("stillgreen "))));
    click("Watch these jobs…");
    EXPECT_THAT(plainText("Reply"), testing::ContainsRegex("\\+ 0 2 \\* \\* \\* [^ ]*/stillgreen run "));
    EXPECT_EQ(box.read("crontab.txt"), crontab);
    click("Watch");
    EXPECT_THAT(box.read("crontab.txt"), HasSubstr("/stillgreen run "));
    EXPECT_THAT(plainText("Reply"),
                testing::ContainsRegex(
                    "Watched.*backup-[0-9a-f]*, in your crontab.*Not watched.*/etc/crontab: 1 job"));
    EXPECT_THAT(plainText("Reply"), Not(HasSubstr("`stillgreen")));
    EXPECT_THAT(box.ask({"status"}, {"/lanes/*/id"}), testing::StartsWith("backup"));
    click("Undo");
    EXPECT_EQ(box.read("crontab.txt"), crontab);
    EXPECT_EQ(keysIn("Lanes"), "");
    qputenv("PATH", path);
}

TEST_F(Console, OpeningALedgerThatIsNotThereYetLeadsOn) {
    click("Open my ledger");
    EXPECT_THAT(label("No ledger yet"), testing::StartsWith("You have no ledger yet."));
    EXPECT_THROW(find("Problem"), std::runtime_error);
    open(box.path("mistyped.db"));
    EXPECT_THAT(textIn(find("Problem")), HasSubstr("could not be opened"));
}

TEST_F(Console, AFailingChannelIsTestedReadMendedAndRemovedAndItsBannerGoes) {
    harness::WebServer web;
    web.put("/good", {});
    web.put("/bad", {"no such hook", 404});
    box.configure("channels:\n  ops: # the rota\n    kind: webhook\n    url: " + web.url("/bad") +
                  "\n    timeout: 5s\n"
                  "routes: [{to: ops, wait: 0s}]\n");
    window.statusLine().serveOwnLedger();
    openLedger("stillgreen report job failed");
    ASSERT_TRUE(soon([&] { return contains(textIn(window), "sending to the channel ops is failing"); }));
    EXPECT_THAT(textIn(find("Service's trouble")), Not(HasSubstr("stillgreen ")));
    MainWindow::settle();
    click("Show the channels and sources");
    EXPECT_TRUE(soon([&] { return contains(plainText("Log"), "404"); }));
    click("Test");
    EXPECT_EQ(label("Trial"), "The test failed.");

    click("Edit…");
    EXPECT_EQ(find<QLineEdit>("URL").echoMode(), QLineEdit::PasswordEchoOnEdit);
    fill("URL", web.url("/good"));
    fill("Timeout", "");
    click("Save");
    EXPECT_THAT(box.read(".config/stillgreen/config.yaml"),
                testing::AllOf(HasSubstr("# the rota"), HasSubstr("/good"), Not(HasSubstr("timeout"))));
    EXPECT_TRUE(soon([&] { return !contains(textIn(window), "Polling or sending needs attention"); }));

    click("Remove…");
    click("Remove");
    EXPECT_THAT(label("Refusal"), HasSubstr("out of that route"));
    box.configure("channels: {ops: {kind: command, run: 'true'}}");
    click("Remove");
    EXPECT_EQ(keysIn("Channels and sources"), "");
}

TEST_F(Console, RemovingAFailingSourceEndsItsBannerAndItsLane) {
    box.configure("sources: {jobs: {kind: command, run: [sh, -c, 'echo no route >&2; exit 1']}}");
    window.statusLine().serveOwnLedger();
    openLedger("stillgreen report job success");
    ASSERT_TRUE(soon([&] { return contains(textIn(window), "a poll of the source jobs failed"); }));
    MainWindow::settle();
    click("Show the channels and sources");
    EXPECT_THAT(cell("Channels and sources", "source/jobs", 2), testing::StartsWith("failed"));
    EXPECT_THAT(plainText("Log"), HasSubstr("no route"));
    click("Remove…");
    click("Remove");
    EXPECT_TRUE(soon([&] { return !contains(textIn(window), "Polling or sending needs attention"); }));
    EXPECT_EQ(box.ask({"status"}, {"/lanes/*/id"}), "job");
}

} // namespace
} // namespace stillgreen::ui
