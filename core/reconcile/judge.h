#pragma once

#include "core/reconcile/lane.h"

namespace stillgreen {

/// In the order in which lanes are shown: trouble first.
enum class LaneState { Attention, Missing, Healthy, NotDue };

constexpr auto namesOf(LaneState /*tag*/) {
    return nameList("attention", "missing", "healthy", "not_due");
}

/// Why a lane is in its state. docs/verdicts.md gives the rule for each.
enum class Reason {
    Unobserved,
    Paused,
    Hung,
    Missed,
    New,
    Failed,
    PreservedLocal,
    TooShort,
    InvalidEvidence,
    Expired,
    KeepsSkipping,
    Succeeded,
};

constexpr auto namesOf(Reason /*tag*/) {
    return nameList("unobserved", "paused", "hung", "missed", "new", "failed", "preserved_local", "too_short",
                    "invalid_evidence", "expired", "keeps_skipping", "succeeded");
}

[[nodiscard]] LaneState stateOf(Reason reason);

constexpr bool isTrouble(LaneState state) {
    return state == LaneState::Attention || state == LaneState::Missing;
}

/// Why a lane is unobserved.
enum class UnobservedCause {
    None,
    NoImport,           ///< No import has looked since it fell due.
    OutageWhenDue,      ///< No server was there to take its ping.
    OutageWhileRunning, ///< No server was there to hear its open run end.
};

/// What the evidence says of one lane at one instant. It points into the Lane, which must outlive it.
struct LaneVerdict {
    const Lane* lane = nullptr;
    Reason reason = Reason::Unobserved;

    const Run* deciding = nullptr; ///< The finished run that speaks for the lane, if one does.
    const Run* open = nullptr; ///< The run that is hung, else the newest open one that is not written off.

    UnobservedCause unobservedCause = UnobservedCause::None;
    Gaps gaps;

    /// Where several hosts ran for the deciding slot: how many, and the last runs of those that give the
    /// reason.
    std::size_t hosts = 0;
    std::vector<const Run*> hostsAlike;

    /// The due time that the reason is about: the one missed, the one met, or the first to come.
    std::optional<Instant> dueAt;
    std::optional<Instant> nextDueAt;
    Instant validUntil = never;  ///< The end of the deciding run's validity.
    Instant pausedUntil = never; ///< Only while paused.
    std::size_t skippedInARow = 0;

    /// When time alone would next change the state, and the reason.
    Instant holdsUntil = never;
    Instant reasonHoldsUntil = never;
    /// Before this, judging the same lane again gives the same verdict in every member.
    Instant unchangedUntil = never;
    Reason next = Reason::Unobserved; ///< The reason at `holdsUntil`, if that ever comes.

    LaneState state() const { return stateOf(reason); }
    /// Whether its source has other jobs, which may be failing, and did not show them.
    bool hasUnlistedNeighbours() const { return has(gaps, Gap::JobsCut) || has(gaps, Gap::FailedUnit); }
    bool running() const { return open != nullptr; }
};

/// Judges `lane` as it stood at `asOf`: later events make no difference. Reads neither clock nor disk.
[[nodiscard]] LaneVerdict judge(const Lane& lane, Instant asOf);

} // namespace stillgreen
