#include "tests/ui/console.h"
#include "ui/pages/lane_page.h"
#include "ui/pages/overview_page.h"
#include "ui/timeline/timeline_table.h"

#include <QClipboard>
#include <QTextBlock>
#include <QTextBrowser>

namespace stillgreen::ui {
namespace {

struct Diagnosis : Console {
    void SetUp() override {
        Console::SetUp();
        window.resize(1380, 840);
        openSample();
    }

    void openTab(const char* lane, LaneTab tab) {
        window.lead(Subject::lane(lane));
        window.lane().showTab(tab);
        MainWindow::settle();
    }
};

TEST_F(Diagnosis, ARunOnTheTimelineOpensByClickOrByKeyAndBackReturns) {
    TimelineTable& table = window.overview().timeline();
    table.select("warehouse-load");
    const QPoint failure(qRound(table.frame().scale.xOf(at("2026-07-26T04:10Z"))),
                         table.visualRect(table.currentIndex()).center().y());
    QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, failure);
    EXPECT_EQ(label("Run"), "2026-07-26 04:00:13 UTC · failed");
    EXPECT_THAT(plainText("Run's output"), HasSubstr("no space left"));
    press("Alt+Left");
    EXPECT_EQ(table.currentKey(), "warehouse-load");
    press("Left");
    press("Left");
    press("Return");
    EXPECT_THAT(label("Run"), testing::ContainsRegex("^2026-07-27 04:00.*succeeded"));
}

TEST_F(Diagnosis, OutputIsColouredSearchedCopiedAndComparedWithTheLastGoodRun) {
    openTab("docs-build", LaneTab::Runs);
    QTextCursor error = find<QPlainTextEdit>("Run's output").document()->find("error");
    EXPECT_TRUE(error.charFormat().foreground().color() == tokens().bad);
    press("Ctrl+F");
    type("UPGRAD");
    EXPECT_EQ(label("Matches in the output"), "3 found");
    click("Copy");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("\nerror: broken link"));
    click("Compare with last good");
    EXPECT_THAT(plainText("Run's output"),
                testing::AllOf(HasSubstr("  checking links\n"), HasSubstr("- published\n"),
                               HasSubstr("+ not publishing\n")));
    click("Last good run");
    EXPECT_THAT(label("Run"), testing::StartsWith("2026-07-27 08:15"));
}

TEST_F(Diagnosis, PlotsHaveTheirThresholdsAndLeadToRuns) {
    openTab("nightly-export", LaneTab::Plots);
    EXPECT_EQ(find("Plot of duration").accessibleName().toStdString(),
              "Plot of duration, 7 runs, limit of 1 h");
    EXPECT_EQ(find("Plot of rows").accessibleName().toStdString(),
              "Plot of rows, 7 runs, requires rows >= 30000");
    click("1d");
    EXPECT_THAT(find("Plot of rows").accessibleName().toStdString(), HasSubstr("1 run,"));
    find("Plot of rows").setFocus();
    press("Return");
    EXPECT_EQ(plainText("Run's output"), "uploaded 48,210 orders");
}

TEST_F(Diagnosis, TheGraphLeadsThroughDecisionsToAGuardedAction) {
    openTab("docs-build", LaneTab::Graph);
    EXPECT_THAT(
        find("Graph").accessibleDescription().toStdString(),
        testing::AllOf(HasSubstr("Cache Warmer rests on Docs Build, which is broken."),
                       HasSubstr("./archive-wiki.sh --all rests on retire-the-wiki, which is broken.")));
    click("Cache Warmer");
    EXPECT_EQ(label("Lane"), "Cache Warmer");
    press("Alt+Left");
    click("retire-the-wiki");
    EXPECT_TRUE(window.page() == PageId::Decisions);
    openTab("offsite-copy", LaneTab::Graph);
    EXPECT_EQ(find("Graph").accessibleDescription().toStdString(), "Offsite Copy rests on Database Backup.");
}

TEST_F(Diagnosis, TheRunsIncludeOneThatHangsAndOneThatWasMissed) {
    openTab("search-index", LaneTab::Runs);
    EXPECT_THAT(label("Run"), testing::StartsWith("2026-07-28 06:00:14 UTC · hung for 3 h "));
    openTab("db-backup", LaneTab::Runs);
    EXPECT_EQ(cell("Runs", "due 2026-07-24T00:00:00Z", 0), "24 Jul 00:00 | missed");
}

TEST_F(Diagnosis, EachHostHasARow) {
    openTab("log-rotation", LaneTab::Hosts);
    EXPECT_EQ(keysIn("Hosts"), "web-3 web-1 web-2");
    find("Hosts").setFocus();
    press("Return");
    EXPECT_THAT(plainText("Run's output"), HasSubstr("read-only file system"));
}

TEST_F(Diagnosis, TheRunbookIsRenderedWithItsAge) {
    openTab("search-index", LaneTab::Runbook);
    EXPECT_THAT(label("Runbook's age"), HasSubstr("past review since 6 May"));
    EXPECT_EQ(find<QTextBrowser>("Runbook's text").document()->firstBlock().blockFormat().headingLevel(), 1);
}

TEST_F(Diagnosis, APresetSetsTheTimeInView) {
    click("6h");
    const Span view = window.overview().timeline().frame().scale.view;
    EXPECT_EQ(view.from, session.status()->times.asOf - 6h);
}

} // namespace
} // namespace stillgreen::ui
