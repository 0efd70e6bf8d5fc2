#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"

#include <algorithm>

namespace stillgreen::importers {
namespace {

using json::Value;

bool isHealthchecks(const Value& root) {
    return root.has("checks") || root.has("pings") || itselfOrFirstHas(root, "n_pings");
}

// A check's uuid and URLs let anyone ping it, so nothing is read but its name, status and last ping.
void readHealthchecks(const Value& root, ImportedFile& imported) {
    if (root.has("pings"))
        root.refuse({.code = ProblemCode::NothingFound,
                     .message = "these are the pings of one check, and do not say which",
                     .help = "Give the list of checks, from /api/v3/checks/."});
    const Value checks = root.has("checks") ? root.at("checks") : root;
    imported.dashboard.name = "Healthchecks";
    const auto readCheck = [&](const Value& check) {
        const std::string status = wordAt(check, "status");
        const std::string_view name = check.textAt(check.textAt("name").empty() ? "slug" : "name");
        imported.dashboard.add(tileOf(name, "", status == "up", status));
        imported.capturedAt = std::max(imported.capturedAt, timeAt(check, "last_ping").value_or(distantPast));
    };
    if (checks.is(json::Kind::Array))
        checks.forEachItem(readCheck);
    else
        readCheck(checks);
    if (!imported.dashboard.verdict)
        refuseEmptyDashboard(root, "this Healthchecks list has no check");
}

} // namespace

const Importer healthchecks{"healthchecks", "a Healthchecks list", isHealthchecks, readHealthchecks};

} // namespace stillgreen::importers
