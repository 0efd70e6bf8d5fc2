#include "tests/ui/console.h"
#include "ui/pages/overview_page.h"
#include "ui/timeline/timeline_table.h"

#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

TEST_F(Console, TwentyLanesFitWithTheirWholeNames) {
    std::string events;
    for (int lane = 0; lane < 120; ++lane)
        events += eventLine(stillgreen::Run{
                      .lane = fmt::format("prod/payments/reconcile-ledger-entries-{:03}", lane),
                      .endedAt = clockNow() - 1h}) +
                  '\n';
    events += eventLine(Dashboard{"Status page", Verdict::Healthy, clockNow() - 2h}) + '\n';
    box.write("events.jsonl", events);
    window.resize(1380, 840);
    openLedger("stillgreen import events.jsonl");
    const TimelineTable& table = window.overview().timeline();
    EXPECT_GE(table.viewport()->height() / table.rowHeight(0), 21);
    EXPECT_GE(table.columnWidth(LaneModel::Name),
              table.fontMetrics().horizontalAdvance("prod/payments/reconcile-ledger-entries-000") + 32);
    EXPECT_THROW(find("Why list"), std::runtime_error);
    click("Why");
    EXPECT_THAT(textIn(find("Why list")), HasSubstr("A recency-only check"));

    window.resize(MainWindow::smallest);
    MainWindow::settle();
    EXPECT_GE(table.columnWidth(LaneModel::Runs), table.viewport()->width() / 3);
    EXPECT_THAT(
        table.fitted("prod/payments/reconcile-ledger-entries-007", table.fontMetrics(), 100).toStdString(),
        "…-entries-007");
}

TEST_F(Console, GroupsFiltersAndSaysSinceWhen) {
    openSample();
    EXPECT_EQ(cell("Lanes", "log-rotation", LaneModel::Since), "00:03");
    EXPECT_EQ(cell("Lanes", "log-rotation", LaneModel::State), "failed on web-3 · acked");
    EXPECT_EQ(cell("Lanes", "model-training", LaneModel::Since), "25 Jul 21:41");
    fill("Filter lanes", "tag:site *-build");
    EXPECT_EQ(keysIn("Lanes"), "docs-build");
    fill("Filter lanes", "owner:Web");
    click("Only problems");
    choose("Group by", "By cause");
    EXPECT_EQ(keysIn("Lanes"),
              "Caused by Docs Build docs-build cache-warmer \nOn their own: hung search-index");
    window.overview().timeline().select("\nCaused by Docs Build");
    EXPECT_EQ(label("Lane's name"), "2 lanes");
    window.overview().setFocus();
    press("Return");
    EXPECT_THAT(keysIn("Lanes"), Not(HasSubstr("docs-build")));
}

TEST_F(Console, TroubleOlderThanTheTimelineIsDatedByItsIncident) {
    openLedger("stillgreen report old failed --at 2025-03-01T10:00Z; stillgreen report new success");
    EXPECT_EQ(cell("Lanes", "old", LaneModel::Since), "1 Mar 2025 10:00");
}

struct Selection : Console {
    void SetUp() override {
        Console::SetUp();
        openLedger("for lane in a b c; do stillgreen lane add $lane --every 1d --tag old; stillgreen report "
                   "$lane failed; done");
        press("Shift+Down");
    }

    std::string lanes(const std::string& key) { return box.ask({"status"}, {"/lanes/*/" + key}); }
};

TEST_F(Selection, IsPausedAndResumedWithUndo) {
    box.must({"lane", "pause", "a", "--from", "2099-01-01T00:00Z", "--for", "1h"});
    session.follow();
    MainWindow::settle();
    click("Pause…");
    fill("For", "soon");
    press("Return");
    EXPECT_THAT(label("Refusal"), testing::StartsWith("For: "));
    fill("For", "2h");
    press("Return");
    EXPECT_EQ(label("Message"), "Paused 2 lanes.");
    EXPECT_EQ(lanes("reason"), "failed paused paused");
    click("Resume");
    EXPECT_EQ(lanes("reason"), "failed failed failed");
    press("Ctrl+Z");
    EXPECT_EQ(lanes("reason"), "failed paused paused");
    EXPECT_THAT(box.ask({"status", "--as-of", formatInstant(clockNow() + 3h)}, {"/lanes/*/reason"}),
                "failed failed failed");
    EXPECT_EQ(box.ask({"status", "--lane", "a", "--as-of", "2099-01-01T00:30Z"}, {"/lanes/0/reason"}),
              "paused");
}

TEST_F(Selection, UndoGoesWithTheMessageThatOffersIt) {
    click("Pause…");
    press("Return");
    EXPECT_NO_THROW(find("Undo"));
    press("Ctrl+Shift+C");
    EXPECT_EQ(label("Message"), "Copied the report.");
    EXPECT_THROW(find("Undo"), std::runtime_error);
    press("Ctrl+Z");
    EXPECT_EQ(lanes("reason"), "failed paused paused");
}

TEST_F(Selection, IsTaggedAndRetiredWithUndo) {
    command("tag");
    type("db, night");
    press("Return");
    EXPECT_EQ(lanes("tags/*"), "old db night old db night old");
    click("Undo");
    EXPECT_EQ(lanes("tags/*"), "old old old");
    command("retire");
    click("Retire");
    EXPECT_EQ(keysIn("Lanes"), "c");
    click("Undo");
    EXPECT_EQ(keysIn("Lanes"), "a b c");
    EXPECT_EQ(lanes("reason"), "failed failed failed");
}

TEST_F(Selection, IsAcknowledgedAndNothingIsOfferedInAReplay) {
    click("Acknowledge…");
    type("on it");
    press("Return");
    EXPECT_EQ(box.ask({"incidents"}, {"/incidents/*/notes/*/note"}), "on it on it");
    EXPECT_THROW(find("Undo"), std::runtime_error);
    click("Take back the acknowledgement");
    EXPECT_EQ(box.ask({"incidents"}, {"/incidents/*/acknowledgedBy"}), "null null null");
    press("Ctrl+Left");
    EXPECT_THROW(find("Pause…"), std::runtime_error);
}

TEST_F(Console, IncidentsSayWhoWasToldAndTakeNotes) {
    box.configure("channels: {ops: {kind: command, run: ['true']}, phone: {kind: command, run: ['false']}}");
    openLedger("stillgreen report backup failed; stillgreen notify --now || true");
    EXPECT_EQ(label("Open incidents"), "2") << "the failing channel has one of its own";
    follow("Inspector", "Incident opened");
    EXPECT_EQ(label("Incident's lane"), "backup");
    EXPECT_EQ(cell("Incident list", box.ask({"incidents", "--lane", "backup"}, {"/incidents/0/id"}), 3),
              "ops; phone failed");
    EXPECT_THAT(textIn(find("Who was told")),
                testing::AllOf(HasSubstr("ops\naccepted"), HasSubstr("phone\nnot accepted")));
    press("Ctrl+Shift+N");
    type("The vault is full.");
    press("Return");
    EXPECT_THAT(textIn(find("Story")), HasSubstr("Note\nThe vault is full."));
}

TEST_F(Console, ThePaletteFindsALaneOrADecision) {
    openSample();
    command("warehouse");
    EXPECT_EQ(label("Lane"), "Warehouse Load");
    command("retire-the");
    EXPECT_THAT(textIn(find("Decision")), testing::StartsWith("retire-the-wiki"));
}

} // namespace
} // namespace stillgreen::ui
