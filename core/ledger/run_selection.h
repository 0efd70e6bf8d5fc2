#pragma once

#include "core/ledger/selection.h"

#include <map>
#include <set>

namespace stillgreen {

/// A lane's ids, settings and dependencies, which determine the runs that are needed to judge it.
struct LaneOutline {
    std::vector<std::string> ids;      ///< The lane's current id, then its former ones.
    std::vector<Declaration> settings; ///< The effective settings over time, from `settingsOverTime`.
    std::vector<std::size_t> inputs;   ///< The positions of the lanes that it has ever needed.
    bool isAskedFor = true;            ///< False if the lane is read only because another needs it.
    std::vector<std::size_t> sources;  ///< The positions of the lanes of the sources that have ever fed it.
    std::vector<const Run*> spooled;   ///< The lane's reports that wait in the spool.
};

/// Searches the index of runs for those that a LedgerQuery needs. The `to…` functions return the sequences of
/// the runs' reports. Call `toJudgeBy` first.
class RunSelector {
public:
    RunSelector(Store& store, const LedgerQuery& ledgerQuery, std::span<const LaneOutline> lanes)
        : store_(store), ledgerQuery_(ledgerQuery), lanes_(lanes), newest_(lanes.size()) {}

    /// The runs needed to judge the lanes, and to judge each needed lane at the start of those runs.
    [[nodiscard]] std::vector<Sequence> toJudgeBy();
    /// The earlier successes with which an unusual run is compared. `measured` holds the ids of the lanes
    /// that have a run with metrics.
    [[nodiscard]] std::vector<Sequence> toCompareWith(const std::set<std::string_view>& measured);
    /// The runs that `LedgerQuery::listing` asks for.
    [[nodiscard]] std::vector<Sequence> toList();

    /// For each lane that is judged as another's input, by position: the earliest instant at which it is
    /// judged.
    [[nodiscard]] std::map<std::size_t, Instant> earliestAsInput() const;

    /// The instant before each of the lanes' `unmendedChanges`, with the positions of the lanes that changed
    /// then.
    const std::map<Instant, std::set<std::size_t>>& beforeChanges() const { return beforeChanges_; }

    /// A result that a lane's rhythm is measured from. Only its end time is needed.
    struct RhythmResult {
        std::size_t lane = 0;
        std::string host; ///< Empty for the rhythm of the whole lane.
        Instant end;
        std::vector<Sequence> reports;
    };
    /// The results that rhythms are measured from, without duplicates.
    [[nodiscard]] std::vector<RhythmResult> forRhythms();

private:
    /// A lane, or one host of it, that has to be judged over a span.
    struct Need {
        std::size_t lane = 0;
        Instant from;
        Instant to;
        std::string host;
    };
    /// What the first round of selection found about a lane's newest result.
    struct Newest {
        Instant resultAt = distantPast;
        bool mayBeUnusual = false;
    };

    std::vector<Need> needsOfSpooled();
    std::vector<Need> withHosts(std::vector<Need> needs);
    std::vector<std::vector<RunRow>> newestResults(std::span<const Need> needs, std::size_t least);
    void select(std::span<const Need> needs, bool isFirstRound);
    void selectForRhythms(std::span<const Need> needs, std::span<const std::vector<RunRow>> newest);
    void followInputs(std::size_t lane, const RunRow& run);
    std::vector<Need> uncovered();
    void keep(const RunRow& run) { reports_.insert(reports_.end(), run.reports.begin(), run.reports.end()); }

    Store& store_;
    const LedgerQuery& ledgerQuery_;
    std::span<const LaneOutline> lanes_;
    std::vector<Newest> newest_;
    std::set<std::pair<std::size_t, Instant>> asked_;
    std::map<Instant, std::set<std::size_t>> beforeChanges_;
    std::vector<Need> pending_;
    std::vector<Sequence> reports_;
    std::vector<RhythmResult> rhythmResults_;
};

} // namespace stillgreen
