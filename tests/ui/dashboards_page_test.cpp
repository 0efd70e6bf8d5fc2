#include "core/events/event_kinds.h"
#include "tests/ui/console.h"

namespace stillgreen::ui {
namespace {

TEST_F(Console, TheDashboardsPageListsWrongTilesFirstAndPairsATile) {
    box.must({"report", "db-backup", "failed"});
    box.must({"report", "export", "success"});
    box.must({"report", "site", "success"});
    const Dashboard wall{.name = "wall",
                         .observedAt = clockNow(),
                         .validity = {clockNow() + 1h},
                         .tiles = Tiles({{"Export", Verdict::Healthy},
                                         {"Nightly dump", Verdict::Healthy},
                                         {"Site", Verdict::Attention}})};
    box.must({"import", box.write("wall.jsonl", eventLine(wall))});
    session.openOwnLedger();
    MainWindow::settle();
    press("Ctrl+8");
    EXPECT_EQ(label("Dashboards' headline"), "1 tile is red over a healthy job, and 1 job has no tile.");
    EXPECT_EQ(keysIn("Tile list"), "wall/Site wall/Nightly dump wall/Export");
    EXPECT_EQ(keysIn("Unwatched lanes"), "db-backup");

    find<QTableView>("Tile list").selectRow(1);
    click("Pair");
    EXPECT_EQ(find<QComboBox>("Lane").currentText(), "db-backup");
    press("Return");
    EXPECT_TRUE(soon([&] { return keysIn("Tile list") == "wall/Nightly dump wall/Site wall/Export"; }));
    EXPECT_THAT(label("Dashboards' headline"), HasSubstr("1 tile is green over a failing job"));
    EXPECT_EQ(keysIn("Unwatched lanes"), "");

    click("Unpair");
    EXPECT_TRUE(soon([&] { return keysIn("Unwatched lanes") == "db-backup"; }));
}

} // namespace
} // namespace stillgreen::ui
