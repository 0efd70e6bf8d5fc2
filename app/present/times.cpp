#include "app/present/times.h"

#include "core/base/text.h"

#include <fmt/core.h>

namespace stillgreen {

using namespace std::chrono;

namespace {

std::string dateInWords(Instant instant, const Zone& zone) {
    const year_month_day date = civil(zone.toLocal(instant)).date;
    return fmt::format("{} {}", dayInWords(date), int{date.year()});
}

} // namespace

std::string Times::brief(Instant instant) const {
    const auto [date, time] = civil(zone.toLocal(instant));
    const year_month_day today = civil(zone.toLocal(asOf)).date;
    std::string clock = fmt::format("{:02}:{:02}", time.hours().count(), time.minutes().count());
    if (date.year() != today.year())
        return dateInWords(instant, zone) + ' ' + clock;
    return date == today ? clock : dayInWords(date) + ' ' + clock;
}

std::string Times::full(Instant instant) const {
    const auto [date, time] = civil(zone.toLocal(instant));
    return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02} {}", int{date.year()}, unsigned{date.month()},
                       unsigned{date.day()}, time.hours().count(), time.minutes().count(),
                       time.seconds().count(), zone.name());
}

std::string Times::ago(Instant instant) const {
    return lengthInWords(asOf - instant) + " ago";
}

std::string lengthInWords(Duration duration) {
    using Unit = std::pair<Duration, std::string_view>;
    constexpr std::array units{Unit{days(1), "d"}, Unit{hours(1), "h"}, Unit{minutes(1), "min"},
                               Unit{seconds(1), "s"}};
    for (std::size_t index = 0; index < units.size(); ++index) {
        const auto [unit, name] = units.at(index);
        if (duration < unit)
            continue;
        std::string text = fmt::format("{} {}", duration / unit, name);
        if (index + 1 < units.size() && duration % unit >= units.at(index + 1).first)
            text += fmt::format(" {} {}", duration % unit / units.at(index + 1).first,
                                units.at(index + 1).second);
        return text;
    }
    return "under 1 s";
}

std::string dayInWords(year_month_day date) {
    constexpr auto months =
        nameList("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec");
    return fmt::format("{} {}", unsigned{date.day()}, months.at(unsigned{date.month()} - 1));
}

std::string_view qualityInWords(QualityState state) {
    switch (state) {
    case QualityState::Degraded: return "out of date";
    case QualityState::Unstated: return "no review date";
    default: return nameOf(state);
    }
}

std::string validityInWords(const Validity& validity, const Times& times) {
    switch (validity.stateAt(times.asOf)) {
    case QualityState::Valid: return "current · valid until " + times.brief(validity.until);
    case QualityState::Degraded: return "expired " + times.brief(validity.until);
    default: return "invalid: its claims lack support";
    }
}

std::string validityInWords(const Record& record, const Times& times) {
    if (record.kind == RecordKind::Note)
        return "noted " + times.brief(record.updatedAt);
    const Validity validity = validityOf(record);
    if (!record.isPage())
        return validityInWords(validity, times);
    const std::string age = " · " + ageInWords(record, times);
    if (validity.isWithdrawn)
        return record.page.status + age;
    if (!record.expiry())
        return "no review date" + age;
    const char* review = record.validUntil < times.asOf ? "past review since " : "review by ";
    return review + dateInWords(record.validUntil, times.zone) + age;
}

std::string ageInWords(const Record& record, const Times& times) {
    if (!record.dated())
        return "undated";
    const Duration age = times.asOf - record.updatedAt;
    if (age < days(1))
        return "updated " + dateInWords(record.updatedAt, times.zone);
    if (age < days(61))
        return fmt::format("updated {} ago", counted(age / days(1), "day"));
    if (age < years(2))
        return fmt::format("updated {} ago", counted(age / months(1), "month"));
    return fmt::format("updated {} ago", counted(age / years(1), "year"));
}

} // namespace stillgreen
