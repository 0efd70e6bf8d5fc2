#include "core/reconcile/holiday_lists.h"

#include "core/base/text.h"

#include <algorithm>
#include <ranges>

namespace stillgreen {

HolidayLists::HolidayLists(std::vector<HolidayList> events) {
    if (events.empty())
        return;
    // Of two versions at one instant, the one that excuses fewer days comes last, and so counts.
    std::ranges::sort(events, [](const HolidayList& left, const HolidayList& right) {
        return std::forward_as_tuple(left.at, right.days.size(), left.days, left.managedBy) <
               std::forward_as_tuple(right.at, left.days.size(), right.days, right.managedBy);
    });
    std::map<std::string, std::vector<Version>, std::less<>> lists;
    for (HolidayList& event : events) {
        std::vector<Version>& versions = lists[event.name];
        if (!versions.empty() && versions.back().event.at == event.at)
            versions.pop_back();
        Holidays holidays =
            (versions.empty() ? Holidays() : versions.back().holidays).changedTo(event.days, event.at);
        versions.push_back({std::move(event), std::move(holidays)});
    }
    lists_ = std::make_shared<const decltype(lists)>(std::move(lists));
}

std::span<const HolidayLists::Version> HolidayLists::historyOf(std::string_view name) const {
    if (!lists_)
        return {};
    const auto found = lists_->find(name);
    return found != lists_->end() ? found->second : std::span<const Version>();
}

const HolidayLists::Version* HolidayLists::inForce(std::string_view name, Instant instant) const {
    const std::span<const Version> versions = historyOf(name);
    if (versions.empty())
        return nullptr;
    const auto later =
        std::ranges::upper_bound(versions, instant, {}, [](const Version& each) { return each.event.at; });
    return later == versions.begin() ? &*later : &*std::prev(later);
}

std::vector<std::string_view> HolidayLists::names() const {
    std::vector<std::string_view> all;
    if (lists_)
        std::ranges::copy(std::views::keys(*lists_), std::back_inserter(all));
    return all;
}

std::vector<const HolidayList*> HolidayLists::versionsOf(std::string_view name) const {
    std::vector<const HolidayList*> versions;
    for (const Version& version : historyOf(name))
        versions.push_back(&version.event);
    return versions;
}

const HolidayList* HolidayLists::versionAt(std::string_view name, Instant instant) const {
    const Version* version = inForce(name, instant);
    return version != nullptr ? &version->event : nullptr;
}

Holidays HolidayLists::holidaysAt(std::span<const std::string> names, Instant instant) const {
    Holidays all;
    for (const std::string& name : names)
        if (const Version* version = inForce(name, instant))
            all.add(version->holidays);
    return all;
}

void HolidayLists::giveTo(Schedule& schedule, Instant instant) const {
    schedule.setHolidays(holidaysAt(schedule.timing().holidays, instant));
}

std::vector<Declaration> HolidayLists::appliedTo(std::vector<Declaration> history) const {
    if (!lists_)
        return history;
    // The first settings also cover earlier instants, each with the holidays that were known then.
    const auto hadChanged = [&](const std::string& name) {
        return inForce(name, distantPast) != inForce(name, history.front().at);
    };
    if (!history.empty() &&
        std::ranges::any_of(history.front().settings.schedule.timing().holidays, hadChanged))
        history.insert(history.begin(), Declaration(history.front()))->at = distantPast;

    std::vector<Declaration> added;
    for (std::size_t index = 0; index < history.size(); ++index) {
        Declaration& declaration = history[index];
        giveTo(declaration.settings.schedule, declaration.at);
        const Instant replacedAt = index + 1 < history.size() ? history[index + 1].at : never;
        std::set<Instant> changes;
        for (const std::string& name : declaration.settings.schedule.timing().holidays)
            for (const Version& version : historyOf(name) | std::views::drop(1))
                if (declaration.at < version.event.at && version.event.at < replacedAt)
                    changes.insert(version.event.at);
        for (const Instant at : changes) {
            added.emplace_back(declaration).at = at;
            giveTo(added.back().settings.schedule, at);
        }
    }
    if (!added.empty()) {
        std::ranges::move(added, std::back_inserter(history));
        std::ranges::stable_sort(history, {}, &Declaration::at);
    }
    return history;
}

Result<void> HolidayLists::require(std::span<const std::string> names) const {
    for (const std::string& name : names)
        if (historyOf(name).empty())
            return fail({ProblemCode::Schema,
                         "there is no list of holidays called " + inQuotes(name),
                         {.path = "holidays"},
                         didYouMean(name, this->names(),
                                    "Give it under holidays in a lanes file, and run `stillgreen apply`.")});
    return {};
}

std::span<const std::string> holidaysNamedBy(const Event& event) {
    if (const auto* declaration = std::get_if<Declaration>(&event))
        return declaration->settings.schedule.timing().holidays;
    if (const auto* overlay = std::get_if<Overlay>(&event))
        return overlay->settings->values.holidays;
    return {};
}

} // namespace stillgreen
