#pragma once

#include "core/reconcile/assessment.h"

#include <map>
#include <set>
#include <unordered_map>

namespace stillgreen {

/// A lane's reason becoming another. A side is empty where the lane does not exist.
struct LaneTransition {
    LanePointer lane;
    std::optional<Reason> before;
    std::optional<LaneVerdict> after;
};

/// An assessment that is kept up to date. It judges a lane again only when the lane is replaced or
/// its verdict's deadline has passed, so a step costs what changed and not the size of the fleet.
/// It always equals `assess` of its fleet at its instant. It is for one thread at a time.
class LiveAssessment {
public:
    using Transitions = std::vector<LaneTransition>;

    /// Each moves to `asOf`, and returns the lanes whose reason changed, in no order. Moving
    /// backwards judges every lane.
    Transitions moveTo(Instant asOf);
    Transitions replaceAll(Fleet fleet, Instant asOf);
    /// Takes the dashboards of `part`, and its lanes in place of those with the same ids. The lanes
    /// held so far have to be in the order of their ids, as a ledger's are.
    Transitions replaceSome(Fleet part, Instant asOf);

    Instant asOf() const { return asOf_; }
    Instant horizon() const { return fleet_.horizon; }
    const AssessmentSummary& summary() const { return summary_; }

    /// When `moveTo` will next have something to do.
    Instant nextDeadline() const;

    /// With the verdicts of only the first `most` lanes in trouble, the worst first, and a fleet of those
    /// alone. Its counts are of all, and its cost does not follow the size of the fleet.
    [[nodiscard]] Assessment trouble(std::size_t most) const;

    /// With every lane's verdict, so its cost does follow the size of the fleet. It judges nothing.
    [[nodiscard]] Assessment assessment();

    /// How many times a lane has been judged so far.
    std::size_t judgements() const { return judgements_; }

private:
    /// What one lane adds to the totals.
    struct Share {
        LanePointer lane;
        std::optional<LaneVerdict> verdict;
        bool isRed = false;
        std::size_t newerReceipts = 0;
        Instant deadline = never;
    };

    void beginStep(Instant asOf);
    void endStep(Transitions& transitions);
    /// Either may be null, for a lane that is new or gone.
    void replace(const LanePointer& old, const LanePointer& current, Transitions& transitions);
    std::optional<Reason> remove(const Lane& lane);
    std::optional<LaneVerdict> add(const LanePointer& lane);

    Fleet fleet_;
    std::shared_ptr<const Fleet> published_; ///< A copy for assessments, made when one is first asked for.
    Instant asOf_ = distantPast;
    std::unordered_map<const Lane*, Share> shares_;
    std::set<std::pair<Instant, const Lane*>> deadlines_;
    std::multiset<Instant> holdsUntil_;
    std::map<std::pair<LaneState, std::string_view>, const Lane*> inTrouble_;
    AssessmentSummary summary_;

    Instant dashboardObservedAt_ = never;
    std::size_t newerReceipts_ = 0;
    std::size_t judgements_ = 0;
};

} // namespace stillgreen
