#include "app/doctor/calendars.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

using UsersByList = std::map<std::string, std::vector<std::string>>;

Result<void> addLanesTo(UsersByList& users, const Ledger& ledger, Instant now) {
    const Fleet fleet = TRY(ledger.read({.from = now, .to = now, .settingsOnly = true}));
    for (const LanePointer& lane : fleet.lanes) {
        if (lane->retiredAt(now))
            continue;
        for (const std::string& name : lane->settingsAt(now).schedule.timing().holidays)
            users[name].push_back(lane->id());
    }
    return {};
}

} // namespace

Result<std::vector<std::string>> faultsOfHolidays(const Ledger& ledger, const notify::Settings& settings,
                                                  Instant now) {
    const HolidayLists lists = TRY(emptyIfAbsent(ledger.holidayLists()));
    UsersByList users;
    for (const std::string& name : settings.holidaysInUse())
        users[name].emplace_back("a route");
    if (!lists.names().empty())
        TRY(addLanesTo(users, ledger, now));

    std::vector<std::string> faults;
    for (const auto& [name, usedBy] : users) {
        const std::string subject =
            fmt::format("The list {}, which is used by {},", inQuotes(name), listed(usedBy, "and", 3));
        const HolidayList* list = lists.versionAt(name, now);
        if (list == nullptr)
            faults.push_back(subject + " is not in the ledger. Give it in a lanes file, and apply that.");
        else if (list->days.empty() || list->days.back() <= dayOf(now, Zone()))
            faults.push_back(subject +
                             " has no date left in the future. Add the next holidays, and apply them.");
    }
    return faults;
}

} // namespace stillgreen
