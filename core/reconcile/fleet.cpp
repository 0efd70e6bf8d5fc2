#include "core/reconcile/fleet.h"

#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/reconcile/reports.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace stillgreen {
namespace {

struct LaneEvents {
    std::vector<Declaration> declarations;
    std::vector<Mark> marks;
    std::vector<Run> reports;
    std::vector<Overlay> overlays;
};

Result<LanePointer> laneFrom(const std::string& id, LaneEvents events, std::span<const Outage> outages) {
    std::ranges::sort(events.declarations, {},
                      [](const Declaration& each) { return std::pair(!each.dated, each.at); });
    std::vector<Declaration> kept;
    for (Declaration& declaration : events.declarations)
        if (TRY(addsTo(kept, events.marks, declaration)))
            kept.push_back(std::move(declaration));
    for (const Overlay& overlay : events.overlays)
        TRY(requireAgreement(events.overlays, overlay));
    return std::make_shared<const Lane>(id, std::move(kept), std::move(events.marks),
                                        runsFrom(events.reports), std::move(events.overlays), outages);
}

} // namespace

const Lane* Fleet::lane(std::string_view id) const {
    const auto found = std::ranges::find(lanes, id, &Lane::id);
    return found != lanes.end() ? found->get() : nullptr;
}

const Dashboard* Fleet::dashboardAt(Instant instant) const {
    const auto later = std::ranges::upper_bound(dashboards, instant, {}, &Dashboard::observedAt);
    return later != dashboards.begin() ? &*std::prev(later) : nullptr;
}

Instant Fleet::eventAfter(Instant instant) const {
    const auto later = std::ranges::upper_bound(dashboards, instant, {}, &Dashboard::observedAt);
    Instant next = later != dashboards.end() ? later->observedAt : never;
    for (const LanePointer& each : lanes)
        next = std::min(next, each->eventAfter(instant));
    return next;
}

Instant Fleet::eventBefore(Instant instant) const {
    const Dashboard* earlier = dashboardAt(instant - tick);
    Instant previous = earlier != nullptr ? earlier->observedAt : distantPast;
    for (const LanePointer& each : lanes)
        previous = std::max(previous, each->eventBefore(instant));
    return previous;
}

Result<Fleet> fleetFrom(std::vector<Event> events) {
    Fleet fleet;
    std::map<std::string, LaneEvents> byLane;
    std::vector<Outage> outages;
    for (Event& event : events)
        std::visit(
            Overloaded{[&](Declaration& each) { byLane[each.lane].declarations.push_back(std::move(each)); },
                       [&](Run& each) { byLane[each.lane].reports.push_back(std::move(each)); },
                       [&](Overlay& each) { byLane[each.lane].overlays.push_back(std::move(each)); },
                       [&](Mark& each) { byLane[each.lane].marks.push_back(std::move(each)); },
                       [&](Dashboard& each) { fleet.dashboards.push_back(std::move(each)); },
                       [&](Outage& each) { outages.push_back(each); },
                       [&](Horizon& each) { fleet.horizon = std::max(fleet.horizon, each.at); },
                       [](auto& /*bears on no verdict*/) {}},
            event);
    events = {};

    fleet.lanes.reserve(byLane.size());
    for (auto& [id, laneEvents] : byLane)
        fleet.lanes.push_back(TRY(laneFrom(id, std::move(laneEvents), outages)));
    // At one instant the least reassuring comes last: attention, then the first to expire.
    std::ranges::sort(fleet.dashboards, [](const Dashboard& left, const Dashboard& right) {
        return std::tie(left.observedAt, right.verdict, right.validity.until, left.name) <
               std::tie(right.observedAt, left.verdict, left.validity.until, right.name);
    });
    return fleet;
}

Result<bool> addsTo(std::span<const Declaration> known, std::span<const Mark> marks,
                    const Declaration& declaration) {
    const Declaration* current = nullptr;
    for (const Declaration& each : known)
        if (each.at <= declaration.at && (current == nullptr || each.at > current->at))
            current = &each;
    if (current == nullptr)
        return true;

    const bool repeats = current->settings == declaration.settings;
    if (current->at == declaration.at && !repeats)
        return fail(ProblemCode::AmbiguousTie,
                    fmt::format("the lane {} is declared twice at {}, with different settings",
                                inQuotes(declaration.lane), formatInstant(declaration.at)),
                    "Remove one, or give each its own \"at\".");
    const bool revives = std::ranges::any_of(marks, [&](const Mark& mark) {
        return mark.kind == EventKind::Retire && mark.at > current->at && mark.at <= declaration.at;
    });
    const bool choosesAnew = !declaration.chosen.empty() && declaration.chosen != current->chosen;
    return current->at != declaration.at &&
           (declaration.dated || !repeats || revives || choosesAnew || declaration.gaps != current->gaps);
}

Result<void> requireAgreement(std::span<const Overlay> known, const Overlay& overlay) {
    for (const Overlay& other : known)
        if (const std::string_view key =
                other.at == overlay.at ? overlay.settings->conflictWith(*other.settings) : "";
            !key.empty())
            return fail(ProblemCode::AmbiguousTie,
                        fmt::format("the {} of the lane {} is set twice at {}, to different values", key,
                                    inQuotes(overlay.lane), formatInstant(overlay.at)),
                        "Remove one, or give each its own \"at\".");
    return {};
}

} // namespace stillgreen
