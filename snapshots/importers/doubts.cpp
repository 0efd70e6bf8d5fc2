#include "snapshots/importers/doubts.h"

#include "core/base/redaction.h"
#include "core/base/text.h"

#include <algorithm>

namespace stillgreen::importers {

DoubtCollector::DoubtCollector(std::span<const ImportedFile> files, Instant oldestRun, std::string source,
                               std::span<const Doubt> known)
    : source_(std::move(source)), oldestRun_(oldestRun) {
    for (const Doubt& doubt : known) {
        Doubt& latest = latest_.try_emplace({doubt.lane, doubt.input}, doubt).first->second;
        if (std::tie(doubt.at, doubt.gaps) > std::tie(latest.at, latest.gaps))
            latest = doubt;
    }
    const auto isUnreadable = [](const FoundJob& job) { return !job.whyUnreadable.empty(); };
    isIdle_ = std::ranges::all_of(latest_, [](const auto& each) { return each.second.gaps.empty(); }) &&
              std::ranges::none_of(files, [&](const ImportedFile& file) {
                  return std::ranges::any_of(file.jobs, isUnreadable);
              });
}

/// The doubt for `key`, created if need be. An unreadable part may be from any time that the files cover, so
/// the doubt counts from their oldest run. A poll's doubt counts from the poll.
Doubt& DoubtCollector::doubtAbout(const Key& key, const ImportedFile& file) {
    Doubt& doubt =
        found_.try_emplace(key, Doubt{.lane = key.first, .at = file.capturedAt, .input = key.second})
            .first->second;
    doubt.at = std::max(doubt.at, file.capturedAt);
    if (source_.empty())
        doubt.from = std::min({doubt.from.value_or(never), oldestRun_, file.capturedAt});
    return doubt;
}

void DoubtCollector::add(const std::string& lane, const ImportedFile& file, const FoundJob* job) {
    Doubt& doubt = doubtAbout({lane, source_.empty() ? std::string(file.reading.format) : source_}, file);
    if (job != nullptr && !job->whyUnreadable.empty() && doubt.gaps.empty()) {
        doubt.gaps = {Gap::Unreadable};
        doubt.cause = shortened(redacted(job->whyUnreadable), 500);
    }
    // A poll reads all of a job, so it clears the doubts of files and of a former source. A list of runs
    // clears those of a source that is no longer polled.
    for (auto other = latest_.lower_bound({lane, ""}); other != latest_.end() && other->first.first == lane;
         ++other) {
        const bool replacesSource = job != nullptr && job->isHistory && isSourceLane(other->first.second);
        if (!source_.empty() || replacesSource)
            doubtAbout(other->first, file);
    }
}

std::vector<Doubt> DoubtCollector::news() && {
    std::vector<Doubt> news;
    for (auto& [key, doubt] : found_) {
        const auto known = latest_.find(key);
        const Doubt earlier = known != latest_.end() ? known->second : Doubt{.at = distantPast};
        const bool isKnown = doubt.gaps == earlier.gaps && doubt.cause == earlier.cause;
        if (isKnown || (doubt.gaps.empty() && isTooOldToSettle(doubt.at, earlier.at)))
            continue;
        doubt.at = std::max(doubt.at, earlier.at + tick);
        news.push_back(std::move(doubt));
    }
    return news;
}

} // namespace stillgreen::importers
