#include "core/ledger/narrowed_engine.h"

#include "core/base/secrets.h"
#include "core/ledger/narrowed_store.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

/// Appends to `marks` a `seen` mark for each inside lane that `events` may affect through an outside lane.
/// The earliest mark of a lane is dated from when its verdicts may differ.
void markHiddenChanges(const LaneView& view, Store& whole, std::span<const Event> events,
                       std::vector<Event>& marks) {
    std::map<std::string, std::set<Instant>> changes;
    for (const Event& event : events) {
        const auto* rename = std::get_if<Rename>(&event);
        const std::string lane(rename != nullptr ? rename->to : laneOf(event));
        if (!view.isBehindMask(lane) || rulesOf(kindOf(event)).scope == Scope::Nothing)
            continue;
        // Anything but a run may bear on the lane's whole history.
        const auto* run = std::get_if<Run>(&event);
        changes[lane].insert({run != nullptr ? run->anchor() : Instant(), instantOf(event)});
    }
    for (const auto& [lane, instants] : changes)
        for (const std::string& reader : readersOf(whole, {lane}, true))
            if (view.namesHiddenLane(reader))
                for (const Instant at : {*instants.begin(), *instants.rbegin()})
                    marks.emplace_back(Mark{EventKind::Seen, reader, at});
}

} // namespace

Result<void> NarrowedEngine::transact(Store::Access access, Duration timeout,
                                      const std::function<void(Store&)>& work) {
    return whole_->transact(access, timeout, [&](Store& whole) { within(whole, work); });
}

std::string NarrowedEngine::fingerprint() const {
    std::string text;
    for (const std::vector<std::string>* names : {&scope_.lanes, &scope_.tags}) {
        for (const std::string& name : *names)
            text += fmt::format("{} {}", name.size(), name);
        text += '\n';
    }
    return sha256(text);
}

std::shared_ptr<const LaneView> NarrowedEngine::viewOf(Store& whole) {
    std::string revision = LaneView::revisionOf(whole);
    if (const std::scoped_lock lock(mutex_); view_ && revision == revision_)
        return view_;
    auto view = std::make_shared<const LaneView>(whole, scope_);
    const std::scoped_lock lock(mutex_);
    revision_ = std::move(revision);
    view_ = view;
    return view;
}

void NarrowedEngine::within(Store& whole, const std::function<void(Store&)>& work) {
    NarrowedStore store(whole, viewOf(whole));
    work(store);
    store.requireWritesInside();
}

std::vector<Event> shownOf(const LaneView& view, std::span<const Event> events) {
    std::vector<Event> shown;
    for (Event event : events)
        if (view.show(event))
            shown.push_back(std::move(event));
    return shown;
}

FleetBuilder eventsToJudgeInside(const LaneView& view, Store& whole, std::span<const Event> spooled,
                                 LedgerQuery ledgerQuery) {
    std::vector<std::string>& lanes = ledgerQuery.lanes;
    if (lanes.empty()) {
        std::set<std::string> all = view.lanesWithSettings();
        std::ranges::move(whole.lanesWithRuns({}), std::inserter(all, all.end()));
        for (const Event& event : spooled)
            all.emplace(laneOf(event));
        lanes.assign(all.begin(), all.end());
    }
    std::erase_if(lanes, [&](const std::string& id) { return !view.has(id); });
    // An empty list would mean every lane. Ask for the empty id instead, which no lane has.
    lanes.resize(std::max<std::size_t>(lanes.size(), 1));

    FleetBuilder events = eventsFor(whole, spooled, ledgerQuery, [&](Event& event) {
        // An outside lane is selected only if an inside one depends on it. Its renames are needed too.
        return view.show(event) || !laneOf(event).empty() || std::holds_alternative<Rename>(event);
    });
    for (Rename& rename : view.unmaskings())
        events.add(std::move(rename));
    return events;
}

Result<Fleet> fleetInside(const LaneView& view, FleetBuilder events) {
    Result<Fleet> fleet = std::move(events).build();
    // The problem could name an outside lane.
    if (!fleet && view.hasMasks())
        return fail(fleet.error().code,
                    "the settings of these lanes, or of one that they need, are in conflict",
                    "Ask somebody who can see every lane.");
    if (fleet)
        std::erase_if(fleet->lanes, [&](const LanePointer& lane) { return !view.has(lane->id()); });
    return fleet;
}

Feed feedInside(const std::shared_ptr<const LaneView>& view, Store& whole, const FeedPosition& position,
                std::span<const Event> spooled) {
    NarrowedStore store(whole, view);
    std::vector<Event> waiting = shownOf(*view, spooled);
    markHiddenChanges(*view, whole, spooled, waiting);
    Feed feed = feedAfter(store, position, waiting);
    if (!feed.startsOver && view->hasMasks()) {
        std::vector<Event> stored;
        whole.eventsAfter(*position.sequence, StoredEventDecoder().into(stored));
        markHiddenChanges(*view, whole, stored, feed.events);
    }
    return feed;
}

} // namespace stillgreen
