#include "app/notify/dashboard_alerts.h"

#include "app/present/dashboard_words.h"
#include "app/present/lane_words.h"
#include "app/workspace/dashboard_reading.h"
#include "core/base/secrets.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace stillgreen::notify {
namespace {

/// When the dashboard's false green began. Only the lanes that it is wrong about now are looked into.
Result<Instant> onsetOf(const DashboardVerdict& verdict, const Workspace& workspace, Instant now) {
    const History history =
        TRY(readDashboardHistory(workspace, {now - dashboardReach, now, verdict.falselyGreen})).history;
    const auto own = std::ranges::find(history.dashboards, verdict.dashboard.name, &DashboardHistory::name);
    if (own == history.dashboards.end() || own->falseGreen.empty() || !own->falseGreen.back().ongoing)
        return now;
    return own->falseGreen.back().span.from;
}

std::string describeFalseGreen(const DashboardVerdict& verdict) {
    constexpr std::size_t mostTiles = 10;
    if (verdict.coversEveryLane)
        return fmt::format("In trouble under it: {}.", listed(verdict.falselyGreen));
    std::vector<std::string> lines;
    for (const TileVerdict& each : verdict.tiles)
        if (each.finding == Agreement::FalseGreen && each.reason)
            lines.push_back(fmt::format("The tile {} is green, but {} {}.", inQuotes(tileLabel(each.tile)),
                                        each.lane, lanePredicate(*each.reason)));
    if (const std::size_t count = lines.size(); count > mostTiles) {
        lines.resize(mostTiles);
        lines.push_back(fmt::format("And {} more.", count - mostTiles));
    }
    return fmt::to_string(fmt::join(lines, "\n"));
}

} // namespace

DashboardComparison compareDashboards(const Fleet& fleet, const LiveIncidents& incidents, Instant now) {
    const std::vector<const Dashboard*> dashboards = fleet.dashboardsAt(now);
    if (dashboards.empty())
        return {};
    DashboardJudge dashboardJudge;
    for (const LiveIncidents::Entry& lane : std::views::values(incidents.lanes()))
        if (lane.compared)
            dashboardJudge.setLane(*lane.compared);
    dashboardJudge.compare(dashboards, now);
    return dashboardJudge.comparison();
}

Result<std::vector<Alert>> dashboardAlerts(const Workspace& workspace, const LiveIncidents& incidents,
                                           std::span<const Alert> earlier, std::span<const Notice> announced,
                                           Instant now) {
    // No lane has an empty id, so this reads only the events that belong to no lane.
    const Fleet fleet = TRY(workspace.ledger()->read({now, now, {""}}));
    std::vector<Alert> alerts;
    for (const DashboardVerdict& verdict : compareDashboards(fleet, incidents, now).dashboards) {
        if (verdict.finding != Agreement::FalseGreen)
            continue;
        Alert alert{.topic = Topic::Dashboard,
                    .subject = verdict.dashboard.name,
                    .reason = std::string(nameOf(Agreement::FalseGreen)),
                    .description = describeFalseGreen(verdict)};
        const auto known = std::ranges::find(earlier, alert.subject, &Alert::subject);
        const auto told = std::ranges::find_if(announced, [&](const Notice& notice) {
            return notice.topic == Topic::Dashboard && notice.subject == alert.subject;
        });
        if (known != earlier.end())
            alert.openedAt = known->openedAt;
        else if (told != announced.end())
            alert.openedAt = told->openedAt;
        else
            alert.openedAt = TRY(onsetOf(verdict, workspace, now));
        alert.reasonAt = alert.openedAt;
        alert.id = "dashboard-" + sha256(alert.subject + '\n' + formatInstant(alert.openedAt)).substr(0, 12);
        alerts.push_back(std::move(alert));
    }
    return alerts;
}

} // namespace stillgreen::notify
