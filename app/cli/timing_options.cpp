#include "app/cli/timing_options.h"

#include <algorithm>

namespace stillgreen::cli {

std::vector<Option> withTimingOptions(std::vector<Option> others) {
    others.insert(std::ranges::find_if_not(others, &Option::isPositional),
                  {{"--cron", "EXPRESSION", "Five cron fields, or @daily and its kin. May be repeated.",
                    Option::Count::Any},
                   {"--calendar", "EXPRESSION", "A systemd OnCalendar expression. May be repeated.",
                    Option::Count::Any},
                   {"--every", "DURATION", "An interval, counted from the last run."},
                   {"--dialect", "NAME", "Of --cron: debian (the default) or kubernetes."}});
    return others;
}

Result<Schedule> scheduleFrom(const Call& call) {
    Timing timing{call.list("--cron"), call.list("--calendar")};
    timing.every = TRY(call.duration("--every"));
    timing.dueAt = TRY(call.instant("--due-at"));
    timing.dialect = TRY(call.choice("--dialect", timing.dialect));
    timing.tz = call.has("--tz") ? call.zone().name() : TRY(Zone::local()).name();

    Result<Schedule> schedule = Schedule::from(timing);
    if (!schedule && !schedule.error().where.path.empty())
        schedule.error().where.path.insert(0, "--");
    if (schedule && !call.has("--tz") && schedule->zone().name() == timing.tz)
        remark("no --tz was given, so the zone is this machine's: " + timing.tz);
    return schedule;
}

} // namespace stillgreen::cli
