#include "snapshots/importers/run_filter.h"

#include "core/base/text.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

namespace stillgreen::importers {
namespace {

/// What a run's id says of the attempt that it is. GitHub's third attempt at the run `7` is `7.3`, and an
/// attempt with no number is `7@TIME`.
struct AttemptId {
    std::string_view first;
    std::int64_t number = 1;

    explicit AttemptId(std::string_view id) : first(id) {
        if (const std::size_t at = id.rfind('@');
            at != std::string_view::npos && parseInstant(id.substr(at + 1)))
            first = id.substr(0, at);
        const std::size_t dot = first.find('.');
        if (dot == std::string_view::npos || !parseInteger(first.substr(0, dot)))
            return;
        if (const auto written = parseInteger(first.substr(dot + 1))) {
            number = *written;
            first = first.substr(0, dot);
        }
    }
};

std::string idOfAttemptAt(const std::string& id, Instant instant) {
    return id + '@' + formatInstant(instant);
}

} // namespace

RunFilter::RunFilter(const Lane* known) {
    if (known == nullptr)
        return;
    for (Run run : known->runs()) {
        if (run.id.empty() && run.startedAt)
            namelessStarts_.insert(*run.startedAt);
        admit(run, false);
        if (!run.id.empty() && !run.endedAt)
            vanished_.insert(run.id);
    }
}

/// Whether `report` and `known` are the same attempt. Attempts never overlap, so two that do are the same.
bool RunFilter::isOneAttempt(const Extent& known, const Run& report) {
    const Instant began = report.anchor();
    if (began == known.anchor || report.endedAt == known.end)
        return true;
    if (began < known.anchor)
        return report.endedAt > known.anchor;
    return known.end == never ? !report.startedAt : began < known.end;
}

bool RunFilter::admit(Run& report, bool reusesIds) {
    const Extent extent{report.anchor(), report.endOrNever(), report.outcome, report.scheduledAt};
    reusesIds_ = reusesIds_ || reusesIds;
    vanished_.erase(report.id);
    const bool endIsNew = report.endedAt && ends_.emplace(extent.end, extent.outcome).second;
    if (report.id.empty())
        return report.endedAt ? endIsNew : namelessStarts_.insert(extent.anchor).second;

    const auto [entry, isNew] = byId_.try_emplace(report.id, extent);
    Extent& known = entry->second;
    if (isNew) {
        if (const AttemptId attempt(report.id); attempt.first != report.id)
            retries_[std::string(attempt.first)].push_back(report.id);
        return true;
    }
    if (reusesIds && extent.anchor != known.anchor) {
        if (std::string own = idOfAttemptAt(report.id, extent.anchor);
            byId_.contains(own) || !isOneAttempt(known, report)) {
            report.id = std::move(own);
            return admit(report, false);
        }
    }
    // An older sighting of a run that has since ended.
    if (reusesIds && !report.endedAt && known.end != never)
        return false;
    const bool endsWorse = report.endedAt && (known.end == never || extent.outcome < known.outcome);
    const bool startsEarlier = extent.anchor < known.anchor;
    known.anchor = std::min(known.anchor, extent.anchor);
    if (endsWorse) {
        known.end = extent.end;
        known.outcome = extent.outcome;
    }
    return endsWorse || startsEarlier;
}

std::string RunFilter::newestAttempt(const std::string& first) const {
    std::string newest = byId_.contains(first) ? first : "";
    const auto retries = retries_.find(first);
    if (retries == retries_.end())
        return newest;
    const auto rank = [&](const std::string& id) {
        return std::tuple(byId_.at(id).anchor, AttemptId(id).number, byId_.at(id).end);
    };
    for (const std::string& id : retries->second)
        if (newest.empty() || rank(id) > rank(newest))
            newest = id;
    return newest;
}

void RunFilter::tellRetryApart(Run& report) {
    keepsStarts_ = true;
    const std::string newestId = newestAttempt(report.id);
    if (newestId.empty() || !report.endedAt)
        return;
    const Extent& newest = byId_.at(newestId);
    if (*report.endedAt > newest.end) {
        // With the same outcome, the run may only have been touched, so it is not said to have begun again.
        const Instant began = report.outcome == newest.outcome ? newest.anchor : newest.end;
        report.id = idOfAttemptAt(report.id, *report.endedAt);
        if (!report.scheduledAt)
            report.scheduledAt = report.startedAt;
        report.startedAt = began;
        return;
    }
    report.id = newestId;
    report.startedAt = newest.anchor;
    const bool isOpen = newest.end == never;
    if (*report.endedAt >= (isOpen ? newest.anchor : newest.end))
        return;
    // The report is of an earlier attempt, so it is made to repeat what is known of the newest.
    report.endedAt = isOpen ? std::nullopt : std::optional(newest.end);
    report.outcome = newest.outcome;
}

std::vector<Run> RunFilter::endsOfReplacedAttempts(const std::string& lane) const {
    std::vector<Run> ends;
    if (!reusesIds_)
        return ends;
    for (const auto& [first, retries] : retries_) {
        const std::string newestId = newestAttempt(first);
        const Extent& newest = byId_.at(newestId);
        const auto closeIfOpen = [&](const std::string& id) {
            const auto earlier = byId_.find(id);
            if (id == newestId || earlier == byId_.end() || earlier->second.end != never)
                return;
            ends.push_back({.lane = lane,
                            .id = id,
                            .startedAt = earlier->second.anchor,
                            .endedAt = newest.anchor,
                            .outcome = Outcome::Skipped,
                            .summary = "A later attempt replaced it, and its own end was not seen."});
        };
        closeIfOpen(first);
        std::ranges::for_each(retries, closeIfOpen);
    }
    return ends;
}

void RunFilter::keepOpen(std::span<const std::string> ids) {
    for (const std::string& id : ids)
        vanished_.erase(id);
}

bool RunFilter::admitOpenAtSecondHand(Run& report) {
    if (!byId_.contains(report.id))
        return admit(report, false);
    if (!keepsStarts_ || byId_.at(newestAttempt(report.id)).end >= report.anchor())
        return false;
    report.id = idOfAttemptAt(report.id, report.anchor());
    return admit(report, false);
}

bool RunFilter::admitSecondHand(Run& report) {
    if (!report.endedAt)
        return admitOpenAtSecondHand(report);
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
    if (!succeeded) {
        const auto accountsForIt = [&](const auto& each) { return each.second.anchor >= *report.endedAt; };
        return std::ranges::none_of(byId_, accountsForIt) && admit(report, false);
    }
    // Runs can overlap. If the slot's own run has failed or is still going, the success was an earlier run's.
    const auto holdsSlot = [&](const auto& each) {
        const Extent& other = each.second;
        return other.scheduledAt == report.scheduledAt &&
               (other.end == never || other.outcome != Outcome::Success);
    };
    if (report.scheduledAt && std::ranges::any_of(byId_, holdsSlot))
        *report.scheduledAt -= tick;
    return true;
}

} // namespace stillgreen::importers
