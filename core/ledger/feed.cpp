#include "core/ledger/feed.h"

#include "core/ledger/dashboard_store.h"
#include "core/ledger/decoder.h"
#include "core/ledger/listening.h"

#include <algorithm>

namespace stillgreen {
namespace {

using Spooled = std::map<std::string, Event>;

void addThoseOnlyIn(const Spooled& one, const Spooled& other, std::vector<Event>& events) {
    for (const auto& [line, event] : one)
        if (!other.contains(line))
            events.push_back(event);
}

} // namespace

bool Feed::touches(Scope scope) const {
    return startsOver || std::ranges::any_of(events, [&](const Event& event) {
               return rulesOf(kindOf(event)).scope == scope;
           });
}

std::set<std::string> Feed::lanes() const {
    std::set<std::string> touched;
    for (const Event& event : events)
        if (rulesOf(kindOf(event)).scope == Scope::Lane)
            touched.emplace(laneOf(event));
    return touched;
}

Feed feedAfter(Store& store, const FeedPosition& position, std::span<const Event> spooled) {
    const Sequence last = store.lastSequence();
    const Sequence known = position.sequence.value_or(0);
    Feed feed{{last}, !position.sequence || last < known || last - known > Feed::maxEvents};

    std::string lineAtPosition;
    StoredEventDecoder decoder;
    store.eventsAfter((feed.startsOver ? last : known) - 1, [&](Sequence sequence, std::string_view body) {
        if (sequence == known)
            lineAtPosition = body;
        else if (!feed.startsOver)
            feed.events.push_back(decoder.decode(sequence, body));
        if (sequence == last)
            feed.position.lastLine = body;
    });
    // A narrowed store may hide the event at a position. The last outage then stands in for it, since a
    // ledger that is restored gets a new one.
    if (lineAtPosition.empty() || feed.position.lastLine.empty())
        store.lastEvents(EventKind::Outage, 1, [&](Sequence, std::string_view body) {
            for (std::string* line : {&lineAtPosition, &feed.position.lastLine})
                if (line->empty())
                    *line = body;
        });

    for (const Event& event : spooled)
        feed.position.spooled.emplace(eventLine(event), event);
    addThoseOnlyIn(feed.position.spooled, position.spooled, feed.events);
    addThoseOnlyIn(position.spooled, feed.position.spooled, feed.events);

    feed.position.unrecordedOutages = unrecordedOutages(store.leases());
    const bool outagesDiffer =
        position.unrecordedOutages && position.unrecordedOutages != feed.position.unrecordedOutages;
    feed.startsOver = lineAtPosition != position.lastLine || outagesDiffer || feed.touches(Scope::AllLanes);
    if (feed.startsOver)
        feed.events.clear();
    return feed;
}

std::vector<std::string> lanesToReadAgain(Store& store, const Feed& feed, const LedgerQuery& ledgerQuery) {
    // Late evidence about an input changes the verdict on the runs that read it.
    std::set<std::string> lanes = feed.lanes();
    lanes.merge(readersOf(store, lanes, true));
    if (!ledgerQuery.lanes.empty()) {
        const Renames renames = renamesIn(store);
        std::set<std::string> wanted;
        for (const std::string& id : ledgerQuery.lanes)
            wanted.insert(renames.currentId(id));
        std::erase_if(lanes,
                      [&](const std::string& lane) { return !wanted.contains(renames.currentId(lane)); });
    }

    // A dashboard that arrives late may be superseded by runs that were not worth reading until now.
    if (feed.touches(Scope::Dashboards)) {
        std::vector<Dashboard> dashboards;
        visitDashboards(store, ledgerQuery.from, ledgerQuery.from, StoredEventDecoder().into(dashboards));
        if (const std::vector<Instant> observedAt = lastObservedBefore(dashboards, ledgerQuery.from);
            !observedAt.empty()) {
            const std::vector<std::string> all =
                ledgerQuery.lanes.empty() ? store.lanesWithRuns({}) : ledgerQuery.lanes;
            visitNewerReceipts(store, all, observedAt, ledgerQuery.from,
                               [&](std::size_t lane, const RunRow&) { lanes.insert(all[lane]); });
        }
    }
    return {lanes.begin(), lanes.end()};
}

std::set<std::string> readersOf(Store& store, std::set<std::string> lanes, bool indirectly) {
    const Renames renames = renamesIn(store);
    std::set<std::string> readers;
    while (!lanes.empty()) {
        std::vector<std::string> ids;
        for (const std::string& lane : std::exchange(lanes, {}))
            std::ranges::move(renames.allIds(lane), std::back_inserter(ids));
        for (const std::string& reader : store.lanesNeeding(ids))
            if (readers.insert(renames.currentId(reader)).second && indirectly)
                lanes.insert(reader);
    }
    return readers;
}

} // namespace stillgreen
