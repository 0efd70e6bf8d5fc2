#include "core/time/schedule.h"

#include "core/base/text.h"
#include "core/time/holiday_shift.h"
#include "core/time/on_calendar.h"
#include "core/time/recurrence.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {
namespace {

Result<Pattern> checked(Result<Pattern> pattern, std::string_view key, std::string_view expression) {
    if (pattern && !pattern->canMatch())
        pattern = fail(ProblemCode::Schedule, "no date and time fits all the fields, so it is never due",
                       "Check that those months have that day, and that no range runs backwards. The last "
                       "day of a month is L in cron, $ in pg_cron, and ~01 in a calendar.");
    if (pattern)
        return pattern;
    pattern.error().message = fmt::format("in {}, {}", inQuotes(expression), pattern.error().message);
    return fail(atPath(pattern.error(), key));
}

} // namespace

bool isNeverDue(const Timing& timing) {
    const Result<Zone> zone = Zone::named(timing.tz);
    if (!zone || timing.every || timing.dueAt || (timing.cron.empty() && timing.calendar.empty()))
        return false;
    const auto neverMatches = [](const Result<Pattern>& pattern) { return pattern && !pattern->canMatch(); };
    const auto cronNeverMatches = [&](const std::string& text) {
        return neverMatches(parseCron(text, timing.dialect, *zone));
    };
    const auto calendarNeverMatches = [&](const std::string& text) {
        return neverMatches(parseOnCalendar(text, *zone));
    };
    return std::ranges::all_of(timing.cron, cronNeverMatches) &&
           std::ranges::all_of(timing.calendar, calendarNeverMatches);
}

Result<Schedule> Schedule::from(Timing timing) {
    const int kinds = int{!timing.cron.empty()} + int{!timing.calendar.empty()} + int{!timing.rrule.empty()} +
                      int{timing.every.has_value()} + int{timing.dueAt.has_value()};
    if (kinds > 1)
        return fail(ProblemCode::Schedule, "a lane has one kind of schedule, and this has several",
                    "Keep one of cron, calendar, rrule, every and dueAt.");
    if (timing.every && *timing.every <= Duration::zero())
        return fail(
            {ProblemCode::Schedule, "an interval cannot be zero", {.path = "every"}, "Write it like 15m."});
    auto zone = Zone::named(timing.tz);
    if (!zone)
        return fail(atPath(zone.error(), "tz"));

    Schedule schedule;
    for (const std::string& text : timing.cron)
        schedule.patterns_.push_back(TRY(checked(parseCron(text, timing.dialect, *zone), "cron", text)));
    for (const std::string& text : timing.calendar)
        schedule.patterns_.push_back(TRY(checked(parseOnCalendar(text, *zone), "calendar", text)));
    schedule.zone_ = schedule.patterns_.size() == 1 ? schedule.patterns_.front().zone : *zone;
    if (!timing.rrule.empty()) {
        Result<Recurrence> recurrence = Recurrence::parse(timing.rrule, *zone);
        if (!recurrence)
            return fail(atPath(recurrence.error(), "rrule"));
        // A zone that the lane names decides its holidays, whichever zone its rule counts in.
        if (timing.tz == Timing().tz)
            schedule.zone_ = recurrence->zone();
        schedule.recurrence_ = std::make_shared<const Recurrence>(std::move(*recurrence));
    }
    schedule.timing_ = std::move(timing);
    return schedule;
}

Schedule Schedule::once(Instant dueAt) {
    Schedule schedule;
    schedule.timing_.dueAt = dueAt;
    return schedule;
}

Schedule::Kind Schedule::kind() const {
    if (!patterns_.empty() || recurrence_)
        return Kind::Clock;
    if (timing_.every)
        return Kind::Interval;
    if (timing_.dueAt)
        return Kind::Once;
    return Kind::None;
}

Instant Schedule::after(Instant instant, Instant origin) const {
    if (holidays_.isEmpty() || timing_.dueAt)
        return plainAfter(instant, origin);
    const auto plain = [this, &origin](Instant from) { return plainAfter(from, origin); };
    return HolidayShift(holidays_, timing_.onHoliday, zone_, Direction::Forwards, plain).nearest(instant);
}

Instant Schedule::before(Instant instant) const {
    if (holidays_.isEmpty())
        return plainBefore(instant);
    const auto plain = [this](Instant from) { return plainBefore(from); };
    return HolidayShift(holidays_, timing_.onHoliday, zone_, Direction::Backwards, plain).nearest(instant);
}

Instant Schedule::plainAfter(Instant instant, Instant origin) const {
    if (timing_.dueAt)
        return *timing_.dueAt > instant ? *timing_.dueAt : never;
    if (const auto every = timing_.every)
        return std::min(never, origin + *every * ((std::max(instant, origin) - origin) / *every + 1));
    Instant first = recurrence_ ? recurrence_->after(instant) : never;
    for (const Pattern& pattern : patterns_)
        first = std::min(first, pattern.after(instant));
    return first;
}

Instant Schedule::plainBefore(Instant instant) const {
    Instant last = recurrence_ ? recurrence_->before(instant) : distantPast;
    for (const Pattern& pattern : patterns_)
        last = std::max(last, pattern.before(instant));
    return last;
}

} // namespace stillgreen
