#include "tests/ui/console.h"
#include "ui/pages/overview_page.h"
#include "ui/shell/tray.h"
#include "ui/timeline/timeline_table.h"
#include "ui/widgets/labels.h"

#include <QClipboard>
#include <QHeaderView>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QScrollBar>

namespace stillgreen::ui {
namespace {

TEST_F(Console, WelcomesWithSamplesThatOpenFromTheKeyboard) {
    EXPECT_THAT(textIn(window), HasSubstr("Connect a first job"));
    // The server's two fields and two buttons come before the first sample.
    for (int step = 0; step < 5; ++step)
        press("Tab");
    press("Return");
    EXPECT_EQ(label("Governed answer"), "5 of 18 due lanes need attention");
}

TEST_F(Console, OpensByDialogAndTracesALaneToItsSource) {
    answerDialog("Ctrl+O", samplePath("stale-dashboard"));
    EXPECT_EQ(label("Naive answer"), "Healthy");
    EXPECT_EQ(label("Governed answer"), "2 of 3 due lanes need attention");
    EXPECT_EQ(keysIn("Lanes"), "docs-build weekly-report nightly-export data-sync");
    EXPECT_THAT(textIn(find("Inspector")),
                testing::ContainsRegex("docs-build-receipt.*stopped at link check.*Docs Build run log"));
    window.overview().setFocus();
    press("Down");
    EXPECT_THAT(textIn(find("Inspector")), HasSubstr("finished but was not published"));
    EXPECT_EQ(preferences.recent().value(0).value(0).toStdString(), samplePath("stale-dashboard"));
}

TEST_F(Console, ARefusedDropShowsItsProblemAndLeavesThePreviousFile) {
    open(samplePath("all-healthy"));
    QMimeData files;
    files.setUrls({QUrl::fromLocalFile(qt(samplePath("self-contradicting")))});
    QDragEnterEvent enter({}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QDropEvent drop({}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &enter);
    QApplication::sendEvent(&window, &drop);
    MainWindow::settle();
    EXPECT_THAT(textIn(find("Problem")), HasSubstr("scenario.receipts.1.outcome"));
    EXPECT_EQ(label("Governed answer"), "All 3 due lanes are healthy");
}

TEST_F(Console, CancelKeepsWhatWasOnShow) {
    open(samplePath("all-healthy"));
    window.open({qt(samplePath("stale-dashboard"))});
    click("Cancel");
    QTest::qWait(200);
    EXPECT_EQ(label("Source"), "all-healthy.json");
}

TEST_F(Console, ReplaysByKeyByDragAndByTyping) {
    open(samplePath("stale-dashboard"));
    EXPECT_EQ(label("Moment"), "AS SAVED");
    press("Ctrl+Left");
    press("Ctrl+Left");
    EXPECT_EQ(session.status()->assessment.asOf, at("08:40"));
    EXPECT_EQ(label("Moment"), "REPLAY");

    TimelineTable& table = window.overview().timeline();
    const auto pointAt = [&](const char* time) {
        return QPoint(qRound(table.frame().scale.xOf(at(time))), 10);
    };
    QWidget* axis = table.horizontalHeader()->viewport();
    QTest::mousePress(axis, Qt::LeftButton, {}, pointAt("08:40"));
    QTest::mouseMove(axis, pointAt("08:10"));
    EXPECT_EQ(label("Governed answer"), "The 1 due lane is healthy");
    EXPECT_EQ(keysIn("Lanes"), "docs-build weekly-report nightly-export data-sync")
        << "rows keep their places under the pointer";
    QTest::mouseRelease(axis, Qt::LeftButton, {}, pointAt("08:10"));
    EXPECT_EQ(keysIn("Lanes"), "nightly-export docs-build weekly-report data-sync");

    press("Ctrl+T");
    type("2026-07-28 07:40");
    press("Return");
    EXPECT_EQ(label("Governed answer"), "No lane is due");
    for (const QWidget* widget : window.overview().findChildren<QWidget*>()) {
        const auto* shape = dynamic_cast<const GlyphView*>(widget);
        EXPECT_TRUE(shape == nullptr || !shape->isVisible() || shape->glyph() != Glyph::Check)
            << "nothing vouches for green";
    }
    press("Esc");
    EXPECT_EQ(session.status()->assessment.asOf, at("09:10"));
}

TEST_F(Console, FiltersAndZooms) {
    open(samplePath("stale-dashboard"));
    const Duration whole = window.overview().timeline().frame().scale.length();
    press("+");
    EXPECT_TRUE(window.overview().timeline().frame().scale.length() == whole / 2);
    click("Only problems");
    EXPECT_EQ(keysIn("Lanes"), "docs-build weekly-report");
    press("Ctrl+F");
    type("WEEK");
    EXPECT_EQ(keysIn("Lanes"), "weekly-report");
}

TEST_F(Console, SearchesAsYouTypeAndShowsWhatFreshnessChanged) {
    open(harness::sourcePath("snapshots/samples/handbook"));
    session.showInstant(at("09:00"));
    type("retention");
    EXPECT_EQ(keysIn("Matches"), "backup-retention backup-retention-2025");
    EXPECT_THAT(label("Remarks"), HasSubstr("outscored the first hit"));
    EXPECT_THAT(textIn(find("Record")),
                testing::ContainsRegex("kept for 90 days.*Audit findings.*policies/backup-retention.md"));
    click("Order by score alone");
    EXPECT_EQ(keysIn("Matches"), "backup-retention-2025 backup-retention");
    click("Valid");
    EXPECT_EQ(keysIn("Matches"), "backup-retention");
}

TEST_F(Console, AReceiptLinksToItsRecord) {
    open(samplePath("stale-dashboard"));
    for (QLabel* each : find("Inspector").findChildren<QLabel*>())
        if (each->text() == "docs-build-receipt")
            QTest::mouseClick(each, Qt::LeftButton);
    MainWindow::settle();
    EXPECT_THAT(textIn(find("Record")), testing::StartsWith("Docs Build run receipt"));
    follow("Record", "docs-build");
    EXPECT_EQ(label("Lane"), "Docs Build");
    press("Alt+Left");
    EXPECT_THAT(textIn(find("Record")), testing::StartsWith("Docs Build run receipt"));
}

TEST_F(Console, ComparesTwoSnapshotsOrTwoInstants) {
    window.open({qt(samplePath("all-healthy")), qt(samplePath("stale-dashboard"))});
    MainWindow::settle();
    EXPECT_EQ(label("Summary"), "2 of 4 lanes changed state.");
    click("This source");
    find<QLineEdit>("Before").setText("2026-07-28 09:00");
    QTest::keyClick(&find("Before"), Qt::Key_Return);
    MainWindow::settle();
    EXPECT_EQ(label("Summary"), "1 of 4 lanes changed state.");
    EXPECT_THAT(keysIn("Comparison"), testing::StartsWith("weekly-report"));
}

TEST_F(Console, ExportsCopiesAndSavesTheInstantShown) {
    open(samplePath("stale-dashboard"));
    press("Ctrl+Left");
    press("Ctrl+E");
    answerDialog("Return", box.path("out.json"));
    EXPECT_EQ(box.ask({"verify", "out.json"}, {"/asOf"}), "2026-07-28T09:05:00Z");
    press("Ctrl+Shift+M");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                testing::StartsWith("## Are all scheduled automations healthy?\n\nAs of 2026-07-28 09:05"));
    answerDialog("Ctrl+Shift+S", box.path("timeline.png"));
    EXPECT_GT(QImage(qt(box.path("timeline.png"))).height(), 380);
}

TEST_F(Console, FollowsALedgerAndTheClockAndKeepsItsPlace) {
    openLedger("for n in $(seq 10 89); do stillgreen report job-$n success; done");
    std::vector<std::string> notices;
    window.tray().notify = [&](const QString& title, const QString& text) {
        notices.push_back((title + ": " + text).toStdString());
    };
    window.tray().setWanted(true);
    TimelineTable& table = window.overview().timeline();
    table.select("job-60");
    press("Shift+Up");
    ASSERT_GT(table.verticalScrollBar()->value(), 0);
    const int place = table.visualRect(table.currentIndex()).top();

    box.run({"report", "job-85", "success", "--valid-for", "2s"});
    EXPECT_TRUE(becomes("1 of 80 due lanes needs attention"));
    EXPECT_EQ(label("Moment"), "● NOW");
    EXPECT_EQ(table.currentKey(), "job-59");
    EXPECT_THAT(table.selectedRows(), ElementsAre(50, 51));
    EXPECT_EQ(table.visualRect(table.currentIndex()).top(), place);
    EXPECT_TRUE(soon([&] { return !notices.empty(); }));
    EXPECT_THAT(notices, ElementsAre("An incident opened: job-85 has only an expired receipt"));
}

TEST_F(Console, ReadsALedgerFurtherBackWhenAskedTo) {
    openLedger("for d in 01 02 03 04 05; do stillgreen report job success --at 2025-03-${d}T10:00Z; done");
    session.showInstant(at("2025-03-01T12:00Z"));
    MainWindow::settle();
    EXPECT_EQ(label("Governed answer"), "The 1 due lane is healthy");
    EXPECT_EQ(session.status()->assessment.asOf, at("2025-03-01T12:00Z"));
}

TEST_F(Console, StopsShowingGreenWhenItsFileCanNoLongerBeRead) {
    open(box.write("live.json", sampleText("all-healthy")));
    box.write("live.json", "{");
    EXPECT_TRUE(becomes("Cannot be verified"));
    press("Ctrl+7");
    EXPECT_THAT(textIn(window), testing::AllOf(HasSubstr("AFTER"), Not(HasSubstr("are healthy"))));
    press("Ctrl+1");
    box.write("live.json", sampleText("stale-dashboard"));
    EXPECT_TRUE(becomes("2 of 3 due lanes need attention"));
}

TEST_F(Console, UsersTextStaysTextAndCannotWidenTheWindow) {
    const std::string name = "<b>שלום</b> " + std::string(500, 'W');
    open(box.write("odd.jsonl", eventLine(Declaration{"job", at("00:00"), {.label = name}})));
    EXPECT_THAT(textIn(find("Inspector")), HasSubstr("<b>שלום</b>"));
    EXPECT_LE(window.minimumSizeHint().width(), MainWindow::usual.width());
    for (const QLabel* each : window.centralWidget()->findChildren<QLabel*>())
        EXPECT_EQ(each->textFormat(), Qt::PlainText);
    EXPECT_THAT(find<QTableView>("Lanes").model()->index(0, 0).data(Qt::ToolTipRole).toString().toStdString(),
                HasSubstr("&lt;b&gt;"));
    EXPECT_TRUE(isWebUrl("https://example.com/log"));
    EXPECT_FALSE(isWebUrl("file:///etc/passwd") || isWebUrl("javascript:alert(1)"));
}

TEST_F(Console, OpensATableWithAStatusPageAndAsksWhatIsAmbiguous) {
    window.open({qt(box.write("runs.csv", "Task;Result;End\nbackup;Error;03/07/2026 02:00\n")),
                 qt(box.write("page.json", R"({"status":{"indicator":"none"}})"))});
    MainWindow::settle();
    click("The day comes first");
    click("They are in UTC");
    EXPECT_EQ(label("Naive answer"), "Healthy");
    EXPECT_EQ(label("Governed answer"), "1 of 1 due lane needs attention");
    click("Read as");
    EXPECT_THAT(plainText("Text"), HasSubstr("with 1 lane and 1 run"));
}

TEST_F(Console, RemembersItsTheme) {
    press("Ctrl+Shift+D");
    EXPECT_EQ(preferences.theme(), Theme::Dark);
    EXPECT_LT(window.grab().toImage().pixelColor(5, 300).lightness(), 64);
    press("Ctrl+Shift+D");
}

TEST(ConsoleProgram, DrawsEveryPageWithNoDisplayAndLeavesNoTrace) {
    const Sandbox box;
    for (const std::string_view page : allNames<PageId>) {
        const std::string name(page);
        const Finished drawn = box.shell("page=" + name +
                                         "; stillgreen-console --sample fleet --size 900x480 --theme dark "
                                         "--screenshot $page.png --page $page");
        EXPECT_EQ(drawn.status, 0) << drawn.err;
        EXPECT_TRUE(QImage(qt(box.path(name + ".png"))).size() == MainWindow::smallest);
    }
    EXPECT_EQ(box.shell("sha256sum *.png | cut -c1-64 | sort -u | wc -l").out,
              std::to_string(allNames<PageId>.size()) + '\n');
    EXPECT_FALSE(box.has(".config/stillgreen"));
    EXPECT_EQ(box.shell("stillgreen-console absent.json --screenshot refused.png").status, 2);
    EXPECT_THAT(box.shell("stillgreen-console --page audti --screenshot x.png").err,
                HasSubstr("expected one of overview, incidents"));
}

} // namespace
} // namespace stillgreen::ui
