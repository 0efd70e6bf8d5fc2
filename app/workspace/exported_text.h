#pragma once

#include "core/reconcile/excerpt.h"
#include "core/reconcile/judge.h"

namespace stillgreen {

/// Decides how much of what jobs and people wrote goes into an export, one lane after another. No verdict
/// changes, since a run's keywords are searched for before its output is cut.
class ExportedText {
public:
    /// `needsRedaction` is for evidence from files, whose secrets no ledger has removed.
    ExportedText(std::size_t laneCount, bool withOutput, bool needsRedaction);

    /// `verdict` is the lane's at the end of `span`, which is the span of the history.
    void prepare(LaneExcerpt& lane, const LaneVerdict& verdict, Span span);

    /// How many runs have lost output for lack of room.
    std::size_t runsCut() const { return runsCut_; }

private:
    void fitOutputs(std::span<Run* const> runs);

    bool withOutput_;
    bool needsRedaction_;
    std::size_t lanesLeft_;
    std::size_t bytesLeft_;
    std::size_t bytesReserved_; ///< For each lane that is still to come.
    std::size_t runsCut_ = 0;
};

} // namespace stillgreen
