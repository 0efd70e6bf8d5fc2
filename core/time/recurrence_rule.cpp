#include "core/time/recurrence_rule.h"

#include "core/base/text.h"

#include <fmt/format.h>
#include <libical/ical.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <span>

namespace stillgreen {
namespace {

using namespace std::chrono;

/// The values of one BY part, sorted. Empty if the rule does not have that part.
using ByPart = std::vector<int>;

ByPart valuesOf(std::span<const short> written) {
    ByPart values(written.begin(), std::ranges::find(written, ICAL_RECURRENCE_ARRAY_MAX));
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
    return values;
}

bool allows(const ByPart& part, std::int64_t value) {
    return part.empty() || std::ranges::binary_search(part, value);
}

/// Whether `part` allows the `number`th of `count` things. It may name that as -1 for the last, and so on.
bool allowsPosition(const ByPart& part, std::int64_t number, std::int64_t count) {
    return allows(part, number) || allows(part, number - count - 1);
}

std::int64_t flooredQuotient(std::int64_t dividend, std::int64_t divisor) {
    return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

/// libical numbers the weekdays from 1, which is Sunday.
weekday weekdayOf(icalrecurrencetype_weekday day) {
    return weekday(static_cast<unsigned>(day) - 1);
}

/// Whether libical reads `text` as a rule of the Gregorian calendar. `rule` is set if it does.
bool readsAsRule(const std::string& text, icalrecurrencetype& rule) {
    rule = icalrecurrencetype_from_string(text.c_str());
    const bool hasOtherCalendar = rule.rscale != nullptr;
    icalmemory_free_buffer(std::exchange(rule.rscale, nullptr));
    return rule.freq != ICAL_NO_RECURRENCE && !hasOtherCalendar;
}

/// Whether a part such as `BYDAY=MO` is exactly what RFC 5545 allows. libical takes a number with `atoi`, and
/// keeps an interval in 16 bits.
bool isWellFormed(std::string_view part) {
    const std::vector<std::string_view> sides = split(part, "=");
    if (sides.size() != 2)
        return false;
    const std::string name = asciiLower(sides[0]);
    const auto isBetween = [](std::string_view text, std::int64_t least, std::int64_t most) {
        const std::optional<std::int64_t> number = parseInteger(text.substr(text.starts_with('+') ? 1 : 0));
        return number >= least && number <= most;
    };
    if (name == "interval")
        return isBetween(sides[1], 1, std::numeric_limits<short>::max());
    if (name == "count")
        return isBetween(sides[1], 1, std::numeric_limits<int>::max());
    if (name == "until")
        return CalendarTime::parse(sides[1]).has_value();
    if (isOneOf(name, "freq wkst"))
        return true;
    return std::ranges::all_of(split(sides[1], ","), [&](std::string_view value) {
        if (name == "byday")
            return value.size() == 2 ||
                   (value.size() > 2 && isBetween(value.substr(0, value.size() - 2), -53, 53));
        return isBetween(value, name == "bymonth" ? 1 : -366, name == "bymonth" ? 12 : 366);
    });
}

Result<icalrecurrencetype> readRule(std::string_view text) {
    constexpr auto help = "A rule has a FREQ, as in FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1.";
    std::vector<std::string_view> parts = split(text, ";");
    std::erase(parts, "");
    icalrecurrencetype rule{};
    if (std::ranges::all_of(parts, isWellFormed) && readsAsRule(fmt::to_string(fmt::join(parts, ";")), rule))
        return rule;
    for (const std::string_view part : parts) {
        const std::string_view frequency = asciiLower(part).starts_with("freq=") ? "" : "FREQ=YEARLY;";
        if (!isWellFormed(part) || !readsAsRule(fmt::format("{}{}", frequency, part), rule))
            return fail(ProblemCode::Schedule, inQuotes(part) + " is not a valid part of a rule", help);
    }
    return fail(ProblemCode::Schedule,
                "a rule needs a FREQ, has each part once, and has not both COUNT and UNTIL", help);
}

} // namespace

Result<CalendarTime> CalendarTime::parse(std::string_view text) {
    constexpr year firstYear{1600};
    const std::string written(text);
    const icaltimetype read = icaltime_from_string(written.c_str());
    const year_month_day date{year(read.year), month(read.month), day(read.day)};
    const auto digits = static_cast<std::size_t>(std::ranges::count_if(text, isDigit));
    if (digits != (read.is_date != 0 ? 8 : 14) || !date.ok() || date.year() < firstYear || read.hour > 23 ||
        read.minute > 59 || read.second > 59)
        return fail(ProblemCode::Schedule,
                    "expected a time such as 20260601T090000, found " + inQuotes(text));
    return CalendarTime{local_days(date) + hours(read.hour) + minutes(read.minute) + seconds(read.second),
                        read.is_date != 0, icaltime_is_utc(read) != 0};
}

struct RecurrenceRule::Parts {
    struct Weekday {
        weekday day;
        int position = 0; ///< 1 for the first such day, -1 for the last, and 0 for every one.
    };

    Time start;
    Time last = endOfTime;
    icalrecurrencetype_frequency frequency;
    std::int64_t interval;
    weekday weekStart;
    ByPart months, weeks, yearDays, monthDays, hourList, minuteList, secondList, positions;
    std::vector<Weekday> weekdays;

    Parts(const icalrecurrencetype& rule, Time first)
        : start(first), frequency(rule.freq), interval(rule.interval), weekStart(weekdayOf(rule.week_start)),
          months(valuesOf(rule.by_month)), weeks(valuesOf(rule.by_week_no)),
          yearDays(valuesOf(rule.by_year_day)), monthDays(valuesOf(rule.by_month_day)),
          hourList(valuesOf(rule.by_hour)), minuteList(valuesOf(rule.by_minute)),
          secondList(valuesOf(rule.by_second)), positions(valuesOf(rule.by_set_pos)) {
        for (const int each : valuesOf(rule.by_day))
            weekdays.push_back({weekdayOf(icalrecurrencetype_day_day_of_week(static_cast<short>(each))),
                                icalrecurrencetype_day_position(static_cast<short>(each))});
        fillInFromStart();
    }

    /// What a rule does not say, its DTSTART does.
    void fillInFromStart() {
        const auto [date, time] = civil(start);
        if (weeks.empty() && yearDays.empty() && monthDays.empty() && weekdays.empty()) {
            if (frequency == ICAL_YEARLY_RECURRENCE && months.empty())
                months = {static_cast<int>(unsigned{date.month()})};
            if (frequency >= ICAL_MONTHLY_RECURRENCE)
                monthDays = {static_cast<int>(unsigned{date.day()})};
            if (frequency == ICAL_WEEKLY_RECURRENCE)
                weekdays = {{weekday(date)}};
        }
        if (hourList.empty() && frequency > ICAL_HOURLY_RECURRENCE)
            hourList = {static_cast<int>(time.hours().count())};
        if (minuteList.empty() && frequency > ICAL_MINUTELY_RECURRENCE)
            minuteList = {static_cast<int>(time.minutes().count())};
        if (secondList.empty() && frequency > ICAL_SECONDLY_RECURRENCE)
            secondList = {static_cast<int>(time.seconds().count())};
    }

    /// The first day of week 1, which is the first week with four days in the year.
    local_days firstWeekOf(year which) const {
        const local_days fourth{which / January / 4};
        return fourth - (weekday(fourth) - weekStart);
    }

    bool allowsWeekOf(local_days day) const {
        const year own = year_month_day(day - (weekday(day) - weekStart) + days(3)).year();
        const local_days first = firstWeekOf(own);
        return allowsPosition(weeks, (day - first).count() / 7 + 1,
                              (firstWeekOf(own + years(1)) - first).count() / 7);
    }

    bool allowsDay(local_days day) const {
        const auto isSameDay = [dayOfWeek = weekday(day)](const Weekday& each) {
            return each.day == dayOfWeek;
        };
        if (!weekdays.empty() && std::ranges::none_of(weekdays, isSameDay))
            return false;
        const year_month_day date(day);
        if (!allows(months, unsigned{date.month()}))
            return false;
        std::int64_t number = unsigned{date.day()};
        std::int64_t count = unsigned{(date.year() / date.month() / std::chrono::last).day()};
        if (!allowsPosition(monthDays, number, count) || (!weeks.empty() && !allowsWeekOf(day)))
            return false;
        const bool countsInYear = frequency == ICAL_YEARLY_RECURRENCE && months.empty();
        if (countsInYear || !yearDays.empty()) {
            const std::int64_t dayOfYear = (day - local_days(date.year() / January / 1)).count() + 1;
            const std::int64_t daysInYear = date.year().is_leap() ? 366 : 365;
            if (!allowsPosition(yearDays, dayOfYear, daysInYear))
                return false;
            if (countsInYear)
                std::tie(number, count) = std::pair(dayOfYear, daysInYear);
        }
        return weekdays.empty() || std::ranges::any_of(weekdays, [&](const Weekday& each) {
                   return isSameDay(each) && (each.position == 0 || each.position == (number + 6) / 7 ||
                                              each.position == -((count - number) / 7 + 1));
               });
    }
};

/// Searches a rule's periods: the years, months and so on that its FREQ names, numbered from 1970. The times
/// of one period are each of its days that the rule allows, at each time of day that the rule gives.
class RecurrenceRule::Search {
public:
    Search(const Parts& rule, std::int64_t steps) : rule_(rule), stepsLeft_(steps) {}

    bool isExhausted() const { return stepsLeft_ <= 0; }

    std::optional<Time> nearest(Time from, Direction direction) {
        const bool forwards = direction == Direction::Forwards;
        from = forwards ? std::max(from, rule_.start) : std::min(from, rule_.last);
        const std::int64_t first = periodOf(rule_.start);
        for (; rule_.start <= from && from <= rule_.last && stepsLeft_ > 0; --stepsLeft_) {
            const std::int64_t passed = periodOf(from) - first;
            const std::int64_t period =
                first + (forwards ? passed + rule_.interval - 1 : passed) / rule_.interval * rule_.interval;
            if (period > periodOf(rule_.last))
                break;
            const auto [begin, end] = load(period);
            if (const std::optional<Time> found = nearestLoaded(from, direction))
                return rule_.start <= *found && *found <= rule_.last ? found : std::nullopt;
            from = forwards ? end : begin - 1s;
        }
        return std::nullopt;
    }

    /// The `count`th time of the rule, or `endOfTime` if it has fewer.
    Time timeNumber(std::int64_t count) {
        Time time = rule_.start - 1s;
        for (; count > 0 && time < endOfTime; --count, --stepsLeft_)
            time = nearest(time + 1s, Direction::Forwards).value_or(endOfTime);
        return time;
    }

private:
    /// The length of a period of a week or less.
    seconds length() const {
        constexpr std::array<seconds, 5> lengths{1s, 1min, 1h, days(1), weeks(1)};
        return lengths.at(rule_.frequency);
    }

    /// The start of period 0, for periods of a week or less.
    Time origin() const { return local_days() + (rule_.weekStart - Thursday); }

    std::int64_t monthsInPeriod() const { return rule_.frequency == ICAL_YEARLY_RECURRENCE ? 12 : 1; }

    std::int64_t periodOf(Time time) const {
        if (rule_.frequency < ICAL_MONTHLY_RECURRENCE)
            return flooredQuotient((time - origin()).count(), length().count());
        const year_month_day date(floor<days>(time));
        return flooredQuotient((date.year() / date.month() - 1970y / January).count(), monthsInPeriod());
    }

    Time startOf(std::int64_t period) const {
        if (rule_.frequency < ICAL_MONTHLY_RECURRENCE)
            return origin() + period * length();
        return local_days((1970y / January + months(period * monthsInPeriod())) / 1);
    }

    /// Fills `bases_` for `period`. Returns the span that has been dealt with: the period, or the whole day,
    /// hour or minute around it that the rule excludes.
    std::pair<Time, Time> load(std::int64_t period) {
        const Time begin = startOf(period);
        const Time end = startOf(period + 1);
        bases_.clear();
        if (rule_.frequency >= ICAL_DAILY_RECURRENCE) {
            for (local_days day = floor<days>(begin); day < end; day += days(1), --stepsLeft_)
                if (rule_.allowsDay(day))
                    bases_.emplace_back(day);
            return {begin, end};
        }
        const local_days day = floor<days>(begin);
        const hh_mm_ss time(begin - day);
        if (!rule_.allowsDay(day))
            return {day, day + days(1)};
        if (!allows(rule_.hourList, time.hours().count()))
            return {floor<hours>(begin), floor<hours>(begin) + 1h};
        if (rule_.frequency <= ICAL_MINUTELY_RECURRENCE && !allows(rule_.minuteList, time.minutes().count()))
            return {floor<minutes>(begin), floor<minutes>(begin) + 1min};
        if (rule_.frequency > ICAL_SECONDLY_RECURRENCE || allows(rule_.secondList, time.seconds().count()))
            bases_.push_back(begin);
        return {begin, end};
    }

    /// The parts that give the times after each base, the finest first. Each is finer than the frequency.
    auto timeParts() const {
        const std::array<std::pair<const ByPart*, seconds>, 3> all{
            {{&rule_.secondList, 1s}, {&rule_.minuteList, 1min}, {&rule_.hourList, 1h}}};
        return std::pair(all, std::min<std::size_t>(rule_.frequency, all.size()));
    }

    std::int64_t countLoaded() const {
        const auto [parts, used] = timeParts();
        std::int64_t count = std::ssize(bases_);
        for (const auto& [values, unit] : std::span(parts).first(used))
            count *= std::ssize(*values);
        return count;
    }

    /// The loaded period's time at `index`, counted in order from 0.
    Time timeAt(std::int64_t index) const {
        const auto [parts, used] = timeParts();
        seconds offset{0};
        for (const auto& [values, unit] : std::span(parts).first(used)) {
            offset += (*values)[index % std::ssize(*values)] * unit;
            index /= std::ssize(*values);
        }
        return bases_[index] + offset;
    }

    std::optional<Time> nearestLoaded(Time from, Direction direction) {
        const bool forwards = direction == Direction::Forwards;
        const std::int64_t count = countLoaded();
        // The times from `split` on lie after `from`, or at it when going forwards.
        std::int64_t split = 0;
        for (std::int64_t end = count; split < end;) {
            const std::int64_t middle = (split + end) / 2;
            if (timeAt(middle) < from + (forwards ? 0s : 1s))
                split = middle + 1;
            else
                end = middle;
        }
        std::int64_t chosen = forwards ? split : split - 1;
        if (!rule_.positions.empty())
            chosen = forwards ? count : -1;
        for (const int position : rule_.positions) {
            const std::int64_t index = position > 0 ? position - 1 : count + position;
            if (forwards == (index >= split))
                chosen = forwards ? std::min(chosen, index) : std::max(chosen, index);
        }
        stepsLeft_ -= std::ssize(rule_.positions);
        return chosen >= 0 && chosen < count ? std::optional(timeAt(chosen)) : std::nullopt;
    }

    const Parts& rule_;
    std::int64_t stepsLeft_;
    std::vector<Time>
        bases_; ///< The allowed days of the loaded period, or its start if it is shorter than a day.
};

Result<RecurrenceRule> RecurrenceRule::parse(std::string_view text, Time start, const Zone& zone) {
    const icalrecurrencetype written = TRY(readRule(text));
    const auto parts = std::make_shared<Parts>(written, start);
    const auto hasPosition = [](const Parts::Weekday& each) { return each.position != 0; };
    if (written.freq < ICAL_MONTHLY_RECURRENCE && std::ranges::any_of(parts->weekdays, hasPosition))
        return fail(ProblemCode::Schedule,
                    "a numbered weekday, such as 1MO, needs FREQ=MONTHLY or FREQ=YEARLY");
    if (!parts->secondList.empty() && parts->secondList.back() > 59)
        return fail(ProblemCode::Schedule, "BYSECOND=60 is a leap second, which no clock here shows");

    if (icaltime_is_null_time(written.until) == 0) {
        const CalendarTime until = TRY(CalendarTime::parse(icaltime_as_ical_string(written.until)));
        Time last = until.isDate ? until.time + days(1) - 1s : until.time;
        if (until.isUtc)
            last = floor<seconds>(zone.toLocal(Instant(last.time_since_epoch())));
        parts->last = std::min(last, endOfTime);
    }
    Search search(*parts, maxSteps);
    const Time counted = search.timeNumber(std::max(written.count, 1));
    if (search.isExhausted())
        return fail(ProblemCode::Limit,
                    fmt::format("it would take over {} steps to find the rule's {}", maxSteps,
                                written.count > 1 ? "last time" : "first time, if it has one"),
                    "Check that its parts can all hold at once, and give UNTIL in place of a large COUNT.");
    if (written.count > 0)
        parts->last = counted;
    RecurrenceRule rule;
    rule.parts_ = parts;
    return rule;
}

std::optional<RecurrenceRule::Time> RecurrenceRule::nearest(Time from, Direction direction) const {
    return Search(*parts_, std::numeric_limits<std::int64_t>::max()).nearest(from, direction);
}

} // namespace stillgreen
