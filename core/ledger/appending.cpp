#include "core/ledger/appending.h"

#include "core/ledger/decoder.h"
#include "core/reconcile/fleet.h"
#include "core/reconcile/reports.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace stillgreen {
namespace {

class Appender {
public:
    explicit Appender(Store& store) : store_(store) {}

    Appended appended;

    void addOther(const Event& event) {
        const auto* declaration = std::get_if<Declaration>(&event);
        if (declaration != nullptr ? isNew(*declaration) : !isStored(event))
            store(event);
    }

    /// New reports can join or re-pair runs that are already indexed, so those runs are taken apart
    /// and grouped again together with them.
    void addReports(const std::string& lane, std::vector<Run> fresh) {
        const bool isFirst = !store_.hasHadRuns(lane);
        if (isFirst && known<Declaration>(EventKind::Lane, lane).empty())
            appended.undeclaredLanes.push_back(lane);

        const std::vector<RunRow> touched = isFirst ? std::vector<RunRow>() : runsTouchedBy(lane, fresh);
        std::vector<Sequence> sequences;
        for (const RunRow& run : touched)
            sequences.insert(sequences.end(), run.reports.begin(), run.reports.end());
        std::ranges::sort(sequences);
        std::vector<Run> reports;
        store_.events(sequences, decoder_.into(reports));
        reports.insert(reports.end(), std::make_move_iterator(fresh.begin()),
                       std::make_move_iterator(fresh.end()));

        const std::size_t storedBefore = appended.stored;
        std::vector<RunRow> regrouped;
        groupReports(reports, [&](std::span<const std::size_t> group) {
            const Run run = mergeReports(reports, group);
            RunRow& row = regrouped.emplace_back(
                RunRow{run.id, run.anchor(), run.endOrNever(),
                       run.endedAt ? std::optional(run.outcome) : std::nullopt, run.scheduledAt});
            for (const std::size_t position : group)
                row.reports.push_back(position < sequences.size() ? sequences[position]
                                                                  : store(std::move(reports[position])));
        });
        if (appended.stored > storedBefore) {
            store_.removeRuns(lane, touched);
            store_.addRuns(lane, regrouped);
        }
    }

private:
    Sequence store(const Event& event) {
        ++appended.stored;
        return store_.append({kindOf(event), subjectOf(event), instantOf(event), eventLine(event)});
    }

    template <class Wanted>
    std::vector<Wanted> known(EventKind kind, std::string_view lane) {
        std::vector<Wanted> events;
        store_.eventsOfKind(kind, lane, decoder_.into(events));
        return events;
    }

    bool isNew(const Declaration& declaration) {
        return orRefuse(addsTo(known<Declaration>(EventKind::Lane, declaration.lane),
                               known<Mark>(EventKind::Retire, declaration.lane), declaration));
    }

    bool isStored(const Event& event) {
        bool found = false;
        store_.eventsInForce(
            kindOf(event), std::array{std::string(subjectOf(event))}, instantOf(event), instantOf(event),
            [&, line = eventLine(event)](Sequence, std::string_view body) { found = found || body == line; });
        return found;
    }

    std::vector<RunRow> runsTouchedBy(const std::string& lane, std::span<const Run> fresh) {
        std::vector<std::string_view> ids;
        Instant earliestWithoutId = never;
        for (const Run& report : fresh) {
            if (report.id.empty())
                earliestWithoutId = std::min(earliestWithoutId, report.anchor());
            else
                ids.emplace_back(report.id);
        }
        std::ranges::sort(ids);
        ids.erase(std::ranges::unique(ids).begin(), ids.end());

        std::vector<RunRow> runs = store_.runsNamed(lane, ids);
        if (earliestWithoutId < never)
            store_.runsIn(std::array{RunWindow{lane, earliestWithoutId}}, [&](std::size_t, RunRow run) {
                if (run.id.empty())
                    runs.push_back(std::move(run));
            });
        return runs;
    }

    Store& store_;
    StoredEventDecoder decoder_;
};

} // namespace

Appended appendEvents(Store& store, std::vector<Event> events, const Progress& progress) {
    Appender appender(store);
    std::unordered_map<std::string_view, std::vector<Run*>> reportsByLane;
    std::vector<const Event*> undated;
    std::size_t done = events.size();
    for (Event& event : events) {
        if (auto* report = std::get_if<Run>(&event)) {
            reportsByLane[report->lane].push_back(report);
            --done;
        } else if (const auto* declaration = std::get_if<Declaration>(&event);
                   declaration != nullptr && !declaration->dated) {
            undated.push_back(&event);
        } else {
            appender.addOther(event);
        }
    }
    // Whether an undated declaration repeats the current settings depends on all the dated events.
    for (const Event* event : undated)
        appender.addOther(*event);

    // Lane by lane in order, so that the index is written from one end to the other.
    const std::map<std::string, std::vector<Run*>> lanes(reportsByLane.begin(), reportsByLane.end());
    for (const auto& [lane, reports] : lanes) {
        std::vector<Run> fresh;
        fresh.reserve(reports.size());
        for (Run* report : reports)
            fresh.push_back(std::move(*report));
        appender.addReports(lane, std::move(fresh));
        progress("Storing", done += reports.size(), events.size());
    }
    appender.appended.known = events.size() - appender.appended.stored;
    return std::move(appender.appended);
}

} // namespace stillgreen
