#include "app/cli/timing_options.h"
#include "app/lanes/schedule_reports.h"

namespace stillgreen::cli {
namespace {

Result<Schedule> scheduleOfLane(const Call& call) {
    const std::string id = call.text("LANE");
    const auto fleet = TRY(Workspace::of(call.ledger()).fleet({call.now(), call.now(), {id}}));
    return fleet->lane(id)->settingsAt(call.now()).schedule;
}

Result<int> run(const Call& call) {
    if (call.has("LANE") == (call.has("--cron") || call.has("--calendar") || call.has("--every")))
        return fail(ProblemCode::Usage, "give either a lane, or one of --cron, --calendar and --every",
                    "See `stillgreen schedule --help`.");
    if (call.has("--after") && call.has("--before"))
        return fail(ProblemCode::Usage, "--after and --before do not go together");
    const Schedule schedule = TRY(call.has("LANE") ? scheduleOfLane(call) : scheduleFrom(call));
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

} // namespace

Command scheduleCommand() {
    return {.name = "schedule",
            .summary = "Show a schedule's next due times, in its zone and in UTC.",
            .example = "stillgreen schedule --cron '30 2 * * *' --tz Europe/Berlin --after 2027-03-26T00:00Z",
            .options = withTimingOptions({{"LANE", "", "A lane of the ledger, in place of an expression."},
                                          {"--after", "TIME", "Begin after this. By default, now."},
                                          {"--before", "TIME", "Go backwards from this instead."},
                                          {"--count", "N", "How many. By default 5."}}),
            .run = run};
}

} // namespace stillgreen::cli
