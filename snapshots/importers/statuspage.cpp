#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"

namespace stillgreen::importers {
namespace {

using json::Value;

bool isStatuspage(const Value& root) {
    return root.has("status") && root.at("status").has("indicator");
}

void readStatuspage(const Value& root, ImportedFile& imported) {
    std::string name = "Statuspage";
    if (const auto page = root.find("page"); page && page->has("name") && !page->textAt("name").empty())
        name = page->textAt("name");
    addToDashboard(imported, name, wordAt(root.at("status"), "indicator") == "none");

    // The parts of a page can disagree with its headline. Maintenance that is only planned is no trouble.
    for (const auto& [key, harmless] : {std::pair{"components", "operational"},
                                        {"incidents", "resolved postmortem"},
                                        {"scheduled_maintenances", "scheduled completed"}})
        if (const auto list = root.find(key); list && !list->is(json::Kind::Null))
            list->forEachItem([&, fine = harmless](const Value& part) {
                addToDashboard(imported, name, isOneOf(wordAt(part, "status"), fine));
            });
}

} // namespace

const Importer statuspage{"statuspage", "a status page", isStatuspage, readStatuspage};

} // namespace stillgreen::importers
