#include "tests/support/values.h"
#include "ui/text.h"
#include "ui/timeline/bars.h"
#include "ui/widgets/name_shortener.h"

#include <QSet>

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

TEST(Bars, AHolidayIsADayInTheLanesZoneAndHasNoDueTime) {
    const Schedule daily =
        orRefuse(Schedule::from({.cron = {"0 6 * * *"}, .tz = "Europe/Berlin", .holidays = {"bank"}}));
    const Lane lane("job",
                    {.declarations = {{"job", at("00:00"), {.schedule = daily}}},
                     .holidays = HolidayLists({{"bank", at("00:00"), {orRefuse(parseDay("2026-07-29"))}}})});
    const TimeScale scale{{at("00:00"), at("00:00") + 72h}, 0, 600};
    EXPECT_TRUE(holidaysOf(lane, scale) == (std::vector<Span>{{at("22:00"), at("2026-07-29T22:00Z")}}));
    EXPECT_THAT(dueTimesOf(lane, scale), ElementsAre(at("04:00"), at("2026-07-30T04:00Z")));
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

TEST(AxisLabels, HaveNoExponent) {
    std::vector<std::string> labels;
    for (const double value : {43788720.0, 0.0, 1200.0, 999999.0, 0.00025, -2.5e9, 1e6})
        labels.push_back(axisLabelOf(value).toStdString());
    EXPECT_THAT(labels, ElementsAre("43.79 M", "0", "1200", "999999", "0.00025", "-2.5 G", "1 M"));
}

TEST(NameShortener, KeepsTheNamesOfAListApart) {
    QStringList names;
    for (const char* place : {"production", "staging"})
        for (const char* job : {"reconcile-ledger-entries", "export-customer-invoices"})
            for (const char* region : {"eu", "us"})
                names << QString("%1/payments-platform/%2-%3-nightly").arg(place, job, region);
    const NameShortener shortener(names);
    const QFontMetrics metrics{QFont()};
    for (const int width : {300, 220, 170}) {
        QSet<QString> shortened;
        for (const QString& name : names) {
            const QString fitted = shortener.fitted(name, metrics, width);
            EXPECT_LE(metrics.horizontalAdvance(fitted), width);
            shortened << fitted;
        }
        EXPECT_EQ(shortened.size(), names.size()) << QStringList(shortened.values()).join('\n').toStdString();
    }
}

} // namespace
} // namespace stillgreen::ui
