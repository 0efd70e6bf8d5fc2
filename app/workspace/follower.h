#pragma once

#include "app/workspace/live_incidents.h"
#include "app/workspace/origin.h"
#include "app/workspace/search_index.h"
#include "core/reconcile/live_assessment.h"

#include <mutex>

namespace stillgreen {

/// The live view of a ledger or of files, for the sender, `watch`, the servers and the console: verdicts,
/// incidents and deadlines. It follows a ledger's feed, and reads again only the lanes that new events touch.
/// It opens files again when they change. Verdicts and incidents cost nothing until they are asked for.
class Follower {
public:
    /// Keeps the verdicts of `lanes`, or of all lanes if that is empty.
    explicit Follower(Ledger ledger, std::vector<std::string> lanes = {}, ReadOptions reading = {});
    Follower(Origin origin, ReadOptions reading);

    // Any thread may call the next three functions at any time. Each answers from the current evidence.
    [[nodiscard]] Result<Workspace> workspace();
    [[nodiscard]] Result<SearchIndex> searchIndex();
    /// Judges by the clock, or at the horizon if that is later. With `mostInTrouble`, the result lists only
    /// that many of the worst lanes.
    [[nodiscard]] Result<Assessment> assessNow(std::optional<std::size_t> mostInTrouble = {});

    /// The lanes that are in trouble or have an open incident at `asOf`, by the evidence up to the last
    /// `catchUp`. Any thread may call it.
    [[nodiscard]] Result<std::vector<LaneIncidents>> troubleAt(Instant asOf);

    /// The lanes that had an incident open at some time from `since` to `asOf`, with only those incidents, by
    /// the evidence up to the last `catchUp`. The longest span that was asked for is kept up to date, so only
    /// the first call for it reads every lane. Any thread may call it.
    [[nodiscard]] Result<std::vector<LaneIncidents>> incidentsSince(Instant since, Instant asOf);

    Indexer& indexer() { return indexer_; }

    // The remaining functions are for an owner that steps through time itself, on one thread at a time.

    struct Update {
        Feed feed; ///< If files have changed, the feed starts over.
        LiveAssessment::Transitions transitions;
    };

    /// Reads what is new, and judges at `asOf`, or at the horizon if that is later. The fleet can then judge
    /// any instant from `from` on. If `from` is earlier than at the last call, a ledger is read afresh.
    [[nodiscard]] Result<Update> catchUp(Instant from, Instant asOf);
    LiveAssessment& live() { return live_; }
    /// The workspace that the last successful `catchUp` read.
    const Workspace& judged() const { return judged_; }

    /// Reads a ledger's new events in place of `catchUp`, for an owner that needs incidents and not `live`.
    [[nodiscard]] Result<Feed> readFeed();
    /// Applies the events that have been read to `incidents`. See `LiveIncidents::update`.
    [[nodiscard]] Result<bool> updateIncidents(Instant since, Instant asOf,
                                               const LiveIncidents::Announced& announced);
    const LiveIncidents& incidents() const { return incidents_; }

    /// How far the ledger's feed has been read.
    const FeedPosition& position() const { return position_; }
    /// Makes the next read of the ledger start from scratch.
    void startOver() { position_ = {}; }

private:
    struct Opened {
        std::string revision;
        Workspace workspace;
    };

    Result<Opened> openFiles();
    Result<Update> catchUpWithLedger(Instant from, Instant asOf);
    Result<Update> catchUpWithFiles(Instant asOf);
    void note(const Feed& feed);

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
    std::optional<Problem> unreadable_; ///< Why the files of `judgedRevision_` could not be opened.

    std::mutex findingIncidents_;
    LiveIncidents incidents_;
    LiveIncidents history_; ///< For `incidentsSince`. It reaches back `historyReach_` from `historyAsOf_`.
    Duration historyReach_{};
    Instant historyAsOf_ = distantPast;

    Indexer indexer_{reading_};
    std::mutex indexing_;
    std::optional<std::pair<std::string, SearchIndex>> indexedFiles_;
};

} // namespace stillgreen
