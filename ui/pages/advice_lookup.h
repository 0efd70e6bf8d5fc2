#pragma once

#include "app/present/advice.h"
#include "ui/session.h"

namespace stillgreen::ui {

/// Finds the runbook and other reading for one lane at a time, on a worker. It repeats the search only when
/// the lane, the records or the minute on show changes.
class AdviceLookup {
public:
    /// `use` receives the advice. It is first called with empty advice whenever the lane or its reason
    /// changes.
    AdviceLookup(Session& session, std::function<void(const Advice&)> use)
        : session_(session), use_(std::move(use)) {}

    /// `verdict` points into the session's status, or is null.
    void lookUp(const LaneVerdict* verdict);

private:
    Session& session_;
    std::function<void(const Advice&)> use_;
    LatestJob job_;
    std::tuple<const Follower*, std::string, Reason> isFor_;
    std::tuple<const Lane*, const RecordSet*, Instant> isAsOf_;
};

} // namespace stillgreen::ui
