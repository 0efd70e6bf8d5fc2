#include "app/present/dashboard_words.h"

#include "app/present/phrases.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {

std::string_view agreementInWords(Agreement finding) {
    switch (finding) {
    case Agreement::FalseGreen: return "false green";
    case Agreement::FalseRed: return "false red";
    case Agreement::Unknown: return "not known";
    case Agreement::Unbacked: return "no lane";
    case Agreement::Agrees: break;
    }
    return "agrees";
}

Tone toneOf(Agreement finding) {
    switch (finding) {
    case Agreement::FalseGreen: return Tone::Bad;
    case Agreement::FalseRed: return Tone::Warning;
    case Agreement::Agrees: return Tone::Plain;
    default: return Tone::Muted;
    }
}

std::string tileLabel(const Tile& tile) {
    return tile.name + inParentheses(tile.group);
}

std::string shownBy(const Tile& tile) {
    return std::string(nameOf(tile.verdict)) + inParentheses(tile.status);
}

std::vector<std::string> stillGreenInWords(const DashboardComparison& comparison, const std::string& lane) {
    constexpr std::size_t mostTiles = 5;
    std::vector<std::string> sentences;
    for (const DashboardVerdict& verdict : comparison.dashboards) {
        if (!std::ranges::binary_search(verdict.falselyGreen, lane))
            continue;
        std::vector<std::string> tiles;
        for (const TileVerdict& each : verdict.tiles)
            if (each.finding == Agreement::FalseGreen && std::ranges::binary_search(each.lanes, lane))
                tiles.push_back(inQuotes(tileLabel(each.tile)));
        sentences.push_back(fmt::format("The dashboard {} still shows green{}.", verdict.dashboard.name,
                                        withPrefix(" on ", listed(tiles, "and", mostTiles))));
    }
    return sentences;
}

} // namespace stillgreen
