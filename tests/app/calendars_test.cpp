#include "core/base/text.h"
#include "core/json/writer.h"
#include "evals/harness/receiver.h"
#include "tests/support/peers.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

struct Calendars : testing::Test {
    Sandbox box;

    Finished tryApply(const std::string& yaml, const std::string& time = "2026-06-01T00:00Z",
                      const std::string& file = "team/lanes.yaml") const {
        return box.run({"apply", box.write(file, yaml), "--at", time});
    }
    void apply(const std::string& yaml, const std::string& time = "2026-06-01T00:00Z") const {
        const Finished finished = tryApply(yaml, time);
        ASSERT_EQ(finished.status, 0) << finished.err;
    }
    static std::string paying(std::string_view days, std::string_view more = "") {
        return fmt::format(
            "holidays: {{bank: [{}]}}\nlanes: {{pay: {{cron: '0 6 * * 1-5', holidays: bank{}}}}}", days,
            more);
    }
    std::string reasonAt(const std::string& time) const {
        return box.ask({"status", "--as-of", time}, {"/lanes/0/reason"});
    }

    /// The days of a calendar with these events, or the refusal.
    std::string daysOf(const std::string& events, std::string_view end = "END:VCALENDAR\r\n") const {
        box.write("team/office.ics", fmt::format("BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{}{}", events, end));
        const Finished finished =
            box.run({"apply", box.write("team/lanes.yaml", "holidays: {office: {ics: office.ics}}"),
                     "--dry-run", "--json"});
        return pick(finished.out, {finished.status == 1 ? "/holidays/0/added/*" : "/error/message"});
    }
    static std::string event(std::string_view lines) {
        return fmt::format("BEGIN:VEVENT\r\nSUMMARY:Closed\r\nLOCATION:\r\n{}\r\nEND:VEVENT\r\n",
                           fmt::join(words(lines), "\r\n"));
    }
};

TEST_F(Calendars, ARunIsNotOwedOnAHolidayAndIsOwedAfterIt) {
    apply(paying("2026-06-04"));
    box.must({"report", "pay", "success", "--at", "2026-06-03T06:05Z"});
    EXPECT_EQ(reasonAt("2026-06-04T12:00Z"), "succeeded");
    EXPECT_EQ(reasonAt("2026-06-05T12:00Z"), "missed");
    EXPECT_EQ(
        box.ask({"stats", "--from", "2026-06-03T00:00Z", "--to", "2026-06-06T00:00Z"}, {"/lanes/0/due"}),
        "2");
}

TEST_F(Calendars, AMonthEndMovesToTheWorkingDayBefore) {
    apply("holidays: {bank: [2026-08-31]}\nlanes:\n  close: {holidays: [bank], onHoliday: previous, rrule: "
          "\"DTSTART:20260101T180000\\nRRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1\"}");
    EXPECT_EQ(box.ask({"schedule", "close", "--after", "2026-08-01T00:00Z", "--count", "2"}, {"/times/*"}),
              "2026-08-28T18:00:00Z 2026-09-30T18:00:00Z");
    EXPECT_EQ(box.ask({"schedule", "--cron", "0 6 31 * *", "--tz", "UTC", "--holidays", "bank",
                       "--on-holiday", "next", "--after", "2026-08-01T00:00Z", "--count", "1"},
                      {"/times/*"}),
              "2026-09-01T06:00:00Z");
}

TEST_F(Calendars, ARecurrenceThatHasEndedIsCautioned) {
    apply("lanes: {twice: {rrule: 'DTSTART:20260602T060000 RRULE:FREQ=DAILY;COUNT=2'}}");
    const auto cautionsAfter = [&](const std::string& time) {
        box.must({"report", "twice", "success", "--at", time});
        return box.ask({"status", "--as-of", time}, {"/cautions/*/code"});
    };
    EXPECT_EQ(cautionsAfter("2026-06-02T06:01Z"), "");
    EXPECT_EQ(cautionsAfter("2026-06-03T06:01Z"), "schedule_ended");
}

TEST_F(Calendars, ChangingAListExcusesNoOtherMissAndInventsNone) {
    apply(paying("2026-06-04, 2026-06-08"));
    box.must({"report", "pay", "success", "--at", "2026-06-03T06:05Z"});
    apply(paying("2026-12-25"), "2026-06-04T20:00Z");
    EXPECT_EQ(reasonAt("2026-06-04T21:00Z"), "succeeded");
    apply(paying("2026-12-25, 2026-12-28"), "2026-06-05T20:00Z");
    EXPECT_EQ(reasonAt("2026-06-05T21:00Z"), "missed");
    apply(paying("2026-06-05"), "2026-06-05T22:00Z");
    EXPECT_EQ(reasonAt("2026-06-05T21:00Z"), "missed");
    EXPECT_EQ(reasonAt("2026-06-05T23:00Z"), "succeeded");
    EXPECT_EQ(reasonAt("2026-06-08T12:00Z"), "missed");
}

TEST_F(Calendars, AnExportedFileChangesNothingAndRebuildsTheLanes) {
    apply(paying("2026-12-25, 2026-06-04", ", onHoliday: next"));
    const std::string file = box.write("exported.yaml", box.must({"lane", "export"}));
    EXPECT_THAT(box.must({"apply", file, "--dry-run"}), HasSubstr("Nothing to change"));
    box.must({"apply", file, "--db", "other.db"});
    EXPECT_EQ(box.must({"lane", "export", "--db", "other.db"}), box.read("exported.yaml"));
    box.must({"import", box.write("dump.jsonl", box.must({"dump"})), "--db", "copy.db"});
    EXPECT_EQ(box.must({"lane", "export", "--db", "copy.db"}), box.read("exported.yaml"));
}

TEST_F(Calendars, AnUnknownListIsRefusedEverywhere) {
    apply(paying("2026-06-04"));
    const std::string line = R"({"type":"lane","id":"x","cron":"@daily","holidays":["bnak"]})";
    for (const Finished& finished : {tryApply("lanes: {x: {cron: '@daily', holidays: [bnak]}}"),
                                     box.run({"lane", "add", "x", "--cron", "@daily", "--holidays", "bnak"}),
                                     box.run({"lane", "set", "pay", "--holidays", "bnak"}),
                                     box.run({"schedule", "--cron", "@daily", "--holidays", "bnak"}),
                                     box.run({"import", box.write("x.jsonl", line)})}) {
        EXPECT_EQ(finished.status, 2);
        EXPECT_THAT(finished.err, HasSubstr(R"(Did you mean "bank"?)"));
    }
    EXPECT_THAT(box.run({"status", "x.jsonl"}).err, HasSubstr("no list of holidays"));
    EXPECT_THAT(tryApply(paying("2026-02-30")).err, HasSubstr("2026-02-30"));
}

TEST_F(Calendars, AnotherFileMayUseAListButNotChangeIt) {
    apply(paying("2026-06-04"));
    EXPECT_EQ(tryApply("holidays: {bank: [2026-06-04]}\nlanes: {x: {holidays: bank}}", "2026-06-02T00:00Z",
                       "b.yaml")
                  .status,
              0);
    const auto change = [&] {
        return tryApply("holidays: {bank: [2026-06-05]}", "2026-06-04T00:00Z", "b.yaml");
    };
    EXPECT_THAT(change().err, HasSubstr("managed by"));
    box.must({"apply", box.write("lanes.yaml", "lanes: {}"), "--prune", "--at", "2026-06-03T00:00Z"});
    EXPECT_EQ(change().status, 0);
}

TEST_F(Calendars, DoctorNamesAListThatHasRunOutOrIsUnknown) {
    apply(paying("2199-06-04"));
    EXPECT_EQ(box.run({"doctor"}).status, 0);
    apply(paying("2026-06-04"), "2026-06-02T00:00Z");
    box.configure("channels: {ops: {kind: command, run: 'true'}}\nroutes: [{to: ops, holidays: office}]");
    const Finished doctor = box.run({"doctor"});
    EXPECT_EQ(doctor.status, 1);
    EXPECT_THAT(doctor.out, testing::AllOf(HasSubstr("used by pay, has no date left"),
                                           HasSubstr("is not in the ledger")));
    EXPECT_THAT(box.run({"notify"}).err, HasSubstr("sends on those days too"));
}

TEST_F(Calendars, AWindowOverEveryDueTimeIsRefusedButAStoredOneOpens) {
    const std::string night = "0 22 * * * for 10h";
    box.must({"lane", "add", "noon", "--cron", "0 3,12 * * *", "--maintenance", night});
    box.must({"lane", "add", "daily", "--every", "1d", "--maintenance", night});
    for (const Finished& finished :
         {box.run({"lane", "add", "x", "--cron", "0 3 * * *", "--maintenance", night}),
          box.run({"lane", "add", "x", "--every", "1h", "--tz", "Europe/Berlin", "--maintenance",
                   "@daily for 24h"}),
          box.run({"lane", "set", "noon", "--cron", "0 3 * * *"}),
          box.run({"lane", "set", "noon", "--maintenance", "0 2 * * * for 11h"}),
          tryApply("lanes: {x: {cron: '0 3 * * *', maintenance: {cron: '0 22 * * *', for: 10h}}}")}) {
        EXPECT_EQ(finished.status, 2);
        EXPECT_THAT(finished.err, HasSubstr("`hours`"));
    }
    box.must({"import", box.write("old.jsonl", R"({"type":"lane","id":"old","cron":"0 3 * * *",)"
                                               R"("maintenance":[{"cron":"0 22 * * *","for":"10h"}]})")});
    box.must({"lane", "set", "old", "--owner", "data"});
}

TEST_F(Calendars, ACalendarFileGivesTheDaysOfItsAllDayEvents) {
    EXPECT_EQ(daysOf(event("DTSTART;VALUE=DATE:20261224 DTEND;VALUE=DATE:20261226") +
                     event("DTSTART;VALUE=DATE:20261228 DTEND;VALUE=DATE:20261228") +
                     event("DTSTART:20261230 DURATION:P2D") +
                     event("DTSTART;TZID=Custom:20270104T000000 DTEND;TZID=Custom:20270105T000000") +
                     event("DTSTART:20270105T090000Z DTEND:20270105T170000Z") +
                     event("DTSTART;VALUE=DATE:20270106 STATUS:CANCELLED") +
                     event("UID:moved DTSTART;VALUE=DATE:20270107") +
                     event("UID:moved SEQUENCE:1 DTSTART;VALUE=DATE:20270108 RRULE:")),
              "2026-12-24 2026-12-25 2026-12-28 2026-12-30 2026-12-31 2027-01-04 2027-01-08");
    EXPECT_EQ(daysOf(event("UID:a DTSTART;VALUE=DATE:20261126 RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=4TH;COUNT=4 "
                           "EXDATE;VALUE=DATE:20271125") +
                     event("UID:a RECURRENCE-ID;VALUE=DATE:20281123 DTSTART;VALUE=DATE:20281124")),
              "2026-11-26 2028-11-24 2029-11-22");
}

TEST_F(Calendars, ADamagedCalendarFileIsRefused) {
    const std::string good = event("DTSTART;VALUE=DATE:20261224");
    EXPECT_THAT(daysOf(good, ""), HasSubstr("cut short"));
    EXPECT_THAT(daysOf(good + event("DTSTART;VALUE=DATE:2026-12-xx")), HasSubstr("Closed"));
    EXPECT_THAT(daysOf(good + event("DTSTART;VALUE=DATE:20261225 RRULE:FREQ=SOMETIMES")), HasSubstr("RRULE"));
    EXPECT_THAT(daysOf(event("DTSTART:20270105T090000Z")), HasSubstr("no all-day event"));
    EXPECT_THAT(daysOf(event("DTSTART;VALUE=DATE:20000101 RRULE:FREQ=DAILY")),
                HasSubstr("at most 20000 days"));
}

/// A lane that served every run in the week before 8 June 2026, and failed twice in the week after.
struct WeeklyReport : Calendars {
    void SetUp() override {
        apply("lanes: {'<b>pay': {cron: '0 6 * * *', owner: data}, other: {cron: '@hourly'}}");
        std::string lines;
        for (int day = 0; day < 14; ++day)
            lines += eventLine(stillgreen::Run{.lane = "<b>pay",
                                               .endedAt = at("2026-06-01T06:01Z") + day * 24h,
                                               .outcome = day == 8 || day == 9 ? Outcome::Failed
                                                                               : Outcome::Success}) +
                     '\n';
        box.must({"import", box.write("runs.jsonl", lines)});
    }

    /// Sends a report that fell due while nobody was sending.
    void sendThrough(const std::string& channel) const {
        box.configure(fmt::format("channels: {{out: {}}}\nroutes: [{{to: []}}]\n"
                                  "reports: [{{cron: '0 0 15 6 *', to: out, match: {{owner: data}}}}]",
                                  channel));
        const Instant lastDue = orRefuse(Schedule::from({.cron = {"0 0 15 6 *"}})).before(clockNow());
        box.must({"import", box.write("mark.jsonl", eventLine(Message{"mark", "out", lastDue - 1h}))});
        box.must({"notify"});
        box.must({"notify"});
    }
};

TEST_F(WeeklyReport, StatsGivesItWithTheChangeFromThePeriodBefore) {
    EXPECT_THAT(box.must({"stats", "--brief", "--owner", "data", "--to", "2026-06-15T00:00Z"}),
                testing::AllOf(HasSubstr("5 of 7 served on 1 lane. That is 71.4%, down from 100%."),
                               HasSubstr("Incidents: 1 opened, up from 0. 1 recovered, after 2 d"),
                               HasSubstr("Dashboards: none was compared."),
                               HasSubstr("<b>pay: in trouble for 2 d")));
}

TEST_F(WeeklyReport, MailHasItAsTextAndAsHtml) {
    const MailPeer peer;
    sendThrough(
        fmt::format("{{kind: email, url: '{}', from: m@example.com, to: a@example.com, user: monitor, "
                    "password: open sesame, authorities: {}}}",
                    peer.url("smtp"), peer.certificate()));
    const std::string letters = peer.letters();
    EXPECT_EQ(Json::parse(letters).size(), 1);
    EXPECT_THAT(pick(letters, {"/0/Subject"}), HasSubstr("Report on owner data: "));
    EXPECT_THAT(pick(letters, {"/0/body"}), HasSubstr("<b>pay: in trouble"));
    EXPECT_THAT(pick(letters, {"/0/html"}), HasSubstr("<li>&#60;b&#62;pay: in trouble"));
}

TEST_F(WeeklyReport, PagerDutyGetsAChangeEventWhichPagesNobody) {
    harness::Receiver receiver("/v2/change/enqueue");
    sendThrough(fmt::format("{{kind: pagerduty, key: k, url: '{}/v2/enqueue'}}", receiver.root()));
    ASSERT_EQ(receiver.accepted().size(), 1);
    EXPECT_THAT(pick(receiver.accepted().front(), {"/payload/summary"}), HasSubstr("Report on owner data: "));
    EXPECT_THAT(receiver.accepted().front(), Not(HasSubstr("event_action")));
}

TEST_F(WeeklyReport, AlertmanagerFiresItSoThatItsReceiversHear) {
    const AlertmanagerPeer peer;
    sendThrough(fmt::format("{{kind: alertmanager, url: '{}'}}", peer.url()));
    EXPECT_EQ(pick(peer.get("/api/v2/alerts"), {"/*/labels/alertname", "/*/labels/severity"}),
              "StillgreenReport info");
}

TEST_F(Calendars, AChannelThatAReportNamesIsNotRemoved) {
    const std::string configuration =
        "channels: {out: {kind: command, run: 'true'}}\nreports: [{cron: '@daily', to: out}]\n";
    box.configure(configuration);
    EXPECT_THAT(box.run({"channel", "remove", "out"}).err, HasSubstr("a report would then be at fault"));
    EXPECT_EQ(box.read(".config/stillgreen/config.yaml"), configuration);
}

TEST_F(WeeklyReport, AProgramGetsItsFigures) {
    sendThrough("{kind: command, run: 'cat >> heard.json'}");
    EXPECT_EQ(pick(box.read("heard.json"), {"/changes/0/kind", "/changes/0/report/lanes/*/id"}),
              "report <b>pay");
}

} // namespace
} // namespace stillgreen
