#include "snapshots/importers/importer.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace stillgreen::importers {
namespace {

using namespace std::chrono_literals;

struct TimerUnit {
    std::string path;

    std::string service;
    std::vector<std::string> calendar;
    std::optional<Duration> every;
    bool countsFromEnd = false;
    bool hasTrigger = false;
    Duration randomDelay{0};
    Duration accuracy = 1min;
};

/// `50`, `5h 30min`, `1.5 days`.
Duration parseSpan(std::string_view text) {
    constexpr std::array<std::pair<std::string_view, double>, 9> units{{{"us usec", 1e-6},
                                                                        {"ms msec", 1e-3},
                                                                        {"s sec second seconds", 1},
                                                                        {"m min minute minutes", 60},
                                                                        {"h hr hour hours", 3600},
                                                                        {"d day days", 86400},
                                                                        {"w week weeks", 604800},
                                                                        {"M month months", 2629800},
                                                                        {"y year years", 31557600}}};
    double seconds = 0;
    std::string_view rest = text;
    const auto take = [&](const char* characters) {
        const std::string_view token = rest.substr(0, rest.find_first_not_of(characters));
        rest = trimmed(rest.substr(token.size()));
        return token;
    };
    while (!rest.empty()) {
        const auto count = parseNumber(take("0123456789."));
        const std::string_view name = take("abcdefghijklmnopqrstuvwxyzM");
        const auto* unit = std::ranges::find_if(
            units, [&](const auto& each) { return isOneOf(name.empty() ? "s" : name, each.first); });
        const bool isSpan = count && unit != units.end();
        seconds += isSpan ? *count * unit->second : 0;
        if (!isSpan || seconds > 10 * units.back().second)
            throw Refusal({.code = ProblemCode::Schema,
                           .message = "expected a time span of up to ten years, found " + inQuotes(text),
                           .help = "Write it like 5h 30min."});
    }
    return std::chrono::ceil<std::chrono::seconds>(std::chrono::duration<double>(seconds));
}

void readSetting(std::string_view key, std::string_view value, TimerUnit& unit) {
    const bool isTrigger =
        isOneOf(key, "OnCalendar OnActiveSec OnBootSec OnStartupSec OnUnitActiveSec OnUnitInactiveSec");
    if (isTrigger)
        unit.hasTrigger = !value.empty();
    if (isTrigger && value.empty()) {
        unit.calendar.clear();
        unit.every.reset();
    } else if (key == "OnCalendar") {
        orRefuse(Schedule::from({.calendar = {std::string(value)}}));
        unit.calendar.emplace_back(value);
    } else if (key == "OnUnitActiveSec" || key == "OnUnitInactiveSec") {
        unit.every = std::min(parseSpan(value), unit.every.value_or(Duration::max()));
        unit.countsFromEnd = key == "OnUnitInactiveSec";
    } else if (key == "RandomizedDelaySec" || key == "AccuracySec") {
        (key == "AccuracySec" ? unit.accuracy : unit.randomDelay) = parseSpan(value);
    } else if (key == "Unit") {
        unit.service = value;
    }
}

void addJob(const TimerUnit& unit, ImportedFile& imported) {
    const std::string name = std::filesystem::path(unit.path).stem();
    if (name.ends_with('@'))
        return imported.leaveOut(
            "timer", "it is a template; name one of its instances, as in timers.target.wants", name);
    if (!unit.hasTrigger)
        return imported.leaveOut("timer", "it has no trigger, or is masked", name);
    if (unit.service.empty() && unit.path == displayName("-"))
        throw Refusal({.code = ProblemCode::Schema,
                       .message = "this timer has no name to tell its service by",
                       .help = "Name its file, or pipe in `systemctl cat NAME.timer`."});
    if (unit.every && !unit.calendar.empty())
        imported.leaveOut("interval", "a lane has one kind of schedule, and the calendar was taken", name);

    Timing timing{.calendar = unit.calendar, .every = unit.calendar.empty() ? unit.every : std::nullopt};
    if (!unit.calendar.empty())
        timing.tz = imported.zoneOfSchedules(Zone::local().value_or(Zone()));
    // A timer does not start a service that is still running, or whose conditions are not met.
    LaneSettings settings{.schedule = orRefuse(Schedule::from(timing)), .maySkip = true};
    settings.grace +=
        unit.randomDelay + unit.accuracy + (timing.every && unit.countsFromEnd ? settings.maxRuntime : 0s);

    std::string service = unit.service.empty() ? name + ".service" : unit.service;
    if (const std::size_t instance = service.find("%i"); instance != std::string::npos)
        service.replace(instance, 2, name.substr(name.find('@') + 1));
    FoundJob& job = imported.job(service, unit.path);
    job.identity = {.system = "systemd",
                    .owner = contains(unit.path, "/systemd/system/") ? "system" : "",
                    .name = service};
    job.settings = std::move(settings);
    job.addsToSchedule = true;
}

bool recognises(const TextStream& stream, const ReadOptions& /*options*/) {
    return contains('\n' + stream.opening(), "\n[Timer]") ||
           (stream.name().ends_with(".timer") && trimmed(stream.opening()).empty());
}

void read(TextStream& stream, ImportedFile& imported) {
    imported.system = "systemd";
    const std::string text = orRefuse(stream.rest());
    std::vector<TimerUnit> units{{stream.name()}};
    bool inTimer = false;
    std::size_t number = 0;
    for (std::string_view line : split(text, "\n")) {
        line = trimmed(line);
        const std::size_t equals = line.find('=');
        // `systemctl cat` puts each file's path above it.
        if (++number == 1 && line.starts_with("# /") && line.ends_with(".timer"))
            units.clear();
        if (line.starts_with("# /") && line.ends_with(".timer") && (units.empty() || units.back().hasTrigger))
            units.push_back({std::string(line.substr(2))});
        else if (line.starts_with('['))
            inTimer = line == "[Timer]";
        else if (inTimer && equals != std::string_view::npos)
            imported.attempt(
                [&] {
                    readSetting(trimmed(line.substr(0, equals)), trimmed(line.substr(equals + 1)),
                                units.back());
                },
                number);
    }
    for (const TimerUnit& unit : units)
        addJob(unit, imported);
}

} // namespace

const Importer timer{
    .name = "timer", .title = "a systemd timer", .recognisesText = recognises, .readText = read};

} // namespace stillgreen::importers
