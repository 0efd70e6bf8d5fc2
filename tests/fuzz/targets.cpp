#include "tests/fuzz/targets.h"

#include "app/hook/tool_call.h"
#include "app/lanes/lanes_file.h"
#include "app/mcp/server.h"
#include "app/present/status.h"
#include "core/base/encoding.h"
#include "core/base/redaction.h"
#include "core/base/shell_syntax.h"
#include "core/base/shell_words.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/markdown/outline.h"
#include "core/net/mcp_framing.h"
#include "core/time/duration.h"
#include "core/time/hours.h"
#include "core/time/written_time.h"
#include "snapshots/documents/calendar_file.h"
#include "snapshots/documents/document.h"
#include "snapshots/documents/ignore_rules.h"
#include "snapshots/documents/yaml.h"
#include "snapshots/evidence_file.h"
#include "snapshots/importers/time_span.h"
#include <cmath>

namespace stillgreen::fuzz {
namespace {

void require(bool holds, const char* promise) {
    if (!holds)
        throw std::logic_error(promise);
}

constexpr Instant now{std::chrono::sys_days{std::chrono::year{2026} / 10 / 24}};

/// One whose clocks change by half an hour.
const Zone& oddZone() {
    static const Zone zone = orRefuse(Zone::named("Australia/Lord_Howe"));
    return zone;
}

void times(std::string_view bytes) {
    for (const Result<Instant>& instant : {parseInstant(bytes), parseInstant(bytes, &oddZone()),
                                           WrittenTime::parse(bytes).and_then([](const WrittenTime& written) {
                                               return written.resolve(DateOrder::DayFirst, &oddZone());
                                           })})
        require(!instant || parseInstant(formatInstant(*instant)).value_or(never) == *instant,
                "a time that was read can be written and read back");
}

void durations(std::string_view bytes) {
    const Result<Duration> duration = parseDuration(bytes);
    require(!duration || parseDuration(formatDuration(*duration)).value_or(-tick) == *duration,
            "a duration that was read can be written and read back");
}

void walk(Timing timing) {
    timing.tz = oddZone().name();
    const Result<Schedule> schedule = Schedule::from(std::move(timing));
    if (!schedule)
        return;
    const Instant next = schedule->after(now, now);
    require(next > now, "the next due time lies ahead");
    require(next == never || (schedule->before(next) <= now && schedule->before(next + tick) == next),
            "before and after agree");
}

void cron(std::string_view bytes) {
    for (const std::string_view dialect : allNames<CronDialect>)
        walk({.cron = {std::string(bytes)}, .dialect = *fromName<CronDialect>(dialect)});
}

void calendar(std::string_view bytes) {
    walk({.calendar = {std::string(bytes)}});
}

void recurrence(std::string_view bytes) {
    walk({.rrule = std::string(bytes)});
}

void calendarFile(std::string_view bytes) {
    if (const Result<CalendarDays> calendar = readCalendarFile({"holidays.ics", repairUtf8(bytes)}))
        require(!calendar->days.empty() && std::ranges::is_sorted(calendar->days),
                "a calendar has days, in order");
}

void workingHours(std::string_view bytes) {
    if (const Result<Hours> hours = Hours::parse(std::vector{std::string(bytes)}, oddZone())) {
        const Instant opening = hours->openingFrom(now, {});
        require(opening >= now && hours->openingFrom(opening, {}) == opening,
                "the hours include their opening");
    }
}

/// Whatever is accepted can be judged.
void readAs(const char* format, std::string_view bytes) {
    const Result<std::string> text = decodeText(std::string(bytes));
    const Result<Workspace> workspace = text.and_then([&](const std::string& decoded) {
        return Workspace::of({"fuzz", decoded}, {.zone = oddZone(), .now = now, .format = format});
    });
    if (!workspace)
        return;
    const Result<Status> status = statusOf(*workspace, {.now = now});
    require(status || (*format == '\0' && status.error().code == ProblemCode::NoLanes),
            "a file that was accepted can be judged, unless it was taken for records");
}

void frontMatter(std::string_view bytes) {
    for (const bool readsPages : {false, true}) {
        const DocumentReading reading =
            readDocument({"fuzz.md"}, std::string(bytes), {.readsPages = readsPages}, nullptr);
        require(!reading.record || !reading.facts.malformed,
                "a document is a record or is malformed, and not both");
        require(!reading.record || isUtf8(reading.record->title + reading.record->summary),
                "what is read is text");
    }
}

void mcpFraming(std::string_view bytes) {
    const auto frame = [&](std::size_t step) {
        std::vector<std::optional<std::string>> messages;
        mcp::Framer framer(400);
        for (std::size_t done = 0; done < bytes.size(); done += step)
            framer.feed(bytes.substr(done, step),
                        [&](std::optional<std::string_view> line) { messages.emplace_back(line); });
        return messages;
    };
    const auto messages = frame(7);
    require(messages == frame(bytes.size()), "messages do not depend on how they were cut");

    static Backend backend({.ledger = Ledger::inMemory(), .files = Origin{Origin::Kind::Sample, {"fleet"}}});
    mcp::Server server(backend);
    for (const std::optional<std::string>& message : messages) {
        const std::string reply = server.answer(message);
        require(isUtf8(reply) && !contains(reply, "\n"), "a reply is one line of UTF-8");
    }
}

/// Every importer in turn, by what it recognises.
void anyImport(std::string_view bytes) {
    readAs("", bytes);
}

void hookInput(std::string_view bytes) {
    if (const Result<hook::ToolCall> call = hook::ToolCall::from(std::string(bytes)))
        for (const hook::FileName& file : call->effects.written)
            require(file.path.starts_with('/'), "a file is named by its absolute path");
}

void shellLine(std::string_view bytes) {
    if (const auto line = sh::parseShell(bytes))
        require(sh::parseScript(bytes).value().size() == line->size(), "a line means the same as a script");
    std::ignore = sh::parseScript(bytes);
    const char* previousEnd = bytes.data();
    for (const std::string_view word : shellWords(bytes)) {
        require(previousEnd <= word.data() && word.data() + word.size() <= bytes.data() + bytes.size(),
                "words are parts of the line, in order");
        require(unquoted(word).size() <= word.size(), "unquoting only removes");
        previousEnd = word.data() + word.size();
    }
}

void redaction(std::string_view bytes) {
    const std::string safe = redacted(repairUtf8(bytes));
    require(isUtf8(safe), "redacted text is text");
    require(redacted(safe) == safe, "redacting twice changes nothing more");
}

/// The first line is a path, and the rest are patterns.
void ignoreRules(std::string_view bytes) {
    const std::string_view path = bytes.substr(0, bytes.find('\n'));
    IgnoreRules rules;
    rules.add("", bytes.substr(path.size()));
    rules.ignores(path, false);
    rules.add("", "!*");
    require(path.empty() || contains(path, "/") || !rules.ignores(path, false), "the last rule wins");
}

void markdownPage(std::string_view bytes) {
    const std::string text = repairUtf8(bytes);
    const markdown::Outline outline = markdown::outlineOf(text);
    for (std::size_t position = 0; position < outline.sections.size(); ++position)
        require(isUtf8(outline.sections[position].text) &&
                    isUtf8(markdown::sourceOf(text, outline.sections, position)),
                "a section is text");
}

void lanesFile(std::string_view bytes) {
    std::ignore = yaml::decodeFile("lanes.yaml", repairUtf8(bytes), [](const json::Value& root) {
        for (const auto& [id, patch] : readLanesFile(root, "fuzz", [](const std::string& path) {
                                           return Input{path, ""};
                                       }).lanes)
            require(!id.empty(), "a lane has an id");
    });
}

void amounts(std::string_view bytes) {
    if (const Result<Duration> span = catching([&] { return importers::parseSpan(bytes); }))
        require(*span >= Duration::zero(), "no span is negative");
    if (const Result<Condition> condition = Condition::parse(bytes))
        require(Condition::parse(condition->text).value_or(Condition()) == *condition,
                "a condition can be read back");
    if (Metrics metrics; addMetric(metrics, bytes))
        require(isMetricName(metrics.begin()->first) && std::isfinite(metrics.begin()->second),
                "a metric is a name and a number");
}

} // namespace

const std::map<std::string, Target>& targets() {
    static const std::map<std::string, Target> all{
        {"amounts", amounts},
        {"calendar", calendar},
        {"cron", cron},
        {"crontab", [](std::string_view bytes) { readAs("crontab", bytes); }},
        {"csv", [](std::string_view bytes) { readAs("csv", bytes); }},
        {"durations", durations},
        {"front-matter", frontMatter},
        {"gitignore", ignoreRules},
        {"hook", hookInput},
        {"hours", workingHours},
        {"ics", calendarFile},
        {"imports", anyImport},
        {"lanes-file", lanesFile},
        {"markdown", markdownPage},
        {"mcp", mcpFraming},
        {"redaction", redaction},
        {"rrule", recurrence},
        {"shell", shellLine},
        {"snapshot", [](std::string_view bytes) { readAs("snapshot", bytes); }},
        {"times", times}};
    return all;
}

} // namespace stillgreen::fuzz
