#include "app/doctor/calendars.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace stillgreen {

Result<std::vector<std::string>> faultsOfHolidays(const Ledger& ledger, const notify::Settings& settings,
                                                  Instant now) {
    const HolidayLists lists = TRY(emptyIfAbsent(ledger.holidayLists()));
    std::map<std::string, std::vector<std::string>> users;
    for (const std::string& name : settings.holidaysInUse())
        users[name].emplace_back("a route");
    if (!lists.names().empty())
        for (const Fleet fleet = TRY(ledger.read({.from = now, .to = now, .settingsOnly = true}));
             const LanePointer& lane : fleet.lanes)
            for (const std::string& name : lane->settingsAt(now).schedule.timing().holidays)
                if (!lane->retiredAt(now))
                    users[name].push_back(lane->id());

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
