#pragma once

#include "core/events/events.h"

#include <map>

namespace stillgreen {

/// Every version of every list of holidays. A cheap, immutable value that any thread may use.
class HolidayLists {
public:
    HolidayLists() = default;
    /// The order of `events`, and duplicates, make no difference.
    explicit HolidayLists(std::vector<HolidayList> events);

    std::vector<std::string_view> names() const;
    /// The versions of the list `name`, oldest first. Empty if there is no such list.
    std::vector<const HolidayList*> versionsOf(std::string_view name) const;
    /// The version of the list `name` that is in force at `instant`, or null if there is no such list.
    const HolidayList* versionAt(std::string_view name, Instant instant) const;

    /// The holidays of the lists `names`, as they were known at `instant`. An unknown list has none.
    Holidays holidaysAt(std::span<const std::string> names, Instant instant) const;
    /// Gives `schedule` the holidays of its lists, as they were known at `instant`.
    void giveTo(Schedule& schedule, Instant instant) const;
    /// Gives each of a lane's settings their holidays, and adds an entry wherever one of their lists changed.
    /// `history` is in time order.
    std::vector<Declaration> appliedTo(std::vector<Declaration> history) const;

    /// Fails unless each of `names` is a list. The problem's path is `holidays`.
    [[nodiscard]] Result<void> require(std::span<const std::string> names) const;

private:
    struct Version {
        HolidayList event;
        Holidays holidays;
    };

    std::span<const Version> historyOf(std::string_view name) const;
    const Version* inForce(std::string_view name, Instant instant) const;

    std::shared_ptr<const std::map<std::string, std::vector<Version>, std::less<>>> lists_;
};

/// The names of the lists of holidays that a declaration or an overlay gives. Empty for any other event.
[[nodiscard]] std::span<const std::string> holidaysNamedBy(const Event& event);

} // namespace stillgreen
