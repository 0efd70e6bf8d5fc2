#include "core/ledger/dashboard_store.h"

#include "core/events/repeated_tiles.h"
#include "core/ledger/decoder.h"
#include "core/reconcile/assessment.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace stillgreen {
namespace {

/// Prepares the new observations of one dashboard.
void prepareObservations(Store& store, std::vector<Dashboard*> fresh) {
    std::ranges::stable_sort(fresh, {}, &Dashboard::observedAt);
    StoredEventDecoder decoder;
    std::vector<Dashboard> whole;
    std::ranges::transform(fresh, std::back_inserter(whole), [](const Dashboard* each) { return *each; });
    if (const std::vector<EventKey> sources = missingTileSources(whole); !sources.empty())
        store.eventsAt(sources, decoder.into(whole));
    orRefuse(restoreRepeatedTiles(whole));

    std::vector<Dashboard> stored;
    store.eventsInForce(EventKind::Dashboard, std::array{fresh.front()->name}, fresh.front()->observedAt,
                        never, decoder.into(stored));
    std::multimap<Instant, const Dashboard*> known;
    for (const Dashboard& each : stored)
        known.emplace(each.observedAt, &each);
    for (std::size_t position = 0; Dashboard * dashboard : fresh) {
        *dashboard = std::move(whole[position++]);
        // Only the newest observation is referred to, since a prune that is under way may remove older ones.
        if (!known.empty())
            referToRepeatedTiles(*dashboard, *known.rbegin()->second);
        // A repeat of a known observation takes its form, so that it is recognised as a duplicate.
        for (auto [twin, end] = known.equal_range(dashboard->observedAt); twin != end; ++twin) {
            if (!dashboard->tiles.empty() && twin->second->tilesHash == hashOf(dashboard->tiles)) {
                dashboard->tiles = {};
                dashboard->tilesFrom = twin->second->tilesFrom;
                dashboard->tilesHash = twin->second->tilesHash;
            }
        }
        known.emplace(dashboard->observedAt, dashboard);
    }
}

} // namespace

void visitDashboards(Store& store, Instant from, Instant to, const Store::EventVisitor& visit) {
    const std::vector<std::string> names = store.subjectsOf(EventKind::Dashboard);
    if (names.empty())
        return;
    // Until its first write, a ledger in a format before 4 files all dashboards under the empty subject.
    store.eventsInForce(EventKind::Dashboard, names, names.front().empty() ? distantPast : from, to, visit);
}

std::vector<EventKey> missingTileSources(std::span<const Dashboard> dashboards) {
    std::set<std::pair<std::string_view, Instant>> missing;
    for (const Dashboard& dashboard : dashboards)
        if (dashboard.tilesFrom)
            missing.emplace(dashboard.name, *dashboard.tilesFrom);
    for (const Dashboard& dashboard : dashboards)
        if (!dashboard.tiles.empty())
            missing.erase({dashboard.name, dashboard.observedAt});
    std::vector<EventKey> keys;
    for (const auto& [name, at] : missing)
        keys.push_back({EventKind::Dashboard, std::string(name), at});
    return keys;
}

std::vector<Instant> lastObservedBefore(std::span<const Dashboard> dashboards, Instant instant) {
    std::map<std::string_view, Instant> newest;
    for (const Dashboard& dashboard : dashboards) {
        if (dashboard.observedAt > instant)
            continue;
        Instant& at = newest.try_emplace(dashboard.name, distantPast).first->second;
        at = std::max(at, dashboard.observedAt);
    }
    std::set<Instant> times;
    for (const Instant at : std::views::values(newest))
        if (at < instant)
            times.insert(at);
    return {times.begin(), times.end()};
}

void visitNewerReceipts(Store& store, std::span<const std::string> lanes, std::span<const Instant> observedAt,
                        Instant until, const Store::RunVisitor& visit) {
    for (const Instant from : observedAt) {
        std::size_t count = 0;
        store.someRunsEnded(lanes, from, until, maxNewerReceiptsCounted, [&](std::size_t lane, RunRow run) {
            ++count;
            visit(lane, std::move(run));
        });
        // Below the limit these are all the runs there are, for the later dashboards too.
        if (count < maxNewerReceiptsCounted)
            return;
    }
}

void prepareDashboards(Store& store, std::span<Event> events) {
    std::map<std::string, std::vector<Dashboard*>> byName;
    for (Event& event : events)
        if (auto* dashboard = std::get_if<Dashboard>(&event);
            dashboard != nullptr && (!dashboard->tiles.empty() || dashboard->tilesFrom))
            byName[dashboard->name].push_back(dashboard);
    for (std::vector<Dashboard*>& observations : std::views::values(byName))
        prepareObservations(store, std::move(observations));
}

} // namespace stillgreen
