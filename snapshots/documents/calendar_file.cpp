#include "snapshots/documents/calendar_file.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/time/recurrence_rule.h"

#include <fmt/format.h>
#include <libical/ical.h>

#include <algorithm>
#include <map>
#include <set>

namespace stillgreen {
namespace {

std::vector<icalcomponent*> componentsIn(icalcomponent* parent, icalcomponent_kind kind) {
    std::vector<icalcomponent*> found;
    for (icalcomponent* each = icalcomponent_get_first_component(parent, kind); each != nullptr;
         each = icalcomponent_get_next_component(parent, kind))
        found.push_back(each);
    return found;
}

std::string textOrNothing(const char* text) {
    return text != nullptr ? text : "";
}

/// One VEVENT. Its functions throw a Refusal that names it.
class CalendarEvent {
public:
    explicit CalendarEvent(icalcomponent* event) : event_(event) {}

    std::string title() const { return textOrNothing(icalcomponent_get_summary(event_)); }
    std::string uid() const { return textOrNothing(icalcomponent_get_uid(event_)); }
    int revision() const { return icalcomponent_get_sequence(event_); }
    bool isCancelled() const { return icalcomponent_get_status(event_) == ICAL_STATUS_CANCELLED; }

    /// libical drops a property that it cannot parse, and leaves a note in its place. An empty one is
    /// harmless.
    void requireReadableDates() const {
        for (const std::string& note : valuesOf(ICAL_XLICERROR_PROPERTY))
            for (const std::string_view name :
                 words("DTSTART DTEND DURATION RRULE RDATE EXDATE RECURRENCE-ID"))
                if (contains(note, fmt::format("{} property", name)) && !note.starts_with("No value for"))
                    refuse(fmt::format("its {} cannot be read", name));
        if (valuesOf(ICAL_DTSTART_PROPERTY).empty())
            refuse("it has no DTSTART");
    }

    /// Outlook writes an all-day event as the time from one local midnight to another.
    bool isAllDay() const {
        const CalendarTime first = start();
        const Duration whole = std::chrono::days(1);
        const bool isMidnight = first.time == dayOfTime(first) && !first.isUtc;
        return first.isDate || (isMidnight && length() >= whole && length() % whole == Duration::zero());
    }

    /// The days of the occurrences that this event replaces, by its RECURRENCE-ID.
    std::vector<Day> replacedDays() const { return daysIn(ICAL_RECURRENCEID_PROPERTY); }

    /// Adds the days that the event covers, without the occurrences that begin on one of `replaced`.
    void addDays(std::set<Day> replaced, std::set<Day>& days) const {
        std::ranges::copy(daysIn(ICAL_EXDATE_PROPERTY), std::inserter(replaced, replaced.end()));
        // DTEND is the day after the last, but some publishers repeat DTSTART there.
        const auto covered = std::max(std::chrono::ceil<std::chrono::days>(length()), std::chrono::days(1));
        for (const Day first : firstDays()) {
            for (Day day = first; day < first + covered && !replaced.contains(first); ++day) {
                days.insert(day);
                if (days.size() > maxHolidays)
                    return;
            }
        }
    }

private:
    [[noreturn]] void refuse(std::string_view fault) const {
        throw Refusal({ProblemCode::Schema, fmt::format("in the event {}, {}", inQuotes(title()), fault)});
    }

    static Day dayOfTime(const CalendarTime& time) {
        return std::chrono::floor<std::chrono::days>(time.time);
    }

    std::vector<std::string> valuesOf(icalproperty_kind kind) const {
        std::vector<std::string> values;
        for (icalproperty* each = icalcomponent_get_first_property(event_, kind); each != nullptr;
             each = icalcomponent_get_next_property(event_, kind))
            values.push_back(textOrNothing(icalproperty_get_value_as_string(each)));
        return values;
    }

    CalendarTime timeIn(const std::string& value) const {
        const Result<CalendarTime> time = CalendarTime::parse(value);
        if (!time)
            refuse(time.error().message);
        return *time;
    }

    std::vector<Day> daysIn(icalproperty_kind kind) const {
        std::vector<Day> days;
        for (const std::string& value : valuesOf(kind))
            days.push_back(dayOfTime(timeIn(value)));
        return days;
    }

    CalendarTime start() const { return timeIn(valuesOf(ICAL_DTSTART_PROPERTY).front()); }

    Duration length() const {
        if (const std::vector<std::string> ends = valuesOf(ICAL_DTEND_PROPERTY); !ends.empty())
            return timeIn(ends.front()).time - start().time;
        const icaldurationtype given = icalcomponent_get_duration(event_);
        return std::chrono::weeks(given.weeks) + std::chrono::days(given.days) +
               std::chrono::hours(given.hours) + std::chrono::minutes(given.minutes) +
               std::chrono::seconds(given.seconds);
    }

    /// The first day of each occurrence.
    std::vector<Day> firstDays() const {
        std::vector<Day> days = daysIn(ICAL_RDATE_PROPERTY);
        days.push_back(dayOfTime(start()));
        const Day end{(CalendarDays::lastYear + std::chrono::years(1)) / 1 / 1};
        for (const std::string& text : valuesOf(ICAL_RRULE_PROPERTY)) {
            const Result<RecurrenceRule> rule = RecurrenceRule::parse(text, start().time, Zone());
            if (!rule)
                refuse(rule.error().message);
            for (Day from{CalendarDays::firstYear / 1 / 1};; from = days.back() + std::chrono::days(1)) {
                const auto next = rule->nearest(from, Direction::Forwards);
                if (!next || *next >= end)
                    break;
                days.push_back(dayOfTime({*next}));
            }
        }
        return days;
    }

    icalcomponent* event_;
};

CalendarDays daysOfEvents(const std::vector<CalendarEvent>& events) {
    std::map<std::string, std::set<Day>> replaced;
    std::map<std::pair<std::string, std::vector<Day>>, int> latestRevisions;
    for (const CalendarEvent& event : events) {
        event.requireReadableDates();
        for (const Day day : event.replacedDays())
            replaced[event.uid()].insert(day);
        int& latest = latestRevisions[{event.uid(), event.replacedDays()}];
        latest = std::max(latest, event.revision());
    }
    CalendarDays found;
    std::set<Day> days;
    for (const CalendarEvent& event : events) {
        const bool isRevised =
            !event.uid().empty() && event.revision() < latestRevisions[{event.uid(), event.replacedDays()}];
        if (event.isCancelled() || isRevised || days.size() > maxHolidays)
            continue;
        if (!event.isAllDay())
            found.timedEvents.push_back(event.title());
        else
            event.addDays(event.replacedDays().empty() ? replaced[event.uid()] : std::set<Day>(), days);
    }
    found.days = orRefuse(listOfDays({days.begin(), days.end()}));
    if (found.days.empty())
        throw Refusal({ProblemCode::Schema,
                       "this calendar has no all-day event",
                       {},
                       "Only an event that lasts whole days is a holiday."});
    return found;
}

Result<CalendarDays> daysOfCalendar(std::string_view text) {
    if (text.size() > limits::textBytes)
        return fail(ProblemCode::Limit, fmt::format("a calendar file can have at most {} MiB",
                                                    limits::textBytes / limits::mebibyte));
    text = trimmed(text);
    const std::string lower = asciiLower(text);
    if (!lower.starts_with("begin:vcalendar"))
        return fail(ProblemCode::Schema, "this is not an iCalendar file, which begins with BEGIN:VCALENDAR");
    const std::unique_ptr<icalcomponent, decltype(&icalcomponent_free)> root(
        icalparser_parse_string(std::string(text).c_str()), icalcomponent_free);
    if (!root || !lower.ends_with("end:vcalendar"))
        return fail(ProblemCode::Schema, "this calendar is cut short: not every BEGIN has its END",
                    "Save or download it again.");

    std::vector<icalcomponent*> calendars = componentsIn(root.get(), ICAL_VCALENDAR_COMPONENT);
    calendars.push_back(root.get());
    std::vector<CalendarEvent> events;
    for (icalcomponent* calendar : calendars)
        for (icalcomponent* event : componentsIn(calendar, ICAL_VEVENT_COMPONENT))
            events.emplace_back(event);
    return catching([&] { return daysOfEvents(events); });
}

} // namespace

Result<CalendarDays> readCalendarFile(const Input& file) {
    return daysOfCalendar(file.text).map_error(
        [&](Problem problem) { return inFile(std::move(problem), file.name); });
}

} // namespace stillgreen
