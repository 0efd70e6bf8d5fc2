#include "tests/ui/console.h"
#include "ui/pages/overview_page.h"
#include "ui/theme/glyphs.h"
#include "ui/timeline/timeline_table.h"

#include <QHeaderView>
#include <QScreen>

namespace stillgreen::ui {
namespace {

/// Whether any pixel is the green of a healthy lane.
bool hasGreen(QWidget& widget) {
    const QImage picture = widget.grab().toImage();
    for (int y = 0; y < picture.height(); ++y)
        for (int x = 0; x < picture.width(); ++x)
            if (const QColor pixel = picture.pixelColor(x, y);
                pixel.green() > pixel.red() + 45 && pixel.green() > pixel.blue() + 30)
                return true;
    return false;
}

Glyph glyphOfWindow(const QWidget& window) {
    for (const Glyph glyph : {Glyph::Check, Glyph::Cross, Glyph::Warning})
        if (window.windowIcon().pixmap(32).toImage() == iconOf(glyph).pixmap(32).toImage())
            return glyph;
    return Glyph::Unknown;
}

TEST_F(Console, NoClickStartsAReplay) {
    openSample();
    TimelineTable& table = window.overview().timeline();
    for (QWidget* target : {table.horizontalHeader()->viewport(), table.viewport()}) {
        QTest::mouseClick(target, Qt::LeftButton, {}, {qRound(table.frame().scale.left) + 60, 10});
        EXPECT_TRUE(session.moment() == Session::Moment::Now);
    }
}

TEST_F(Console, AReplayHasNoGreenKeepsThePresentInViewAndEndsWithEscape) {
    openSample();
    ASSERT_TRUE(hasGreen(window));
    press("Ctrl+T");
    type("2026-07-23 12:00");
    press("Return");
    EXPECT_THAT(label("Governed answer"), testing::ContainsRegex("^All .* are healthy"));
    EXPECT_EQ(label("Present answer"), "Now: 5 of 18 due lanes need attention");
    EXPECT_THAT(window.windowTitle().toStdString(), testing::StartsWith("attention"));
    EXPECT_TRUE(glyphOfWindow(window) == Glyph::Cross);
    for (const PageId page : {PageId::Lane, PageId::Evidence, PageId::Decisions, PageId::Audit,
                              PageId::Compare, PageId::Overview}) {
        window.showPage(page);
        MainWindow::settle();
        EXPECT_FALSE(hasGreen(window)) << nameOf(page);
    }
    press("Esc");
    EXPECT_EQ(label("Governed answer"), "5 of 18 due lanes need attention");
    EXPECT_TRUE(hasGreen(window));
}

TEST_F(Console, ALargeFleetsVerdictsFollowTheCursorButNeverOutliveTheReplay) {
    std::string events;
    const Instant now = clockNow();
    for (int lane = 0; lane < 1100; ++lane)
        for (const auto& [age, outcome] : {std::pair{2h, Outcome::Success}, {1h, Outcome::Failed}})
            events += eventLine(stillgreen::Run{
                          .lane = std::to_string(lane), .endedAt = now - age, .outcome = outcome}) +
                      '\n';
    open(box.write("events.jsonl", events));
    session.showInstant(now - 90min);
    EXPECT_EQ(window.overview().timeline().frame().cursor, now - 90min);
    MainWindow::settle();
    EXPECT_EQ(label("Governed answer"), "All 1100 due lanes are healthy");
    session.showInstant(now - 80min);
    session.endReplay();
    MainWindow::settle();
    EXPECT_EQ(label("Governed answer"), "1100 of 1100 due lanes need attention");
}

TEST_F(Console, NoLaneStaysGreenOnceItsLedgerIsLost) {
    openLedger("stillgreen report job success");
    box.shell("rm l.db");
    EXPECT_TRUE(becomes("Cannot be verified"));
    EXPECT_FALSE(hasGreen(window));
}

TEST_F(Console, TheExportDialogOffersTheSelectionTheSpanAndLeavingOutOutput) {
    openLedger("stillgreen report fine success; stillgreen lane add job --tag etl --every 1h; "
               "stillgreen run job -- sh -c 'echo zeppelin; exit 1' || true; stillgreen lane pause job");
    press("Ctrl+E");
    choose("Lanes", "Tagged etl (1 lane)");
    choose("History", "The last 7 days");
    find<QAbstractButton>("Leave out").setChecked(true);
    answerDialog("Return", box.path("out.json"));
    EXPECT_THAT(box.read("out.json"), testing::AllOf(Not(HasSubstr("zeppelin")), Not(HasSubstr("fine"))));

    open(box.path("out.json"));
    const Workspace& reopened = session.timeline()->workspace;
    EXPECT_EQ(*reopened.ownInstant() - reopened.knownFrom(), std::chrono::days(7));
    EXPECT_EQ(label("Tally"), "1 paused in trouble");
}

TEST_F(Console, AnExportedSnapshotKnowsNothingOfTimesBeforeItsHistory) {
    box.must({"export", samplePath("fleet"), "--as-of", "2026-07-28T10:00Z", "--from", "2026-07-28T09:10Z",
              "-o", "out.json"});
    open(box.path("out.json"));
    session.showInstant(at("08:20"));
    EXPECT_EQ(label("Governed answer"), "Not known");
    EXPECT_EQ(label("Naive answer"), "Not known");
    EXPECT_EQ(cell("Lanes", "db-backup", LaneModel::State), "not known");
    press("Ctrl+Shift+C");
    EXPECT_THAT(textIn(find("Problem")), HasSubstr("cannot tell how things stood before 2026-07-28 09:10"));
}

TEST_F(Console, APausedFailureIsCountedAndIsNeverGreen) {
    openLedger("stillgreen report fine success");
    EXPECT_TRUE(glyphOfWindow(window) == Glyph::Check);
    box.shell("stillgreen report job failed; stillgreen lane pause job");
    EXPECT_TRUE(becomes("The 1 due lane is healthy; 1 is paused after a failure"));
    EXPECT_EQ(label("Tally"), "1 paused in trouble · 1 healthy");
    EXPECT_EQ(label("Lanes in trouble"), "1");
    EXPECT_FALSE(hasGreen(find("Governed card")));
    EXPECT_TRUE(glyphOfWindow(window) == Glyph::Warning);
    click("Only problems");
    EXPECT_EQ(keysIn("Lanes"), "job");
}

TEST_F(Console, AValidRecordOfAFailureHasNoTick) {
    open(samplePath("stale-dashboard"));
    press("Ctrl+4");
    fill("Lane", "docs-build");
    ASSERT_EQ(keysIn("Matches"), "docs-build-receipt");
    EXPECT_FALSE(hasGreen(find("Matches")));
    EXPECT_FALSE(hasGreen(find("Record")));
}

TEST_F(Console, AMissedLanesInspectorLeadsWithTheRunThatNeverCame) {
    openLedger("stillgreen lane add job --every 1h --at \"$(date -u -d '-5 hours' +%FT%TZ)\"; stillgreen "
               "report job success --at \"$(date -u -d '-4 hours' +%FT%TZ)\"");
    EXPECT_THAT(textIn(find("Recent runs")), testing::ContainsRegex("^[^\n]*\nmissed\n"));
    EXPECT_THAT(textIn(find("How we know")),
                testing::ContainsRegex("Receipt\nNone\nmissed its run due.*Earlier receipt"));
}

TEST_F(Console, CompareStopsWhenItsOtherFileIsLost) {
    window.open({qt(box.write("a.json", sampleText("all-healthy"))), qt(samplePath("stale-dashboard"))});
    MainWindow::settle();
    box.shell("rm a.json");
    EXPECT_TRUE(soon([&] { return label("Summary").starts_with("Nothing can be compared"); }));
    EXPECT_EQ(keysIn("Comparison"), "");
}

TEST_F(Console, AnAnswerAboutDateOrderIsForThatFileAlone) {
    const std::string table = "Task;Result;End\nbackup;Error;03/07/2026 02:00Z\n";
    open(box.write("one.csv", table));
    click("The day comes first");
    EXPECT_EQ(label("Source"), "one.csv");
    open(box.write("two.csv", table));
    EXPECT_THAT(textIn(find("Problem")), HasSubstr("its day or its month first"));
}

TEST_F(Console, AnOldFileOpensOnItsRunsAndNowBringsTheTimelineBack) {
    open(box.write("old.csv",
                   "lane,outcome,endedAt\na,success,2024-01-01T00:00Z\na,failed,2024-01-02T00:00Z\n"));
    const TimelineFrame& frame = window.overview().timeline().frame();
    EXPECT_TRUE(frame.scale.view.contains(at("2024-01-02T00:00Z")));
    press("Ctrl+N");
    EXPECT_TRUE(frame.scale.view.contains(clockNow()));
    for (int step = 0; step < 8; ++step)
        press("Shift+Left");
    ASSERT_FALSE(frame.scale.view.contains(clockNow()));
    press("Ctrl+N");
    EXPECT_TRUE(frame.scale.view.contains(clockNow()));
}

TEST_F(Console, EveryPageFitsTheSmallestWindowAndEveryControlHasANameAndIsReachedByTab) {
    openSample();
    window.resize(MainWindow::smallest);
    for (int page = 0; page < std::ssize(allNames<PageId>); ++page) {
        window.showPage(static_cast<PageId>(page));
        MainWindow::settle();
        EXPECT_TRUE(window.size() == MainWindow::smallest);
        std::set<QWidget*> reached;
        while (reached.insert(QApplication::focusWidget()).second)
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
        for (QWidget* widget : reached) {
            const bool isNamed = !widget->accessibleName().isEmpty() ||
                                 !widget->property("text").toString().isEmpty() ||
                                 widget->inherits("QTabBar") || widget->inherits("QScrollArea");
            EXPECT_TRUE(isNamed) << widget->metaObject()->className() << " on page " << page;
        }
        for (const char* name : page == 0 ? std::vector{"Naive card", "Governed card", "Time axis", "Lanes"}
                                          : std::vector<const char*>())
            EXPECT_TRUE(reached.contains(&find(name))) << name;
    }
}

} // namespace
} // namespace stillgreen::ui
