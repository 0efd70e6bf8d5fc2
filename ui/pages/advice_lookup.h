#pragma once

#include "app/incidents/advice.h"
#include "ui/session.h"

namespace stillgreen::ui {

/// Looks up what to read for one lane at a time, on a worker, and not again while nothing that bears on it
/// changes.
class AdviceLookup {
public:
    /// `use` is given no advice as soon as another lane, or another reason, is asked about.
    AdviceLookup(Session& session, std::function<void(const Advice&)> use)
        : session_(session), use_(std::move(use)) {}

    /// `verdict` is of the session's status, or null.
    void lookUp(const LaneVerdict* verdict);

private:
    Session& session_;
    std::function<void(const Advice&)> use_;
    LatestJob job_;
    std::tuple<const Follower*, std::string, Reason> isFor_;
    std::tuple<const Lane*, const RecordSet*, Instant> isAsOf_;
};

} // namespace stillgreen::ui
