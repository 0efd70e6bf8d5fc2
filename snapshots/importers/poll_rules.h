#pragma once

#include "snapshots/importers/coverage.h"

namespace stillgreen::importers {

/// The steps at which joining the answers of a poll differs from importing the same files. The poller
/// supplies them, since an importer says only what its file says.
///
/// In each function, `known` is the lane as the ledger has it, read without its source, or null.
class PollRules {
public:
    virtual ~PollRules() = default;

    /// The id of the lane of the source that is polled.
    virtual const std::string& source() const = 0;
    virtual Instant at() const = 0;
    /// The lanes that the source has ever fed.
    virtual std::span<const std::string> fedLanes() const = 0;

    /// Is given each file before any job is joined, and may change it. Fails for a file that a source may not
    /// give.
    [[nodiscard]] virtual Result<void> admit(ImportedFile& file) = 0;
    /// Whether the source has this job now. A job that it does not have is left out.
    [[nodiscard]] virtual bool holds(std::span<const Mention> mentions) const = 0;
    /// Is given each job that the source holds, with its lane's current id, before the job is joined.
    [[nodiscard]] virtual Result<void> prepare(const std::string& lane, std::span<const Mention> mentions,
                                               const Lane* known) = 0;
    /// Reduces `news`, which is what an import would store of the job, to what the poll stores.
    virtual void keepNews(std::vector<Event>& news, std::span<const Mention> mentions, const Lane* known) = 0;

    /// What the poll stores of a lane that the source has fed, and whose job it does not hold now.
    [[nodiscard]] virtual std::vector<Event> newsOfAbsent(const Lane& known) = 0;
    /// Whether a job's absence from these files shows anything, so that a poll with no job in it has still
    /// found something.
    virtual bool speaksOfAbsent() const = 0;
};

} // namespace stillgreen::importers
