#include "core/time/holidays.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace stillgreen {

Result<Day> parseDay(std::string_view text) {
    using namespace std::chrono;
    if (text.size() == 10 && text[4] == '-' && text[7] == '-' && std::ranges::count_if(text, isDigit) == 8) {
        const auto number = [&](std::size_t at, std::size_t length) {
            return static_cast<int>(*parseInteger(text.substr(at, length)));
        };
        if (const year_month_day date = year(number(0, 4)) / number(5, 2) / number(8, 2); date.ok())
            return Day(date);
    }
    return fail(ProblemCode::Schema, "expected a date such as 2026-12-25, found " + inQuotes(text));
}

std::string formatDay(Day day) {
    const std::chrono::year_month_day date(day);
    return fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
}

Result<std::vector<Day>> listOfDays(std::vector<Day> days) {
    std::ranges::sort(days);
    days.erase(std::ranges::unique(days).begin(), days.end());
    if (days.size() > maxHolidays)
        return fail(ProblemCode::Limit,
                    fmt::format("a list of holidays can have at most {} days", maxHolidays));
    return days;
}

Holidays Holidays::changedTo(std::span<const Day> days, Instant at) const {
    std::map<Day, Instant> removedAt;
    for (const auto& list : lists_)
        for (const Entry& entry : *list)
            removedAt[entry.day] = std::min(entry.removedAt, at);
    for (const Day day : days)
        removedAt[day] = never;

    std::vector<Entry> entries;
    for (const auto& [day, instant] : removedAt)
        entries.push_back({day, instant});
    Holidays changed;
    if (!entries.empty())
        changed.lists_ = {std::make_shared<const std::vector<Entry>>(std::move(entries))};
    return changed;
}

void Holidays::add(const Holidays& other) {
    lists_.insert(lists_.end(), other.lists_.begin(), other.lists_.end());
}

bool Holidays::contains(Day day, const Zone& zone) const {
    return std::ranges::any_of(lists_, [&](const auto& list) {
        const auto entry = std::ranges::lower_bound(*list, day, {}, &Entry::day);
        return entry != list->end() && entry->day == day &&
               (entry->removedAt == never || entry->removedAt > zone.instantOf(day));
    });
}

bool Holidays::isWorkingDay(Day day, const Zone& zone) const {
    return std::chrono::weekday(day).iso_encoding() <= 5 && !contains(day, zone);
}

std::pair<Day, Day> Holidays::range() const {
    std::pair range(Day::max(), Day::min());
    for (const auto& list : lists_)
        range = {std::min(range.first, list->front().day), std::max(range.second, list->back().day)};
    return range;
}

} // namespace stillgreen
