#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"

#include <algorithm>

namespace stillgreen::importers {
namespace {

using json::Value;

bool isGatus(const Value& root) {
    return itselfOrFirstHas(root, "key") && itselfOrFirstHas(root, "results");
}

void readGatus(const Value& root, ImportedFile& imported) {
    imported.dashboard.name = "Gatus";
    bool hasResult = false;
    const auto readEndpoint = [&](const Value& endpoint) {
        std::optional<bool> healthy;
        Instant newest = distantPast;
        // The results are oldest first, and may have no time.
        if (const auto results = endpoint.find("results"); results && !results->is(json::Kind::Null))
            results->forEachItem([&](const Value& result) {
                const Instant at = timeAt(result, "timestamp").value_or(newest);
                if (at >= newest)
                    healthy = result.flagAt("success");
                newest = std::max(newest, at);
                hasResult = true;
            });
        const std::string_view name = endpoint.textAt(endpoint.textAt("name").empty() ? "key" : "name");
        imported.dashboard.add(
            tileOf(name, endpoint.textAt("group"), healthy.value_or(false), healthy ? "" : "no result"));
        imported.capturedAt = std::max(imported.capturedAt, newest);
    };
    if (root.is(json::Kind::Array))
        root.forEachItem(readEndpoint);
    else
        readEndpoint(root);
    if (!hasResult)
        refuseEmptyDashboard(root, "no endpoint in this Gatus list has a result");
}

} // namespace

const Importer gatus{"gatus", "a Gatus list", isGatus, readGatus};

} // namespace stillgreen::importers
