#include "core/base/overloaded.h"
#include "core/events/entry_json.h"
#include "core/events/event_json.h"
#include "core/evidence/record_json.h"
#include "core/time/duration.h"

#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

// The first kinds are those of Mark, in its order.
static_assert(static_cast<int>(EventKind::Seen) == static_cast<int>(Mark::Kind::Seen));

/// Writes one flat object straight to text, since building a tree for each event would be most of
/// the cost of a large import. Empty and absent values are left out.
class LineWriter {
public:
    explicit LineWriter(EventKind kind) {
        line_.reserve(160);
        line_.append(R"({"type":")").append(nameOf(kind)) += '"';
    }

    void raw(std::string_view key, std::string_view json) {
        line_.append(",\"").append(key).append("\":").append(json);
    }

    void put(std::string_view key, std::string_view text) {
        if (!text.empty()) {
            raw(key, "");
            json::appendQuoted(line_, text);
        }
    }
    void put(std::string_view key, Instant instant) {
        put(key, instant < never ? formatInstant(instant) : "");
    }
    void put(std::string_view key, Duration duration) { put(key, formatDuration(duration)); }
    void put(std::string_view key, std::int64_t number) { raw(key, std::to_string(number)); }
    void put(std::string_view key, Named auto value) { put(key, nameOf(value)); }

    void put(std::string_view key, const std::vector<std::string>& texts) {
        if (texts.size() <= 1)
            return put(key, texts.empty() ? "" : texts.front());
        raw(key, "[");
        for (const std::string& text : texts) {
            json::appendQuoted(line_, text);
            line_ += ',';
        }
        line_.back() = ']';
    }

    template <class Value>
    void put(std::string_view key, const std::optional<Value>& value) {
        if (value)
            put(key, *value);
    }

    template <class Value>
    void putUnless(std::string_view key, const Value& value, const Value& usual) {
        if (value != usual)
            put(key, value);
    }

    std::string finish() && { return std::move(line_ += '}'); }

private:
    std::string line_;
};

void write(const Declaration& declaration, LineWriter& line) {
    const LaneSettings usual;
    const LaneSettings& settings = declaration.settings;
    const Timing& timing = settings.schedule.timing();
    line.put("id", declaration.lane);
    line.put("at", declaration.at);
    line.put("label", settings.label);
    line.put("cron", timing.cron);
    line.put("calendar", timing.calendar);
    line.put("every", timing.every);
    line.put("dueAt", timing.dueAt);
    line.put("tz", timing.tz);
    line.putUnless("dialect", timing.dialect, usual.schedule.timing().dialect);
    line.putUnless("grace", settings.grace, usual.grace);
    line.putUnless("maxRuntime", settings.maxRuntime, usual.maxRuntime);
    line.putUnless("early", settings.early, usual.early);
    line.put("minRuntime", settings.minRuntime);
    line.put("validFor", settings.validFor);
    if (settings.maySkip)
        line.raw("maySkip", "true");
}

void write(const Run& run, LineWriter& line) {
    line.put("lane", run.lane);
    line.put("run", run.id);
    line.put("startedAt", run.startedAt);
    line.put("endedAt", run.endedAt);
    if (run.endedAt)
        line.put("outcome", run.outcome);
    line.put("scheduledAt", run.scheduledAt);
    line.put("validUntil", run.validUntil);
    line.put("exitCode", run.exitCode);
    line.put("host", run.host);
    line.put("url", run.url);
    line.put("summary", run.summary);
    line.put("output", run.output);
}

void write(const Mark& mark, LineWriter& line) {
    line.put("lane", mark.lane);
    line.put("at", mark.at);
    line.put("until", mark.until);
}

void write(const Dashboard& dashboard, LineWriter& line) {
    line.put("name", dashboard.name);
    line.put("verdict", dashboard.verdict);
    line.put("observedAt", dashboard.observedAt);
    line.put("validUntil", dashboard.validity.until);
}

void write(const RecordVersion& version, LineWriter& line) {
    line.put("id", version.id);
    line.put("at", version.at);
    line.put("collection", version.collection);
    if (!version.content)
        return line.raw("retired", "true");
    line.raw("record", json::compact(toJson(version.content->record)));
    line.raw("receipt", json::compact(toJson(version.content->receipt, version.content->record)));
}

void write(const Alias& alias, LineWriter& line) {
    line.put("lane", alias.lane);
    line.put("at", alias.at);
    line.put("system", alias.identity.system);
    line.put("place", alias.identity.place);
    line.put("owner", alias.identity.owner);
    line.put("number", alias.identity.number);
    line.put("path", alias.identity.path);
    line.put("name", alias.identity.name);
}

void write(const LogLine& log, LineWriter& line) {
    line.put("lane", log.lane);
    line.put("at", log.at);
    line.put("output", log.output);
}

void write(const Horizon& horizon, LineWriter& line) {
    line.put("at", horizon.at);
}

} // namespace

EventKind kindOf(const Event& event) {
    return std::visit(Overloaded{[](const Declaration&) { return EventKind::Lane; },
                                 [](const Run&) { return EventKind::Run; },
                                 [](const Mark& mark) { return static_cast<EventKind>(mark.kind); },
                                 [](const Dashboard&) { return EventKind::Dashboard; },
                                 [](const RecordVersion&) { return EventKind::Record; },
                                 [](const Alias&) { return EventKind::Alias; },
                                 [](const LogLine&) { return EventKind::Log; },
                                 [](const EntryPointer& entry) { return kindOf(*entry); },
                                 [](const Horizon&) { return EventKind::Horizon; }},
                      event);
}

std::string eventLine(const Event& event) {
    return std::visit(Overloaded{[](const EntryPointer& entry) { return json::compact(toJson(*entry)); },
                                 [&](const auto& each) {
                                     LineWriter line(kindOf(event));
                                     write(each, line);
                                     return std::move(line).finish();
                                 }},
                      event);
}

} // namespace stillgreen
