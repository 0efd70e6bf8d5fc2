#include "app/lanes/operations.h"
#include "app/lanes/ping_key.h"
#include "app/lanes/recording.h"
#include "app/lanes/schedule_reports.h"
#include "app/lanes/setting_flags.h"
#include "core/base/text.h"

namespace stillgreen {
namespace {

using Count = Parameter::Count;
using Type = JsonForm::Type;

Result<int> answerWith(const Call& call, const StoredEvent& stored) {
    if (!stored.hint.empty())
        call.remark(stored.hint);
    return call.answer(report(stored));
}

/// Stores one event in the ledger, and answers with that.
Result<int> record(const Call& call, const Event& event) {
    return answerWith(call, TRY(recordEvent(call.ledger(), event, call.now())));
}

Result<int> reportDashboard(const Call& call, Instant at) {
    const Verdict verdict = TRY(call.choice("OUTCOME", Verdict::Attention));
    const Duration validFor = TRY(call.duration("--valid-for")).value_or(dashboardValidity);
    return record(call, Dashboard{call.text("LANE"), verdict, at, {at + validFor}});
}

Result<int> runReport(const Call& call) {
    const Instant at = TRY(call.happenedAt());
    if (call.has("--dashboard") || fromName<Verdict>(call.text("OUTCOME")))
        return reportDashboard(call, at);

    Run report{.lane = call.text("LANE"),
               .id = call.text("--run"),
               .endedAt = at,
               .url = call.text("--url"),
               .summary = call.text("--summary")};
    report.outcome = TRY(call.choice("OUTCOME", Outcome::Failed));
    report.startedAt = TRY(call.instant("--started-at"));
    report.scheduledAt = TRY(call.instant("--scheduled-at"));
    // A remote caller may run where exit statuses are wider than a shell's.
    report.exitCode =
        call.isRemote() ? parseInteger(call.text("--exit-code")) : TRY(call.integer("--exit-code", 0, 255));
    if (const auto validFor = TRY(call.duration("--valid-for")))
        report.validUntil = at + *validFor;
    report.host = call.text("--host");
    for (const std::string& metric : call.list("--metric"))
        TRY(addMetric(report.metrics, metric).map_error([](Problem problem) {
            return atPath(std::move(problem), "--metric");
        }));
    return record(call, report);
}

Operation reportOperation() {
    return {
        .name = "report",
        .summary = "Record a finished run, or a dashboard's verdict.",
        .example = "stillgreen report backup success --at 2026-07-28T02:04:00Z\n"
                   "stillgreen report --dashboard status-page healthy --valid-for 15m",
        .parameters = {{"LANE",
                        "",
                        "The lane's id, or the dashboard's name.",
                        Count::Required,
                        {"lane", Type::Text, "The lane's id."}},
                       {"OUTCOME",
                        "",
                        "success, failed, preserved_local or skipped; of a dashboard, healthy or attention.",
                        Count::Required,
                        {"outcome", Type::Text, "preserved_local is finished but not published.",
                         allNames<Outcome>}},
                       {"--at",
                        "TIME",
                        "When the run ended, or the dashboard was observed. By default, now.",
                        Count::Optional,
                        {"endedAt", Type::Time, "By default, now."}},
                       {"--dashboard", "", "LANE names a dashboard."},
                       {"--valid-for", "DURATION", "How long it vouches. For a dashboard, 15m by default."},
                       {"--run",
                        "ID",
                        "The run that this closes.",
                        Count::Optional,
                        {"run", Type::Text, "The run's own id, so that a repeat is one run."}},
                       {"--started-at",
                        "TIME",
                        "When the run started.",
                        Count::Optional,
                        {"startedAt", Type::Time, "In RFC 3339."}},
                       {"--scheduled-at", "TIME", "The due time that it was for, if it is a re-run."},
                       {"--exit-code", "N", "Its exit status.", Count::Optional, {"exitCode", Type::Integer}},
                       {"--metric",
                        "NAME=NUMBER",
                        "Something that it measured, as rows=120. May be repeated.",
                        Count::Any,
                        {"metrics", Type::Texts, "What it measured, each as rows=120."}},
                       {"--host", "NAME", "Where it ran.", Count::Optional, {"host"}},
                       {"--summary", "TEXT", "A sentence about it.", Count::Optional, {"summary"}},
                       {"--url", "URL", "Where its log is.", Count::Optional, {"url"}}},
        .run = runReport,
        .endpoint = {"report_run", "POST /v1/runs", Endpoint::Access::Writes,
                     "Record how a run of a lane ended."}};
}

constexpr Parameter laneId{"ID", "", "The lane's id.", Count::Required};
constexpr Parameter takesEffect{"--at", "TIME", "When it takes effect. By default, now."};

Result<int> runLaneAdd(const Call& call) {
    Declaration declaration{.lane = call.text("ID"), .dated = call.has("--at") || call.asOf()};
    declaration.at = TRY(call.happenedAt());
    declaration.settings = TRY(settingsFrom(call));
    SettingsPatch::Keys chosen = TRY(patchFrom(call)).given;
    // An expression means what its author meant only in their zone and dialect.
    if (declaration.settings.schedule.kind() == Schedule::Kind::Clock)
        chosen.insert({"tz", "dialect"});
    declaration.chosen.assign(chosen.begin(), chosen.end());
    return answerWith(call, TRY(declareLane(call.ledger(), declaration, call.now())));
}

Result<int> runLaneList(const Call& call) {
    const Status status = TRY(statusOf(Workspace::of(call.ledger()), statusQueryOf(call)));
    std::function<std::string(std::string_view)> pingUrlOf;
    if (call.has("--urls") || call.has("--server")) {
        const PingKey key = TRY(PingKey::load());
        const std::string server =
            call.has("--server") ? call.text("--server") : "http://" + std::string(defaultListenAddress);
        pingUrlOf = [=](std::string_view lane) { return key.urlOf(lane, server); };
    }
    return call.answer(laneListReport(status, pingUrlOf));
}

template <EventKind kind>
Result<int> runMark(const Call& call) {
    const Instant at = TRY(call.happenedAt());
    Instant until = TRY(call.instant("--until")).value_or(never);
    if (const auto length = TRY(call.duration("--for")))
        until = std::min(until, at + *length);
    return record(call, Mark{kind, call.text("ID"), at, until});
}

Operation laneAddOperation() {
    return {.name = "lane add",
            .summary = "Declare a lane, or replace its settings.",
            .details = "A declaration is whole: what it leaves out goes back to its default. Durations are "
                       "like 90s, 10m, 1h30m, 7d.",
            .example = "stillgreen lane add backup --cron '0 2 * * *' --tz Europe/Berlin --grace 30m",
            .parameters = withSettingFlags({laneId, takesEffect}, SettingFlags::All),
            .run = runLaneAdd};
}

Result<int> runLaneSet(const Call& call) {
    SettingsPatch patch = TRY(patchFrom(call));
    std::vector<std::string_view> keys;
    forEachSetting([&](auto /*member*/, const SettingName& name) { keys.push_back(name.key); });
    for (const std::string& key : call.list("--unset")) {
        if (const auto known = positionAmong(keys, key); !known)
            return fail({ProblemCode::Usage, known.error().message, {.path = "--unset"}, known.error().help});
        if (patch.given.contains(key))
            return fail(ProblemCode::Usage, inQuotes(key) + " is both set and unset");
        patch.withdrawn.insert(key);
    }
    if (patch.given.empty() && patch.withdrawn.empty())
        return fail(ProblemCode::Usage, "no setting was given", "Give one, as in --grace 1h.");
    const Instant at = TRY(call.happenedAt());
    return record(call,
                  Overlay{call.text("ID"), at, std::make_shared<const SettingsPatch>(std::move(patch))});
}

Operation laneSetOperation() {
    return {.name = "lane set",
            .summary = "Change some of a lane's settings, and keep the rest.",
            .details = "What is set outlives later imports. One kind of schedule replaces the others.",
            .example = "stillgreen lane set backup --grace 1h\nstillgreen lane set backup --unset grace",
            .parameters = withSettingFlags(
                {laneId,
                 {"--unset", "KEY", "Go back to what was declared, such as maxRuntime. May be repeated.",
                  Count::Any},
                 takesEffect},
                SettingFlags::All),
            .run = runLaneSet};
}

Operation laneListOperation() {
    return {
        .name = "lane list",
        .summary = "List the lanes with their schedules.",
        .example =
            "stillgreen lane list --tz local\nstillgreen lane list --urls --server https://green.example.com",
        .parameters = {{"--urls", "",
                        "Show the URL at which each lane takes pings. Whoever has it can report."},
                       {"--server", "URL", "For those URLs. By default http://127.0.0.1:8377."}},
        .run = runLaneList};
}

Operation lanePauseOperation() {
    return {.name = "lane pause",
            .summary = "Excuse a lane's due times, until it is resumed or for a while.",
            .example = "stillgreen lane pause backup --for 2d",
            .parameters = {laneId,
                           {"--until", "TIME", "When the pause ends."},
                           {"--for", "DURATION", "How long it lasts."},
                           takesEffect},
            .run = runMark<EventKind::Pause>};
}

Operation laneResumeOperation() {
    return {.name = "lane resume",
            .summary = "End a lane's pause.",
            .example = "stillgreen lane resume backup",
            .parameters = {laneId, takesEffect},
            .run = runMark<EventKind::Resume>};
}

Operation laneRetireOperation() {
    return {.name = "lane retire",
            .summary = "Leave a lane out until it is declared again. Its history stays.",
            .example = "stillgreen lane retire backup",
            .parameters = {laneId, takesEffect},
            .run = runMark<EventKind::Retire>};
}

Result<Schedule> scheduleOfLane(const Call& call) {
    const std::string id = call.text("LANE");
    const auto fleet = TRY(Workspace::of(call.ledger()).fleet({call.now(), call.now(), {id}}));
    return fleet->lane(id)->settingsAt(call.now()).schedule;
}

Result<int> runSchedule(const Call& call) {
    if (call.has("LANE") == (call.has("--cron") || call.has("--calendar") || call.has("--every")))
        return fail(ProblemCode::Usage, "give either a lane, or one of --cron, --calendar and --every",
                    "See `stillgreen schedule --help`.");
    if (call.has("--after") && call.has("--before"))
        return fail(ProblemCode::Usage, "--after and --before do not go together");
    const Schedule schedule = TRY(
        call.has("LANE") ? scheduleOfLane(call)
                         : settingsFrom(call).map([](const LaneSettings& given) { return given.schedule; }));
    const auto count = static_cast<std::size_t>(TRY(call.integer("--count", 1, 10'000)).value_or(5));
    const auto before = TRY(call.instant("--before"));
    const Instant origin =
        before.value_or(TRY(call.instant("--after")).value_or(call.asOf().value_or(call.now())));

    std::vector<Instant> times;
    for (Instant due = origin; times.size() < count; times.push_back(due)) {
        due = before ? schedule.before(due) : schedule.after(due, origin);
        if (due == distantPast || due == never)
            break;
    }
    return call.answer(report(schedule, times));
}

Operation scheduleOperation() {
    return {.name = "schedule",
            .summary = "Show a schedule's next due times, in its zone and in UTC.",
            .example = "stillgreen schedule --cron '30 2 * * *' --tz Europe/Berlin --after 2027-03-26T00:00Z",
            .parameters = withSettingFlags({{"LANE", "", "A lane of the ledger, in place of an expression."},
                                            {"--after", "TIME", "Begin after this. By default, now."},
                                            {"--before", "TIME", "Go backwards from this instead."},
                                            {"--count", "N", "How many. By default 5."}},
                                           SettingFlags::Recurrence),
            .run = runSchedule};
}

} // namespace

Operations laneOperations() {
    return {reportOperation(),    laneAddOperation(),    laneSetOperation(),    laneListOperation(),
            lanePauseOperation(), laneResumeOperation(), laneRetireOperation(), scheduleOperation()};
}

} // namespace stillgreen
