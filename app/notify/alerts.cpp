#include "app/notify/alerts.h"

#include "app/decisions/guarding.h"
#include "app/decisions/staleness.h"
#include "app/decisions/words.h"
#include "app/notify/dashboard_alerts.h"
#include "app/present/phrases.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::notify {
namespace {

std::string linesOf(std::span<const std::string> causes) {
    constexpr std::size_t mostCauses = 5;
    return fmt::to_string(fmt::join(causes.first(std::min(causes.size(), mostCauses)), "\n"));
}

/// The state of each host that some lane is missing from.
std::map<std::string_view, HostState> suspectHosts(const LiveIncidents& incidents, Instant now) {
    std::map<std::string_view, HostState> hosts;
    for (const auto& [id, lane] : incidents.lanes())
        for (const HostSign& sign : lane.hostSigns)
            if (sign.isMissing)
                hosts.try_emplace(sign.host);
    for (const auto& [id, lane] : incidents.lanes())
        for (const HostSign& sign : lane.hostSigns)
            if (const auto host = hosts.find(sign.host); host != hosts.end())
                host->second.add(sign, now);
    return hosts;
}

/// Sets the alert's host to the silent host with the most missing lanes, among those that this lane is
/// missing from.
void addHost(Alert& alert, std::span<const HostSign> signs,
             const std::map<std::string_view, HostState>& hosts) {
    for (const HostSign& sign : signs) {
        if (!sign.isMissing)
            continue;
        const HostState& host = hosts.at(sign.host);
        alert.hostKnownAt = std::max(alert.hostKnownAt, host.othersMissingBy(sign, alert.openedAt));
        if (host.isSilent() && (!alert.host || alert.host->missingLanes < host.missingLanes()))
            alert.host = {sign.host, host.heardAt(), host.missingLanes()};
    }
}

Alert alertOf(const DecisionAlert& stale, Instant began, const Times& times) {
    return {.topic = Topic::Decision,
            .subject = stale.decision.label,
            .id = stale.decision.id,
            .openedAt = began,
            .reason = "stale",
            .reasonAt = began,
            .description = linesOf(causesInWords(stale.status.causes, times)) + '\n' + adviceInWords(stale)};
}

Alert alertOf(const Approval& request, Instant askedAt) {
    return {.topic = Topic::Approval,
            .subject = request.id,
            .id = request.id,
            .openedAt = askedAt,
            .reason = "waiting",
            .reasonAt = askedAt,
            .description =
                fmt::format("It would run: {}{}\n{}\nTo allow it once: stillgreen approve {}",
                            shortened(request.action, 300), withPrefix("\nAsked by ", request.askedBy),
                            linesOf(request.causes), request.id)};
}

} // namespace

std::vector<Alert> laneAlerts(const LiveIncidents& incidents, Instant now) {
    const std::map<std::string_view, HostState> hosts = suspectHosts(incidents, now);
    std::vector<Alert> alerts;
    for (const auto& [id, lane] : incidents.lanes()) {
        for (const Incident& incident : lane.incidents) {
            alerts.push_back(Alert::of(lane, incident, now));
            if (incident.isOpen())
                addHost(alerts.back(), lane.hostSigns, hosts);
        }
    }
    return alerts;
}

Result<std::vector<Alert>> decisionAlerts(const Workspace& workspace, const Settings& settings,
                                          std::span<const Alert> earlier, Instant now) {
    std::vector<Alert> alerts;
    if (settings.isRouted(Topic::Decision)) {
        const CheckOptions options{
            .now = now, .zone = settings.zone, .offline = true, .keepsLastChange = true};
        const Staleness staleness = TRY(stalenessOf(workspace, options));
        for (const DecisionAlert& each : staleness.alerts) {
            if (!isStale(each.status.state))
                continue;
            const auto known = std::ranges::find(earlier, each.decision.id, &Alert::id);
            const Instant began =
                known != earlier.end() ? known->openedAt : std::min(now, each.beganAt().value_or(now));
            alerts.push_back(alertOf(each, began, {now, settings.zone}));
        }
    }
    if (settings.isRouted(Topic::Approval)) {
        const Approvals approvals = TRY(pendingApprovals(workspace));
        for (const Entry& entry : approvals.pending)
            alerts.push_back(alertOf(*entry.as<Approval>(), entry.at));
    }
    return alerts;
}

Result<MessageContext> contextOf(const Ledger& ledger, const LiveIncidents& incidents, const Times& times) {
    AssessmentSummary summary;
    for (const auto& [id, lane] : incidents.lanes())
        if (lane.verdict)
            summary.tally(id, *lane.verdict, false, 1);
    // No lane has an empty id, so this reads only the events that belong to no lane.
    const Fleet fleet = TRY(ledger.read({times.asOf, times.asOf, {""}}));
    summary.conclude(fleet, times.asOf, nullptr);
    return MessageContext{times, summary.standing, compareDashboards(fleet, incidents, times.asOf)};
}

} // namespace stillgreen::notify
