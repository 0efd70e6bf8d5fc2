#include "snapshots/importers/run_filter.h"

#include <algorithm>
#include <span>

namespace stillgreen::importers {

RunFilter::RunFilter(const Lane* known) {
    for (Run run : known != nullptr ? known->runs() : std::span<const Run>()) {
        if (run.id.empty() && run.startedAt)
            namelessStarts_.insert(*run.startedAt);
        admit(run, false);
    }
}

bool RunFilter::admit(Run& report, bool reusesIds) {
    const Extent extent{report.anchor(), report.endOrNever(), report.outcome};
    const bool endIsNew = report.endedAt && ends_.emplace(extent.end, extent.outcome).second;
    if (report.id.empty())
        return report.endedAt ? endIsNew : namelessStarts_.insert(extent.anchor).second;

    const auto [entry, isNew] = byId_.try_emplace(report.id, extent);
    Extent& known = entry->second;
    if (isNew)
        return true;
    // An older sighting of a run that has since ended, or of an earlier attempt at it.
    if (reusesIds && !report.endedAt && known.end != never && extent.anchor <= known.end)
        return false;
    if (reusesIds && (known.end < extent.anchor || extent.end < known.anchor)) {
        report.id += '@' + formatInstant(extent.anchor);
        return admit(report, false);
    }
    const bool endsWorse = report.endedAt && (known.end == never || extent.outcome < known.outcome);
    const bool startsEarlier = extent.anchor < known.anchor;
    known = {std::min(known.anchor, extent.anchor), endsWorse ? extent.end : known.end,
             endsWorse ? extent.outcome : known.outcome};
    return endsWorse || startsEarlier;
}

bool RunFilter::admitSecondHand(const Run& report) {
    return ends_.emplace(*report.endedAt, report.outcome).second;
}

} // namespace stillgreen::importers
