#pragma once

#include "core/reconcile/assessment.h"
#include "core/reconcile/dashboard_judge.h"

#include <map>
#include <set>
#include <unordered_map>

namespace stillgreen {

/// A change in a lane's reason. `before` or `after` is empty if the lane did not exist then.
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

    /// `moveTo`, `replaceAll` and `replaceSome` advance to `asOf`, and return the lanes whose reason changed,
    /// in no order. Moving backwards judges every lane again.
    Transitions moveTo(Instant asOf);
    Transitions replaceAll(Fleet fleet, Instant asOf);
    /// Replaces the dashboards with those of `part`, and adds or replaces its lanes by id. The current lanes
    /// must be sorted by id, as a ledger's are.
    Transitions replaceSome(Fleet part, Instant asOf);

    Instant asOf() const { return asOf_; }
    Instant horizon() const { return fleet_.horizon; }
    const AssessmentSummary& summary() const { return summary_; }

    /// When `moveTo` will next have something to do.
    Instant nextDeadline() const;

    /// An assessment that holds only the worst `most` lanes in trouble, worst first. Its totals still cover
    /// all lanes. Its cost does not grow with the fleet.
    [[nodiscard]] Assessment trouble(std::size_t most) const;

    /// An assessment with every lane's verdict. It copies the verdicts, and judges nothing again.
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
    void chooseNaiveDashboard();
    /// The dashboard that gives the naive answer, within `fleet`, which has a copy of our dashboards.
    const Dashboard* naiveDashboardIn(const Fleet& fleet) const;
    /// `old` is null for a new lane, and `current` is null for a lane that is gone.
    void replace(const LanePointer& old, const LanePointer& current, Transitions& transitions);
    std::optional<Reason> remove(const Lane& lane);
    std::optional<LaneVerdict> add(const LanePointer& lane);

    Fleet fleet_;
    /// A copy of `fleet_` that assessments share, made on demand.
    std::shared_ptr<const Fleet> published_;
    Instant asOf_ = distantPast;
    std::unordered_map<const Lane*, Share> shares_;
    std::set<std::pair<Instant, const Lane*>> deadlines_;
    std::multiset<Instant> holdsUntil_;
    std::map<std::pair<LaneState, std::string_view>, const Lane*> inTrouble_;
    AssessmentSummary summary_;

    DashboardJudge dashboardJudge_;
    std::optional<std::size_t> naiveDashboard_; ///< A position among the fleet's dashboards.
    Instant dashboardAbandonedAt_ = never;      ///< When time alone next leaves a dashboard out.
    Instant dashboardObservedAt_ = never;
    std::size_t newerReceipts_ = 0;
    std::size_t judgements_ = 0;
};

} // namespace stillgreen
