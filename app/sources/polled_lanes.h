#pragma once

#include "snapshots/importers/joining.h"

#include <set>

namespace stillgreen::sources {

/// What is known of a poll beside the files that it fetched.
struct Poll {
    std::string source; ///< The id of the source's lane.
    Instant at;
    bool continues = false;     ///< An earlier poll covered the time before these files begin.
    bool listsEveryJob = false; ///< Even if false, a file may itself say that its job list is complete.
    bool retiresVanished = false;
    std::vector<std::string> tags;
    std::vector<std::string> fedLanes; ///< The lanes that the source has ever fed.
};

/// What a poll of a source adds to an import of the same files: it binds lanes to the source, notices the
/// jobs that are gone, and leaves out whatever would change no answer.
class PolledLanes final : public importers::PollRules {
public:
    PolledLanes(Poll poll, importers::KnownLanes ledger)
        : poll_(std::move(poll)), ledger_(std::move(ledger)), listsEveryJob_(poll_.listsEveryJob) {}

    const std::string& source() const override { return poll_.source; }
    Instant at() const override { return poll_.at; }
    std::span<const std::string> fedLanes() const override { return poll_.fedLanes; }

    Result<void> admit(ImportedFile& file) override;
    bool holds(std::span<const importers::Mention> mentions) const override;
    Result<void> prepare(const std::string& lane, std::span<const importers::Mention> mentions,
                         const Lane* known) override;
    void keepNews(std::vector<Event>& news, std::span<const importers::Mention> mentions,
                  const Lane* known) override;
    std::vector<Event> newsOfAbsent(const Lane& known) override;
    bool speaksOfAbsent() const override { return listsEveryJob_; }

    /// The number of lanes whose jobs the source has.
    std::size_t heldLaneCount() const { return held_.size(); }

private:
    Result<void> requireNoOtherSource(const Lane& lane);
    /// Whether the lane's new `seen` marks would affect a verdict, and so must be stored. May amend the
    /// marks.
    bool needsMarks(std::span<Mark> marks, const Lane& known, bool hasNews, bool wasRead) const;

    Poll poll_;
    importers::KnownLanes ledger_;
    bool listsEveryJob_;
    bool hasHistory_ = false;
    std::set<std::string> held_;
    std::set<std::string> formerSources_;
};

} // namespace stillgreen::sources
