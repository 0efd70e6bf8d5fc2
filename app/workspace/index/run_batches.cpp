#include "app/workspace/index/run_batches.h"

#include <algorithm>

namespace stillgreen {
namespace {

struct LaneExtent {
    std::vector<std::string> ids;
    std::size_t runs = 0;
    std::vector<Instant> resultEnds;
};

void measureExtents(Store& store, std::span<LaneExtent> lanes, Instant from) {
    std::vector<RunWindow> windows;
    std::vector<LaneExtent*> owners;
    for (LaneExtent& lane : lanes) {
        for (const std::string& id : lane.ids)
            windows.push_back({id, from});
        owners.resize(windows.size(), &lane);
    }
    store.runsIn(windows, [&](std::size_t window, const RunRow& run) {
        ++owners[window]->runs;
        if (run.outcome && run.outcome != Outcome::Skipped)
            owners[window]->resultEnds.push_back(run.end);
    });
}

void splitByTime(LaneExtent lane, Instant from, std::size_t mostRuns, std::vector<RunBatch>& batches) {
    std::ranges::sort(lane.resultEnds);
    for (std::size_t next = mostRuns; next < lane.resultEnds.size(); next += mostRuns)
        if (const Instant until = lane.resultEnds[next]; until > from)
            batches.push_back({lane.ids, std::exchange(from, until), until});
    batches.push_back({lane.ids, from});
}

} // namespace

Result<std::vector<RunBatch>> batchesOfRuns(const Ledger& ledger, std::span<const std::string> lanes,
                                            Instant from, std::size_t mostRuns) {
    const Renames renames = TRY(ledger.renames());
    std::set<std::string> currentIds;
    for (const std::string& id : lanes)
        currentIds.insert(renames.currentId(id));
    std::vector<LaneExtent> extents;
    for (const std::string& id : currentIds)
        extents.push_back({renames.allIds(id)});

    // An engine may hold a whole answer in memory, so only some lanes are measured at a time. A ledger that
    // is only a spool so far has no run to count.
    constexpr std::size_t lanesAtOnce = 128;
    const Result<void> measured = ledger.transact(Store::Access::Read, [&](Store& store) {
        for (std::size_t first = 0; first < extents.size(); first += lanesAtOnce)
            measureExtents(store,
                           std::span(extents).subspan(first, std::min(lanesAtOnce, extents.size() - first)),
                           from);
    });
    if (!measured && measured.error().code != ProblemCode::NoLedger)
        return fail(measured.error());

    std::vector<RunBatch> batches;
    std::size_t room = 0;
    for (LaneExtent& lane : extents) {
        if (lane.runs > mostRuns) {
            splitByTime(std::move(lane), from, mostRuns, batches);
            room = 0;
            continue;
        }
        if (room == 0 || lane.runs > room) {
            batches.push_back({.from = from});
            room = mostRuns;
        }
        room -= lane.runs;
        std::ranges::move(lane.ids, std::back_inserter(batches.back().lanes));
    }
    return batches;
}

} // namespace stillgreen
