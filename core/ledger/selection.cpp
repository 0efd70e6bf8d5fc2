#include "core/ledger/selection.h"

#include "core/base/text.h"
#include "core/ledger/dashboard_store.h"
#include "core/ledger/decoder.h"
#include "core/ledger/listening.h"
#include "core/ledger/run_selection.h"

#include <algorithm>
#include <unordered_map>

namespace stillgreen {
namespace {

template <class Value>
void sortWithoutRepeats(std::vector<Value>& values) {
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
}

class Selector {
public:
    Selector(Store& store, std::span<const Event> spooled, const LedgerQuery& ledgerQuery,
             const EventFilter& filter, const Relay* relay)
        : store_(store), ledgerQuery_(ledgerQuery), filter_(filter), relay_(relay) {
        for (const Event& event : spooled)
            if (const auto* report = std::get_if<Run>(&event))
                spooled_.push_back(report);
    }

    /// The result lacks the spooled reports, but has the stored events that are needed to judge them.
    SelectedEvents select() && {
        selectWholeKinds();
        const std::vector<LaneOutline> lanes = outlines();
        if (!ledgerQuery_.settingsOnly) {
            for (const Outage& outage : unrecordedOutages(store_.leases())) {
                selected_.events.add(outage);
                if (relay_ != nullptr)
                    relay_->outage(outage);
            }
            selectInForce();
            selectRuns(lanes);
        }
        std::ranges::sort(selected_.sequences);
        return std::move(selected_);
    }

private:
    struct Settings {
        std::vector<Declaration> declarations;
        std::vector<Overlay> overlays;
        std::set<std::string> sources;
    };

    Store::EventVisitor keepEvent() {
        return [this](Sequence sequence, std::string_view body) {
            Event event = decoder_.decode(sequence, body);
            noteSettings(event);
            if (filter_ && !filter_(event))
                return;
            selected_.events.add(std::move(event));
            selected_.sequences.push_back(sequence);
            if (relay_ != nullptr)
                relay_->event(body);
        };
    }

    /// Relayed runs are not held in memory. Selection only has to know which lanes' runs have metrics.
    Store::EventVisitor keepRun() {
        if (relay_ == nullptr)
            return keepEvent();
        return [this](Sequence sequence, std::string_view body) {
            relay_->event(body);
            if (!contains(body, "\"metrics\""))
                return;
            if (const auto run = decoder_.decodeAs<Run>(sequence, body); !run.metrics.empty())
                relayedWithMetrics_.insert(run.lane);
        };
    }

    void selectWholeKinds() {
        for (const KindRules& rules : eventKinds())
            if (rules.lookup == Lookup::All && !rules.isAboutLane)
                store_.eventsOfKind(rules.kind, keepEvent());
        renames_ = selected_.events.renames();

        if (ledgerQuery_.lanes.empty()) {
            for (const std::string& id : store_.lanesWithRuns({}))
                settings_.try_emplace(renames_.currentId(id));
            for (const Run* report : spooled_)
                settings_.try_emplace(renames_.currentId(report->lane));
            selectAboutLanes([&](const KindRules& rules) { selectOfAllLanes(rules); });
        }
        for (std::vector<std::string> wanted = ledgerQuery_.lanes; !wanted.empty();) {
            std::vector<std::string> ids;
            for (const std::string& id : wanted)
                if (settings_.try_emplace(renames_.currentId(id)).second)
                    std::ranges::move(renames_.allIds(id), std::back_inserter(ids));
            wanted = selectAboutLanes(
                [&](const KindRules& rules) { store_.eventsAbout(rules.kind, ids, keepEvent()); });
        }
    }

    /// A span that begins at the horizon gets the earlier remarks too, for an incident that was carried over.
    void selectOfAllLanes(const KindRules& rules) {
        if (rules.lookup == Lookup::Recent && ledgerQuery_.from > selected_.events.horizon())
            store_.eventsSince(rules.kind, ledgerQuery_.from, keepEvent());
        else
            store_.eventsOfKind(rules.kind, keepEvent());
    }

    /// Calls `read` for each kind of lane event that is read in full for a named lane. Returns the lanes that
    /// the settings found there need.
    std::vector<std::string> selectAboutLanes(const std::function<void(const KindRules&)>& read) {
        for (const KindRules& rules : eventKinds())
            if ((rules.lookup == Lookup::All || rules.lookup == Lookup::Recent) && rules.isAboutLane)
                read(rules);
        return std::exchange(needed_, {});
    }

    void noteSettings(const Event& event) {
        if (const auto* declaration = std::get_if<Declaration>(&event)) {
            Settings& own = settings_[renames_.currentId(declaration->lane)];
            own.declarations.push_back(*declaration);
            std::ranges::copy(declaration->settings.needs, std::back_inserter(needed_));
            if (!declaration->source.empty() && !ledgerQuery_.withoutSources)
                needed_.push_back(*own.sources.insert(declaration->source).first);
        } else if (const auto* overlay = std::get_if<Overlay>(&event)) {
            settings_[renames_.currentId(overlay->lane)].overlays.push_back(*overlay);
            std::ranges::copy(overlay->settings->values.needs, std::back_inserter(needed_));
        }
    }

    std::vector<LaneOutline> outlines() {
        const HolidayLists holidays = selected_.events.holidayLists();
        std::vector<LaneOutline> lanes;
        std::unordered_map<std::string_view, std::size_t> positions;
        for (auto& [id, own] : settings_) {
            positions.emplace(id, lanes.size());
            lanes.push_back({renames_.allIds(id),
                             settingsOverTime(std::move(own.declarations), std::move(own.overlays), holidays),
                             {},
                             ledgerQuery_.lanes.empty()});
            std::ranges::copy(lanes.back().ids, std::back_inserter(selected_.lanes));
        }
        sortWithoutRepeats(selected_.lanes);
        for (const std::string& id : ledgerQuery_.lanes)
            lanes[positions.at(renames_.currentId(id))].isAskedFor = true;
        for (const Run* report : spooled_)
            if (const auto lane = positions.find(renames_.currentId(report->lane)); lane != positions.end())
                lanes[lane->second].spooled.push_back(report);
        for (LaneOutline& lane : lanes) {
            for (const std::string& id : settings_.at(lane.ids.front()).sources)
                if (const auto source = positions.find(renames_.currentId(id)); source != positions.end())
                    lane.sources.push_back(source->second);
            for (const Declaration& each : lane.settings)
                for (const std::string& id : each.settings.needs)
                    if (const auto input = positions.find(renames_.currentId(id)); input != positions.end())
                        lane.inputs.push_back(input->second);
            sortWithoutRepeats(lane.inputs);
        }
        return lanes;
    }

    void selectMarks(std::span<const std::string> ids, Instant from, Instant to) {
        for (const KindRules& rules : eventKinds())
            if (rules.lookup == Lookup::InForce && rules.isAboutLane)
                store_.eventsInForce(rules.kind, ids, from, to, keepEvent());
    }

    void selectInForce() {
        selectMarks(selected_.lanes, ledgerQuery_.from, ledgerQuery_.to);
        if (ledgerQuery_.withoutDashboards)
            return;
        visitDashboards(store_, ledgerQuery_.from, ledgerQuery_.to, keepEvent());
        if (const std::vector<EventKey> keys = missingTileSources(selected_.events.dashboards());
            !keys.empty())
            store_.eventsAt(keys, keepEvent());
    }

    /// Whether a `seen` mark or an announced due time that was selected for the lane is later than `instant`.
    /// If none is, the selected ones were in force then too.
    bool hasMarkAfter(const LaneOutline& lane, Instant instant) const {
        return std::ranges::any_of(lane.ids, [&](const std::string& id) {
            const auto found = selected_.events.lanes().find(id);
            const auto isLater = [&](const auto& each) { return each.at > instant; };
            return found != selected_.events.lanes().end() &&
                   (std::ranges::any_of(found->second.marks, isLater) ||
                    std::ranges::any_of(found->second.nextDues, isLater));
        });
    }

    /// Selects the `seen` marks and announced due times for the instants before the query at which lanes are
    /// judged: an input as it stood when a run began, and any lane as it stood before its schedule changed.
    void selectEarlierMarks(std::span<const LaneOutline> lanes, const RunSelector& runs) {
        for (const auto& [lane, since] : runs.earliestAsInput())
            if (hasMarkAfter(lanes[lane], since))
                selectMarks(lanes[lane].ids, since, ledgerQuery_.from);
        for (const auto& [instant, changed] : runs.beforeChanges()) {
            std::vector<std::string> ids;
            for (const std::size_t lane : changed)
                if (hasMarkAfter(lanes[lane], instant))
                    std::ranges::copy(lanes[lane].ids, std::back_inserter(ids));
            sortWithoutRepeats(ids);
            if (!ids.empty())
                selectMarks(ids, instant, instant);
        }
    }

    void selectRuns(std::span<const LaneOutline> lanes) {
        RunSelector runs(store_, ledgerQuery_, lanes);
        std::vector<Sequence> reports = runs.toJudgeBy();
        selectEarlierMarks(lanes, runs);
        addNewerReceipts(reports);
        if (ledgerQuery_.listing.count > 0)
            std::ranges::copy(runs.toList(), std::back_inserter(reports));
        sortWithoutRepeats(reports);
        store_.events(reports, keepRun());

        std::set<std::string_view> measured(relayedWithMetrics_.begin(), relayedWithMetrics_.end());
        for (const auto& [id, events] : selected_.events.lanes())
            if (std::ranges::any_of(events.runs, [](const Run& run) { return !run.metrics.empty(); }))
                measured.insert(id);
        std::vector<Sequence> earlier = runs.toCompareWith(measured);
        sortWithoutRepeats(earlier);
        std::erase_if(earlier,
                      [&](Sequence sequence) { return std::ranges::binary_search(reports, sequence); });
        store_.events(earlier, keepRun());

        // A rhythm may rest on thousands of results, so those that nothing else needs are not read.
        for (const RunSelector::RhythmResult& result : runs.forRhythms()) {
            const Sequence first = result.reports.front();
            if (std::ranges::binary_search(reports, first) || std::ranges::binary_search(earlier, first))
                continue;
            const std::string& lane = lanes[result.lane].ids.front();
            if (relay_ != nullptr)
                relay_->resultEnd(lane, result.host, result.end);
            else
                selected_.events.addResultEnd(lane, result.host, result.end);
            std::ranges::copy(result.reports, std::back_inserter(selected_.sequences));
        }
    }

    /// Adds the runs that ended after a dashboard was observed, up to the most that are ever counted.
    void addNewerReceipts(std::vector<Sequence>& reports) {
        const std::vector<Instant> observedAt =
            lastObservedBefore(selected_.events.dashboards(), ledgerQuery_.from);
        if (observedAt.empty())
            return;
        // An input's receipts must not use up the count of the lanes that were asked for.
        std::vector<std::string> ids =
            ledgerQuery_.lanes.empty() ? selected_.lanes : std::vector<std::string>();
        for (const std::string& id : ledgerQuery_.lanes)
            std::ranges::move(renames_.allIds(id), std::back_inserter(ids));
        visitNewerReceipts(store_, ids, observedAt, ledgerQuery_.from, [&](std::size_t, const RunRow& run) {
            std::ranges::copy(run.reports, std::back_inserter(reports));
        });
    }

    Store& store_;
    const LedgerQuery& ledgerQuery_;
    const EventFilter& filter_;
    const Relay* relay_;
    std::vector<const Run*> spooled_;
    std::set<std::string> relayedWithMetrics_;
    StoredEventDecoder decoder_;
    SelectedEvents selected_;
    Renames renames_;
    std::vector<std::string> needed_;          ///< The lanes needed by the settings that were read last.
    std::map<std::string, Settings> settings_; ///< By current id.
};

} // namespace

SelectedEvents selectEvents(Store& store, const LedgerQuery& ledgerQuery, const EventFilter& filter,
                            const Relay* relay) {
    return Selector(store, {}, ledgerQuery, filter, relay).select();
}

FleetBuilder eventsFor(Store& store, std::span<const Event> spooled, const LedgerQuery& ledgerQuery,
                       const EventFilter& filter, const Relay* relay) {
    SelectedEvents selected = Selector(store, spooled, ledgerQuery, filter, relay).select();
    for (Event event : spooled) {
        const bool isWanted = ledgerQuery.lanes.empty() || laneOf(event).empty() ||
                              std::ranges::binary_search(selected.lanes, laneOf(event));
        if (!isWanted || (filter && !filter(event)))
            continue;
        if (relay != nullptr)
            relay->event(eventLine(event));
        selected.events.add(std::move(event));
    }
    return std::move(selected.events);
}

Renames renamesIn(Store& store) {
    std::vector<Event> events;
    store.eventsOfKind(EventKind::Rename, StoredEventDecoder().into(events));
    return Renames::among(events);
}

bool SelectedEvents::has(Sequence sequence) const {
    return std::ranges::binary_search(sequences, sequence);
}

std::span<const std::string> SelectedEvents::subjectsOf(const KindRules& rules) const {
    static const std::array<std::string, 1> noSubject;
    return rules.isAboutLane ? std::span<const std::string>(lanes) : noSubject;
}

} // namespace stillgreen
