#include "core/base/text.h"
#include "core/time/hours.h"
#include "evals/harness/places.h"
#include "evals/harness/process.h"
#include "tests/support/properties.h"
#include "tests/support/values.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <set>

namespace stillgreen {
namespace {

/// The due times in (`from`, `to`), which have to be the same whichever way they are walked.
std::vector<Instant> timesBetween(const Schedule& schedule, Instant from, Instant to) {
    std::vector<Instant> times;
    for (Instant due = from; (due = schedule.after(due, distantPast)) < to;)
        times.push_back(due);
    std::vector<Instant> backwards;
    for (Instant due = to; (due = schedule.before(due)) > from;)
        backwards.push_back(due);
    EXPECT_TRUE(std::ranges::equal(times.rbegin(), times.rend(), backwards.begin(), backwards.end()))
        << schedule.timing().rrule;
    return times;
}

std::string recurrenceTimes(const std::string& rrule, std::string_view to, const std::string& tz = "UTC") {
    std::vector<std::string> texts;
    for (const Instant due :
         timesBetween(orRefuse(Schedule::from({.tz = tz, .rrule = rrule})), distantPast, at(to)))
        texts.push_back(formatInstant(due).substr(5, 11));
    return fmt::to_string(fmt::join(texts, " "));
}

TEST(Recurrences, TheLastWorkingDayDoesNotCountItsStart) {
    EXPECT_EQ(recurrenceTimes("DTSTART:20260101T180000\nRRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
                              "2026-04-01T00:00Z"),
              "01-30T18:00 02-27T18:00 03-31T18:00");
}

TEST(Recurrences, ASkippedTimeIsDueAfterTheChangeAndARepeatedOneOnce) {
    EXPECT_EQ(
        recurrenceTimes("DTSTART:20260328T023000 RRULE:FREQ=DAILY", "2026-03-31T00:00Z", "Europe/Berlin"),
        "03-28T01:30 03-29T01:30 03-30T00:30");
    EXPECT_EQ(
        recurrenceTimes("DTSTART:20261024T023000 RRULE:FREQ=DAILY", "2026-10-27T00:00Z", "Europe/Berlin"),
        "10-24T00:30 10-25T00:30 10-26T01:30");
}

TEST(Recurrences, AStartKeepsItsOwnZone) {
    constexpr auto to = "2026-03-30T00:00Z";
    EXPECT_EQ(recurrenceTimes("DTSTART:20260328T090000Z\\nRRULE:FREQ=DAILY", to, "Europe/Berlin"),
              "03-28T09:00 03-29T09:00");
    EXPECT_EQ(recurrenceTimes("DTSTART;TZID=Europe/Berlin:20260328T090000\r\nrrule:freq=daily;\r\n", to),
              "03-28T08:00 03-29T07:00");
}

TEST(Recurrences, DatesAreAddedAndLeftOutAndUntilIncludesItsDay) {
    EXPECT_EQ(
        recurrenceTimes("DTSTART:20260601T090000 RRULE:FREQ=DAILY;UNTIL=20260604 EXDATE:20260602T090000 "
                        "EXDATE;VALUE=DATE:20260603 RDATE:20260610,20260611T120000Z",
                        "2030-01-01T00:00Z"),
        "06-01T09:00 06-04T09:00 06-10T09:00 06-11T12:00");
    EXPECT_EQ(recurrenceTimes("DTSTART:20260601T090000 RRULE:FREQ=MONTHLY;BYDAY=1TU,-1FR;COUNT=3",
                              "2030-01-01T00:00Z"),
              "06-02T09:00 06-26T09:00 07-07T09:00");
}

TEST(Recurrences, ARefusalNamesItsCause) {
    const auto refusal = [](const std::string& rule) {
        return problemOf(Schedule::from({.rrule = "DTSTART:20260601T090000 " + rule})).message;
    };
    EXPECT_THAT(problemOf(Schedule::from({.rrule = "FREQ=DAILY"})).message, HasSubstr("needs one DTSTART"));
    EXPECT_THAT(problemOf(Schedule::from({.rrule = "DTSTART:20260231 FREQ=DAILY"})).message,
                HasSubstr("20260231"));
    for (const char* never : {"FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "FREQ=DAILY;UNTIL=20250101T000000Z",
                              "FREQ=DAILY;INTERVAL=7;BYDAY=TU", "FREQ=WEEKLY;BYSETPOS=2"})
        EXPECT_THAT(refusal(never), HasSubstr("never due")) << never;
    for (const char* endless : {"FREQ=SECONDLY;INTERVAL=2;BYSECOND=1", "FREQ=SECONDLY;COUNT=2000000000"})
        EXPECT_THAT(refusal(endless), HasSubstr("steps")) << endless;
    for (const std::string part :
         {"INTERVAL=0", "INTERVAL=65537", "INTERVAL=2x", "BYDAY=XX", "BYHOUR=24", "BYMONTH=13",
          "BYMONTHDAY=0", "COUNT=0", "BYEASTER=1", "RSCALE=HEBREW", "UNTIL=soon"})
        EXPECT_THAT(refusal("FREQ=DAILY;" + part), HasSubstr(part));
    EXPECT_THAT(refusal("FREQ=FORTNIGHTLY"), HasSubstr("FORTNIGHTLY"));
    EXPECT_THAT(refusal("FREQ=WEEKLY;BYDAY=2MO"), HasSubstr("numbered weekday"));
    EXPECT_THAT(refusal("FREQ=DAILY EXRULE:FREQ=WEEKLY"), HasSubstr("exrule"));
}

/// Draws rules that are due at least now and then, since dateutil searches for ever otherwise.
class RuleDrawer {
public:
    struct Drawn {
        Timing timing;
        Span span;
    };

    Drawn draw() {
        const int frequency = number(0, 6);
        const std::string tz =
            oneOf("Europe/Berlin America/New_York Australia/Lord_Howe Asia/Kolkata America/Havana");
        const Instant around = at("2025-01-01T00:00Z") + number(0, 700) * 24h;
        const Instant change =
            std::min(orRefuse(Zone::named(tz)).periodAt(around).span.to, around + 365 * 24h);
        const std::array<Duration, 7> reach{70min, 3h, 50h, 40 * 24h, 150 * 24h, 800 * 24h, 3000 * 24h};
        const Duration half = reach.at(frequency);
        const auto start = std::chrono::floor<std::chrono::seconds>(change - half * number(5, 40) / 10 -
                                                                    1s * number(0, 9999));
        const auto written = [](auto time) {
            return fmt::format("{:%Y%m%dT%H%M%S}", fmt::gmtime(time.time_since_epoch() / 1s));
        };

        std::string rule =
            fmt::format("DTSTART:{} RRULE:FREQ={}", written(start),
                        words("SECONDLY MINUTELY HOURLY DAILY WEEKLY MONTHLY YEARLY").at(frequency));
        rule += frequency == 0 ? ";INTERVAL=" + oneOf("61 97 601")
                               : maybe(2, ";INTERVAL=", frequency < 3 ? "11 13 17" : "5 11");
        rule += dayParts(frequency) + maybe(3, ";BYHOUR=", "0,2 2 1,2,3 9,17 0,23");
        if (frequency > 0)
            rule += maybe(3, ";BYMINUTE=", "0 15,45 0,30,59") + maybe(6, ";BYSECOND=", "0 10,50");
        if (number(0, 4) == 0)
            rule +=
                number(0, 1) == 0 ? ";UNTIL=" + written(change + half / 2) : ";COUNT=" + oneOf("3 20 200");
        return {{.tz = tz, .rrule = rule}, {change - half, change + half}};
    }

private:
    int number(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }

    std::string oneOf(std::string_view choices) {
        const std::vector<std::string_view> all = words(choices);
        return std::string(all.at(number(0, static_cast<int>(all.size()) - 1)));
    }

    std::string maybe(int oneIn, const std::string& name, std::string_view choices) {
        return number(1, oneIn) == 1 ? name + oneOf(choices) : "";
    }

    std::string dayParts(int frequency) {
        constexpr auto weekdays = "SU MO,TU,WE,TH,FR SA,SU TU,TH,SU";
        // dateutil counts BYSETPOS in a weekly rule's first week from DTSTART, and not from the week's start.
        if (frequency <= 4)
            return maybe(2, ";BYDAY=", weekdays) + maybe(3, ";WKST=", "SU TH") +
                   (frequency >= 3 ? maybe(5, ";BYMONTH=", "3,4,10,11") : "");
        const std::string months = frequency == 6 ? maybe(2, ";BYMONTH=", "3,10 1,12 3,4,5,10,11") : "";
        switch (number(0, frequency == 6 && months.empty() ? 5 : 3)) {
        case 0: return months + ";BYMONTHDAY=" + oneOf("1 31 -1 15,-2 25,26,27,28,29,30,31");
        case 1: return months + ";BYDAY=" + oneOf("1MO -1SU 2TU,-2FR +4TH");
        case 2: return months + ";BYDAY=" + oneOf(weekdays) + maybe(2, ";BYSETPOS=", "-1 1 2,-2 1,3,-1");
        case 3: return months + maybe(2, ";BYDAY=", "FR;BYMONTHDAY=13,14,15 MO,TU;BYMONTHDAY=-1,-2,-3");
        case 4: return ";BYYEARDAY=" + oneOf("1 100,-1 366,200 -300");
        default:
            return ";BYWEEKNO=" + oneOf("1 13,43 -2 20") + maybe(2, ";BYDAY=", weekdays) +
                   maybe(3, ";WKST=", "SU");
        }
    }

    std::mt19937 random_{seedOr(5545)};
};

TEST(Recurrences, AgreeWithDateutilAcrossClockChanges) {
    RuleDrawer drawer;
    std::vector<RuleDrawer::Drawn> questions;
    harness::Launch peer{{"/usr/bin/python3", "-B", harness::sourcePath("tests/peers/dateutil_times.py")}};
    while (questions.size() < 400) {
        const RuleDrawer::Drawn drawn = drawer.draw();
        const Result<Schedule> schedule = Schedule::from(drawn.timing);
        if (!schedule) {
            EXPECT_THAT(drawn.timing.rrule, HasSubstr("UNTIL")) << schedule.error().message;
            continue;
        }
        peer.input +=
            fmt::format("{}\t{}\t{}\t{}\n", drawn.timing.tz, drawn.span.from.time_since_epoch() / 1s,
                        drawn.span.to.time_since_epoch() / 1s, drawn.timing.rrule);
        questions.push_back(drawn);
    }
    const harness::Finished finished = harness::runProcess(std::move(peer));
    ASSERT_EQ(finished.status, 0) << finished.err;
    const std::vector<std::string_view> answers = split(trimmed(finished.out), "\n");
    ASSERT_EQ(answers.size(), questions.size());
    EXPECT_LT(std::ranges::count(answers, "none"), 100);
    for (std::size_t index = 0; index < answers.size(); ++index) {
        const auto& [timing, span] = questions[index];
        std::vector<std::int64_t> ours;
        for (const Instant due : timesBetween(orRefuse(Schedule::from(timing)), span.from, span.to))
            ours.push_back(due.time_since_epoch() / 1s);
        ASSERT_EQ(ours.empty() ? "none" : fmt::to_string(fmt::join(ours, " ")), answers[index])
            << timing.rrule << ' ' << timing.tz;
    }
}

Holidays holidaysOn(std::string_view days) {
    std::vector<Day> list;
    for (const std::string_view day : words(days))
        list.push_back(orRefuse(parseDay(day)));
    return Holidays().changedTo(list, distantPast);
}

TEST(HolidayRule, AHolidayIsADayInTheLanesZoneAndNotInItsRules) {
    Schedule schedule = orRefuse(Schedule::from(
        {.tz = "Europe/Berlin", .rrule = "DTSTART;TZID=America/New_York:20260101T220000 FREQ=DAILY"}));
    schedule.setHolidays(holidaysOn("2027-01-05"));
    EXPECT_EQ(schedule.after(at("2027-01-04T12:00Z"), distantPast), at("2027-01-06T03:00Z"));
}

TEST(HolidayRule, AgreesWithMovingEachDueTimeByItself) {
    checkProperty(300, [] {
        // Egypt changes its clocks at midnight on working days: 24 April and 30 October 2026.
        const Timing timing{
            .cron = {anyOf({"0 6 * * 1-5", "30 0,23 * * *", "*/40 * * * *", "0 18 * * 6", "15 0 25 * *"})},
            .tz = anyOf({"Africa/Cairo", "UTC", "America/Los_Angeles"}),
            .onHoliday = anyOf({OnHoliday::Skip, OnHoliday::Next, OnHoliday::Previous})};
        const Day first = orRefuse(parseDay(anyOf({"2026-04-17", "2026-10-22"})));
        std::vector<Day> days;
        for (int count = anyInt(1, 9); count > 0; --count)
            days.push_back(first + std::chrono::days(anyInt(0, 13)));
        const Schedule plain = orRefuse(Schedule::from(timing));
        const Zone& zone = plain.zone();
        const auto isHoliday = [&](Day day) { return std::ranges::count(days, day) > 0; };
        const Span span{zone.instantOf(first) - 12 * 24h, zone.instantOf(first) + 26 * 24h};

        std::set<Instant> expected;
        for (const Instant due : timesBetween(plain, span.from, span.to)) {
            const Day day = dayOf(due, zone);
            Day target = day;
            while (isHoliday(day) && (isHoliday(target) || std::chrono::weekday(target).iso_encoding() > 5))
                target += std::chrono::days(timing.onHoliday == OnHoliday::Previous ? -1 : 1);
            if (target == day)
                expected.insert(due);
            else if (timing.onHoliday != OnHoliday::Skip)
                expected.insert(zone.instantOf(zone.toLocal(due) + (target - day)));
        }
        Schedule schedule = plain;
        schedule.setHolidays(Holidays().changedTo(days, distantPast));
        require(std::ranges::equal(timesBetween(schedule, span.from, span.to), expected),
                "the due times differ");
        const Instant instant = span.from + 1min * anyInt(0, 30 * 24 * 60);
        const auto next = expected.upper_bound(instant);
        require(next == expected.end() || schedule.after(instant, distantPast) == *next, "the next differs");
    });
}

TEST(WorkingHours, OpenAtTheirNextSpanThatIsNoHoliday) {
    const auto opening = [](const std::vector<std::string>& spans, std::string_view from,
                            std::string_view holidays = "") {
        const Hours hours = orRefuse(Hours::parse(spans, orRefuse(Zone::named("Europe/Berlin"))));
        return formatInstant(hours.openingFrom(at(from), holidaysOn(holidays))).substr(5, 11);
    };
    EXPECT_EQ(opening({"Mon-Fri 08:00-18:00"}, "2026-03-27T16:59Z"), "03-27T16:59");
    EXPECT_EQ(opening({"Mon-Fri 08:00-18:00"}, "2026-03-27T17:00Z"), "03-30T06:00");
    EXPECT_EQ(opening({"Mon-Fri 08:00-18:00"}, "2026-03-27T17:00Z", "2026-03-30"), "03-31T06:00");
    EXPECT_EQ(opening({"Mon-Fri 08:00-18:00", "sat, sunday 9:00 - 10:00"}, "2026-03-27T17:00Z"),
              "03-28T08:00");
    EXPECT_EQ(opening({"Fri 22:00-06:00"}, "2026-03-28T04:00Z", "2026-03-28"), "03-28T04:00");
    EXPECT_EQ(opening({"Fri-Mon"}, "2026-03-31T04:00Z"), "04-02T22:00");
    EXPECT_EQ(opening({"02:30-04:00"}, "2026-03-28T12:00Z"), "03-29T01:00");
    for (const std::string bad : {"", "Mon-Fry 08:00-18:00", "8-18", "08:00-25:00", "08:00-08:00", "08:00"})
        EXPECT_FALSE(Hours::parse(std::vector{bad}, Zone())) << bad;
}

} // namespace
} // namespace stillgreen
