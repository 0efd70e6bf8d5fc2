#include "app/workspace/lane_selector.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

#include <fnmatch.h>

namespace stillgreen {
namespace {

using SettingsById = std::map<std::string, const LaneSettings*>;

bool matchesPattern(const std::string& pattern, const std::string& id) {
    return pattern == id || ::fnmatch(pattern.c_str(), id.c_str(), 0) == 0;
}

/// The settings of each lane that exists at `asOf`. A ledger's `fleet` has only settings, so the lanes that
/// have run but were never declared are added here.
Result<SettingsById> lanesAt(const Workspace& workspace, const Fleet& fleet, Instant asOf) {
    static const LaneSettings defaults;
    SettingsById lanes;
    if (const Ledger* ledger = workspace.ledger()) {
        const Renames renames = TRY(ledger->renames());
        for (const std::string& id : TRY(ledger->lanesWithRuns()))
            lanes.emplace(renames.currentId(id), &defaults);
    }
    for (const LanePointer& lane : fleet.lanes) {
        if (lane->existsAt(asOf) || (lanes.contains(lane->id()) && !lane->retiredAt(asOf)))
            lanes[lane->id()] = &lane->settingsAt(asOf);
        else
            lanes.erase(lane->id());
    }
    return lanes;
}

Result<void> requireUsed(std::string_view flag, std::string_view what, std::span<const std::string> wanted,
                         const std::set<std::string_view>& used) {
    for (const std::string& item : wanted)
        if (!used.contains(item))
            return fail({ProblemCode::UnknownLane,
                         fmt::format("no lane has the {} {}", what, inQuotes(item)),
                         {.path = std::string(flag)},
                         didYouMean(item, std::vector(used.begin(), used.end()),
                                    "`stillgreen lane list` shows the lanes.")});
    return {};
}

} // namespace

bool isLanePattern(std::string_view text) {
    return text.find_first_of("*?[") != std::string_view::npos;
}

bool LaneSelector::isFixed() const {
    return tags.empty() && owners.empty() && std::ranges::none_of(lanes, isLanePattern);
}

bool LaneSelector::matches(const std::string& id, const LaneSettings& settings) const {
    const auto matchesId = [&](const std::string& pattern) { return matchesPattern(pattern, id); };
    if (!lanes.empty() && std::ranges::none_of(lanes, matchesId))
        return false;
    if (!tags.empty() && std::ranges::find_first_of(tags, settings.tags) == tags.end())
        return false;
    return owners.empty() || std::ranges::count(owners, settings.owner) > 0;
}

Result<std::vector<std::string>> selectLanes(const Workspace& workspace, const LaneSelector& selector,
                                             Instant asOf) {
    if (selector.isFixed())
        return selector.lanes;
    const auto fleet = TRY(workspace.fleet({.from = asOf, .to = asOf, .settingsOnly = true}));
    const SettingsById lanes = TRY(lanesAt(workspace, *fleet, asOf));

    // A pattern that is also the id of a lane is escaped, so that it picks only that lane.
    LaneSelector exact = selector;
    for (std::string& pattern : exact.lanes)
        if (lanes.contains(pattern))
            for (std::size_t at = 0; (at = pattern.find_first_of("*?[\\", at)) != std::string::npos; at += 2)
                pattern.insert(at, "\\");

    std::vector<std::string> ids;
    std::set<std::string_view> tags;
    std::set<std::string_view> owners;
    for (const auto& [id, settings] : lanes) {
        tags.insert(settings->tags.begin(), settings->tags.end());
        owners.insert(settings->owner);
        if (exact.matches(id, *settings))
            ids.push_back(id);
    }
    TRY(requireUsed("--tag", "tag", selector.tags, tags));
    TRY(requireUsed("--owner", "owner", selector.owners, owners));
    for (const std::string& pattern : exact.lanes)
        if (std::ranges::none_of(lanes,
                                 [&](const auto& lane) { return matchesPattern(pattern, lane.first); }))
            return fail({ProblemCode::UnknownLane,
                         "no lane matches " + inQuotes(pattern),
                         {.path = "--lane"},
                         "`stillgreen lane list` shows the lanes."});
    if (ids.empty())
        return fail(ProblemCode::UnknownLane, "no lane matches all of these selectors",
                    "A lane must match each of --lane, --tag and --owner that is given.");
    return ids;
}

} // namespace stillgreen
