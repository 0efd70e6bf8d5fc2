#include "app/notify/open_alerts.h"

#include "app/notify/message_log.h"
#include "app/workspace/incident_reading.h"
#include "app/workspace/live_incidents.h"
#include "core/base/secrets.h"

namespace stillgreen::notify {
namespace {

/// Makes a lane unobserved until its next finished run. The lost span may also have held the lane's
/// declaration, or the end of its pause.
void addLostTrouble(const std::string& id, const Lane* lane, const Outage& lost, std::vector<Event>& events) {
    if (lane == nullptr || !lane->existsAt(lost.until)) {
        events.emplace_back(
            Declaration{id, lost.at + tick, lane != nullptr ? lane->settingsAt(lost.at) : LaneSettings()});
    } else if (const LaneVerdict verdict = judge(*lane, lost.at);
               verdict.reason == Reason::Paused && !verdict.inMaintenance) {
        events.emplace_back(Mark{EventKind::Resume, id, lost.at + tick});
    }
    events.emplace_back(Mark{EventKind::Lost, id, lost.at, lost.until});
}

} // namespace

Result<OpenAlerts> OpenAlerts::in(const Ledger& ledger, Instant now) {
    OpenAlerts alerts;
    for (const LaneIncidents& lane : TRY(readIncidents(Workspace::of(ledger), now, now, {})))
        if (needsAttention(lane))
            alerts.lanes.insert(lane.lane->id());
    for (const auto& [channel, log] : TRY(channelLogsIn(ledger)))
        alerts.notices[channel] = log.open();
    return alerts;
}

Result<std::vector<Event>> OpenAlerts::eventsFor(const Ledger& restored, const Outage& lost,
                                                 Instant seenAt) const {
    std::vector<Event> events{lost};
    if (!lanes.empty()) {
        const LedgerQuery ledgerQuery{lost.at, never, {lanes.begin(), lanes.end()}};
        const Fleet fleet = TRY(restored.read(ledgerQuery));
        for (const std::string& id : lanes) {
            const Lane* lane = fleet.lane(id);
            const bool hasRunSince =
                lane != nullptr && lane->resultsBy(never).size() > lane->resultsBy(seenAt).size();
            if (!hasRunSince)
                addLostTrouble(id, lane, lost, events);
        }
    }
    for (const auto& [channel, open] : notices) {
        if (open.empty())
            continue;
        const std::string id = "restored_" + randomHex(12);
        events.emplace_back(
            Message{.id = id, .channel = channel, .at = seenAt, .notices = open, .restored = true});
        events.emplace_back(Delivery{id, channel, seenAt, true, "told before the ledger was restored"});
    }
    return events;
}

} // namespace stillgreen::notify
