#include "core/ledger/prune_plan.h"

#include "core/decisions/audit.h"
#include "core/ledger/decoder.h"
#include "core/ledger/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

namespace stillgreen {
namespace {

/// Each `plan` function holds the rule for some kinds of event.
class PrunePlanner {
public:
    PrunePlanner(Store& store, const PruneTerms& terms, const Progress& progress)
        : store_(store), terms_(terms), progress_(progress), horizon_(terms.horizon.at) {}

    PrunePlan plan() && {
        plan_.outcome.horizon = horizon_;
        plan_.last = store_.lastSequence();
        plan_.mark = horizonIn(store_);
        if (horizon_ > plan_.mark.at)
            plan_.mark = terms_.horizon;
        if (horizon_ > distantPast) {
            planLanes();
            planMessages();
            planApprovals();
            planObservations(terms_.unusedEntries ? planDecisions() : std::set<std::string>());
        }
        if (plan_.outcome.count(EventKind::Decision) + plan_.outcome.count(EventKind::Observation) > 0)
            plan_.mark.decisionsBefore = horizon_;
        if (terms_.auditBefore > distantPast)
            planAudit();
        return std::move(plan_);
    }

private:
    void drop(EventKind kind, Sequence sequence) {
        plan_.events.push_back(sequence);
        ++plan_.outcome.removed[kind];
    }

    template <class Content, class Visit>
    void forEach(EventKind kind, const Visit& visit) {
        store_.eventsOfKind(kind, [&](Sequence sequence, std::string_view body) {
            visit(sequence, decoder_.decodeAs<Content>(sequence, body));
        });
    }

    template <class Content, class Visit>
    void forEachEntry(EventKind kind, const Visit& visit) {
        store_.eventsOfKind(kind, [&](Sequence sequence, std::string_view body) {
            const EntryPointer entry = decoder_.decodeEntry(sequence, body, kind);
            if (const auto* content = entry->as<Content>())
                visit(sequence, *entry, *content);
        });
    }

    void planLanes() {
        SelectedEvents needed = selectEvents(store_, {horizon_, horizon_});
        for (const KindRules& rules : eventKinds())
            if (rules.pruning == Pruning::UnlessNeeded && rules.lookup != Lookup::RunIndex)
                store_.eventsInForce(rules.kind, needed.subjectsOf(rules), distantPast, horizon_,
                                     [&](Sequence sequence, std::string_view) {
                                         if (!needed.has(sequence))
                                             drop(rules.kind, sequence);
                                     });
        planDashboards(needed);
        plan_.needed = std::move(needed.sequences);
        for (std::size_t done = 0; const std::string& lane : needed.lanes) {
            progress_("planning", done++, needed.lanes.size());
            planRuns(lane);
        }

        const Renames renames = needed.events.renames();
        const Fleet fleet = orRefuse(std::move(needed.events).build());
        planExcuses(fleet, renames);
        planRemarks(renames);
        planDoubts(renames);
    }

    /// Drops the old observations of dashboards, except those that hold the tiles of one that stays. The
    /// newest go first, so that no observation ever outlasts its tiles.
    void planDashboards(const SelectedEvents& needed) {
        std::multimap<std::pair<Instant, std::string>, Sequence> old;
        std::set<std::pair<Instant, std::string>> tileSources;
        forEach<Dashboard>(EventKind::Dashboard, [&](Sequence sequence, const Dashboard& dashboard) {
            if (dashboard.observedAt <= horizon_ && !needed.has(sequence))
                old.emplace(std::pair(dashboard.observedAt, dashboard.name), sequence);
            else if (dashboard.tilesFrom)
                tileSources.emplace(*dashboard.tilesFrom, dashboard.name);
        });
        for (const auto& [key, sequence] : std::views::reverse(old))
            if (!tileSources.contains(key))
                drop(EventKind::Dashboard, sequence);
    }

    void planRuns(const std::string& lane) {
        std::size_t kept = 0;
        std::size_t unneeded = 0;
        store_.runsIn(std::array{RunWindow{lane, distantPast, horizon_}},
                      [&](std::size_t, const RunRow& run) {
                          if (run.end > horizon_)
                              return;
                          if (plan_.mayRemove(run))
                              ++unneeded;
                          else
                              ++kept;
                      });
        if (unneeded > 0) {
            plan_.lanes.push_back({lane, kept});
            plan_.outcome.removed[EventKind::Run] += unneeded;
        }
    }

    /// The instant before which no due time of the lane can still be owed. It is `distantPast` for a lane
    /// that judges hosts separately or that another lane needs, since those are judged further back.
    Instant settledUpTo(const Lane& lane, bool isNeeded) const {
        if (isNeeded || !lane.byHost().empty() ||
            std::ranges::none_of(lane.runs(), [&](const Run& run) { return run.isResultAt(horizon_); }))
            return distantPast;
        Instant earliest = horizon_;
        for (const Run& run : lane.runs())
            earliest = std::min({earliest, run.anchor(), run.scheduledAt.value_or(never)});
        return earliest;
    }

    static Instant endOfPause(const Lane& lane, const Mark& mark) {
        for (const Pause& pause : std::ranges::equal_range(lane.pauses(), mark.at, {}, &Pause::plannedAt))
            if (pause.id == idOf(mark))
                return std::min(mark.until, pause.resumedAt);
        return mark.until;
    }

    /// Pauses and outages excuse due times, so they are kept while those due times could still be owed.
    void planExcuses(const Fleet& fleet, const Renames& renames) {
        std::set<std::string> needed;
        for (const LanePointer& lane : fleet.lanes)
            for (const std::string& id : lane->everUpstream())
                needed.insert(renames.currentId(id));
        std::map<std::string, Instant> settled;
        Instant allSettled = horizon_;
        Instant pingedSettled = horizon_;
        for (const LanePointer& lane : fleet.lanes) {
            const Instant own = settled[lane->id()] = settledUpTo(*lane, needed.contains(lane->id()));
            allSettled = std::min(allSettled, own);
            if (std::ranges::any_of(lane->runs(), &Run::cameByPing))
                pingedSettled = std::min(pingedSettled, own);
        }
        const auto isSettled = [&](const std::string& lane, Instant instant) {
            const auto found = settled.find(lane);
            return found != settled.end() && instant < found->second;
        };

        // The pauses go first, since removing a resumption before its pause would bring that pause back.
        forEach<Mark>(EventKind::Pause, [&](Sequence sequence, const Mark& pause) {
            if (const Lane* lane = fleet.lane(renames.currentId(pause.lane));
                lane != nullptr && isSettled(lane->id(), endOfPause(*lane, pause)))
                drop(EventKind::Pause, sequence);
        });
        forEach<Mark>(EventKind::Resume, [&](Sequence sequence, const Mark& resume) {
            if (isSettled(renames.currentId(resume.lane), resume.at))
                drop(EventKind::Resume, sequence);
        });
        forEach<Outage>(EventKind::Outage, [&](Sequence sequence, const Outage& outage) {
            if (outage.until < (outage.lost ? allSettled : pingedSettled))
                drop(EventKind::Outage, sequence);
        });
    }

    /// Among the events before the horizon that share a kind and key, keeps only the latest.
    template <class Content, class KeyOf>
    void planSuperseded(EventKind kind, const KeyOf& keyOf) {
        std::map<std::pair<std::string, std::string>, std::multimap<Instant, Sequence>> old;
        forEach<Content>(kind, [&](Sequence sequence, const Content& each) {
            if (each.at < horizon_)
                old[keyOf(each)].emplace(each.at, sequence);
        });
        for (const auto& events : std::views::values(old))
            for (const auto& [at, sequence] : events)
                if (at < events.rbegin()->first)
                    drop(kind, sequence);
    }

    void planDoubts(const Renames& renames) {
        planSuperseded<Doubt>(EventKind::Doubt, [&](const Doubt& each) {
            return std::pair(renames.currentId(each.lane), each.input);
        });
        planSuperseded<IncompleteInput>(EventKind::Incomplete, [](const IncompleteInput& each) {
            return std::pair(each.input, each.format);
        });
    }

    void planRemarks(const Renames& renames) {
        std::map<std::string, Instant> openSince;
        for (const CarriedIncident& incident : plan_.mark.incidents)
            openSince[renames.currentId(incident.lane)] = incident.openedAt;
        for (const EventKind kind : {EventKind::Ack, EventKind::Note})
            forEach<Remark>(kind, [&](Sequence sequence, const Remark& remark) {
                const auto open = openSince.find(renames.currentId(remark.lane));
                if (remark.at < horizon_ && (open == openSince.end() || remark.at < open->second))
                    drop(kind, sequence);
            });
    }

    struct OldMessage {
        Sequence sequence = 0;
        std::string id;
        std::vector<std::string> incidents;
        bool isKept = false;
    };

    /// The messages to one channel from before the horizon.
    struct OldMessages {
        struct Thread {
            /// The positions of the messages that list what the incident caused, and of its last message.
            std::vector<std::size_t> keptMessages;
            bool lastListsCaused = false;
            bool isOpen = false;
        };

        std::vector<OldMessage> messages;
        std::map<std::string, Thread> threads; ///< By incident.

        void add(Sequence sequence, const Message& message) {
            OldMessage old{sequence, message.id};
            for (const Notice& notice : message.notices) {
                Thread& thread = threads[notice.incident];
                if (!thread.keptMessages.empty() && !thread.lastListsCaused)
                    thread.keptMessages.pop_back();
                thread.keptMessages.push_back(messages.size());
                thread.lastListsCaused = !notice.caused.empty();
                thread.isOpen = notice.kind != NoticeKind::Closed;
                old.incidents.push_back(notice.incident);
            }
            messages.push_back(std::move(old));
        }

        /// Keeps the message that shows how far the channel has caught up, those not yet delivered, and those
        /// about incidents that are still open.
        void chooseKept(const std::set<std::string>& accepted, const std::set<std::string>& deferred) {
            for (OldMessage& message : messages)
                message.isKept = deferred.contains(message.id) && !accepted.contains(message.id);
            messages.back().isKept = true;
            for (const Thread& thread : std::views::values(threads))
                for (const std::size_t position : thread.keptMessages)
                    messages[position].isKept |= thread.isOpen;
            const auto lastSent = std::ranges::find_if(
                messages.rbegin(), messages.rend(), [](const auto& each) { return !each.incidents.empty(); });
            if (lastSent != messages.rend() && !accepted.contains(lastSent->id))
                lastSent->isKept = true;
            // A kept message may open other incidents too, which must not lose their closing.
            for (const OldMessage& message : messages)
                if (message.isKept)
                    for (const std::string& incident : message.incidents)
                        messages[threads[incident].keptMessages.back()].isKept = true;
        }
    };

    void planMessages() {
        std::set<std::string> accepted;
        std::set<std::string> deferred;
        std::map<std::string, Sequence> lastAttempts;
        forEach<Delivery>(EventKind::Delivery, [&](Sequence sequence, const Delivery& attempt) {
            lastAttempts[attempt.message] = sequence;
            if (attempt.accepted)
                accepted.insert(attempt.message);
            if (!attempt.deferredParts.empty())
                deferred.insert(attempt.message);
        });
        std::map<std::string, OldMessages> channels;
        std::set<std::string> kept;
        forEach<Message>(EventKind::Message, [&](Sequence sequence, const Message& message) {
            if (message.at < horizon_)
                channels[message.channel].add(sequence, message);
            else
                kept.insert(message.id);
        });
        for (OldMessages& channel : std::views::values(channels)) {
            channel.chooseKept(accepted, deferred);
            for (const OldMessage& message : channel.messages)
                if (message.isKept)
                    kept.insert(message.id);
                else
                    drop(EventKind::Message, message.sequence);
        }
        // Deliveries are removed after messages, since a message without its acceptance would be sent again.
        forEach<Delivery>(EventKind::Delivery, [&](Sequence sequence, const Delivery& attempt) {
            const bool isOutdated = !attempt.accepted && sequence != lastAttempts[attempt.message];
            if (attempt.at < horizon_ && (isOutdated || !kept.contains(attempt.message)))
                drop(EventKind::Delivery, sequence);
        });
    }

    void planApprovals() {
        std::map<std::string, std::vector<Sequence>> stages;
        forEachEntry<Approval>(EventKind::Approval,
                               [&](Sequence sequence, const Entry& entry, const Approval& approval) {
                                   stages[approval.id].push_back(sequence);
                                   bool isOver = approval.stage != Approval::Stage::Pending;
                                   if (approval.stage == Approval::Stage::Granted)
                                       isOver = approval.until < horizon_;
                                   if (isOver && entry.at < horizon_)
                                       for (const Sequence stage : std::exchange(stages[approval.id], {}))
                                           drop(EventKind::Approval, stage);
                               });
    }

    /// Drops the decisions that are over. Returns the observations that the remaining decisions rest on.
    std::set<std::string> planDecisions() {
        struct Version {
            Sequence sequence = 0;
            std::vector<Premise> premises;
            bool isOver = false; ///< The version had ended, or been replaced, by the horizon.
        };
        // A commit covers every entry before it, so none of those may be removed.
        Sequence committed = 0;
        store_.lastEvents(EventKind::Commit, 1,
                          [&](Sequence commit, std::string_view) { committed = commit; });
        std::map<std::string, std::vector<Version>> labels;
        forEachEntry<Decision>(EventKind::Decision, [&](Sequence sequence, const Entry& entry,
                                                        const Decision& decision) {
            std::vector<Version>& versions = labels[decision.label];
            if (!versions.empty())
                versions.back().isOver = entry.at < horizon_ && versions.back().sequence > committed;
            const bool endsCommitted = !versions.empty() && versions.front().sequence < committed;
            const bool isRemovable = entry.at < horizon_ && sequence > committed && !endsCommitted;
            versions.push_back({sequence, decision.premises, isRemovable && decision.hasEndedBy(horizon_)});
        });

        const auto restedOn = [&](PremiseKind kind, const std::set<std::string>& keptWhole) {
            std::set<std::string> ids;
            for (const auto& [label, versions] : labels)
                for (const Version& version : versions)
                    for (const Premise& premise : version.premises)
                        if (premise.kind == kind && (!version.isOver || keptWhole.contains(label)))
                            ids.insert(premise.id);
            return ids;
        };
        const std::set<std::string> reliedOn = restedOn(PremiseKind::Decision, {});
        for (const auto& [label, versions] : labels)
            for (const Version& version : versions)
                if (version.isOver && !reliedOn.contains(label))
                    drop(EventKind::Decision, version.sequence);
        return restedOn(PremiseKind::Observation, reliedOn);
    }

    void planObservations(std::set<std::string> used) {
        std::map<std::string, Sequence> lastOldSightings;
        forEachEntry<Sighting>(EventKind::Sighting, [&](Sequence sequence, const Entry& entry,
                                                        const Sighting& sighting) {
            if (entry.at >= horizon_)
                used.insert(sighting.observation);
            else if (const Sequence before = std::exchange(lastOldSightings[sighting.observation], sequence))
                drop(EventKind::Sighting, before);
        });
        if (!terms_.unusedEntries)
            return;
        std::map<std::string, std::vector<Sequence>> observations;
        forEachEntry<Observation>(EventKind::Observation,
                                  [&](Sequence sequence, const Entry& entry, const Observation& observation) {
                                      observations[observation.id].push_back(sequence);
                                      if (entry.at >= horizon_)
                                          used.insert(observation.id);
                                  });
        for (const auto& [id, versions] : observations) {
            if (used.contains(id))
                continue;
            for (const Sequence version : versions)
                drop(EventKind::Observation, version);
            if (lastOldSightings.contains(id))
                drop(EventKind::Sighting, lastOldSightings[id]);
        }
    }

    void planAudit() {
        ChainVerifier verifier;
        std::vector<Sequence> old;
        bool isPast = false;
        bool onlyCheckpoints = true;
        std::string checkpoint;
        forEachEntry<AuditRecord>(
            EventKind::Audit, [&](Sequence sequence, const Entry& entry, const AuditRecord& record) {
                verifier.add(entry);
                isPast = isPast || entry.at >= terms_.auditBefore;
                if (isPast)
                    return;
                old.push_back(sequence);
                onlyCheckpoints = onlyCheckpoints && record.event == AuditEvent::Checkpoint;
                checkpoint = checkpointAt(record.number, record.hash);
            });
        // Pruning a broken chain could remove the evidence that it is broken.
        if (onlyCheckpoints || !verifier.result().fault.empty())
            return;
        plan_.checkpoint = std::move(checkpoint);
        for (const Sequence sequence : old)
            drop(EventKind::Audit, sequence);
    }

    Store& store_;
    const PruneTerms& terms_;
    const Progress& progress_;
    Instant horizon_;
    StoredEventDecoder decoder_;
    PrunePlan plan_;
};

} // namespace

std::size_t Pruned::total() const {
    const auto counts = std::views::values(removed);
    return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

bool PrunePlan::mayRemove(const RunRow& run) const {
    return std::ranges::none_of(run.reports, [&](Sequence report) {
        return report > last || std::ranges::binary_search(needed, report);
    });
}

PrunePlan planPruning(Store& store, const PruneTerms& terms, const Progress& progress) {
    return PrunePlanner(store, terms, progress).plan();
}

Horizon horizonIn(Store& store) {
    std::vector<Horizon> marks{{distantPast}};
    store.eventsOfKind(EventKind::Horizon, StoredEventDecoder().into(marks));
    return *std::ranges::max_element(marks, {},
                                     [](const Horizon& each) { return std::tie(each.at, each.incidents); });
}

Problem prunedProblem(Instant asked, Instant horizon) {
    return {.code = ProblemCode::Pruned,
            .message = fmt::format("{} cannot be verified: what came before {} was pruned",
                                   formatInstant(asked), formatInstant(horizon)),
            .help = "Ask about a later instant, or open a dump that was made before the pruning."};
}

} // namespace stillgreen
