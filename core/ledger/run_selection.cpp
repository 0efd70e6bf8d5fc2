#include "core/ledger/run_selection.h"

#include "core/reconcile/hints.h"
#include "core/reconcile/owing.h"
#include "core/reconcile/rhythm.h"
#include "core/reconcile/schedule_changes.h"

#include <algorithm>

namespace stillgreen {
namespace {

/// How many of the lane's newest results can decide that an incident opens: its largest `alertAfter`.
std::size_t longestRowOf(const LaneOutline& lane) {
    std::int64_t count = 1;
    for (const Declaration& each : lane.settings)
        count = std::max(count, each.settings.alertAfter);
    return count;
}

bool needsEachHost(const LaneOutline& lane) {
    return std::ranges::any_of(lane.settings, [](const Declaration& each) {
        return each.settings.hosts.areJudgedApart() || each.settings.alertAfter > 1;
    });
}

bool needsRhythmFrom(const LaneOutline& lane, Instant instant) {
    return lane.settings.empty() ||
           std::ranges::any_of(settingsFrom(lane.settings, instant), isHeldToRhythm, &Declaration::settings);
}

/// Whether the newest result's duration differs from the recent ones. `results` is sorted newest first.
bool newestStandsOut(std::span<const RunRow> results) {
    std::vector<Duration> lengths;
    for (const RunRow& run : results.first(std::min(results.size(), recentResults)))
        lengths.push_back(run.end - run.anchor);
    return standsOut(lengths.front(), std::span(lengths).subspan(1));
}

/// The `count`th latest of `ends`, or `distantPast` if there are fewer.
Instant endOfNth(std::vector<Instant> ends, std::size_t count) {
    std::ranges::sort(ends, std::ranges::greater{});
    return ends.size() >= count ? ends[count - 1] : distantPast;
}

} // namespace

/// The index knows nothing of a spooled report, which may join a stored run and move it in time. So that run
/// is selected, and the lane is read from the earliest instant that the report or the run names.
std::vector<RunSelector::Need> RunSelector::needsOfSpooled() {
    std::vector<Need> needs;
    std::vector<RunName> names;
    std::vector<std::size_t> owners;
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
        if (lanes_[lane].spooled.empty())
            continue;
        Need& need = needs.emplace_back(Need{lane, ledgerQuery_.from, ledgerQuery_.to});
        for (const Run* report : lanes_[lane].spooled) {
            need.from = std::min(need.from, report->anchor() - tick);
            if (!report->id.empty())
                for (const std::string& id : lanes_[lane].ids)
                    names.push_back({id, report->id});
            followInputs(lane, {.anchor = report->anchor()});
        }
        owners.resize(names.size(), needs.size() - 1);
    }
    store_.runsNamed(names, [&](std::size_t name, const RunRow& run) {
        Need& need = needs[owners[name]];
        need.from = std::min(need.from, run.anchor - tick);
        keep(run);
        followInputs(need.lane, {.anchor = run.anchor});
    });
    return needs;
}

std::vector<RunSelector::Need> RunSelector::withHosts(std::vector<Need> needs) {
    std::vector<std::string> ids;
    std::vector<std::size_t> owners;
    for (std::size_t need = 0; need < needs.size(); ++need) {
        if (const LaneOutline& lane = lanes_[needs[need].lane]; needsEachHost(lane)) {
            ids.insert(ids.end(), lane.ids.begin(), lane.ids.end());
            owners.resize(ids.size(), need);
        }
    }
    store_.hostsOf(ids, [&](std::size_t id, std::string_view host) {
        Need need = needs[owners[id]];
        need.host = host;
        needs.push_back(std::move(need));
    });
    return needs;
}

/// The newest results for each need, newest first.
std::vector<std::vector<RunRow>> RunSelector::newestResults(std::span<const Need> needs, std::size_t least) {
    std::vector<NewestRuns> requests;
    std::vector<std::size_t> owners;
    for (const Need& need : needs) {
        const LaneOutline& lane = lanes_[need.lane];
        const std::size_t count =
            std::max({least, longestRowOf(lane), needsRhythmFrom(lane, need.from) ? rhythmResults : 0});
        for (const std::string& id : lane.ids)
            for (const Outcome outcome : {Outcome::Failed, Outcome::PreservedLocal, Outcome::Success})
                requests.push_back({id, outcome, need.from, count, need.host});
        owners.resize(requests.size(), &need - needs.data());
    }
    std::vector<std::vector<RunRow>> newest(needs.size());
    store_.newestRuns(requests, [&](std::size_t request, RunRow run) {
        newest[owners[request]].push_back(std::move(run));
    });
    for (std::vector<RunRow>& results : newest)
        std::ranges::stable_sort(results, std::ranges::greater{}, &RunRow::end);
    return newest;
}

/// Selects each need's recent results and last success, and then every run that can still affect its state.
void RunSelector::select(std::span<const Need> needs, bool isFirstRound) {
    // Later rounds only judge inputs, which need no recent results for display or for cautions.
    const std::size_t least = isFirstRound ? recentResults : 1;
    const std::vector<std::vector<RunRow>> newest = newestResults(needs, least);
    std::vector<RunWindow> windows;
    std::vector<std::size_t> owners;
    for (const Need& need : needs) {
        const LaneOutline& lane = lanes_[need.lane];
        const std::span<const RunRow> results = newest[&need - needs.data()];
        const std::size_t row = longestRowOf(lane);
        for (std::size_t index = 0; index < std::min(results.size(), std::max(least, row)); ++index) {
            keep(results[index]);
            if (index < row)
                followInputs(need.lane, results[index]);
        }
        if (const auto success = std::ranges::find(results, Outcome::Success, &RunRow::outcome);
            isFirstRound && success != results.end())
            keep(*success);
        if (isFirstRound && need.host.empty() && !results.empty())
            newest_[need.lane] = {results.front().end, newestStandsOut(results)};
        // A listed host may have no result, and so no need of its own.
        const Instant mendedAt = results.empty() || needsEachHost(lane) ? distantPast : results.front().end;
        const std::vector<Instant> changes = scheduleChangesIn(lane.settings);
        for (const Instant change : unmendedChanges(changes, mendedAt, need.from))
            beforeChanges_[change - tick].insert(need.lane);

        Instant since = distantPast;
        if (!results.empty())
            since =
                neededSince(lane.settings, need.from, results.front().anchor, results.front().scheduledAt);
        for (const std::string& id : lane.ids)
            windows.push_back({id, since, need.to, need.host});
        owners.resize(windows.size(), need.lane);
    }
    store_.runsIn(windows, [&](std::size_t window, const RunRow& run) {
        keep(run);
        followInputs(owners[window], run);
        if (run.outcome == Outcome::Success && run.end > ledgerQuery_.from)
            newest_[owners[window]].mayBeUnusual = true;
    });
    selectForRhythms(needs, newest);
}

/// Selects the results before each need's start that its rhythm is measured from. Later ones are read in full
/// anyway. `newest` has the newest results of each need.
void RunSelector::selectForRhythms(std::span<const Need> needs, std::span<const std::vector<RunRow>> newest) {
    std::vector<RunWindow> windows;
    std::vector<const Need*> owners;
    for (const Need& need : needs) {
        const LaneOutline& lane = lanes_[need.lane];
        const std::span<const RunRow> results = newest[&need - needs.data()];
        if (results.empty() || !needsRhythmFrom(lane, need.from))
            continue;
        const Instant since = std::min(results.front().end - rhythmWindow,
                                       results[std::min(results.size(), rhythmResults) - 1].end);
        for (const std::string& id : lane.ids)
            windows.push_back({id, since, need.from, need.host});
        owners.resize(windows.size(), &need);
    }
    store_.runsIn(windows, [&](std::size_t window, RunRow run) {
        if (run.outcome.value_or(Outcome::Skipped) != Outcome::Skipped)
            rhythmResults_.push_back(
                {owners[window]->lane, owners[window]->host, run.end, std::move(run.reports)});
    });
}

std::vector<RunSelector::RhythmResult> RunSelector::forRhythms() {
    const auto key = [](const RhythmResult& each) {
        return std::tie(each.lane, each.reports.front(), each.host);
    };
    std::ranges::sort(rhythmResults_, {}, key);
    rhythmResults_.erase(std::ranges::unique(rhythmResults_, {}, key).begin(), rhythmResults_.end());
    return std::exchange(rhythmResults_, {});
}

/// Queues the lane's inputs to be judged at the start of `run`, if that run succeeded or still may. Instants
/// from the query's start on are already covered.
void RunSelector::followInputs(std::size_t lane, const RunRow& run) {
    if (run.outcome.value_or(Outcome::Success) != Outcome::Success || run.anchor >= ledgerQuery_.from)
        return;
    const auto ask = [&](std::size_t other) {
        if (asked_.emplace(other, run.anchor).second)
            pending_.push_back({other, run.anchor, run.anchor});
    };
    for (const std::size_t input : lanes_[lane].inputs) {
        ask(input);
        std::ranges::for_each(lanes_[input].sources, ask);
    }
}

/// The queued needs that the first round does not cover. It covers any instant since a lane's last result,
/// unless the lane's settings have changed since.
std::vector<RunSelector::Need> RunSelector::uncovered() {
    std::vector<Need> needs = std::exchange(pending_, {});
    std::erase_if(needs, [&](const Need& need) {
        const LaneOutline& lane = lanes_[need.lane];
        return newest_[need.lane].resultAt <= need.from &&
               settingsFrom(lane.settings, need.from).size() ==
                   settingsFrom(lane.settings, ledgerQuery_.from).size();
    });
    return needs;
}

std::vector<Sequence> RunSelector::toJudgeBy() {
    std::vector<Need> needs = needsOfSpooled();
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane)
        needs.push_back({lane, ledgerQuery_.from, ledgerQuery_.to});
    for (bool isFirstRound = true; !needs.empty(); isFirstRound = false) {
        select(withHosts(std::move(needs)), isFirstRound);
        needs = uncovered();
    }
    return std::exchange(reports_, {});
}

std::map<std::size_t, Instant> RunSelector::earliestAsInput() const {
    std::map<std::size_t, Instant> earliest;
    for (const auto& [lane, instant] : asked_)
        earliest.try_emplace(lane, instant);
    return earliest;
}

std::vector<Sequence> RunSelector::toCompareWith(const std::set<std::string_view>& measured) {
    std::vector<NewestRuns> requests;
    for (std::size_t position = 0; position < lanes_.size(); ++position) {
        const LaneOutline& lane = lanes_[position];
        if (newest_[position].mayBeUnusual || !lane.spooled.empty() ||
            std::ranges::any_of(lane.ids, [&](const std::string& id) { return measured.contains(id); }))
            for (const std::string& id : lane.ids)
                requests.push_back({id, Outcome::Success, ledgerQuery_.from, successesCompared});
    }
    store_.newestRuns(requests, [&](std::size_t, const RunRow& run) { keep(run); });
    return std::exchange(reports_, {});
}

std::vector<Sequence> RunSelector::toList() {
    const RunListing& listing = ledgerQuery_.listing;
    std::vector<RunName> names;
    std::vector<NewestRuns> requests;
    std::vector<RunWindow> windows;
    for (const LaneOutline& lane : lanes_) {
        if (!lane.isAskedFor)
            continue;
        for (const std::string& id : lane.ids) {
            if (!listing.id.empty())
                names.push_back({id, listing.id});
            else if (!listing.host.empty() && !store_.indexesHosts())
                windows.push_back({id, distantPast, ledgerQuery_.to});
            else
                for (const Outcome outcome :
                     {Outcome::Failed, Outcome::PreservedLocal, Outcome::Success, Outcome::Skipped})
                    if (listing.outcome.value_or(outcome) == outcome)
                        requests.push_back({id, outcome, ledgerQuery_.to, 1, listing.host});
        }
    }
    store_.runsNamed(names, [&](std::size_t, const RunRow& run) { keep(run); });

    if (listing.isPerLane) {
        for (NewestRuns& request : requests)
            request.count = listing.count;
        store_.newestRuns(requests, [&](std::size_t, const RunRow& run) { keep(run); });
        return std::exchange(reports_, {});
    }

    // Only a request whose newest run is among the newest of all can add to the page.
    std::vector<Instant> ends(requests.size(), distantPast);
    store_.newestRuns(requests, [&](std::size_t request, const RunRow& run) { ends[request] = run.end; });
    const Instant contends = std::max(endOfNth(ends, listing.count), distantPast + tick);
    std::vector<NewestRuns> deeper;
    for (std::size_t request = 0; request < requests.size(); ++request)
        if (ends[request] >= contends)
            deeper.emplace_back(requests[request]).count = listing.count;

    std::vector<RunRow> rows;
    ends.clear();
    store_.newestRuns(
        deeper, [&](std::size_t, RunRow run) { ends.push_back(rows.emplace_back(std::move(run)).end); });
    const Instant oldest = endOfNth(ends, listing.count);
    for (const RunRow& run : rows)
        if (run.end >= oldest)
            keep(run);

    // The limit may have split runs that ended at the same instant. Read them all, so that paging has a fixed
    // order.
    for (const NewestRuns& request : deeper)
        windows.push_back({request.lane, oldest, oldest});
    store_.runsIn(windows, [&](std::size_t, const RunRow& run) { keep(run); });
    return std::exchange(reports_, {});
}

} // namespace stillgreen
