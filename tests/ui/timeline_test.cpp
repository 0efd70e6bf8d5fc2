#include "tests/support/values.h"
#include "ui/timeline/bars.h"

namespace stillgreen::ui {
namespace {

TEST(TimeScale, ZoomsAboutItsPivotWithinItsBounds) {
    const TimeScale scale{{at("08:00"), at("10:00")}, 200, 1200};
    EXPECT_EQ(scale.xOf(at("08:30")), 500);
    EXPECT_EQ(scale.instantAt(500), at("08:30"));
    EXPECT_TRUE(scale.zoomed(0.5, at("08:30")) == (Span{at("08:15"), at("09:15")}));
    EXPECT_TRUE(scale.panned(-600) == (Span{at("07:00"), at("09:00")}));
    EXPECT_TRUE(TimeScale{scale.zoomed(1e-6, at("09:00"))}.length() == TimeScale::shortest);
    EXPECT_TRUE(TimeScale{scale.zoomed(1e6, at("09:00"))}.length() == TimeScale::longest);
}

TEST(TimeScale, TicksAreRoundInTheZoneShown) {
    std::vector<std::string> labels;
    for (const auto& each :
         TimeScale{{at("17:00"), at("20:00")}, 0, 300}.ticks(orRefuse(Zone::named("Asia/Kolkata")), 80))
        labels.push_back(each.label);
    EXPECT_THAT(labels, ElementsAre("23:00", "29 Jul", "01:00"));
}

TEST(Bars, AFailureIsPaintedOverAllTheSuccessesInItsPixel) {
    std::vector<stillgreen::Run> runs;
    for (int minute = 0; minute < 5000; ++minute)
        runs.push_back({.endedAt = at("00:00") + minute * 1min,
                        .outcome = minute == 1000 ? Outcome::Failed : Outcome::Success});
    const TimeScale scale{{at("00:00"), at("00:00") + 5000min}, 0, 100};
    const std::vector<Bar> bars = barsOf(Lane("job", {.runs = runs}), scale, never);
    ASSERT_EQ(bars.size(), 2U);
    EXPECT_TRUE(bars.back().outcome == Outcome::Failed);
    EXPECT_EQ(bars.back().left, 20);
    EXPECT_GE(bars.back().right, 23);
}

} // namespace
} // namespace stillgreen::ui
