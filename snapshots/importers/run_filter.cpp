#include "snapshots/importers/run_filter.h"

#include <algorithm>
#include <span>
#include <utility>

namespace stillgreen::importers {

RunFilter::RunFilter(const Lane* known) {
    for (Run run : known != nullptr ? known->runs() : std::span<const Run>()) {
        if (run.id.empty() && run.startedAt)
            namelessStarts_.insert(*run.startedAt);
        admit(run, false);
        if (!run.id.empty() && !run.endedAt)
            vanished_.insert(run.id);
    }
}

bool RunFilter::admit(Run& report, bool reusesIds) {
    const Extent extent{report.anchor(), report.endOrNever(), report.outcome, report.scheduledAt};
    vanished_.erase(report.id);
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
             endsWorse ? extent.outcome : known.outcome, known.scheduledAt};
    return endsWorse || startsEarlier;
}

void RunFilter::tellRetryApart(Run& report) const {
    const auto known = byId_.find(report.id);
    if (known == byId_.end() || !report.endedAt || known->second.end >= *report.endedAt ||
        known->second.outcome == report.outcome)
        return;
    report.scheduledAt = std::exchange(report.startedAt, known->second.end);
    report.id += '@' + formatInstant(*report.endedAt);
}

void RunFilter::keepOpen(std::span<const std::string> ids) {
    for (const std::string& id : ids)
        vanished_.erase(id);
}

bool RunFilter::admitSecondHand(Run& report) {
    if (!report.endedAt)
        return !byId_.contains(report.id) && admit(report, false);
    const bool succeeded = report.outcome == Outcome::Success;
    if (succeeded && !ends_.emplace(*report.endedAt, report.outcome).second)
        return false;

    // A success is known by when it ended, and a failure only by when it was due.
    const std::string* gone = nullptr;
    for (const std::string& id : vanished_) {
        const Extent& open = byId_.at(id);
        const bool fits = succeeded ? open.anchor <= *report.endedAt : open.scheduledAt == report.scheduledAt;
        if (fits && (gone == nullptr || open.anchor > byId_.at(*gone).anchor))
            gone = &id;
    }
    if (gone != nullptr) {
        report.id = *gone;
        report.endedAt = std::max(*report.endedAt, byId_.at(*gone).anchor);
        admit(report, false);
        return true;
    }
    const bool isAccountedFor = !succeeded && std::ranges::any_of(byId_, [&](const auto& each) {
        return each.second.anchor >= *report.endedAt;
    });
    return !isAccountedFor && (succeeded || admit(report, false));
}

} // namespace stillgreen::importers
