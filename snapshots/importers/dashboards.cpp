#include "snapshots/importers/dashboards.h"

#include "core/base/text.h"
#include "core/events/event_kinds.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace stillgreen::importers {
namespace {

std::size_t countNamed(const FoundDashboard& states, const FoundDashboard& names) {
    return std::ranges::count_if(std::views::keys(states.statesById),
                                 [&](const std::string& id) { return names.namesById.contains(id); });
}

/// The file that names the most monitors of `file`, or null. A file that names its own is its own page.
const ImportedFile* pageNaming(const ImportedFile& file, std::span<const ImportedFile> files) {
    if (!file.dashboard.namesById.empty())
        return &file;
    const auto named = [&](const ImportedFile& page) {
        return page.dashboard.statesById.empty() ? countNamed(file.dashboard, page.dashboard) : 0;
    };
    const auto best = std::ranges::max_element(files, {}, named);
    return named(*best) > 0 ? &*best : nullptr;
}

/// Makes tiles of the monitors in `statesById`. `page` names them, unless it is null.
void addMonitors(ImportedFile& file, const ImportedFile* page) {
    FoundDashboard& dashboard = file.dashboard;
    std::map<std::string, Tile> tiles;
    if (page == nullptr) {
        file.note("These heartbeats do not name their monitors. Give /api/status-page/SLUG too.");
    } else {
        tiles = page->dashboard.namesById;
        dashboard.name = page->dashboard.name;
        dashboard.isNamedByFile = page->dashboard.isNamedByFile;
    }
    for (const auto& [id, state] : dashboard.statesById) {
        Tile& tile = tiles.try_emplace(id, state).first->second;
        tile.verdict = state.verdict;
        tile.status = state.status;
    }
    for (Tile& tile : std::views::values(tiles))
        dashboard.add(std::move(tile));
}

Result<void> nameMonitors(std::span<ImportedFile> files) {
    std::set<const ImportedFile*> usedPages;
    for (ImportedFile& file : files)
        if (!file.dashboard.statesById.empty())
            addMonitors(file, *usedPages.insert(pageNaming(file, files)).first);
    for (const ImportedFile& file : files)
        if (!file.dashboard.namesById.empty() && !usedPages.contains(&file))
            return fail({ProblemCode::NothingFound,
                         "this Uptime Kuma page names its monitors, but does not say how they are",
                         {.file = file.reading.file},
                         "Give /api/status-page/heartbeat/SLUG too."});
    return {};
}

bool sharesTile(const FoundDashboard& one, const FoundDashboard& other) {
    std::set<std::pair<std::string_view, std::string_view>> tiles;
    for (const Tile& tile : one.tiles)
        tiles.emplace(tile.name, tile.group);
    return std::ranges::any_of(other.tiles, [&](const Tile& tile) {
        return tiles.contains({tile.name, tile.group});
    });
}

/// Gives names to the dashboards whose files have none.
class DashboardNamer {
public:
    /// Files of one system are observations of one dashboard if they share a tile. Otherwise the later one
    /// is named after its file, so that it does not hide the other.
    std::string nameOf(ImportedFile& file) {
        const FoundDashboard& dashboard = file.dashboard;
        if (dashboard.isNamedByFile)
            return dashboard.name;
        const std::string& chosen = file.options().dashboardName;
        if (!chosen.empty() && asciiLower(chosen) != asciiLower(dashboard.name))
            return chosen;
        if (dashboard.tiles.empty())
            return dashboard.name;
        auto& named = bySystem_[dashboard.name];
        for (auto& [name, last] : named) {
            if (sharesTile(last->dashboard, dashboard)) {
                file.note(
                    fmt::format("This is taken for a newer look at the dashboard in {}. If it is another, "
                                "import it alone with --dashboard-name.",
                                last->reading.file));
                last = &file;
                return name;
            }
        }
        const std::string_view path = file.reading.file;
        std::string name = dashboard.name;
        if (!named.empty())
            name += fmt::format(" ({})", path.substr(path.rfind('/') + 1));
        return named.emplace_back(name, &file).first;
    }

private:
    std::map<std::string, std::vector<std::pair<std::string, const ImportedFile*>>> bySystem_;
};

} // namespace

Result<void> addDashboardEvents(std::span<ImportedFile> files) {
    TRY(nameMonitors(files));
    DashboardNamer namer;
    for (ImportedFile& file : files) {
        if (!file.dashboard.verdict)
            continue;
        const Duration validFor = file.options().validFor.value_or(dashboardValidity);
        const Dashboard dashboard{.name = namer.nameOf(file),
                                  .verdict = *file.dashboard.verdict,
                                  .observedAt = file.capturedAt,
                                  .validity = {file.capturedAt + validFor},
                                  .tiles = Tiles(file.dashboard.tiles)};
        if (const Result<void> plausible = requirePlausible(dashboard, file.options().now); !plausible)
            return fail(inFile(plausible.error(), file.reading.file));
        file.events.emplace_back(dashboard);
    }
    return {};
}

} // namespace stillgreen::importers
