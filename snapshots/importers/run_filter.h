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

    /// Only if no run ended so at that instant.
    bool admitSecondHand(const Run& report);

private:
    struct Extent {
        Instant anchor;
        Instant end;
        Outcome outcome;
    };

    std::unordered_map<std::string, Extent> byId_;
    std::set<std::pair<Instant, Outcome>> ends_;
    std::set<Instant> namelessStarts_;
};

} // namespace stillgreen::importers
