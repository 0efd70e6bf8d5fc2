#pragma once

#include "app/workspace/origin.h"
#include "app/workspace/search_index.h"
#include "core/reconcile/live_assessment.h"

#include <mutex>

namespace stillgreen {

/// The one live view, for `watch`, the servers and the console. Of a ledger it takes the events
/// after the last that it saw, and reads and judges again only the lanes that they touch. Files it
/// opens again when they change. It reads nothing until it is asked.
class Follower {
public:
    /// Of these lanes, or all of them.
    explicit Follower(Ledger ledger, std::vector<std::string> lanes = {}, ReadOptions reading = {});
    Follower(Origin origin, ReadOptions reading);

    // Any thread may call these three at any time. Each answers from the evidence as it stands.
    [[nodiscard]] Result<Workspace> workspace();
    [[nodiscard]] Result<SearchIndex> searchIndex();
    /// By the clock, or at the horizon if that is later. With `mostInTrouble`, as `LiveAssessment::trouble`.
    [[nodiscard]] Result<Assessment> assessNow(std::optional<std::size_t> mostInTrouble = {});

    Indexer& indexer() { return indexer_; }

    struct Update {
        bool anyChanged = false;
        bool recordsChanged = false;
        bool entriesChanged = false;
        LiveAssessment::Transitions transitions;
    };

    // The rest is for an owner that steps through time by itself, on one thread at a time.

    /// Takes in what is new, and judges at `asOf`, or at the horizon if that is later. The fleet can
    /// then judge any instant from `from` on. An earlier `from` than before has a ledger read afresh.
    [[nodiscard]] Result<Update> catchUp(Instant from, Instant asOf);
    LiveAssessment& live() { return live_; }
    /// What the last `catchUp` that succeeded read from.
    const Workspace& judged() const { return judged_; }

private:
    struct Opened {
        std::string revision;
        Workspace workspace;
    };

    Result<Opened> openFiles();
    Result<Update> catchUpWithLedger(Instant from, Instant asOf);
    Result<Update> catchUpWithFiles(Instant asOf);

    const std::optional<Ledger> ledger_;
    const std::vector<std::string> lanes_;
    const Origin origin_;
    const ReadOptions reading_;

    std::mutex opening_;
    std::optional<Opened> opened_;

    std::mutex judging_;
    Workspace judged_;
    LiveAssessment live_;
    FeedPosition position_;
    Instant from_ = distantPast;
    std::optional<std::string> judgedRevision_;
    std::optional<Problem> unreadable_; ///< Why the files of that revision could not be opened.

    Indexer indexer_{reading_};
    std::mutex indexing_;
    std::optional<std::pair<std::string, SearchIndex>> indexedFiles_;
};

} // namespace stillgreen
