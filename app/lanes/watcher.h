#pragma once

#include "app/present/status.h"
#include "app/workspace/lane_selector.h"

namespace stillgreen {

/// The answer becoming another.
struct Transition {
    Times times;                       ///< When it did.
    std::optional<Standing> before;    ///< Empty for the first answer, and after a problem.
    Result<AssessmentSummary> after;   ///< A problem when the ledger can no longer be read.
    std::vector<LaneTransition> lanes; ///< The largest changes first.
};

/// Turns a ledger's follower into a list of changes. It keeps no clock: its owner asks it to look,
/// and to wait.
class Watcher {
public:
    explicit Watcher(Ledger ledger, LaneSelector selector = {}, Zone zone = {})
        : ledger_(std::move(ledger)), selector_(std::move(selector)), zone_(std::move(zone)) {}

    /// Every change since the last look, in order, even one that has been undone since. The first
    /// look gives the answer as it stands.
    [[nodiscard]] std::vector<Transition> look(Instant now);

    /// Returns when it is time to look again.
    void wait(Instant now);

private:
    Result<void> catchUp(Instant now, std::vector<Transition>& transitions);
    Result<Follower::Update> follow(Instant now);
    bool mayChangeSelection(const Feed& feed) const;
    void note(std::vector<LaneTransition> lanes, std::vector<Transition>& transitions);

    Ledger ledger_;
    LaneSelector selector_;
    Zone zone_;
    std::vector<std::string> lanes_; ///< As the selector last picked them.
    std::optional<Follower> follower_;
    std::optional<AssessmentSummary> told_; ///< Empty until the first answer, and after a problem.
    bool failing_ = false;
};

[[nodiscard]] Report report(const Transition& transition);

} // namespace stillgreen
