// Each scheduler's own cron: fixed cases, then comparisons with the schedulers' own libraries.
//
// The programs in tests/peers answer for those libraries. A question is a line of four values with tabs
// between: a zone, a start in seconds since 1970, a count and an expression. Its answer is a line with
// that many due times after the start, each found from the one before, or else the word "refused".

#include "core/base/text.h"
#include "core/time/schedule.h"
#include "evals/harness/process.h"
#include "tests/support/properties.h"
#include "tests/support/values.h"

#include <fmt/format.h>

#include <filesystem>
#include <random>

namespace stillgreen {
namespace {
namespace dialects {

using enum CronDialect;

/// The due times that follow `start`. Each is also found again by searching backwards.
std::vector<Instant> walk(const Schedule& schedule, Instant start, std::size_t count) {
    std::vector<Instant> times;
    for (Instant due = start; times.size() < count && (due = schedule.after(due, distantPast)) < never;) {
        EXPECT_EQ(schedule.before(due + tick), due);
        if (!times.empty()) {
            EXPECT_EQ(schedule.before(due), times.back());
        }
        times.push_back(due);
    }
    return times;
}

/// `expected` holds the next due times in UTC, each cut to the same length after its year: `07-01`,
/// `07-01T02:30` or `07-01T02:30:15`.
void expectTimes(const Timing& timing, std::string_view start, std::string_view expected) {
    const std::vector<std::string_view> wanted = words(expected);
    SCOPED_TRACE(timing.cron.empty() ? timing.calendar.front() : timing.cron.front());
    const Result<Schedule> schedule = Schedule::from(timing);
    ASSERT_TRUE(schedule) << describe(schedule.error());
    std::vector<std::string> found;
    for (const Instant due : walk(*schedule, at(start), wanted.size()))
        found.push_back(formatInstant(due).substr(5, wanted.front().size()));
    EXPECT_EQ(fmt::to_string(fmt::join(found, " ")), expected);
}

/// From the last moment of June 2026. The first of July is a Wednesday.
void expectFromJuly(CronDialect dialect, const char* cron, std::string_view expected) {
    expectTimes({.cron = {cron}, .dialect = dialect}, "2026-06-30T23:59:59Z", expected);
}

/// Berlin's clocks skip from 02:00 to 03:00 at 01:00 UTC on 29 March 2026.
void expectAtGap(CronDialect dialect, const char* cron, std::string_view expected) {
    expectTimes({.cron = {cron}, .tz = "Europe/Berlin", .dialect = dialect}, "2026-03-28T23:59Z", expected);
}

/// Berlin's clocks go back from 03:00 to 02:00 at 01:00 UTC on 25 October 2026.
void expectAtRepeat(CronDialect dialect, const char* cron, std::string_view expected) {
    expectTimes({.cron = {cron}, .tz = "Europe/Berlin", .dialect = dialect}, "2026-10-24T23:59Z", expected);
}

std::string refusalOf(CronDialect dialect, const char* cron) {
    const Result<Schedule> schedule = Schedule::from({.cron = {cron}, .dialect = dialect});
    return schedule ? "accepted" : schedule.error().message;
}

void expectUnreadable(CronDialect dialect, std::initializer_list<const char*> crons) {
    for (const char* cron : crons) {
        EXPECT_NE(refusalOf(dialect, cron), "accepted") << cron;
        EXPECT_FALSE(isNeverDue({.cron = {cron}, .dialect = dialect})) << cron;
    }
}

TEST(GitLabCron, TakesSecondsFirstAndAZoneLast) {
    expectFromJuly(GitLab, "15,45 10 4 * * *", "07-01T04:10:15 07-01T04:10:45");
    expectFromJuly(GitLab, "0 12 * * * Asia/Tokyo", "07-01T03:00");
    expectFromJuly(GitLab, "0 0 12 * * Fri -05:00", "07-03T17:00");
    expectFromJuly(GitLab, "0 0 12 * * Fri", "07-03T12:00");
    expectFromJuly(GitLab, "@noon Europe/Berlin", "07-01T10:00");
}

TEST(GitLabCron, RangesWrapAroundAndStepsNeedNoRange) {
    expectFromJuly(GitLab, "0 21-4/3 * * *", "07-01T00 07-01T03 07-01T21");
    expectFromJuly(GitLab, "0 23-24 2 * *", "07-02T00 07-02T23");
    expectFromJuly(GitLab, "/25 20/3 * * *", "07-01T20:00 07-01T20:25 07-01T20:50 07-01T23:00");
    expectFromJuly(GitLab, "0 0 * * fri-tue/2", "07-03 07-05 07-07 07-10");
    expectFromJuly(GitLab, "0 0 * * 1/2", "07-06 07-13");
    expectFromJuly(GitLab, ",0, 1,,2, ,3 * * *", "07-01T01 07-01T02 07-01T03 07-02T01");
}

TEST(GitLabCron, CountsDaysAndWeekdaysFromTheMonthsEnd) {
    expectFromJuly(GitLab, "0 0 last,-3 * *", "07-29 07-31 08-29");
    expectFromJuly(GitLab, "0 0 -2-L 9 *", "09-29 09-30");
    expectFromJuly(GitLab, "0 0 30-L 7 *", "07-30 07-31");
    expectFromJuly(GitLab, "0 0 * * fri#1,fri#-2,mon#L", "07-03 07-24 07-27");
}

TEST(GitLabCron, CountsWeeksFromTheFirstOf2019) {
    expectFromJuly(GitLab, "0 0 * * sat%2", "07-04 07-18");
    expectFromJuly(GitLab, "0 0 * * sat%2+1", "07-11 07-25");
    expectFromJuly(GitLab, "0 0 * * wed%4,wed%4+1", "07-01 07-08 07-29");
    expectFromJuly(GitLab, "0 9 * * tue%2", "07-14 07-28");
    expectFromJuly(GitLab, "0 9 * * tue%2 Europe/Berlin", "07-07 07-21");
}

TEST(GitLabCron, EitherDayMatchesUnlessOneIsOpenOrAnAmpersandAsksForBoth) {
    expectFromJuly(GitLab, "0 0 */10 * fri", "07-01 07-03 07-10 07-11");
    expectFromJuly(GitLab, "0 0 1-31 * fri", "07-03 07-10");
    expectFromJuly(GitLab, "0 0 15 * 0-6", "07-01 07-02");
    expectFromJuly(GitLab, "0 0 * * *,fri", "07-03 07-10");
    expectFromJuly(GitLab, "0 0 13 * fri&", "11-13 08-13");
    expectFromJuly(GitLab, "0 0 1-7& * mon", "07-06 08-03");
    expectFromJuly(GitLab, "0 0 31 9,10 fri", "10-02");
}

TEST(GitLabCron, FollowsTheClock) {
    expectAtGap(GitLab, "30 2 * * *", "03-30T00:30");
    expectAtRepeat(GitLab, "30 2 * * *", "10-25T00:30 10-25T01:30 10-26T01:30");
    expectAtRepeat(GitLab, "0,30 2 * * *", "10-25T00:00 10-25T00:30 10-25T01:00 10-25T01:30");
}

TEST(GitLabCron, RefusesWhatItCannotFollow) {
    EXPECT_THAT(refusalOf(GitLab, "0~30 2 * * *"), HasSubstr("random"));
    EXPECT_THAT(refusalOf(GitLab, "every day at five"), HasSubstr("in words"));
    EXPECT_THAT(refusalOf(GitLab, "0 2 * * * +05:30"), HasSubstr("whole number of hours"));
    expectUnreadable(GitLab, {"", "@reboot", "0 0 ? * *", "0 0 * * 5L", "0 0 * * monday", "*/0 * * * *",
                              "0 0 -5-3 * *", "0 0 * * mon%0", "0 25 * * *", "0 0 0 * * * *",
                              "0 0 * * * Mars/Base", "0 0 & * *", "1 ,2 * * * *"});
}

TEST(AirflowCron, TakesSecondsAndYearsLastAndItsPresets) {
    expectFromJuly(Airflow, "10 4 * * * 15,45", "07-01T04:10:15 07-01T04:10:45");
    expectFromJuly(Airflow, "0 0 * * mon#1 0 2028", "01-03 02-07");
    expectFromJuly(Airflow, "@quarterly", "07-01 10-01");
    expectFromJuly(Airflow, "@Weekly", "07-05");
}

TEST(AirflowCron, RangesWrapAroundAndEqualEndsAreTheWholeField) {
    expectFromJuly(Airflow, "0 0 * * sat-mon", "07-04 07-05 07-06 07-11");
    expectFromJuly(Airflow, "0 0 * * 6-7", "07-04 07-05 07-11");
    expectFromJuly(Airflow, "0 21-6/2 * * *", "07-01T02 07-01T04 07-01T06 07-01T21 07-01T23");
    expectFromJuly(Airflow, "0 0 * * 3/4", "07-01 07-08");
    expectFromJuly(Airflow, "0 5-5 * * *", "07-01T00 07-01T01");
    expectFromJuly(Airflow, "0 23/12 * * *", "07-01T00 07-01T12");
}

TEST(AirflowCron, NamesDaysByTheirPlaceInTheMonth) {
    expectFromJuly(Airflow, "0 0 15,L * ?", "07-15 07-31");
    expectFromJuly(Airflow, "0 0 ? * L5,tue-wed#2", "07-08 07-14 07-31");
    expectFromJuly(Airflow, "0 0 15W * *", "07-15 08-14 09-15 10-15 11-16");
    expectFromJuly(Airflow, "0 0 W1 8 *", "08-03");
    expectFromJuly(Airflow, "0 0 31W 1,2 *", "01-29 02-26");
}

TEST(AirflowCron, EitherDayMatchesUnlessOneIsOpenOrNamesAPlaceInTheMonth) {
    expectFromJuly(Airflow, "0 0 */10 * fri", "07-01 07-03 07-10 07-11");
    expectFromJuly(Airflow, "0 0 1-31 * fri", "07-01 07-02");
    expectFromJuly(Airflow, "0 0 */10 * 0-6", "07-01 07-11");
    expectFromJuly(Airflow, "0 0 2 * fri#1", "07-03 08-07");
    expectFromJuly(Airflow, "0 0 15W * fri", "07-15 08-14");
}

TEST(AirflowCron, ASkippedTimeIsDueLateAndARepeatedOneTheSecondTime) {
    expectAtGap(Airflow, "30 2 * * *", "03-29T01:30 03-30T00:30");
    expectAtGap(Airflow, "10,40 2 * * *", "03-29T01:10 03-30T00:10");
    expectAtRepeat(Airflow, "30 2 * * *", "10-25T01:30 10-26T01:30");
    expectAtRepeat(Airflow, "*/30 2,3 * * *", "10-25T01:00 10-25T01:30 10-25T02:00");
}

TEST(AirflowCron, AJobOfEveryHourKeepsItsWaitAcrossAChange) {
    expectAtGap(Airflow, "30 * * * *", "03-29T00:30 03-29T01:30 03-29T02:30");
    expectAtRepeat(Airflow, "30 0-23 * * *", "10-25T00:30 10-25T01:30 10-25T02:30");
    // Monday's first run comes at 01:00 local time in spring, and at 23:00 on Sunday in autumn.
    expectAtGap(Airflow, "0 * * * 1-5", "03-29T23:00 03-30T00:00");
    expectAtRepeat(Airflow, "0 * * * 1-5", "10-25T22:00 10-25T23:00");
}

TEST(AirflowCron, RefusesWhatItCannotFollow) {
    EXPECT_THAT(refusalOf(Airflow, "H(0-29) 2 * * *"), HasSubstr("random or hashed"));
    EXPECT_THAT(refusalOf(Airflow, "0 R * * *"), HasSubstr("random or hashed"));
    EXPECT_THAT(refusalOf(Airflow, "0 0 1 * mon#2"), HasSubstr("no day fits both"));
    expectUnreadable(Airflow,
                     {"", "@once", "0 0 * * 5L", "0 0 * * 1,2#1", "0 0 * * 1-5#1", "0 0 1,15W * *",
                      "0 0 W * *", "? 0 * * *", "0 24 * * *", "0 0 * * 7 0", "*/0 * * * *", "0, 0 * * *"});
}

TEST(PgCron, TakesADollarForTheLastDayAndHasVixiesDayRule) {
    expectFromJuly(PgCron, "0 0 $ * *", "07-31 08-31 09-30");
    expectFromJuly(PgCron, "0 0 $ 7 sat", "07-04 07-11 07-18 07-25 07-31");
    expectFromJuly(PgCron, "0 0 */2 * fri", "07-03 07-17");
    expectFromJuly(PgCron, "0 0 * * 6-7", "07-04 07-05");
    expectFromJuly(PgCron, "@weekly", "07-05");
}

TEST(PgCron, IgnoresWhatFollowsARangeOrTheFifthField) {
    expectFromJuly(PgCron, "10 4 * * * 30", "07-01T04:10:00 07-02T04:10:00");
    expectFromJuly(PgCron, "0 0 * * 5#2,6", "07-03 07-10");
}

TEST(PgCron, ABackwardsRangeFillsTheBytesOfItsEnds) {
    expectFromJuly(PgCron, "0 22-1 * * *", "07-01T00 07-01T01 07-01T22 07-01T23");
    expectFromJuly(PgCron, "0 22-9 * * *", "07-01T08 07-01T09 07-01T22 07-01T23");
    EXPECT_TRUE(isNeverDue({.cron = {"0 0 * * mon-sun"}, .dialect = PgCron}));
}

TEST(PgCron, FollowsTheClock) {
    expectAtGap(PgCron, "30 2 * * *", "03-30T00:30");
    expectAtRepeat(PgCron, "30 2 * * *", "10-25T00:30 10-25T01:30 10-26T01:30");
}

TEST(PgCron, RefusesWhatPgCronRefusesAndWhatHasNoTimes) {
    EXPECT_THAT(refusalOf(PgCron, "30 Seconds"), HasSubstr("interval"));
    EXPECT_THAT(refusalOf(PgCron, "5/10 * * * *"), HasSubstr("a step with no range"));
    expectUnreadable(PgCron, {"", "@restart", "@DAILY", "0 0 L * *", "0 0 1,$ * *", "0 0 ? * *", "0 0 * * 5L",
                              "*/60 * * * *", "0 0 * * monday", "0, 0 * * *", "0 0 * *"});
}

TEST(KubernetesCron, TakesTheSpellingsOfItsLibrary) {
    expectFromJuly(Kubernetes, "0 0 ?/10 * fri", "07-01 07-03 07-10 07-11");
    expectFromJuly(Kubernetes, "0 0 15,? * fri", "07-03 07-10 07-17");
    expectFromJuly(Kubernetes, "*/1440 +3,,4, * * *", "07-01T03:00 07-01T04:00");
    expectFromJuly(Kubernetes, "TZ=Asia/Tokyo 0 12 * * *", "07-01T03:00");
}

TEST(KubernetesCron, StillTakesWhatStoredLanesMayHold) {
    expectFromJuly(Kubernetes, "0 0 L * 5L,monday#1,7", "07-05 07-06 07-12 07-19 07-26 07-31");
    expectFromJuly(Kubernetes, "CRON_TZ=Asia/Tokyo @DAILY", "07-01T15:00");
}

TEST(OnCalendar, TakesSystemdsRarerForms) {
    const auto expect = [](const char* text, std::string_view expected) {
        expectTimes({.calendar = {text}}, "2026-07-01T00:00Z", expected);
    };
    expect("anually", "01-01 01-01");
    expect("bi-annually", "01-01 07-01");
    expect("Mon 27..30/3-01-01..07", "01-04 01-07");
    expect("@1900000000 Asia/Tokyo", "03-17T17:46:40");
    expect("1:2:3.75", "07-01T01:02:03 07-02T01:02:03");
    expect("1:2:1.5..7/2.5", "07-01T01:02:01 07-01T01:02:04 07-01T01:02:06 07-02T01:02:01");
    expect("1:2:58/0.25", "07-01T01:02:58 07-01T01:02:59 07-02T01:02:58");
    for (const char* text :
         {"@", "@-1", "@99999999999", "@1900000000 12:00", "1:2:60.5", "1:2:0/0.0", "1:2:5.5..2"})
        EXPECT_FALSE(Schedule::from({.calendar = {text}})) << text;
}

TEST(OnCalendar, FindsItsOnlyTimeFromWithinARepeatedHour) {
    const Schedule schedule = orRefuse(Schedule::from({.calendar = {"2026-10-25 02:30 Europe/Berlin"}}));
    EXPECT_EQ(schedule.before(at("2026-10-25T01:10Z")), at("2026-10-25T00:30Z"));
}

TEST(PrefectCron, EitherDayMatchesUnlessAnAmpersandAsksForBoth) {
    expectFromJuly(Prefect, "0 0 13 * fri", "07-03 07-10 07-13");
    expectFromJuly(Prefect, "0 0 13 * fri&", "11-13 08-13");
    expectFromJuly(Prefect, "0 0 L * 5& 30", "07-31T00:00:30 04-30T00:00:30");
    expectUnreadable(Prefect, {"0 0 13 * &", "0 0 13& * 5", "0 0 * *"});
}

TEST(PrefectCron, OwesNoSkippedTimeAndARepeatedOneOnce) {
    expectAtGap(Prefect, "30 2 * * *", "03-30T00:30");
    expectAtRepeat(Prefect, "30 2 * * *", "10-25T00:30 10-26T01:30");
    expectAtRepeat(Prefect, "0 * * * *", "10-25T00:00 10-25T02:00");
}

TEST(TemporalCron, BothDaysMustMatchAndAYearComesBeforeSecondsDo) {
    expectFromJuly(Temporal, "0 0 13 * fri", "11-13 08-13");
    expectFromJuly(Temporal, "0 0 * * 7", "07-05 07-12");
    expectFromJuly(Temporal, "@monthly", "07-01 08-01");
    expectTimes({.cron = {"15,45 10 4 29 2 * 2028-2100/8"}, .dialect = Temporal}, "2028-02-29T04:10:20Z",
                "02-29T04:10:45 02-29T04:10:15");
    const Schedule once = orRefuse(Schedule::from({.cron = {"0 3 1 1 * 2030"}, .dialect = Temporal}));
    EXPECT_EQ(walk(once, at("2026-01-01T00:00Z"), 2), std::vector{at("2030-01-01T03:00Z")});
    expectUnreadable(Temporal, {"0 0 L * *", "0 0 * * 5#2", "0 22-2 * * *", "0 0 * * * 1999", "@every 5m"});
}

TEST(TemporalCron, OwesOnlyWhatTemporalIsSureToRunAtAClockChange) {
    expectAtGap(Temporal, "30 2 * * *", "03-30T00:30");
    expectAtRepeat(Temporal, "30 2 * * *", "10-25T01:30 10-26T01:30");
    expectAtRepeat(Temporal, "0,30 * * * *", "10-25T02:00 10-25T02:30");
}

TEST(Schedule, IsNeverDueOnlyIfEveryExpressionIsReadAndMatchesNothing) {
    for (const CronDialect dialect : {Debian, Kubernetes, GitLab, Airflow, PgCron, Prefect, Temporal}) {
        const Timing timing{.cron = {"0 0 31 2 *", "0 0 31 4,6 *"}, .dialect = dialect};
        EXPECT_TRUE(isNeverDue(timing)) << dialect;
        EXPECT_FALSE(Schedule::from(timing)) << dialect;
    }
    EXPECT_TRUE(isNeverDue({.calendar = {"*-02-30"}}));
    EXPECT_FALSE(isNeverDue({.calendar = {"2001-01-01"}}));
    EXPECT_FALSE(isNeverDue({.cron = {"0 0 1 1 * 0 2001"}, .dialect = Airflow}));
    EXPECT_FALSE(isNeverDue({.cron = {"0 0 31 2 *", "0 0 29 2 *"}}));
    EXPECT_FALSE(isNeverDue({.cron = {"0 0 31 2 *", "0 0 32 2 *"}}));
    EXPECT_FALSE(isNeverDue({.cron = {"0 0 31 2 *"}, .tz = "Mars/Base"}));
    EXPECT_FALSE(isNeverDue({}));
}

/// Draws expressions, the same ones on every run. It leaves out the forms that Debian's older libraries
/// read differently from current ones; the fixed cases have those.
class ExpressionDrawer {
public:
    explicit ExpressionDrawer(CronDialect dialect) : dialect_(dialect) {}

    int number(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

    std::string expression() {
        std::vector<std::string> fields{list(0, 59), hours(), days(), months(), weekdays()};
        // Versions of croniter differ on a restricted day beside a weekday with a place in the month.
        if (dialect_ == Airflow && fields[4].find_first_of("#L") != std::string::npos)
            fields[2] = "*";
        if (dialect_ == GitLab && oneIn(8))
            fields.insert(fields.begin(), list(0, 59));
        // Debian's croniter loses the Sunday at the end of a range if there is a field of seconds.
        if (dialect_ == Airflow && oneIn(8) && fields[4] != "fri-sun")
            fields.push_back(list(0, 59));
        return fmt::to_string(fmt::join(fields, " "));
    }

private:
    bool oneIn(int chances) { return number(1, chances) == 1; }

    std::string oneOf(std::string_view choices) {
        const std::vector<std::string_view> all = words(choices);
        return std::string(all.at(number(0, static_cast<int>(all.size()) - 1)));
    }

    std::string item(int least, int most) {
        const int first = number(least, most - 1);
        const int last = number(first + 1, most);
        const int step = number(2, 7);
        switch (number(0, 5)) {
        case 0: return fmt::format("{}-{}", first, last);
        case 1: return fmt::format("{}-{}/{}", first, last, step);
        case 2: return fmt::format("*/{}", step);
        case 3:
            if (dialect_ == GitLab)
                return fmt::format("{}-{}", last, first);
            return fmt::format("{}/{}", first, step);
        default: return std::to_string(first);
        }
    }

    std::string list(int least, int most) {
        std::string text = item(least, most);
        if (oneIn(3))
            text += ',' + item(least, most);
        return text;
    }

    /// Many are near the hours in which clocks change.
    std::string hours() {
        if (oneIn(4))
            return "*";
        if (dialect_ == GitLab && oneIn(8))
            return oneOf("24 22-24 0-24/3 /5");
        return oneIn(2) ? list(0, 3) : list(0, 23);
    }

    std::string days() {
        if (!oneIn(3))
            return "*";
        if (oneIn(2))
            return item(1, 28);
        if (dialect_ == GitLab)
            return oneOf("L last -2 -7--3 -4-L 1,-1 20-L");
        return oneOf(dialect_ == Airflow ? "L 15,l 25-L 31" : "? ?/3 */1 1-31 5,* 5,,6 31");
    }

    std::string months() { return oneIn(5) ? oneOf("*/2 3-10 mar,OCT jan-nov/3") : "*"; }

    std::string weekdays() {
        if (!oneIn(3))
            return "*";
        // In older versions of croniter, a step with no end runs on to day 7.
        if (dialect_ == Airflow && oneIn(2))
            return oneOf("0 2 5 6 1-5 2-6/2 */2 */3 1,4");
        if (dialect_ != Airflow && oneIn(2))
            return item(0, 5);
        if (dialect_ == GitLab)
            return oneOf("7 MON-SUN fri-mon 0-6 1/2 sun#2 3#-1 fri#L 1#last,2#5 sun%2 sat%3 thu%2+1");
        return oneOf(dialect_ == Airflow ? "SUN mon-fri fri-sun 0#1 sat#5 L0 L3,1#2"
                                         : "? SUN mon-fri 0-6 1/2 ?,3");
    }

    CronDialect dialect_;
    std::mt19937 random_{seedOr(20'260'329)};
};

/// Whether the clocks have already shown the time that they show at `due`.
bool isSecondShowing(const Zone& zone, Instant due) {
    return zone.instantsAt(zone.toLocal(due)).front() != due;
}

struct Question {
    Timing timing;
    Instant start;
};

/// Most questions start shortly before a change of the clocks.
Question drawQuestion(ExpressionDrawer& draw, CronDialect dialect) {
    static constexpr auto zones =
        nameList("Europe/Berlin", "America/New_York", "Australia/Sydney", "Asia/Kolkata");
    Question question{
        {.cron = {draw.expression()}, .tz = std::string(zones.at(draw.number(0, 3))), .dialect = dialect},
        at("2025-01-01T00:00Z") + draw.number(0, 700) * 24h};
    const Instant change = orRefuse(Zone::named(question.timing.tz)).periodAt(question.start).span.to;
    if (change < never)
        question.start = change - draw.number(2, 5) * 1h;
    // Airflow finds each run from the one before, so its questions start at a due time.
    if (const auto schedule = Schedule::from(question.timing); schedule && dialect == Airflow)
        question.start = schedule->before(question.start);
    return question;
}

void expectAgreement(CronDialect dialect, int cases, harness::Launch peer) {
    constexpr std::size_t timesEach = 8;
    ExpressionDrawer draw(dialect);
    std::vector<Question> questions;
    for (int index = 0; index < cases; ++index) {
        const Question& question = questions.emplace_back(drawQuestion(draw, dialect));
        peer.input +=
            fmt::format("{}\t{}\t{}\t{}\n", question.timing.tz, question.start.time_since_epoch() / 1s,
                        timesEach, question.timing.cron.front());
    }
    const harness::Finished finished = harness::runProcess(std::move(peer));
    ASSERT_EQ(finished.status, 0) << finished.err;
    const std::vector<std::string_view> answers = split(trimmed(finished.out), "\n");
    ASSERT_EQ(answers.size(), questions.size());

    for (std::size_t index = 0; index < questions.size(); ++index) {
        const auto& [timing, start] = questions[index];
        SCOPED_TRACE(fmt::format("{} in {} after {}", timing.cron.front(), timing.tz, formatInstant(start)));
        const Result<Schedule> schedule = Schedule::from(timing);
        ASSERT_TRUE(schedule) << describe(schedule.error());
        ASSERT_NE(answers[index], "refused");
        // Kubernetes runs a fixed time again in a repeated hour, and that run is not owed.
        const std::vector<std::string_view> fields = words(timing.cron.front());
        const bool owesOnce =
            dialect == Kubernetes && !fields[0].starts_with('*') && !fields[1].starts_with('*');
        std::vector<Instant> theirs;
        for (const std::string_view word : words(answers[index])) {
            const Instant due{std::chrono::seconds{parseInteger(word).value()}};
            if (!owesOnce || !isSecondShowing(schedule->zone(), due))
                theirs.push_back(due);
        }
        EXPECT_EQ(walk(*schedule, start, theirs.size()), theirs);
    }
}

bool canRun(const std::vector<std::string>& arguments) {
    return std::filesystem::exists(arguments.front()) &&
           harness::runProcess({.arguments = arguments}).status == 0;
}

TEST(CronPeers, GitLabAgreesWithFugit) {
    if (!canRun({"/usr/bin/ruby", "-e", "require 'fugit'"}))
        GTEST_SKIP() << "ruby-fugit is not installed";
    expectAgreement(GitLab, 200,
                    {.arguments = {"/usr/bin/ruby", harness::sourcePath("tests/peers/fugit_times.rb")},
                     .environment = {{"TZ", "UTC"}}});
}

TEST(CronPeers, AirflowAgreesWithCroniter) {
    if (!canRun({"/usr/bin/python3", "-c", "import croniter"}))
        GTEST_SKIP() << "python3-croniter is not installed";
    expectAgreement(
        Airflow, 400,
        {.arguments = {"/usr/bin/python3", harness::sourcePath("tests/peers/croniter_times.py")}});
}

TEST(CronPeers, KubernetesAgreesWithRobfig) {
    if (!canRun({"/usr/bin/go", "version"}) ||
        !std::filesystem::exists("/usr/share/gocode/src/github.com/robfig/cron"))
        GTEST_SKIP() << "golang-go or golang-github-robfig-cron-dev is not installed";
    const harness::Scratch cache;
    expectAgreement(Kubernetes, 400,
                    {.arguments = {"/usr/bin/go", "run", harness::sourcePath("tests/peers/robfig_times.go")},
                     .environment = {{"GO111MODULE", "off"},
                                     {"GOPATH", "/usr/share/gocode"},
                                     {"GOCACHE", cache.path()},
                                     {"CGO_ENABLED", "0"}}});
}

} // namespace dialects
} // namespace
} // namespace stillgreen
