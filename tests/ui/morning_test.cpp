#include "tests/ui/console.h"
#include "ui/pages/overview_page.h"
#include "ui/timeline/timeline_table.h"
#include "ui/window_words.h"

#include <QClipboard>
#include <QTextBlock>
#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

/// A ledger after a bad night, which the user last looked at ten hours ago.
struct Morning : Console {
    const Instant now = std::chrono::floor<std::chrono::minutes>(clockNow());
    std::string events;

    void declare(const std::string& lane, LaneSettings settings = {}) {
        events += eventLine(Declaration{lane, now - 72h, std::move(settings)}) + '\n';
    }

    void ran(stillgreen::Run run) { events += eventLine(run) + '\n'; }

    void SetUp() override {
        Console::SetUp();
        std::string output;
        for (int line = 0; line < 400; ++line)
            output +=
                line == 200 ? "write /srv/a: No space left on device\n" : fmt::format("step {}\n", line);
        ran({.lane = "mount",
             .endedAt = now - 5h,
             .host = "nas-1",
             .url = "https://ci.invalid/7",
             .summary = std::string(900, 'x') + " The end.",
             .output = output});
        const Schedule daily = orRefuse(Schedule::from({.every = 24h}));
        for (const char* lane : {"load-1", "load-2"}) {
            LaneSettings settings{.schedule = daily};
            settings.needs = {"mount"};
            settings.tags = {"etl"};
            declare(lane, settings);
            ran({.lane = lane, .endedAt = now - 51h, .outcome = Outcome::Success});
            ran({.lane = lane, .endedAt = now - 27h, .outcome = Outcome::Success});
        }
        ran({.lane = "old", .endedAt = now - 20h, .host = "web-2"});
        ran({.lane = "blip", .endedAt = now - 8h});
        ran({.lane = "blip", .endedAt = now - 7h, .outcome = Outcome::Success});
        ran({.lane = "calm", .endedAt = now - 1h, .outcome = Outcome::Success, .host = "web-1"});
        box.write("events.jsonl", events);
        box.must({"import", "events.jsonl"});
        preferences.setLookedAt(session.ownLedger().identity(), now - 10h);
        open(box.path("l.db"));
    }

    std::string newIn(const char* table) {
        const QAbstractItemModel& model = *find<QTableView>(table).model();
        QStringList names;
        for (int row = 0; row < model.rowCount(); ++row)
            if (model.index(row, 0).data(BadgeRole) == "new")
                names << model.index(row, 0).data().toString();
        return names.join(' ').toStdString();
    }

    void change(const std::string& script) {
        ASSERT_EQ(box.shell("set -e; " + script).status, 0);
        session.follow();
        MainWindow::settle();
    }
};

TEST_F(Morning, LeadsWithWhatIsNewItsCauseAndItsError) {
    EXPECT_THAT(label("News"), testing::EndsWith(": 3 new problems, 1 broke and recovered."));
    EXPECT_THAT(label("Main cause"), testing::StartsWith("3 of 4 problems have one cause: mount failed"));
    EXPECT_THAT(textIn(window.overview()), HasSubstr("No space left on device"));
    EXPECT_EQ(keysIn("Lanes"), "mount load-1 load-2 old blip calm");
    EXPECT_EQ(newIn("Lanes"), "mount load-1 load-2 blip");
    EXPECT_EQ(cell("Lanes", "load-1", LaneModel::State), "missed ← mount");
    EXPECT_THAT(cell("Lanes", "blip", LaneModel::State), testing::StartsWith("recovered at "));
    EXPECT_THAT(plainText("Output"), HasSubstr("No space left"));
    press("Down");
    follow("Inspector", "upstream, mount failed");
    EXPECT_EQ(label("Lane"), "mount");
}

TEST_F(Morning, WhatWasSeenIsNotNewAgainAndWhatCameWhileAwayIs) {
    click("Mark as seen");
    EXPECT_EQ(newIn("Lanes"), "");
    open(box.path("l.db"));
    EXPECT_THAT(label("News"), testing::StartsWith("Nothing is new since "));
    change("stillgreen report old success; stillgreen report calm failed --host web-1");
    EXPECT_THAT(newIn("Lanes"), testing::StartsWith("calm"));

    // An hour without a key or a click ends the look.
    press("Down");
    session.advanceClock(61min);
    MainWindow::settle();
    EXPECT_EQ(newIn("Lanes"), "");
}

TEST_F(Morning, AcknowledgedTroubleComesAfterTheRestUntilThatIsTakenBack) {
    click("Acknowledge…");
    press("Return");
    EXPECT_EQ(keysIn("Lanes"), "old mount load-1 load-2 blip calm");
    click("Take back the acknowledgement");
    EXPECT_EQ(keysIn("Lanes"), "mount load-1 load-2 old blip calm");
}

TEST_F(Morning, ALaneThatIsRecoveringOrNotYetAlertedSaysSoInBothLists) {
    change("stillgreen lane add slow --every 1d --recover-after 2; stillgreen report slow failed; stillgreen "
           "report slow success;"
           "stillgreen lane add flaky --every 1d --alert-after 3; stillgreen report flaky failed");
    EXPECT_EQ(cell("Lanes", "slow", LaneModel::State), "recovering");
    EXPECT_EQ(cell("Lanes", "flaky", LaneModel::State), "failed · no alert yet");
    press("Ctrl+2");
    EXPECT_THAT(cell("Incident list", box.ask({"incidents", "--lane", "slow"}, {"/incidents/0/id"}), 2),
                testing::StartsWith("recovering"));
}

TEST_F(Morning, ALaneOpensOnItsFailingRunAtTheError) {
    change("stillgreen report mount success --host nas-2 --at " + formatInstant(now - 5h + 1s));
    window.lead(Subject::lane("mount"));
    MainWindow::settle();
    EXPECT_THAT(label("Run"), testing::EndsWith("failed"));
    EXPECT_THAT(textIn(window), HasSubstr("on nas-1"));
    EXPECT_THAT(plainText("Run's summary"), testing::EndsWith("The end."));
    EXPECT_EQ(label("Run's link"), "Open its log");
    const auto& output = find<QPlainTextEdit>("Run's output");
    EXPECT_THAT(output.textCursor().block().text().toStdString(), HasSubstr("No space left"));
    EXPECT_TRUE(output.viewport()->rect().contains(output.cursorRect()));
}

TEST_F(Morning, TheHandoverHasANoteThatWasAddedToAClosedIncident) {
    press("Ctrl+2");
    press("End");
    EXPECT_EQ(label("Incident's lane"), "blip");
    click("Add a note…");
    type("The mirror was down");
    press("Return");
    click("Handover…");
    click("Copy");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                testing::AllOf(HasSubstr("The mirror was down"), HasSubstr("No space left")));
}

TEST_F(Morning, IncidentsAreFilteredGroupedAndSorted) {
    press("Ctrl+2");
    const auto lanes = [&] {
        const QAbstractItemModel& model = *find<QTableView>("Incident list").model();
        QStringList names;
        for (int row = 0; row < model.rowCount(); ++row)
            names << model.index(row, 0).data().toString();
        return names.join(", ").toStdString();
    };
    EXPECT_EQ(newIn("Incident list"), "mount load-1 load-2 blip");
    sortBy("Incident list", 1);
    EXPECT_EQ(lanes(), "old, blip, mount, load-1, load-2");
    find("Incident list").setFocus();
    press("Home");
    EXPECT_EQ(label("Incident's lane"), "old");
    choose("Group by", "By cause");
    EXPECT_EQ(lanes(), "Caused by mount, mount, load-1, load-2, On their own: failed, old, Closed, blip");
    press("Home");
    EXPECT_EQ(label("Incident's lane"), "3 incidents");
    choose("Group by", "No groups");
    fill("Filter incidents", "failed");
    EXPECT_EQ(lanes(), "old, blip, mount");
    click("Only open");
    EXPECT_EQ(lanes(), "old, mount");
}

TEST_F(Morning, LanesAreSortedAndFilteredByHost) {
    sortBy("Lanes", LaneModel::Name);
    EXPECT_EQ(keysIn("Lanes"), "blip calm load-1 load-2 mount old");
    sortBy("Lanes", LaneModel::Name);
    sortBy("Lanes", LaneModel::Name);
    EXPECT_EQ(keysIn("Lanes"), "mount load-1 load-2 old blip calm");
    EXPECT_TRUE(session.moment() == Session::Moment::Now);
    fill("Filter lanes", "host:web-*");
    EXPECT_EQ(keysIn("Lanes"), "old calm");
}

TEST_F(Morning, ADraggedColumnKeepsItsWidthAndTheTableStaysFull) {
    for (const auto& [page, name] :
         {std::pair{PageId::Overview, "Lanes"}, {PageId::Incidents, "Incident list"}}) {
        window.showPage(page);
        MainWindow::settle();
        const auto& table = find<QTableView>(name);
        QWidget* header = table.horizontalHeader()->viewport();
        const int width = table.columnWidth(0);
        QTest::mousePress(header, Qt::LeftButton, {}, {width - 1, 8});
        QTest::mouseMove(header, {width + 59, 8});
        QTest::mouseRelease(header, Qt::LeftButton, {}, {width + 59, 8});
        change("stillgreen report another-" + std::to_string(width) + " failed");
        EXPECT_NEAR(table.columnWidth(0), width + 60, 1) << name;
        for (const QSize size : {MainWindow::smallest, MainWindow::usual}) {
            window.resize(size);
            MainWindow::settle();
            EXPECT_EQ(table.horizontalHeader()->length(), table.viewport()->width()) << name;
        }
        EXPECT_NEAR(table.columnWidth(0), width + 60, 1) << name;
    }
}

TEST_F(Console, AHungRunIsClosedWithAButton) {
    box.write("run.jsonl", eventLine(stillgreen::Run{
                               .lane = "index", .id = "7", .startedAt = clockNow() - 9h, .host = "web-1"}));
    openLedger("stillgreen import run.jsonl");
    EXPECT_THAT(textIn(find("Inspector")),
                testing::AllOf(HasSubstr("never ended"), Not(HasSubstr("stillgreen "))));
    click("Close the hung run…");
    click("Close as failed");
    EXPECT_EQ(box.ask({"runs"}, {"/runs/*/outcome", "/runs/*/run"}), "failed 7");
    EXPECT_THROW(find("Close the hung run…"), std::runtime_error);
}

TEST(WindowWords, LeaveOutOnlyTheSentencesThatNeedATerminal) {
    EXPECT_EQ(withoutCommandLine("Did you mean \"a\"? `stillgreen source list` lists them. Or give --name."),
              "Did you mean \"a\"?");
    Page page;
    page.paragraph(
        {"+ 0 2 * * * /usr/bin/stillgreen run a -- b", "Done. `stillgreen discover --undo` undoes it."});
    page.heading("Next").paragraph({"stillgreen discover --adopt"});
    EXPECT_EQ(toTerminal(withoutCommandLine(page), false),
              "+ 0 2 * * * /usr/bin/stillgreen run a -- b\nDone.\n");
}

} // namespace
} // namespace stillgreen::ui
