#include "core/base/text.h"
#include "core/events/entry_json.h"
#include "core/events/event_json.h"
#include "core/evidence/record_json.h"

#include <fmt/core.h>
#include <fmt/format.h>

namespace stillgreen {
namespace {

using json::Value;

std::string optionalText(const Value& object, std::string_view key) {
    return std::string(object.textAt(key));
}

std::vector<std::string> oneOrMany(const Value& value) {
    return value.is(json::Kind::Array) ? value.list(&Value::string) : std::vector{value.string()};
}

Declaration readDeclaration(const Value& value, Instant now) {
    value.allowKeys({"type", "id", "at", "label", "cron", "calendar", "every", "dueAt", "tz", "dialect",
                     "grace", "maxRuntime", "early", "minRuntime", "validFor", "maySkip"});
    const auto at = value.maybe("at", &Value::instant);
    Declaration declaration{.lane = value.at("id").string(), .at = at.value_or(now), .dated = at.has_value()};

    Timing timing{value.maybe("cron", oneOrMany).value_or(std::vector<std::string>()),
                  value.maybe("calendar", oneOrMany).value_or(std::vector<std::string>()),
                  value.maybe("every", &Value::duration), value.maybe("dueAt", &Value::instant)};
    timing.tz = value.maybe("tz", &Value::string).value_or(timing.tz);
    timing.dialect = value.maybe("dialect", &Value::looseChoice<CronDialect>).value_or(timing.dialect);

    LaneSettings& settings = declaration.settings;
    settings.label = optionalText(value, "label");
    settings.schedule = value.orRefuse(Schedule::from(std::move(timing)));
    settings.grace = value.maybe("grace", &Value::duration).value_or(settings.grace);
    settings.maxRuntime = value.maybe("maxRuntime", &Value::duration).value_or(settings.maxRuntime);
    settings.early = value.maybe("early", &Value::duration).value_or(settings.early);
    settings.minRuntime = value.maybe("minRuntime", &Value::duration);
    settings.validFor = value.maybe("validFor", &Value::duration);
    settings.maySkip = value.maybe("maySkip", &Value::boolean).value_or(settings.maySkip);
    return declaration;
}

std::string readRunId(const Value& value) {
    return value.is(json::Kind::Number) ? std::to_string(value.integer()) : std::string(value.textOrEmpty());
}

Run readRun(const Value& value) {
    value.allowKeys({"type", "lane", "run", "startedAt", "endedAt", "outcome", "scheduledAt", "validUntil",
                     "exitCode", "host", "url", "summary", "output"});
    Run run{value.at("lane").string(), value.maybe("run", readRunId).value_or(""),
            value.maybe("startedAt", &Value::instant), value.maybe("endedAt", &Value::instant)};
    const auto outcome = value.maybe("outcome", &Value::looseChoice<Outcome>);
    if (run.endedAt.has_value() != outcome.has_value() || (!run.startedAt && !run.endedAt))
        value.refuse(fmt::format("this run has no {}", run.endedAt ? "outcome"
                                                       : outcome   ? "endedAt"
                                                                   : "time"),
                     "A run has startedAt, or endedAt with outcome, or both.");
    run.outcome = outcome.value_or(run.outcome);
    run.scheduledAt = value.maybe("scheduledAt", &Value::instant);
    run.validUntil = value.maybe("validUntil", &Value::instant);
    run.exitCode = value.maybe("exitCode", &Value::integer);
    run.host = optionalText(value, "host");
    run.url = optionalText(value, "url");
    run.summary = optionalText(value, "summary");
    run.output = optionalText(value, "output");
    return run;
}

Mark readMark(const Value& value, Mark::Kind kind) {
    if (kind == Mark::Kind::Pause)
        value.allowKeys({"type", "lane", "at", "until"});
    else
        value.allowKeys({"type", "lane", "at"});
    return {kind, value.at("lane").string(), value.at("at").instant(),
            value.maybe("until", &Value::instant).value_or(never)};
}

Dashboard readDashboard(const Value& value) {
    value.allowKeys({"type", "name", "verdict", "observedAt", "validUntil"});
    Dashboard dashboard{value.at("name").string(), value.at("verdict").looseChoice<Verdict>(),
                        value.at("observedAt").instant()};
    dashboard.validity.until =
        value.maybe("validUntil", &Value::instant).value_or(dashboard.observedAt + dashboardValidity);
    return dashboard;
}

RecordVersion readRecordVersion(const Value& value) {
    value.allowKeys({"type", "id", "at", "collection", "record", "receipt", "retired"});
    RecordVersion version{value.at("id").string(), value.at("at").instant(), value.at("collection").string()};
    if (value.flagAt("retired"))
        return version;
    version.content = std::make_shared<const IngestedRecord>(
        IngestedRecord{readRecord(value.at("record")), readIngestionReceipt(value.at("receipt"))});
    if (version.content->record.id != version.id)
        value.refuse(fmt::format("this event is about {}, but holds the record {}", inQuotes(version.id),
                                 inQuotes(version.content->record.id)));
    return version;
}

Alias readAlias(const Value& value) {
    value.allowKeys({"type", "lane", "at", "system", "place", "owner", "number", "path", "name"});
    return {value.at("lane").string(),
            value.at("at").instant(),
            {value.at("system").string(), optionalText(value, "place"), optionalText(value, "owner"),
             optionalText(value, "number"), optionalText(value, "path"), optionalText(value, "name")}};
}

Failure backwards(std::string_view what, Instant begins, Instant ends) {
    return fail(ProblemCode::Schema,
                fmt::format("this {} ends at {}, before it begins at {}", what, formatInstant(ends),
                            formatInstant(begins)),
                "Check both times and their zones.");
}

} // namespace

Event readEvent(const Value& value, Instant now) {
    switch (const auto kind = value.at("type").looseChoice<EventKind>()) {
    case EventKind::Lane: return readDeclaration(value, now);
    case EventKind::Run: return readRun(value);
    case EventKind::Dashboard: return readDashboard(value);
    case EventKind::Record: return readRecordVersion(value);
    case EventKind::Alias: return readAlias(value);
    case EventKind::Log:
        value.allowKeys({"type", "lane", "at", "output"});
        return LogLine{value.at("lane").string(), value.at("at").instant(), optionalText(value, "output")};
    case EventKind::Horizon: value.allowKeys({"type", "at"}); return Horizon{value.at("at").instant()};
    default:
        return kind >= EventKind::Fact ? Event(readEntry(value, kind))
                                       : readMark(value, static_cast<Mark::Kind>(kind));
    }
}

Result<void> requirePlausible(const Event& event, Instant now) {
    if (const auto* run = std::get_if<Run>(&event); run != nullptr && run->endOrNever() < run->anchor())
        return backwards("run", run->anchor(), *run->endedAt);
    if (const auto* mark = std::get_if<Mark>(&event); mark != nullptr && mark->until < mark->at)
        return backwards("pause", mark->at, mark->until);
    if (const auto* entry = std::get_if<EntryPointer>(&event))
        TRY(requireValid(**entry));
    if (const Instant at = instantOf(event); at > now + clockTolerance)
        return fail(
            ProblemCode::FutureEvent,
            fmt::format("this {} event is dated {}, over five minutes ahead of the clock, which says {}",
                        nameOf(kindOf(event)), formatInstant(at), formatInstant(now)),
            "Check the time's zone, and the clock of the machine that wrote it.");
    return {};
}

} // namespace stillgreen
