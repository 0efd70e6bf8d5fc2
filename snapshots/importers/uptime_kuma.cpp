#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"

// An Uptime Kuma status page is two answers. /api/status-page/SLUG names the page and its monitors, and
// /api/status-page/heartbeat/SLUG has their newest heartbeats.
namespace stillgreen::importers {
namespace {

using json::Value;

bool isUptimeKuma(const Value& root) {
    return root.has("heartbeatList") || root.has("publicGroupList");
}

/// The word for a heartbeat's status. A pending monitor has failed, and has retries left.
std::string_view heartbeatInWords(std::int64_t status) {
    switch (status) {
    case 0: return "down";
    case 1: return "up";
    case 2: return "pending";
    case 3: return "maintenance";
    default: return "unknown status";
    }
}

void readKumaPage(const Value& root, FoundDashboard& dashboard) {
    if (const auto config = root.find("config"); config && !config->textAt("title").empty()) {
        dashboard.name = config->textAt("title");
        dashboard.isNamedByFile = true;
    }
    root.at("publicGroupList").forEachItem([&](const Value& group) {
        group.at("monitorList").forEachItem([&](const Value& monitor) {
            dashboard.namesById.emplace(
                idAt(monitor, "id"),
                tileOf(monitor.textAt("name"), group.textAt("name"), false, "no heartbeat"));
        });
    });
    if (dashboard.namesById.empty())
        refuseEmptyDashboard(root, "this Uptime Kuma page has no monitor");
}

void readKumaHeartbeats(const Value& root, FoundDashboard& dashboard) {
    bool hasHeartbeat = false;
    root.at("heartbeatList").forEachMember([&](std::string_view id, const Value& heartbeats) {
        // Heartbeats are oldest first, and the page shows the last.
        std::string_view status = "no heartbeat";
        heartbeats.forEachItem([&](const Value& heartbeat) {
            status = heartbeatInWords(heartbeat.at("status").integer());
            hasHeartbeat = true;
        });
        dashboard.statesById[std::string(id)] =
            tileOf("monitor " + std::string(id), "", status == "up", status);
        dashboard.count(status == "up");
    });
    if (!hasHeartbeat)
        refuseEmptyDashboard(root, "no monitor of this Uptime Kuma page has a heartbeat");
}

void readUptimeKuma(const Value& root, ImportedFile& imported) {
    if (imported.dashboard.name.empty())
        imported.dashboard.name = "Uptime Kuma";
    if (root.has("publicGroupList"))
        readKumaPage(root, imported.dashboard);
    if (root.has("heartbeatList"))
        readKumaHeartbeats(root, imported.dashboard);
}

} // namespace

const Importer uptimeKuma{"uptime-kuma", "an Uptime Kuma status page", isUptimeKuma, readUptimeKuma};

} // namespace stillgreen::importers
