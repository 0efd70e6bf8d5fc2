#pragma once

#include "snapshots/importers/coverage.h"

namespace stillgreen::importers {

/// Whether an input captured at `capturedAt` is too old to clear a doubt from `doubtedAt`. Doubts from one
/// capture are stored a tick apart, so a second's difference is tolerated.
[[nodiscard]] inline bool isTooOldToSettle(Instant capturedAt, Instant doubtedAt) {
    return capturedAt + std::chrono::seconds(1) < doubtedAt;
}

/// Collects which jobs the files of one import could and could not read, and turns that into the `doubt`
/// events that the ledger lacks: new doubts, and those that clear earlier ones.
class DoubtCollector {
public:
    /// `source` is the lane of the source that was polled, or empty for files. `known` are a ledger's doubts.
    DoubtCollector(std::span<const ImportedFile> files, Instant oldestRun, std::string source,
                   std::span<const Doubt> known);

    /// True if there is no doubt to raise or to clear, so that the caller can skip `add`.
    [[nodiscard]] bool isIdle() const { return isIdle_; }

    /// Notes that `file` covers the lane. `job` is null if the file holds plain events for it.
    void add(const std::string& lane, const ImportedFile& file, const FoundJob* job);

    /// The `doubt` events to store.
    [[nodiscard]] std::vector<Doubt> news() &&;

private:
    /// A lane's id and an input.
    using Key = std::pair<std::string, std::string>;

    Doubt& doubtAbout(const Key& key, const ImportedFile& file);

    std::string source_;
    std::map<Key, Doubt> latest_;
    std::map<Key, Doubt> found_;
    Instant oldestRun_; ///< The oldest run of all the files.
    bool isIdle_ = true;
};

} // namespace stillgreen::importers
