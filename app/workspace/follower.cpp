#include "app/workspace/follower.h"

#include "snapshots/documents/listing.h"

#include <algorithm>

namespace stillgreen {

Follower::Follower(Ledger ledger, std::vector<std::string> lanes, ReadOptions reading)
    : ledger_(std::move(ledger)), lanes_(std::move(lanes)), origin_(), reading_(std::move(reading)),
      judged_(Workspace::of(*ledger_)) {}

Follower::Follower(Origin origin, ReadOptions reading)
    : ledger_(origin.kind == Origin::Kind::Ledger ? std::optional(Ledger(origin.names.front()))
                                                  : std::nullopt),
      origin_(std::move(origin)), reading_(std::move(reading)),
      judged_(ledger_ ? Workspace::of(*ledger_) : Workspace()) {}

Result<Follower::Opened> Follower::openFiles() {
    const std::scoped_lock lock(opening_);
    if (std::string revision = origin_.revision(); !opened_ || opened_->revision != revision) {
        ReadOptions options = reading_;
        options.now = clockNow();
        Workspace workspace = TRY(origin_.open(options));
        opened_ = {std::move(revision), std::move(workspace)};
    }
    return *opened_;
}

Result<Workspace> Follower::workspace() {
    return ledger_ ? Workspace::of(*ledger_) : TRY(openFiles()).workspace;
}

Result<SearchIndex> Follower::searchIndex() {
    if (ledger_)
        return indexer_.everythingIn(Workspace::of(*ledger_));
    if (origin_.kind == Origin::Kind::Files && origin_.names.size() == 1 &&
        holdsDocuments(origin_.names.front()))
        return indexer_.everythingAt(origin_.names.front());
    const std::scoped_lock lock(indexing_);
    const Opened opened = TRY(openFiles());
    if (!indexedFiles_ || indexedFiles_->first != opened.revision) {
        indexedFiles_.reset();
        SearchIndex index = TRY(searchIndexOf(opened.workspace));
        indexedFiles_.emplace(opened.revision, std::move(index));
    }
    return indexedFiles_->second;
}

Result<Assessment> Follower::assessNow(std::optional<std::size_t> mostInTrouble) {
    // The clock is read under the lock, so that concurrent callers cannot move time backwards.
    const std::scoped_lock lock(judging_);
    const Instant now = clockNow();
    TRY(catchUp(now, now));
    return mostInTrouble ? live_.trouble(*mostInTrouble) : live_.assessment();
}

Result<std::vector<LaneIncidents>> Follower::troubleAt(Instant asOf) {
    const Workspace current = TRY(workspace());
    std::vector<LaneIncidents> lanes;
    if (!current.hasLanes())
        return lanes;
    const std::scoped_lock lock(findingIncidents_);
    TRY(incidents_.update(current, asOf, asOf, [] { return std::vector<Notice>(); }));
    for (const auto& [id, lane] : incidents_.lanes())
        if (needsAttention(lane))
            lanes.push_back(lane);
    return lanes;
}

Result<std::vector<LaneIncidents>> Follower::incidentsSince(Instant since, Instant asOf) {
    const Workspace current = TRY(workspace());
    const std::scoped_lock lock(findingIncidents_);
    // Going back, at either end, would read every lane again. So the reach grows by whole days, and a caller
    // that was overtaken by another gets the later instant.
    historyReach_ = std::max<Duration>(historyReach_, std::chrono::ceil<std::chrono::days>(asOf - since));
    if (asOf > historyAsOf_ || historyAsOf_ > clockNow())
        historyAsOf_ = asOf;
    TRY(history_.update(current, historyAsOf_ - historyReach_, historyAsOf_,
                        [] { return std::vector<Notice>(); }));
    std::vector<LaneIncidents> lanes;
    for (const auto& [id, lane] : history_.lanes()) {
        if (lane.incidents.empty() || lane.incidents.back().closedAt <= since)
            continue;
        std::erase_if(lanes.emplace_back(lane).incidents,
                      [&](const Incident& incident) { return incident.closedAt <= since; });
    }
    return lanes;
}

Result<bool> Follower::updateIncidents(Instant since, Instant asOf,
                                       const LiveIncidents::Announced& announced) {
    const std::scoped_lock lock(findingIncidents_);
    return incidents_.update(judged_, since, asOf, announced);
}

void Follower::note(const Feed& feed) {
    position_ = feed.position;
    const std::scoped_lock lock(findingIncidents_);
    incidents_.note(feed);
    history_.note(feed);
}

Result<Feed> Follower::readFeed() {
    Feed feed = TRY(ledger_->eventsAfter(position_));
    note(feed);
    // `live_` has missed these events, so a later `catchUp` must read the ledger afresh.
    from_ = never;
    return feed;
}

Result<Follower::Update> Follower::catchUp(Instant from, Instant asOf) {
    return ledger_ ? catchUpWithLedger(from, asOf) : catchUpWithFiles(asOf);
}

Result<Follower::Update> Follower::catchUpWithLedger(Instant from, Instant asOf) {
    if (from < from_)
        startOver();
    // This first read costs one row if nothing is new. Its short timeout soon reports a silent server.
    if (Feed feed = TRY(ledger_->eventsAfter(position_)); feed.isEmpty()) {
        // The feed of a narrowed ledger moves past the events that it hides, which need not be read again.
        position_ = std::move(feed.position);
        return Update{.transitions = live_.moveTo(std::max(asOf, live_.horizon()))};
    }

    const LedgerQuery ledgerQuery{from, never, lanes_};
    Ledger::Changed changed = TRY(ledger_->readChanges(position_, ledgerQuery));
    // A lane disappears only if all its events were in the spool, and somebody emptied the spool by hand.
    const auto isGone = [&](const std::string& lane) {
        return (lanes_.empty() || std::ranges::count(lanes_, lane) > 0) &&
               changed.fleet->lane(lane) == nullptr;
    };
    if (changed.fleet && std::ranges::any_of(changed.feed.lanes(), isGone))
        changed = TRY(ledger_->readChanges({}, ledgerQuery));
    if (changed.feed.startsOver)
        TRY(judged_.requireLanes(*changed.fleet, lanes_));

    note(changed.feed);
    from_ = from;
    Update update{std::move(changed.feed)};
    asOf = std::max(asOf, changed.fleet ? changed.fleet->horizon : live_.horizon());
    if (!changed.fleet)
        update.transitions = live_.moveTo(asOf);
    else if (update.feed.startsOver)
        update.transitions = live_.replaceAll(std::move(*changed.fleet), asOf);
    else
        update.transitions = live_.replaceSome(std::move(*changed.fleet), asOf);
    return update;
}

Result<Follower::Update> Follower::catchUpWithFiles(Instant asOf) {
    if (std::string revision = origin_.revision(); revision != judgedRevision_) {
        judgedRevision_ = std::move(revision);
        const Result<Opened> opened = openFiles();
        unreadable_ = opened ? std::nullopt : std::optional(opened.error());
        if (opened) {
            judged_ = opened->workspace;
            Fleet fleet = judged_.hasLanes() ? *TRY(judged_.fleet({distantPast, never})) : Fleet();
            asOf = std::max(asOf, fleet.horizon);
            const Feed feed{.startsOver = true};
            note(feed);
            return Update{feed, live_.replaceAll(std::move(fleet), asOf)};
        }
    }
    if (unreadable_)
        return fail(*unreadable_);
    return Update{.transitions = live_.moveTo(std::max(asOf, live_.horizon()))};
}

} // namespace stillgreen
