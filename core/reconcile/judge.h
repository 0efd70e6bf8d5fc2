#pragma once

#include "core/reconcile/lane.h"
#include "core/reconcile/owing.h"
#include "core/reconcile/reason.h"
#include "core/reconcile/rhythm.h"

/// The rule that decides a lane's state. The lane's evidence up to an instant is reduced to a few deadlines,
/// such as when it becomes missed, hung or expired. Comparing the instant with those deadlines gives the
/// reason now, and also when the reason will next change. docs/verdicts.md states the rule for users.
///
/// The whole module is pure: the instant is an argument, and nothing reads a clock or a disk. Any thread may
/// call `judge`. A LaneJudge is for one thread at a time.
namespace stillgreen {

/// Why a lane is unobserved.
enum class UnobservedCause {
    None,
    Unreadable,         ///< What the lane's source said about it could not be read.
    LostTrouble,        ///< It was in trouble when the ledger was restored, and has not run since.
    NoPoll,             ///< Its source has not been polled since it fell due.
    NoImport,           ///< No import has covered it since it fell due.
    OutageWhenDue,      ///< No server was listening for its ping when it fell due.
    OutageWhileRunning, ///< No server was listening when its open run should have ended.
    LostSpan,           ///< The missing report may have been lost when the ledger was restored.
};

struct HostVerdict {
    std::string_view host; ///< Empty for a failure that names none.
    Reason reason = Reason::Unobserved;
};

/// What the evidence says of one lane at one instant. It points into the Lane, which must outlive it.
struct LaneVerdict {
    const Lane* lane = nullptr;
    Reason reason = Reason::Unobserved;
    /// The reason that the lane would have if it were not paused.
    Reason butForPause = Reason::Unobserved;
    const Run* deciding = nullptr; ///< The finished run that decides the lane's state, if any.
    /// The hung run, or else the newest open run that no later result has superseded.
    const Run* open = nullptr;

    UnobservedCause unobservedCause = UnobservedCause::None;
    Gaps gaps; ///< What is unknown about the lane, except where a person's settings supply it.

    /// Verdicts per host, sorted by name: for every host that is judged separately, or for the hosts that ran
    /// for the deciding slot if there are several.
    std::vector<HostVerdict> hosts;
    /// The due time that the reason is about: the one missed, the one met, or the first to come.
    std::optional<Instant> dueAt;
    std::optional<Instant> nextDueAt;
    Instant validUntil = never;   ///< The end of the deciding run's validity.
    std::optional<Rhythm> rhythm; ///< Set only if `validUntil` comes from the lane's rhythm.
    Instant pausedUntil = never;  ///< When the pause ends. `never` unless the lane is paused.
    bool inMaintenance = false;   ///< The lane is paused by a maintenance window, and by nothing else.
    std::size_t skippedInARow = 0;

    /// When the passing of time would next change the state.
    Instant holdsUntil = never;
    /// The earliest instant at which time could change `reason`, `butForPause` or `inMaintenance`.
    Instant nextDeadline = never;
    /// Until this instant, judging the same lane again gives an identical verdict.
    Instant unchangedUntil = never;
    Reason next = Reason::Unobserved; ///< The reason at `holdsUntil`, if that ever comes.

    LaneState state() const { return stateOf(reason); }
    /// Whether a gap could hide a failure of this lane.
    bool isInDoubt() const;
    /// Whether a gap in this lane's evidence keeps the overall standing from being healthy. It does if it
    /// could hide a failure of a job that has no lane, or of this lane unless it is paused.
    bool barsGreen() const;
    /// Whether the deciding run was reported by an AI agent.
    bool restsOnAgent() const { return deciding != nullptr && deciding->cameFromAgent(); }
    bool running() const { return open != nullptr; }
};

/// Judges `lane` as it stood at `asOf`: later events make no difference. Reads neither clock nor disk.
[[nodiscard]] LaneVerdict judge(const Lane& lane, Instant asOf);

/// Judges one lane at many instants, with the same results as `judge`. While the instants do not go
/// backwards, it reuses its earlier work.
class LaneJudge {
public:
    explicit LaneJudge(const Lane& lane) : lane_(lane), whole_{OwingTracker(lane)} {}

    [[nodiscard]] LaneVerdict at(Instant asOf);

private:
    struct Deadlines;
    class Outlook;

    /// The state kept between calls, for the whole lane or for one of its hosts.
    struct Memory {
        OwingTracker owing;
        RhythmTracker rhythm;
        Instant scheduleChangedAt = never;
        /// The due time that was missed just before `scheduleChangedAt`, and when it became missed.
        std::optional<std::pair<Instant, Instant>> earlierMiss;
    };

    std::vector<Deadlines> partsAt(Instant asOf, const Pauses& pauses);
    Deadlines deadlinesOf(const Lane& part, Memory& memory, Instant asOf, const Pauses& pauses) const;
    void rememberEarlierMiss(const Lane& part, Memory& memory, Instant asOf) const;

    const Lane& lane_;
    Memory whole_;
    std::map<const Lane*, Memory> hosts_;
};

} // namespace stillgreen
