#include "app/present/incident_list.h"
#include "tests/support/fleets.h"
#include "tests/support/ledgers.h"
#include "tests/support/properties.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

std::string timeOfDay(Instant instant) {
    return formatInstant(instant).substr(11, 5);
}

/// `job failed 01:00-03:00 recovered`, and `by LANE` for a cause.
std::vector<std::string> incidentsInBrief(const Workspace& workspace, Instant from, Instant asOf) {
    const IncidentList list = orRefuse(incidentsOf(workspace, {asOf, asOf}, from));
    std::vector<std::string> briefs;
    for (const Incident* each : list.inOrder())
        briefs.push_back(fmt::format(
            "{} {} {}-{}{}", each->lane, nameOf(each->reason), timeOfDay(each->openedAt),
            each->isOpen() ? "" : fmt::format("{} {}", timeOfDay(each->closedAt), nameOf(each->closedBy)),
            each->causedByOutage     ? " by outage"
            : each->causedBy.empty() ? ""
                                     : " by " + each->causedBy));
    return briefs;
}

struct Incidents : testing::Test {
    std::string lines;

    void declare(std::string_view id, std::string_view settings = R"("cron":"0 * * * *")") {
        lines += fmt::format(R"({{"type":"lane","id":"{}","at":"2026-07-28T00:30Z",{}}})"
                             "\n",
                             id, settings);
    }

    /// A character for each hour from 01:00: `+` is a success, `x` a failure, and `.` no run.
    void runs(const std::string& id, std::string_view hours, const char* via = "") {
        for (Instant hour = at("00:00"); const char each : hours)
            if (hour += 1h; each != '.')
                add(stillgreen::Run{.lane = id,
                                    .endedAt = hour,
                                    .outcome = each == '+' ? Outcome::Success : Outcome::Failed,
                                    .via = via});
    }

    void add(const Event& event) { lines += eventLine(event) + '\n'; }

    std::vector<std::string> until(std::string_view time) const {
        return incidentsInBrief(opened(lines), distantPast, at(time));
    }
};

TEST_F(Incidents, ANewReasonIsTheSameIncidentAndOnlyARunRecoversIt) {
    declare("job");
    runs("job", "+x.++.");
    EXPECT_THAT(until("06:30"), ElementsAre("job failed 02:00-04:00 recovered", "job missed 06:10-"));
}

TEST_F(Incidents, ALaneShrugsOffFailuresButNeverAMiss) {
    declare("job", R"("cron":"0 * * * *","alertAfter":3,"recoverAfter":2)");
    runs("job", "xx+xxx+x++.");
    EXPECT_THAT(until("11:30"), ElementsAre("job failed 06:00-10:00 recovered", "job missed 11:10-"));
}

TEST_F(Incidents, ADelayCountsUnbrokenTroubleAndNoThresholdHidesAWeekOfIt) {
    declare("job", R"("cron":"0 * * * *","alertDelay":"90m")");
    runs("job", "x+xx");
    EXPECT_THAT(until("04:45"), ElementsAre("job failed 04:30-"));

    lines.clear();
    declare("rare", R"("cron":"0 1 28 * *","alertAfter":5)");
    runs("rare", "x");
    EXPECT_THAT(until("2026-08-04T00:59Z"), IsEmpty());
    EXPECT_THAT(until("2026-08-04T01:00Z"), ElementsAre("rare failed 01:00-"));
}

TEST_F(Incidents, APauseARetirementAndNewSettingsAreNoRecovery) {
    declare("paused", R"("every":"1d")");
    declare("retired", R"("every":"1d")");
    declare("eased", R"("every":"1d","require":["rows > 0"])");
    runs("paused", "x");
    runs("retired", "x");
    runs("eased", "+");
    add(Mark{EventKind::Pause, "paused", at("02:00"), at("03:00")});
    add(Mark{EventKind::Retire, "retired", at("02:00")});
    lines += R"({"type":"set","lane":"eased","at":"2026-07-28T02:00Z","settings":{"require":[]}})";
    EXPECT_THAT(until("04:00"),
                ElementsAre("eased unmet 01:00-02:00 changed", "paused failed 01:00-02:00 paused",
                            "retired failed 01:00-02:00 retired", "paused failed 03:00-"));
}

TEST_F(Incidents, AWindowNeitherOpensNorClosesOne) {
    const char* settings = R"("cron":"0 * * * *","maintenance":[{"cron":"30 1 * * *","for":"2h"}])";
    for (const auto& [id, hours] :
         {std::pair{"during", "+x++"}, {"mended", "xx++"}, {"throughout", "xxxx"}, {"since", "++xx"}}) {
        declare(id, settings);
        runs(id, hours);
    }
    EXPECT_THAT(until("04:05"), ElementsAre("mended failed 01:00-03:30 recovered", "throughout failed 01:00-",
                                            "since failed 03:30-"));
}

TEST_F(Incidents, TheTopmostOpenInputIsTheCause) {
    declare("export");
    declare("load", R"("cron":"0 * * * *","needs":["export"])");
    declare("report", R"("cron":"0 * * * *","needs":["load"])");
    runs("export", "xx");
    runs("load", "++");
    runs("report", "+.");
    EXPECT_THAT(until("02:30"), ElementsAre("export failed 01:00-", "load stale_input 01:00- by export",
                                            "report stale_input 01:00- by export"));
}

TEST_F(Incidents, NoJobIsBlamedForTheServersOutage) {
    declare("job");
    runs("job", "+..+", "ping");
    add(Outage{at("01:30"), at("03:30")});
    EXPECT_THAT(until("04:30"), ElementsAre("job unobserved 02:10-04:00 recovered by outage"));
}

TEST_F(Incidents, LateEvidenceCorrectsThem) {
    declare("job");
    runs("job", "+.+");
    EXPECT_THAT(until("03:30"), ElementsAre("job missed 02:10-03:00 recovered"));
    runs("job", ".+");
    EXPECT_THAT(until("03:30"), IsEmpty());
}

TEST(IncidentCommands, AnAcknowledgementBelongsToTheOpenIncidentLapsesAndChangesNoState) {
    const Sandbox box;
    box.must({"report", "job", "failed", "--at", "2026-07-28T01:00Z"});
    EXPECT_THAT(box.run({"ack", "job", "--at", "2026-07-28T00:59Z"}).err, HasSubstr("did not exist yet"));
    box.must({"ack", "job", "--by", "kim", "--note", "disk", "--for", "1h", "--at", "2026-07-28T01:20Z"});
    box.must({"note", "job", "replaced", "--by", "kim", "--at", "2026-07-28T01:30Z"});
    box.must({"report", "job", "success", "--at", "2026-07-28T04:00Z"});
    const auto asOf = [&](const std::string& time) {
        return box.ask({"incidents", "--open", "--as-of", time},
                       {"/incidents/*/acknowledgedBy", "/incidents/*/notes/*/note"});
    };
    EXPECT_EQ(asOf("2026-07-28T02:00Z"), "kim disk replaced");
    EXPECT_EQ(asOf("2026-07-28T02:20Z"), "null disk replaced");
    EXPECT_EQ(asOf("2026-07-28T04:00Z"), "");
    EXPECT_EQ(box.run({"status", "--as-of", "2026-07-28T02:00Z"}).status, 1);
    EXPECT_EQ(box.run({"incidents", "--as-of", "2026-07-28T02:00Z"}).status, 1);
    EXPECT_EQ(box.run({"incidents", "--as-of", "2026-07-28T05:00Z"}).status, 0);
    EXPECT_EQ(box.ask({"stats", "--to", "2026-07-28T05:00Z"},
                      {"/lanes/0/incidents", "/lanes/0/acknowledgeP50Seconds", "/lanes/0/recoverP50Seconds"}),
              "1 1200 10800");
}

TEST(IncidentProperty, WithNoThresholdsOneIsOpenExactlyWhileALaneIsInTrouble) {
    checkProperty(200, [] {
        std::vector<Event> events = anyEvents();
        for (Event& event : events)
            if (auto* declaration = std::get_if<Declaration>(&event))
                std::tie(declaration->settings.alertAfter, declaration->settings.alertDelay,
                         declaration->settings.recoverAfter) = std::tuple(1, 0ms, 1);
        for (const LaneIncidents& found :
             incidentsOf(orRefuse(fleetFrom(events)), distantPast, at("14:00"))) {
            for (Instant asOf = at("00:00") + tick; asOf < at("14:00"); asOf += 5min) {
                const LaneVerdict verdict = judge(*found.lane, asOf);
                const bool exists = found.lane->existsAt(asOf);
                // A window leaves an incident as it is, and a lane with no result has not recovered.
                if (exists && (verdict.inMaintenance || verdict.reason == Reason::New))
                    continue;
                const auto isOpen = [&](const Incident& each) { return each.isOpenAt(asOf); };
                if (std::ranges::any_of(found.incidents, isOpen) != (exists && isTrouble(verdict.state())))
                    require(false, found.lane->id() + " at " + formatInstant(asOf) + '\n' + linesOf(events));
            }
        }
    });
}

struct IncidentsOfLedger : OnEachEngine {};

INSTANTIATE_TEST_SUITE_P(, IncidentsOfLedger, testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& engine) { return engine.param; });

TEST_P(IncidentsOfLedger, AreThoseOfTheWholeHistoryThoughLessIsRead) {
    checkProperty(database ? 20 : 150, [&] {
        const std::vector<Event> events = anyEvents();
        ledger = fresh();
        orRefuse(ledger.append(events, later()));
        const Workspace file = opened(linesOf(events));
        for (Instant asOf = at("01:00"); asOf < at("14:00"); asOf += 85min) {
            const Instant from = asOf - anyOf({0min, 0min, 50min});
            const auto found = incidentsInBrief(Workspace::of(ledger), from, asOf);
            const auto expected = incidentsInBrief(file, from, asOf);
            require(found == expected,
                    fmt::format("{} to {}: {}, and not {}\n{}", timeOfDay(from), timeOfDay(asOf),
                                fmt::join(found, "; "), fmt::join(expected, "; "), linesOf(events)));
        }
    });
}

} // namespace
} // namespace stillgreen
