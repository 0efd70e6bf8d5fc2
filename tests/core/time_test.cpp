#include "core/time/duration.h"
#include "tests/support/properties.h"
#include "tests/support/sandbox.h"

namespace stillgreen {
namespace {

Duration offsetOf(std::string_view zone, std::string_view instant) {
    return orRefuse(Zone::named(zone)).periodAt(at(instant)).offset;
}

TEST(Instant, EverySpellingIsOneInstant) {
    for (const char* text :
         {"2026-07-28T09:10:00Z", "2026-07-28 09:10Z", "2026-07-28T11:10:00+02:00", "2026-07-28T11:10+0200",
          "2026-07-28 04:10:00 -05", "2026-07-28t09:10:00.000999z", " 2026-07-28 09:10:00 UTC "})
        EXPECT_EQ(formatInstant(orRefuse(parseInstant(text))), "2026-07-28T09:10:00Z") << text;
    EXPECT_EQ(formatInstant(at("09:10:00.25")), "2026-07-28T09:10:00.250Z");
}

TEST(Instant, WhatDoesNotExistIsRefused) {
    for (const char* text :
         {"2026-02-29T00:00Z", "2026-13-01T00:00Z", "2026-01-01T24:00Z", "2026-01-01T00:00:60Z", "2026-01-01",
          "2026-01-01T00:00+25:00", "2026-01-01T00:00Zx", "9999-12-31T23:59-01:00", "", "01/02/2026 10:00"})
        EXPECT_FALSE(parseInstant(text)) << text;
}

TEST(Instant, ATimeWithNoZoneNeedsOneThatMakesItUnique) {
    const Zone berlin = orRefuse(Zone::named("Europe/Berlin"));
    EXPECT_THAT(problemOf(parseInstant("2026-07-28 11:10")).help, HasSubstr("--tz"));
    EXPECT_EQ(orRefuse(parseInstant("2026-07-28 11:10", &berlin)), at("09:10"));
    EXPECT_THAT(problemOf(parseInstant("2026-03-29 02:30", &berlin)).message, HasSubstr("does not exist"));
    EXPECT_THAT(problemOf(parseInstant("2026-10-25 02:30", &berlin)).message, HasSubstr("comes twice"));
}

TEST(Instant, ReadsBackWhatItWrites) {
    const Zone zone = orRefuse(Zone::named("America/St_Johns"));
    checkProperty(300, [&] {
        const Instant instant =
            at("1900-01-01T00:00Z") + anyInt(0, 2'000'000) * 1h + anyInt(0, 3'600'000) * 1ms;
        require(at(formatInstant(instant)) == instant && at(formatInstant(instant, zone)) == instant,
                formatInstant(instant));
    });
}

TEST(Duration, ReadsUnitsAndRefusesTheRest) {
    EXPECT_EQ(orRefuse(parseDuration("1h30m")), 90min);
    EXPECT_EQ(formatDuration(orRefuse(parseDuration("1w 90s"))), "7d1m30s");
    for (const char* text : {"", "10", "m", "-5m", "1.5h", "1h30", "99999999999999999999d", "40000d"})
        EXPECT_FALSE(parseDuration(text)) << text;
}

TEST(Zone, FollowsItsRulePastTheListedChanges) {
    EXPECT_EQ(offsetOf("Europe/Berlin", "2040-01-15T12:00Z"), 1h);
    EXPECT_EQ(offsetOf("Europe/Berlin", "2040-07-15T12:00Z"), 2h);
    EXPECT_EQ(offsetOf("Australia/Sydney", "2040-01-15T12:00Z"), 11h);
    EXPECT_EQ(offsetOf("Australia/Lord_Howe", "2040-07-15T12:00Z"), 10h + 30min);
    EXPECT_EQ(offsetOf("Europe/Dublin", "2040-07-15T12:00Z"), 1h);
    EXPECT_EQ(offsetOf("Asia/Kathmandu", "2040-07-15T12:00Z"), 5h + 45min);
}

TEST(Zone, NuukChangesAtANegativeHour) {
    EXPECT_EQ(offsetOf("America/Nuuk", "2040-03-25T00:59:59Z"), -2h);
    EXPECT_EQ(offsetOf("America/Nuuk", "2040-03-25T01:00:00Z"), -1h);
    EXPECT_EQ(offsetOf("America/Nuuk", "2040-10-28T01:00:00Z"), -2h);
}

TEST(Zone, AnUnknownNameGetsASuggestion) {
    EXPECT_EQ(problemOf(Zone::named("Europe/Berln")).help, "Did you mean \"Europe/Berlin\"?");
    EXPECT_EQ(problemOf(Zone::named("tokyo")).help, "Did you mean \"Asia/Tokyo\"?");
    for (const char* name : {"../../../etc/passwd", "/etc/localtime", "Europe", "leapseconds", ""})
        EXPECT_EQ(problemOf(Zone::named(name)).code, ProblemCode::Schedule) << name;
}

} // namespace
} // namespace stillgreen
