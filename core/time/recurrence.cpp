#include "core/time/recurrence.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

using namespace std::chrono;

constexpr auto recurrenceHelp = "Write it like DTSTART:20260601T090000 RRULE:FREQ=WEEKLY;INTERVAL=2";

/// A line such as `DTSTART;TZID=Europe/Berlin:20260601T090000`.
struct ContentLine {
    std::string name; ///< In lower case.
    std::string_view zone;
    std::string_view value;
};

ContentLine contentLineOf(std::string_view line) {
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos)
        return {contains(line, "=") ? "rrule" : "", {}, line};
    const std::vector<std::string_view> head = split(line.substr(0, colon), ";");
    ContentLine read{asciiLower(head.front()), {}, line.substr(colon + 1)};
    for (std::string_view parameter : head) {
        if (!asciiLower(parameter).starts_with("tzid="))
            continue;
        parameter.remove_prefix(std::string_view("tzid=").size());
        const bool isQuoted = parameter.size() > 2 && parameter.starts_with('"') && parameter.ends_with('"');
        read.zone = isQuoted ? parameter.substr(1, parameter.size() - 2) : parameter;
    }
    return read;
}

/// How far the clocks were put forward, or back if it is negative, provided that `instant` lies within that
/// much of the change. Otherwise zero. Only then do local times and instants come in different orders.
Duration recentChangeAt(const Zone& zone, Instant instant) {
    const ZonePeriod period = zone.periodAt(instant);
    if (instant - period.span.from > days(1) || period.span.from <= distantPast)
        return Duration::zero();
    const Duration change = period.offset - zone.periodAt(period.span.from - tick).offset;
    return instant - period.span.from <= abs(change) ? change : Duration::zero();
}

} // namespace

class Recurrence::Reader {
public:
    explicit Reader(const Zone& zone) { read_.zone_ = read_.clock_ = zone; }

    Result<Recurrence> read(std::string_view text) && {
        std::vector<ContentLine> lines;
        for (const std::string_view part : split(text, "\\n"))
            std::ranges::transform(words(part), std::back_inserter(lines), contentLineOf);
        if (std::ranges::count(lines, "dtstart", &ContentLine::name) != 1)
            return fail(ProblemCode::Schedule, "a recurrence needs one DTSTART, from which it counts",
                        recurrenceHelp);
        TRY(readStart(*std::ranges::find(lines, "dtstart", &ContentLine::name)));
        for (const ContentLine& line : lines)
            TRY(readLine(line));
        if (read_.rules_.empty() && read_.added_.empty())
            return fail(ProblemCode::Schedule, "a recurrence needs an RRULE or an RDATE", recurrenceHelp);

        std::ranges::sort(read_.added_);
        std::ranges::sort(read_.excluded_);
        std::ranges::sort(read_.excludedDays_);
        std::erase_if(read_.added_, [&](Instant each) {
            return std::ranges::binary_search(read_.excluded_, each) ||
                   std::ranges::binary_search(read_.excludedDays_, floor<days>(read_.clock_.toLocal(each)));
        });
        if (read_.after(distantPast) == never)
            return fail(
                ProblemCode::Schedule, "no date and time fits the rule, so it is never due",
                "Check that those months have that day, and that UNTIL is after DTSTART. The last day of "
                "a month is BYMONTHDAY=-1.");
        return std::move(read_);
    }

private:
    Result<void> readStart(const ContentLine& line) {
        const CalendarTime start = TRY(CalendarTime::parse(line.value));
        start_ = start.time;
        if (!line.zone.empty())
            read_.zone_ = read_.clock_ = TRY(Zone::named(line.zone));
        if (start.isUtc)
            read_.clock_ = Zone();
        return {};
    }

    Result<void> readLine(const ContentLine& line) {
        if (line.name == "rrule" && read_.rules_.size() == maxRules)
            return fail(ProblemCode::Limit, fmt::format("a recurrence can have at most {} rules", maxRules));
        if (line.name == "rrule")
            read_.rules_.push_back(TRY(RecurrenceRule::parse(line.value, start_, read_.clock_)));
        else if (line.name == "rdate" || line.name == "exdate")
            TRY(readDates(line));
        else if (line.name != "dtstart")
            return fail(ProblemCode::Schedule,
                        "expected DTSTART, RRULE, RDATE or EXDATE, found " +
                            inQuotes(line.name.empty() ? line.value : line.name),
                        recurrenceHelp);
        return {};
    }

    /// A date with no time excludes that whole day, or adds DTSTART's time of day on it.
    Result<void> readDates(const ContentLine& line) {
        Zone zone = read_.clock_;
        if (!line.zone.empty())
            zone = TRY(Zone::named(line.zone));
        for (const std::string_view value : split(line.value, ",")) {
            if (++dates_ > maxDates)
                return fail(ProblemCode::Limit,
                            fmt::format("a recurrence can list at most {} dates", maxDates));
            CalendarTime date = TRY(CalendarTime::parse(value));
            if (date.isDate && line.name == "exdate") {
                read_.excludedDays_.push_back(floor<days>(date.time));
                continue;
            }
            if (date.isDate)
                date.time += start_ - floor<days>(start_);
            std::vector<Instant>& times = line.name == "exdate" ? read_.excluded_ : read_.added_;
            times.push_back((date.isUtc ? Zone() : zone).instantOf(date.time));
        }
        return {};
    }

    Recurrence read_;
    RecurrenceRule::Time start_;
    std::size_t dates_ = 0;
};

Result<Recurrence> Recurrence::parse(std::string_view text, const Zone& zone) {
    return Reader(zone).read(text);
}

Instant Recurrence::nearestOf(const RecurrenceRule& rule, Instant instant, Direction direction) const {
    const bool forwards = direction == Direction::Forwards;
    const seconds step(static_cast<int>(direction));
    // Just after a change of clocks, a skipped time may still lie ahead, and a repeated one behind.
    const Duration change = recentChangeAt(clock_, instant);
    const LocalTime local = clock_.toLocal(instant) - (forwards == (change > 0s) ? change : 0s);

    Instant best = forwards ? never : distantPast;
    RecurrenceRule::Time from = floor<seconds>(local) + (forwards ? 1s : 0s);
    while (const std::optional<RecurrenceRule::Time> time = rule.nearest(from, direction)) {
        from = *time + step;
        if (const local_days day = floor<days>(*time); std::ranges::binary_search(excludedDays_, day)) {
            from = forwards ? day + days(1) : day - 1s;
            continue;
        }
        const Instant found = clock_.instantOf(*time);
        if ((forwards ? found <= instant : found >= instant) || std::ranges::binary_search(excluded_, found))
            continue;
        best = forwards ? std::min(best, found) : std::max(best, found);
        // Skipped times fall among those just after the change, so the search goes through all of both.
        if (recentChangeAt(clock_, found) <= 0s)
            break;
    }
    return best;
}

Instant Recurrence::after(Instant instant) const {
    const auto added = std::ranges::upper_bound(added_, instant);
    Instant first = added != added_.end() ? *added : never;
    for (const RecurrenceRule& rule : rules_)
        first = std::min(first, nearestOf(rule, instant, Direction::Forwards));
    return first;
}

Instant Recurrence::before(Instant instant) const {
    const auto added = std::ranges::lower_bound(added_, instant);
    Instant latest = added != added_.begin() ? *std::prev(added) : distantPast;
    for (const RecurrenceRule& rule : rules_)
        latest = std::max(latest, nearestOf(rule, instant, Direction::Backwards));
    return latest;
}

} // namespace stillgreen
