#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"

namespace stillgreen::importers {
namespace {

using json::Value;

bool isStatuspage(const Value& root) {
    return root.has("status") && root.at("status").has("indicator");
}

/// Each component is a tile. Names repeat between groups, so a tile also has the name of its group.
void readComponents(const Value& components, FoundDashboard& dashboard) {
    std::map<std::string, std::string> names;
    components.forEachItem([&](const Value& each) { names.emplace(idAt(each, "id"), each.textAt("name")); });
    names.erase("");
    components.forEachItem([&](const Value& each) {
        const std::string status = wordAt(each, "status");
        dashboard.add(
            tileOf(each.textAt("name"), names[idAt(each, "group_id")], status == "operational", status));
    });
}

void readStatuspage(const Value& root, ImportedFile& imported) {
    FoundDashboard& dashboard = imported.dashboard;
    const auto page = root.find("page");
    dashboard.isNamedByFile = page && page->has("name") && !page->textAt("name").empty();
    dashboard.name = dashboard.isNamedByFile ? page->textAt("name") : "Statuspage";
    dashboard.count(wordAt(root.at("status"), "indicator") == "none");

    // The parts of a page can disagree with its headline. Maintenance that is only planned is no trouble.
    if (const auto list = root.find("components"); list && !list->is(json::Kind::Null))
        readComponents(*list, dashboard);
    for (const auto& [key, harmless] :
         {std::pair{"incidents", "resolved postmortem"}, {"scheduled_maintenances", "scheduled completed"}})
        if (const auto list = root.find(key); list && !list->is(json::Kind::Null))
            list->forEachItem([&, fine = harmless](const Value& part) {
                dashboard.count(isOneOf(wordAt(part, "status"), fine));
            });
}

} // namespace

const Importer statuspage{"statuspage", "a status page", isStatuspage, readStatuspage};

} // namespace stillgreen::importers
