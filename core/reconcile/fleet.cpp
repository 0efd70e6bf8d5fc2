#include "core/reconcile/fleet.h"

#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/events/repeated_tiles.h"
#include "core/reconcile/inputs.h"
#include "core/reconcile/renames.h"
#include "core/reconcile/reports.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

namespace stillgreen {
namespace {

/// In Healthchecks the newest ping decides, whichever host sent it. So the settings with which a check was
/// migrated mean `hosts: any`, unless they name another rule.
void letAnyHostDo(std::span<Declaration> declarations, Instant movedInAt) {
    for (Declaration& declaration : declarations) {
        const bool cameWithCheck = declaration.at <= movedInAt && declaration.managedBy.empty();
        if (Hosts& hosts = declaration.settings.hosts;
            cameWithCheck && hosts.rule == Hosts::Rule::WorstOfSlot)
            hosts.rule = Hosts::Rule::Any;
    }
}

/// Builds one lane. `events.runs` holds raw reports, which are merged into runs here.
Result<std::shared_ptr<Lane>> laneFrom(const std::string& id, LaneEvents events) {
    removeUndone(events.marks, events.undos);
    std::ranges::sort(events.declarations, {},
                      [](const Declaration& each) { return std::pair(!each.dated, each.at); });
    for (Declaration& declaration : std::exchange(events.declarations, {})) {
        const auto place =
            std::ranges::upper_bound(events.declarations, declaration.at, {}, &Declaration::at);
        if (TRY(addsTo(events.declarations, events.marks, declaration)))
            events.declarations.insert(place, std::move(declaration));
    }
    for (const Alias& alias : events.healthchecksAliases)
        letAnyHostDo(events.declarations, alias.at);
    std::ranges::stable_sort(events.overlays, {}, &Overlay::at);
    for (const Overlay& overlay : events.overlays)
        TRY(requireAgreement(events.overlays, overlay));
    events.runs = runsFrom(events.runs);
    return std::make_shared<Lane>(id, std::move(events));
}

void moveEvents(LaneEvents& from, const std::string& id, LaneEvents& to) {
    const auto move = [&]<class Content>(std::vector<Content> LaneEvents::*list) {
        for (Content& each : from.*list)
            (to.*list).emplace_back(std::move(each)).lane = id;
    };
    move(&LaneEvents::declarations);
    move(&LaneEvents::runs);
    move(&LaneEvents::overlays);
    move(&LaneEvents::marks);
    move(&LaneEvents::remarks);
    move(&LaneEvents::undos);
    move(&LaneEvents::doubts);
    move(&LaneEvents::nextDues);
    move(&LaneEvents::healthchecksAliases);
}

/// Links each polled lane to the lane of its source. `lanes` must be sorted by id. A source that is itself
/// polled is not linked, so the shared pointers cannot form a cycle.
void attachSources(std::span<const std::shared_ptr<Lane>> lanes, const Renames& renames) {
    const auto isFed = [](const Declaration& each) { return !each.source.empty(); };
    for (const std::shared_ptr<Lane>& lane : lanes) {
        for (const Declaration& declaration : lane->declarations() | std::views::filter(isFed)) {
            const std::string& id = renames.currentId(declaration.source);
            const auto source =
                std::ranges::partition_point(lanes, [&](const auto& each) { return each->id() < id; });
            if (source != lanes.end() && (*source)->id() == id &&
                std::ranges::none_of((*source)->declarations(), isFed))
                lane->attachSource(declaration.source, *source);
        }
    }
}

/// The order of a fleet's dashboards. At one instant the least reassuring comes last: attention, then the
/// first to expire.
bool isObservedBefore(const Dashboard& left, const Dashboard& right) {
    const auto order = std::tie(left.observedAt, right.verdict, right.validity.until, left.name) <=>
                       std::tie(right.observedAt, left.verdict, left.validity.until, right.name);
    if (std::is_neq(order))
        return std::is_lt(order);
    return std::ranges::lexicographical_compare(left.tiles.all(), right.tiles.all());
}

} // namespace

const Lane* Fleet::lane(std::string_view id) const {
    // Binary search comes first, since only a snapshot's lanes are not sorted by id.
    if (const auto place = std::partition_point(lanes.begin(), lanes.end(),
                                                [&](const LanePointer& each) { return each->id() < id; });
        place != lanes.end() && (*place)->id() == id)
        return place->get();
    const std::unordered_set<std::string_view> wanted{id};
    const auto found =
        std::ranges::find_if(lanes, [&](const LanePointer& each) { return each->isAmong(wanted); });
    return found != lanes.end() ? found->get() : nullptr;
}

const Dashboard* Fleet::dashboardAt(Instant instant) const {
    const auto later = std::ranges::upper_bound(dashboards, instant, {}, &Dashboard::observedAt);
    return later != dashboards.begin() ? &*std::prev(later) : nullptr;
}

std::vector<const Dashboard*> Fleet::dashboardsAt(Instant instant) const {
    std::unordered_set<std::string_view> names;
    std::vector<const Dashboard*> newest;
    for (const Dashboard& dashboard : std::views::reverse(dashboards))
        if (dashboard.observedAt <= instant && names.insert(dashboard.name).second)
            newest.push_back(&dashboard);
    return withoutAbandoned(std::move(newest), instant);
}

Instant abandonedAt(const Dashboard& dashboard) {
    return std::min(dashboard.validity.until + std::chrono::days(7) + tick, never);
}

std::vector<const Dashboard*> withoutAbandoned(std::vector<const Dashboard*> newest, Instant instant) {
    std::ranges::sort(newest);
    const Instant latest = newest.empty() ? distantPast : newest.back()->observedAt;
    std::erase_if(newest, [&](const Dashboard* each) {
        return each->observedAt < latest && abandonedAt(*each) <= instant;
    });
    return newest;
}

std::vector<const IncompleteInput*> unsettledAt(std::span<const IncompleteInput> inputs, Instant instant) {
    std::map<std::pair<std::string_view, std::string_view>, const IncompleteInput*> latest;
    for (const IncompleteInput& each : inputs) {
        if (each.countsFrom() > instant)
            continue;
        const IncompleteInput*& standing = latest[{each.input, each.format}];
        if (standing == nullptr || std::tie(each.at, each.gaps, each.cause) >
                                       std::tie(standing->at, standing->gaps, standing->cause))
            standing = &each;
    }
    std::vector<const IncompleteInput*> unsettled;
    for (const auto& [key, each] : latest)
        if (!each->gaps.empty())
            unsettled.push_back(each);
    return unsettled;
}

std::vector<const IncompleteInput*> Fleet::incompleteAt(Instant instant) const {
    return unsettledAt(incompleteInputs, instant);
}

bool Fleet::hasSkippedRowsAt(Instant instant) const {
    return std::ranges::any_of(incompleteAt(instant), [](const IncompleteInput* each) {
        return has(each->gaps, Gap::SkippedInput);
    });
}

Instant Fleet::eventAfter(Instant instant) const {
    const auto later = std::ranges::upper_bound(dashboards, instant, {}, &Dashboard::observedAt);
    Instant next = later != dashboards.end() ? later->observedAt : never;
    for (const IncompleteInput& each : incompleteInputs)
        if (each.countsFrom() > instant)
            next = std::min(next, each.countsFrom());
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

void FleetBuilder::add(Event&& event) {
    const auto file = [&]<class Content>(Content& each, std::vector<Content> LaneEvents::*list) {
        std::vector<Content>& events = lanes_[each.lane].*list;
        // Most lanes get a handful of large events, for which doubling would leave much room unused.
        if (events.size() == events.capacity())
            events.reserve(events.size() + events.size() / 8 + 1);
        events.push_back(std::move(each));
    };
    const auto moveHorizon = [&](Horizon& each) {
        if (std::tie(each.at, each.incidents) > std::tie(fleet_.horizon, fleet_.openAtHorizon))
            std::tie(fleet_.horizon, fleet_.openAtHorizon) = std::pair(each.at, std::move(each.incidents));
    };
    const auto fileAlias = [&](Alias& each) {
        if (each.identity.system == healthchecksSystem)
            file(each, &LaneEvents::healthchecksAliases);
    };
    std::visit(Overloaded{[&](Declaration& each) { file(each, &LaneEvents::declarations); },
                          [&](Run& each) { file(each, &LaneEvents::runs); },
                          [&](Overlay& each) { file(each, &LaneEvents::overlays); },
                          [&](Mark& each) { file(each, &LaneEvents::marks); },
                          [&](Remark& each) { file(each, &LaneEvents::remarks); },
                          [&](Undo& each) { file(each, &LaneEvents::undos); },
                          [&](Doubt& each) { file(each, &LaneEvents::doubts); },
                          [&](NextDue& each) { file(each, &LaneEvents::nextDues); },
                          [&](Dashboard& each) { fleet_.dashboards.push_back(std::move(each)); },
                          [&](IncompleteInput& each) { fleet_.incompleteInputs.push_back(std::move(each)); },
                          [&](Outage& each) { outages_.push_back(each); },
                          [&](HolidayList& each) { holidays_.push_back(std::move(each)); },
                          [&](Rename& each) { renames_.emplace_back(std::move(each)); }, moveHorizon,
                          fileAlias, [](auto& /*bears on no verdict*/) {}},
               event);
}

void FleetBuilder::addResultEnd(const std::string& lane, const std::string& host, Instant end) {
    lanes_[lane].furtherEnds[host].push_back(end);
}

Result<Fleet> fleetFrom(std::vector<Event> events) {
    FleetBuilder builder;
    for (Event& event : std::exchange(events, {}))
        builder.add(std::move(event));
    return std::move(builder).build();
}

Result<Fleet> FleetBuilder::build() && {
    const Renames known = renames();
    for (auto lane = lanes_.begin(); lane != lanes_.end();) {
        const std::string& id = known.currentId(lane->first);
        if (id == lane->first) {
            ++lane;
            continue;
        }
        moveEvents(lane->second, id, lanes_[id]);
        lane = lanes_.erase(lane);
    }

    Fleet fleet = std::move(fleet_);
    fleet.holidays = HolidayLists(std::move(holidays_));
    std::vector<std::shared_ptr<Lane>> lanes;
    lanes.reserve(lanes_.size());
    while (!lanes_.empty()) {
        const auto lane = lanes_.extract(lanes_.begin());
        lane.mapped().outages = outages_;
        lane.mapped().holidays = fleet.holidays;
        lane.mapped().formerIds = known.formerIds(lane.key());
        lanes.push_back(TRY(laneFrom(lane.key(), std::move(lane.mapped()))));
    }
    attachSources(lanes, known);
    TRY(noteInputs(lanes));
    fleet.lanes.assign(lanes.begin(), lanes.end());

    TRY(restoreRepeatedTiles(fleet.dashboards));
    std::ranges::sort(fleet.dashboards, isObservedBefore);
    return fleet;
}

Result<bool> addsTo(std::span<const Declaration> known, std::span<const Mark> marks,
                    const Declaration& declaration) {
    const auto later = std::ranges::upper_bound(known, declaration.at, {}, &Declaration::at);
    if (later == known.begin())
        return true;
    const Declaration* current = &*std::prev(later);

    const bool repeats = current->settings == declaration.settings;
    if (current->at == declaration.at && !repeats)
        return fail(ProblemCode::AmbiguousTie,
                    fmt::format("the lane {} is declared twice at {}, with different settings",
                                inQuotes(declaration.lane), formatInstant(declaration.at)),
                    "Remove one, or give each its own \"at\".");
    if (current->at == declaration.at)
        return false;
    if (declaration.dated || !repeats)
        return true;
    const bool revives = std::ranges::any_of(marks, [&](const Mark& mark) {
        return mark.kind == EventKind::Retire && mark.host.empty() && mark.at > current->at &&
               mark.at <= declaration.at;
    });
    const bool choosesAnew = !declaration.chosen.empty() && declaration.chosen != current->chosen;
    const bool hasNewSource = !declaration.source.empty() && declaration.source != current->source;
    const bool hasNewSystem = !declaration.system.empty() && declaration.system != current->system;
    const bool hasNewOrigin = hasNewSource || hasNewSystem || declaration.managedBy != current->managedBy;
    return revives || choosesAnew || hasNewOrigin || declaration.gaps != current->gaps;
}

Result<void> requireAgreement(std::span<const Overlay> known, const Overlay& overlay) {
    for (const Overlay& other : std::ranges::equal_range(known, overlay.at, {}, &Overlay::at)) {
        if (const std::string_view key = overlay.settings->conflictWith(*other.settings); !key.empty())
            return fail(ProblemCode::AmbiguousTie,
                        fmt::format("the {} of the lane {} is set twice at {}, to different values", key,
                                    inQuotes(overlay.lane), formatInstant(overlay.at)),
                        "Remove one, or give each its own \"at\".");
    }
    return {};
}

} // namespace stillgreen
