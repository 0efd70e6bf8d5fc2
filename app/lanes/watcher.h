#pragma once

#include "app/lanes/comparison.h"
#include "app/present/report.h"

namespace stillgreen {

/// The answer becoming another.
struct Transition {
    Instant at;
    std::optional<Status> before;            ///< Empty for the first answer, and after a problem.
    Result<Status> after;                    ///< A problem when the ledger can no longer be read.
    std::vector<Comparison::LanePair> lanes; ///< Those whose reason changed.
};

/// Follows a ledger. It keeps no clock: its owner asks it to look, and to wait.
class Watcher {
public:
    Watcher(Ledger ledger, StatusQuery query)
        : workspace_(Workspace::of(std::move(ledger))), query_(std::move(query)) {}

    /// Every change since the last look, in order, even one that has been undone since. The first
    /// look gives the answer as it stands.
    [[nodiscard]] std::vector<Transition> look(Instant now);

    /// Returns when it is time to look again.
    void wait(Instant now) const;

    /// When time alone will next change something.
    Instant nextChange() const { return nextChange_; }

private:
    Result<void> catchUp(Instant now, std::vector<Transition>& transitions);
    void moveTo(Status status, std::vector<Transition>& transitions);

    Workspace workspace_;
    StatusQuery query_;
    std::string revision_;
    std::optional<Status> current_;
    bool failing_ = false;
    Instant nextChange_ = never;
};

[[nodiscard]] Report report(const Transition& transition);

} // namespace stillgreen
