#pragma once

#include "core/reconcile/lane.h"

#include <set>
#include <string>
#include <unordered_map>

namespace stillgreen::importers {

/// Tells which reports of one lane's runs are news. Overlapping pages, and the same file under
/// another name, then add nothing.
class RunFilter {
public:
    /// `known` may be null.
    explicit RunFilter(const Lane* known);

    /// Where a system `reusesIds`, a report that lies wholly apart from the run of its id is another
    /// attempt, and gets an id of its own.
    bool admit(Run& report, bool reusesIds);

    /// For a system that keeps even the start of a run that is tried again: a later end that differs becomes
    /// another run of its slot.
    void tellRetryApart(Run& report) const;

    /// These runs are said to be going on, so nothing heard at second hand closes them.
    void keepOpen(std::span<const std::string> ids);

    /// Only if no run accounts for it. An end takes the id of the run that was seen open and is gone.
    bool admitSecondHand(Run& report);

private:
    struct Extent {
        Instant anchor;
        Instant end;
        Outcome outcome;
        std::optional<Instant> scheduledAt;
    };

    std::unordered_map<std::string, Extent> byId_;
    std::set<std::pair<Instant, Outcome>> ends_;
    std::set<Instant> namelessStarts_;
    std::set<std::string> vanished_; ///< Known as open, and not heard of since.
};

} // namespace stillgreen::importers
