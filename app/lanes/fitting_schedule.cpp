#include "app/lanes/fitting_schedule.h"

#include "core/base/text.h"
#include "core/time/duration.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

/// Whether the runs began on time for consecutive due times of `schedule`.
bool wasMetBy(std::span<const Run* const> runs, const Schedule& schedule, const LaneSettings& settings) {
    Instant due = schedule.before(runs.front()->anchor() + settings.early + tick);
    for (const Run* run : runs) {
        if (run->anchor() < due - settings.early || run->anchor() >= due + settings.grace)
            return false;
        due = schedule.after(due, distantPast);
    }
    return true;
}

/// The daily, weekday, weekly and monthly cron expressions that are due at about `instant`, in that order.
std::vector<std::string> cronsDueAt(Instant instant, const Zone& zone) {
    using namespace std::chrono;
    using FiveMinutes = duration<std::int64_t, std::ratio<300>>;
    const auto local = floor<FiveMinutes>(zone.periodAt(instant).toLocal(instant));
    const local_days date = floor<days>(local);
    const hh_mm_ss time{local - date};
    const std::string daily = fmt::format("{} {}", time.minutes().count(), time.hours().count());
    return {daily + " * * *", daily + " * * 1-5", fmt::format("{} * * {}", daily, weekday{date}.c_encoding()),
            fmt::format("{} {} * *", daily, unsigned{year_month_day{date}.day()})};
}

/// The shortest interval of whole minutes, hours or days under which runs `gap` apart stay within `grace`.
Duration roundInterval(Duration gap, Duration grace) {
    using namespace std::chrono;
    const Duration least = gap - std::min(grace / 2, gap / 10);
    if (least > hours(20))
        return ceil<days>(least);
    if (least > minutes(50))
        return ceil<hours>(least);
    return ceil<minutes>(least);
}

} // namespace

std::optional<Timing> scheduleThatFits(const LaneVerdict& verdict, Instant asOf, const Zone& zone) {
    constexpr std::size_t fewestForCron = 3;
    if (!verdict.rhythm || verdict.rhythm->longestGap == Duration::zero())
        return std::nullopt;
    const LaneSettings& settings = verdict.lane->settingsAt(asOf);
    const auto results = verdict.lane->resultsBy(asOf);
    const auto recent = results.last(std::min(results.size(), rhythmResults));
    if (recent.size() >= fewestForCron) {
        for (const std::string& cron : cronsDueAt(recent.back()->anchor(), zone)) {
            const Timing timing{.cron = {cron}, .tz = zone.name()};
            if (const Result<Schedule> schedule = Schedule::from(timing);
                schedule && wasMetBy(recent, *schedule, settings))
                return timing;
        }
    }
    return Timing{.every = roundInterval(verdict.rhythm->longestGap, settings.grace)};
}

std::string commandToSet(const std::string& lane, const Timing& timing) {
    const std::string command = "stillgreen lane set " + shellWord(lane);
    if (timing.every)
        return command + " --every " + formatDuration(*timing.every);
    return fmt::format("{} --cron {} --tz {}", command, shellWord(timing.cron.front()), timing.tz);
}

} // namespace stillgreen
