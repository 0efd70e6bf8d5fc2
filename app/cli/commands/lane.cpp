#include "app/cli/timing_options.h"
#include "app/lanes/ping_key.h"
#include "app/lanes/schedule_reports.h"

namespace stillgreen::cli {
namespace {

constexpr Option laneId{"ID", "", "The lane's id.", Option::Count::Required};
constexpr Option takesEffect{"--at", "TIME", "When it takes effect. By default, now."};

Result<int> add(const Call& call) {
    Declaration declaration{.lane = call.text("ID"), .dated = call.has("--at") || call.asOf()};
    declaration.at = TRY(call.happenedAt());
    LaneSettings& settings = declaration.settings;
    settings.label = call.text("--label");
    settings.schedule = TRY(scheduleFrom(call));
    settings.grace = TRY(call.duration("--grace")).value_or(settings.grace);
    settings.maxRuntime = TRY(call.duration("--max-runtime")).value_or(settings.maxRuntime);
    settings.early = TRY(call.duration("--early")).value_or(settings.early);
    settings.minRuntime = TRY(call.duration("--min-runtime"));
    settings.validFor = TRY(call.duration("--valid-for"));
    settings.maySkip = call.has("--may-skip");
    return call.record(declaration);
}

Result<int> list(const Call& call) {
    const Status status = TRY(statusOf(Workspace::of(call.ledger()), call.statusQuery()));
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
Result<int> mark(const Call& call) {
    const Instant at = TRY(call.happenedAt());
    Instant until = TRY(call.instant("--until")).value_or(never);
    if (const auto length = TRY(call.duration("--for")))
        until = std::min(until, at + *length);
    return call.record(Mark{kind, call.text("ID"), at, until});
}

} // namespace

Command laneAddCommand() {
    return {.name = "lane add",
            .summary = "Declare a lane, or replace its settings.",
            .details = "A declaration is whole: what it leaves out goes back to its default. Durations are "
                       "like 90s, 10m, 1h30m, 7d.",
            .example = "stillgreen lane add backup --cron '0 2 * * *' --tz Europe/Berlin --grace 30m",
            .options = withTimingOptions(
                {laneId,
                 {"--due-at", "TIME", "One due time, in place of a recurring schedule."},
                 {"--label", "TEXT", "A name for people."},
                 {"--grace", "DURATION", "Time allowed to start. By default 10m."},
                 {"--max-runtime", "DURATION", "Time allowed to finish, once started. By default 1h."},
                 {"--min-runtime", "DURATION", "A quicker success is suspect."},
                 {"--early", "DURATION", "Allowance for a fast clock. By default 5m."},
                 {"--valid-for", "DURATION", "How long a success vouches. With no schedule, 7d by default."},
                 {"--may-skip", "", "Skipping a due time is normal here."},
                 takesEffect}),
            .run = add};
}

Command laneListCommand() {
    return {
        .name = "lane list",
        .summary = "List the lanes with their schedules.",
        .example =
            "stillgreen lane list --tz local\nstillgreen lane list --urls --server https://green.example.com",
        .options = {{"--urls", "", "Show the URL at which each lane takes pings. Whoever has it can report."},
                    {"--server", "URL", "For those URLs. By default http://127.0.0.1:8377."}},
        .run = list};
}

Command lanePauseCommand() {
    return {.name = "lane pause",
            .summary = "Excuse a lane's due times, until it is resumed or for a while.",
            .example = "stillgreen lane pause backup --for 2d",
            .options = {laneId,
                        {"--until", "TIME", "When the pause ends."},
                        {"--for", "DURATION", "How long it lasts."},
                        takesEffect},
            .run = mark<EventKind::Pause>};
}

Command laneResumeCommand() {
    return {.name = "lane resume",
            .summary = "End a lane's pause.",
            .example = "stillgreen lane resume backup",
            .options = {laneId, takesEffect},
            .run = mark<EventKind::Resume>};
}

Command laneRetireCommand() {
    return {.name = "lane retire",
            .summary = "Leave a lane out until it is declared again. Its history stays.",
            .example = "stillgreen lane retire backup",
            .options = {laneId, takesEffect},
            .run = mark<EventKind::Retire>};
}

} // namespace stillgreen::cli
