#include "core/ledger/appending.h"

#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/decisions/entry_state.h"
#include "core/ledger/dashboard_store.h"
#include "core/ledger/decoder.h"
#include "core/ledger/scanning.h"
#include "core/ledger/selection.h"
#include "core/reconcile/fleet.h"
#include "core/reconcile/reports.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>

namespace stillgreen {
namespace {

/// The event's line without its actor, which is the same whoever stores the change. A remark keeps the name
/// that is shown beside it, since two people may acknowledge one incident at the same instant.
std::string lineWithoutActor(Event event) {
    attribute(event, "");
    return eventLine(event);
}

Sequence storeAs(const std::string& actor, Store& store, Event event) {
    if (!actor.empty())
        attribute(event, actor);
    return storeEvent(store, event, eventLine(event));
}

/// An event is stored as JSON, in which invalid bytes are replaced, so it must not be filed under those
/// bytes. A lane's id is refused and not repaired, since two lanes could become one.
void settleEncoding(Event& event) {
    if (!isUtf8(laneOf(event)))
        throw Refusal({.message = "the lane's id " + inQuotes(repairUtf8(laneOf(event))) + " is not UTF-8"});
    if (auto* run = std::get_if<Run>(&event))
        for (std::string* name : {&run->id, &run->host})
            if (!isUtf8(*name))
                *name = repairUtf8(*name);
}

/// Stores the events that are not runs. Like RunAppender, it reads all that it needs before it writes, so
/// that a remote engine makes as few round trips for a million events as for one.
class StandingAppender {
public:
    StandingAppender(Store& store, Appended& appended, std::string actor = {})
        : store_(store), appended_(appended), actor_(std::move(actor)) {}

    /// Stores an event without checks, because another ledger has already accepted it.
    void copy(const Event& event) {
        storeEvent(store_, event, eventLine(event));
        noteNeeds(event);
        if (!needs_.empty())
            store_.addNeeds(std::exchange(needs_, {}));
    }

    void add(std::span<const Event* const> events) {
        requireKnownHolidays(events);
        readRelated(events);
        for (const Event* event : events) {
            const std::string line = eventLine(*event);
            if (!isNew(*event, mayNameActor(line) ? lineWithoutActor(*event) : line))
                continue;
            if (actor_.empty())
                storeEvent(store_, *event, line);
            else
                storeAs(actor_, store_, *event);
            ++appended_.stored;
            remember(*event);
            noteNeeds(*event);
        }
        if (!needs_.empty())
            store_.addNeeds(needs_);
        // Refuse a cycle of needs now, since a ledger that held one could no longer be read.
        if (!rewired_.empty())
            orRefuse(selectEvents(store_, {.lanes = {rewired_.begin(), rewired_.end()}, .settingsOnly = true})
                         .events.build());
    }

private:
    void requireKnownHolidays(std::span<const Event* const> events) {
        std::set<std::string> named;
        std::vector<HolidayList> lists;
        for (const Event* event : events) {
            std::ranges::copy(holidaysNamedBy(*event), std::inserter(named, named.end()));
            if (const auto* list = std::get_if<HolidayList>(event))
                lists.push_back(*list);
        }
        if (named.empty())
            return;
        store_.eventsOfKind(EventKind::Holidays, decoder_.into(lists));
        orRefuse(HolidayLists(std::move(lists)).require(std::vector(named.begin(), named.end())));
    }

    void readRelated(std::span<const Event* const> events) {
        std::set<std::string> declared;
        std::set<std::string> overlaid;
        std::set<EventKey> keys;
        std::vector<EntryPointer> facts;
        std::set<std::string> factIds;
        for (const Event* event : events) {
            if (kindOf(*event) == EventKind::Lane)
                declared.emplace(laneOf(*event));
            else
                keys.insert({kindOf(*event), subjectOf(*event), instantOf(*event)});
            if (kindOf(*event) == EventKind::Set)
                overlaid.emplace(laneOf(*event));
            if (kindOf(*event) == EventKind::Fact)
                factIds.emplace(facts.emplace_back(std::get<EntryPointer>(*event))->id());
        }
        for (const auto& [kind, lanes] : {std::pair{EventKind::Lane, &declared},
                                          {EventKind::Retire, &declared},
                                          {EventKind::Set, &overlaid}})
            store_.eventsAbout(
                kind, std::vector(lanes->begin(), lanes->end()),
                [&](Sequence sequence, std::string_view body) { remember(decoder_.decode(sequence, body)); });
        store_.eventsAt(std::vector(keys.begin(), keys.end()),
                        [&](Sequence sequence, std::string_view body) { noteStored(sequence, body); });

        std::vector<EntryPointer> namesakes;
        store_.eventsWithId(std::vector(factIds.begin(), factIds.end()), decoder_.into(namesakes));
        namesakes.insert(namesakes.end(), facts.begin(), facts.end());
        orRefuse(requireDistinctFacts(namesakes));
        if (std::ranges::count(keys, EventKind::Audit, &EventKey::kind) > 0)
            store_.lastEvents(EventKind::Audit, 1, [&](Sequence, std::string_view) { hasAudit_ = true; });
    }

    void noteStored(Sequence sequence, std::string_view body) {
        if (!mayNameActor(body)) {
            ++storedLines_[std::string(body)];
            return;
        }
        Event event = decoder_.decode(sequence, body);
        ++storedLines_[lineWithoutActor(event)];
        // A remark that came with no name is stored under its actor's, so a repeat of it has no name either.
        if (auto* remark = std::get_if<Remark>(&event); remark != nullptr && remark->name.empty()) {
            remark->by.clear();
            ++storedLines_[eventLine(event)];
        }
    }

    void noteNeeds(const Event& event) {
        std::span<const std::string> needed;
        if (const auto* declaration = std::get_if<Declaration>(&event)) {
            needed = declaration->settings.needs;
            if (!declaration->source.empty())
                rewired_.insert(needs_.emplace_back(declaration->source, declaration->lane).second);
        }
        if (const auto* overlay = std::get_if<Overlay>(&event)) {
            needed = overlay->settings->values.needs;
            if (overlay->settings->withdrawn.contains("needs"))
                rewired_.insert(overlay->lane);
        }
        if (const auto* rename = std::get_if<Rename>(&event))
            rewired_.insert(rename->to);
        for (const std::string& input : needed)
            rewired_.insert(needs_.emplace_back(input, laneOf(event)).second);
    }

    void remember(const Event& event) {
        const auto insertInOrder = []<class Item>(std::vector<Item>& items, const Item& item) {
            items.insert(std::ranges::upper_bound(items, item.at, {}, &Item::at), item);
        };
        if (const auto* declaration = std::get_if<Declaration>(&event))
            insertInOrder(lanes_[declaration->lane].first, *declaration);
        else if (const auto* overlay = std::get_if<Overlay>(&event))
            insertInOrder(overlays_[overlay->lane], *overlay);
        else if (kindOf(event) == EventKind::Retire)
            lanes_[std::string(laneOf(event))].second.push_back(std::get<Mark>(event));
    }

    bool isNew(const Event& event, const std::string& line) {
        if (const auto* declaration = std::get_if<Declaration>(&event)) {
            const auto& [declarations, retirements] = lanes_[declaration->lane];
            return orRefuse(addsTo(declarations, retirements, *declaration));
        }
        if (const auto* overlay = std::get_if<Overlay>(&event))
            orRefuse(requireAgreement(overlays_[overlay->lane], *overlay));
        int& copies = storedLines_[line];
        if (!std::holds_alternative<EntryPointer>(event))
            return copies++ == 0;
        // Entries count in their order, so a line that comes twice is stored twice.
        if (copies-- > 0)
            return false;
        if (hasAudit_ && kindOf(event) == EventKind::Audit) {
            ++appended_.auditLeftOut; // A second chain would fork the audit.
            return false;
        }
        return true;
    }

    Store& store_;
    Appended& appended_;
    std::string actor_;
    StoredEventDecoder decoder_;
    std::map<std::string, std::pair<std::vector<Declaration>, std::vector<Mark>>> lanes_;
    std::map<std::string, std::vector<Overlay>> overlays_;
    std::unordered_map<std::string, int> storedLines_;
    std::vector<std::pair<std::string, std::string>> needs_;
    std::set<std::string> rewired_; ///< Lanes whose `needs` may have changed.
    bool hasAudit_ = false;
};

/// Stores run reports. A new report can join or re-pair runs that are already indexed, so the reports of
/// those runs are grouped again together with the new ones.
class RunAppender {
public:
    RunAppender(Store& store, Appended& appended, std::string actor)
        : store_(store), appended_(appended), actor_(std::move(actor)) {}

    void add(const std::map<std::string, std::vector<Run*>>& byLane, const Progress& progress) {
        for (const auto& [id, reports] : byLane)
            lanes_.push_back({id, reports});
        readTouchedRuns();
        readTheirReports();
        // Lane by lane in order, so that the index is written from one end to the other.
        for (std::size_t done = 0; LaneWork & lane : lanes_) {
            regroup(std::exchange(lane, {}));
            progress("Storing", ++done, lanes_.size());
        }
    }

private:
    struct LaneWork {
        std::string_view id;
        std::span<Run* const> fresh;
        std::vector<RunRow> touched;
        std::vector<Sequence> sequences; ///< The sequences of the stored reports of `touched`, sorted.
        std::vector<Run> reports;
    };

    void readTouchedRuns() {
        const auto ids =
            std::views::transform(lanes_, [](const LaneWork& lane) { return std::string(lane.id); });
        const std::vector<std::string> old = store_.lanesWithRuns(std::vector(ids.begin(), ids.end()));
        std::vector<RunName> names;
        std::vector<RunWindow> windows;
        std::set<std::string> firstRuns;
        for (const LaneWork& lane : lanes_) {
            if (!std::ranges::binary_search(old, lane.id)) {
                firstRuns.emplace(lane.id);
                continue;
            }
            std::set<std::string_view> runIds;
            Instant earliestWithoutId = never;
            for (const Run* report : lane.fresh) {
                if (report->id.empty())
                    earliestWithoutId = std::min(earliestWithoutId, report->anchor());
                else if (runIds.insert(report->id).second)
                    names.push_back({lane.id, report->id});
            }
            if (earliestWithoutId < never)
                windows.push_back({lane.id, earliestWithoutId});
        }
        store_.runsNamed(names, [&](std::size_t name, RunRow run) {
            workFor(names[name].lane).touched.push_back(std::move(run));
        });
        store_.runsIn(windows, [&](std::size_t window, RunRow run) {
            if (run.id.empty())
                workFor(windows[window].lane).touched.push_back(std::move(run));
        });
        store_.eventsAbout(EventKind::Lane, std::vector(firstRuns.begin(), firstRuns.end()),
                           [&](Sequence sequence, std::string_view body) {
                               firstRuns.erase(decoder_.decodeAs<Declaration>(sequence, body).lane);
                           });
        if (!firstRuns.empty()) {
            const Renames renames = renamesIn(store_);
            std::erase_if(firstRuns,
                          [&](const std::string& lane) { return renames.allIds(lane).size() > 1; });
        }
        appended_.undeclaredLanes.assign(firstRuns.begin(), firstRuns.end());
    }

    void readTheirReports() {
        std::vector<Sequence> sequences;
        for (const LaneWork& lane : lanes_)
            for (const RunRow& run : lane.touched)
                sequences.insert(sequences.end(), run.reports.begin(), run.reports.end());
        std::ranges::sort(sequences);
        store_.events(sequences, [&](Sequence sequence, std::string_view body) {
            auto report = decoder_.decodeAs<Run>(sequence, body);
            LaneWork& lane = workFor(report.lane);
            lane.sequences.push_back(sequence);
            lane.reports.push_back(std::move(report));
        });
    }

    LaneWork& workFor(std::string_view id) {
        const auto found = std::ranges::lower_bound(lanes_, id, {}, &LaneWork::id);
        if (found == lanes_.end() || found->id != id)
            throw Refusal({.code = ProblemCode::Storage,
                           .message = "the ledger is damaged: a run is filed under another lane"});
        return *found;
    }

    void regroup(LaneWork lane) {
        std::vector<Run>& reports = lane.reports;
        reports.reserve(reports.size() + lane.fresh.size());
        for (Run* report : lane.fresh)
            reports.push_back(std::move(*report));

        const std::size_t storedBefore = appended_.stored;
        std::vector<RunRow> regrouped;
        groupReports(reports, [&](std::span<const std::size_t> group) {
            const Run run = mergeReports(reports, group);
            RunRow& row =
                regrouped.emplace_back(RunRow{run.id,
                                              run.anchor(),
                                              run.endOrNever(),
                                              run.endedAt ? std::optional(run.outcome) : std::nullopt,
                                              run.scheduledAt,
                                              {},
                                              run.host});
            for (const std::size_t position : group)
                row.reports.push_back(position < lane.sequences.size() ? lane.sequences[position]
                                                                       : store(std::move(reports[position])));
        });
        if (appended_.stored > storedBefore) {
            store_.removeRuns(lane.id, lane.touched);
            store_.addRuns(lane.id, regrouped);
        }
    }

    Sequence store(Event report) {
        ++appended_.stored;
        return storeAs(actor_, store_, std::move(report));
    }

    Store& store_;
    Appended& appended_;
    std::string actor_;
    StoredEventDecoder decoder_;
    std::vector<LaneWork> lanes_;
};

} // namespace

Sequence storeEvent(Store& store, const Event& event, std::string_view line) {
    const auto* entry = std::get_if<EntryPointer>(&event);
    return store.append(
        {{kindOf(event), subjectOf(event), instantOf(event)}, line, entry != nullptr ? (*entry)->id() : ""});
}

Appended appendEvents(Store& store, std::vector<Event> events, const Progress& progress,
                      const std::string& actor) {
    prepareDashboards(store, events);
    std::unordered_map<std::string_view, std::vector<Run*>> reportsByLane;
    std::vector<const Event*> standing;
    for (Event& event : events) {
        settleEncoding(event);
        if (auto* report = std::get_if<Run>(&event))
            reportsByLane[report->lane].push_back(report);
        else
            standing.push_back(&event);
    }
    // Whether an undated declaration repeats the current settings depends on all the dated events.
    std::ranges::stable_partition(standing, [](const Event* event) {
        const auto* declaration = std::get_if<Declaration>(event);
        return declaration == nullptr || declaration->dated;
    });

    Appended appended;
    StandingAppender(store, appended, actor).add(standing);
    if (!reportsByLane.empty())
        RunAppender(store, appended, actor).add({reportsByLane.begin(), reportsByLane.end()}, progress);
    appended.known = events.size() - appended.stored - appended.auditLeftOut;
    return appended;
}

void copyEvents(Store& from, Store& to, const Progress& progress, std::string_view stage) {
    constexpr std::size_t runsAtOnce = 50'000;
    Appended appended;
    StandingAppender standing(to, appended);
    StoredEventDecoder decoder;
    std::vector<Event> runs;
    scanEvents(from, progress, stage, [&](Sequence sequence, std::string_view body) {
        Event event = decoder.decode(sequence, body);
        if (kindOf(event) == EventKind::Run)
            runs.push_back(std::move(event));
        else
            standing.copy(event);
        if (runs.size() == runsAtOnce)
            appendEvents(to, std::exchange(runs, {}));
    });
    appendEvents(to, std::move(runs));
}

} // namespace stillgreen
