#pragma once

#include "core/time/cron.h"
#include "core/time/holidays.h"

#include <string>
#include <vector>

/// When a lane is due. Every cron dialect and systemd's OnCalendar are parsed into one Pattern of wall-clock
/// times (pattern.h), which a Zone (zone.h) turns into instants. A rule of RFC 5545 is a Recurrence
/// (recurrence.h) instead, and Holidays (holidays.h) drop or move the due times of either. Time zones stay
/// inside this module: the rest of the program compares only Instants (instant.h).
///
/// A Schedule is an immutable value that any thread may use.
namespace stillgreen {

class Recurrence;

/// A schedule as it is written. At most one of `cron`, `calendar`, `rrule`, `every` and `dueAt` is set.
struct Timing {
    std::vector<std::string> cron;
    std::vector<std::string> calendar;
    std::optional<Duration> every;
    std::optional<Instant> dueAt;
    std::string tz = "UTC";
    CronDialect dialect = CronDialect::Debian;
    std::string rrule;
    std::vector<std::string> holidays; ///< The names of lists. They do not apply to `dueAt`.
    OnHoliday onHoliday = OnHoliday::Skip;

    bool operator==(const Timing&) const = default;
};

/// Whether `timing` has expressions that all parse and can never match a date, such as `0 0 31 2 *`. An
/// expression whose dates all lie in the past does match. `Schedule::from` refuses such a timing, and this
/// function tells that case from its other errors.
[[nodiscard]] bool isNeverDue(const Timing& timing);

/// The due times of a lane. A default-constructed Schedule has none.
class Schedule {
public:
    enum class Kind {
        None,
        Clock,    ///< `cron`, `calendar` or `rrule`.
        Interval, ///< `every`.
        Once,     ///< `dueAt`.
    };

    Schedule() = default;

    /// Parses `timing`, and refuses an expression that can never match. On failure, the problem's path names
    /// the key at fault.
    [[nodiscard]] static Result<Schedule> from(Timing timing);
    [[nodiscard]] static Schedule once(Instant dueAt);

    /// Gives the schedule the days of the lists that its timing names. Until then it has no holiday.
    void setHolidays(Holidays holidays) { holidays_ = std::move(holidays); }
    bool isHoliday(Day day) const { return holidays_.contains(day, zone_); }

    Kind kind() const;
    const Timing& timing() const { return timing_; }
    const Zone& zone() const { return zone_; }

    /// The first due time after `instant`, or `never`. An interval has no times of its own: it is
    /// due at whole periods after `origin`, which the other kinds ignore.
    Instant after(Instant instant, Instant origin) const;

    /// The last due time of a Clock schedule before `instant`, or `distantPast`.
    Instant before(Instant instant) const;

    /// A change to the days of a list is no change of schedule.
    bool operator==(const Schedule& other) const { return timing_ == other.timing_; }

private:
    Instant plainAfter(Instant instant, Instant origin) const;
    Instant plainBefore(Instant instant) const;

    Timing timing_;
    Zone zone_;
    std::vector<Pattern> patterns_;
    std::shared_ptr<const Recurrence> recurrence_;
    Holidays holidays_;
};

} // namespace stillgreen
