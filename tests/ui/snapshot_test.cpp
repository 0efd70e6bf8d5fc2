#include "tests/ui/console.h"
#include "ui/pages/overview_page.h"
#include "ui/timeline/timeline_table.h"

#include <nlohmann/json.hpp>

namespace stillgreen::ui {
namespace {

/// How many pixels of a lane's timeline, within `reach` pixels of `instant`, have that colour.
int pixelsNear(TimelineTable& table, const QString& key, Instant instant, int reach, QColor colour) {
    table.select(key);
    const QRect row = table.visualRect(table.currentIndex());
    const QImage picture = table.viewport()->grab().toImage();
    const int centre = qRound(table.frame().scale.xOf(instant));
    int count = 0;
    for (int y = row.top(); y < row.bottom(); ++y)
        for (int x = centre - reach; x <= centre + reach; ++x)
            count += picture.pixelColor(x, y) == colour ? 1 : 0;
    return count;
}

TEST_F(Console, ASnapshotExplainsItselfAtEverySize) {
    open(samplePath("stale-dashboard"));
    const Json why = Json::parse(box.run({"status", samplePath("stale-dashboard"), "--json"}).out)["why"];
    ASSERT_EQ(why.size(), 4U);
    for (const QSize size : {MainWindow::usual, QSize(1024, 640), MainWindow::smallest}) {
        window.resize(size);
        MainWindow::settle();
        for (const std::string sentence : why)
            EXPECT_THAT(textIn(find("Why list")), HasSubstr(sentence));
        EXPECT_THAT(textIn(find("Why list")), HasSubstr("A recency-only check would say “attention” too"));
        EXPECT_THAT(label("Whose word"), testing::EndsWith("Status dashboard"));
        EXPECT_THAT(label("Verification"), testing::StartsWith("Verified"));
    }
}

TEST_F(Console, AnExpiryIsMarkedAndARowsTimeIsTheInspectors) {
    open(samplePath("expired-receipt"));
    EXPECT_EQ(cell("Lanes", "nightly-export", LaneModel::Since), "08:02");
    EXPECT_THAT(textIn(find("Inspector")), HasSubstr("failing since 08:02"));
    EXPECT_GT(pixelsNear(window.overview().timeline(), "nightly-export", at("08:02"), 4, tokens().warning),
              10);
    session.showInstant(at("09:09"));
    EXPECT_EQ(cell("Lanes", "nightly-export", LaneModel::Since), "≤ 08:02");
    EXPECT_THAT(textIn(find("Inspector")), HasSubstr("failing since ≤ 08:02"));
}

TEST_F(Console, EachDashboardHasARowWithItsOwnFalseGreen) {
    const Instant now = std::chrono::floor<std::chrono::minutes>(clockNow());
    open(box.write("events.jsonl",
                   eventLine(Dashboard{"managers", Verdict::Healthy, now - 3h, {now + 1h}}) + '\n' +
                       eventLine(Dashboard{"gatus", Verdict::Attention, now - 2h, {now + 1h}}) + '\n' +
                       eventLine(stillgreen::Run{.lane = "backup", .endedAt = now - 2h}) + '\n'));
    EXPECT_EQ(cell("Lanes", "\tgatus", LaneModel::State), "said attention");
    EXPECT_EQ(cell("Lanes", "\tmanagers", LaneModel::State), "falsely green");
    EXPECT_EQ(cell("Lanes", "\tmanagers", LaneModel::Since), cell("Lanes", "backup", LaneModel::Since));
    EXPECT_THAT(label("Whose word"), testing::EndsWith("managers"));
    EXPECT_EQ(window.overview().timeline().currentKey(), "backup");
    window.overview().timeline().select("\tgatus");
    EXPECT_THAT(textIn(find("Inspector")), testing::ContainsRegex("^gatus\n.*False green: none"));
}

TEST_F(Console, NoHeadlineIsCutInTheSmallestWindow) {
    window.resize(MainWindow::smallest);
    openLedger("stillgreen report fine success; for job in a b; do stillgreen report $job failed; stillgreen "
               "lane pause $job; done");
    const QLabel& headline = find<QLabel>("Governed answer");
    ASSERT_GT(headline.fontMetrics().horizontalAdvance(headline.text()), headline.width());
    EXPECT_GE(headline.height(), headline.heightForWidth(headline.width()));
}

} // namespace
} // namespace stillgreen::ui
