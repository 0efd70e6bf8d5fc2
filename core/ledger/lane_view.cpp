#include "core/ledger/lane_view.h"

#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/ledger/decoder.h"
#include "core/reconcile/lane.h"

#include <fmt/format.h>

#include <algorithm>

#include <fnmatch.h>

namespace stillgreen {
namespace {

/// No id that begins with this is inside a scope, so a mask cannot be taken for a lane.
constexpr std::string_view maskPrefix = "(hidden ";
constexpr std::string_view unnumberedMask = "(hidden lane)";

/// The kinds of event that a view is made from.
constexpr std::array kindsOfView{EventKind::Lane, EventKind::Set, EventKind::Rename, EventKind::Doubt,
                                 EventKind::Incomplete};

std::span<const std::string> needsIn(const Event& event) {
    if (const auto* declaration = std::get_if<Declaration>(&event))
        return declaration->settings.needs;
    if (const auto* overlay = std::get_if<Overlay>(&event))
        return overlay->settings->values.needs;
    return {};
}

/// The lanes that an event names as needed by its own lane, or as its source.
std::vector<std::string> upstreamIn(const Event& event) {
    const std::span<const std::string> needs = needsIn(event);
    std::vector<std::string> ids(needs.begin(), needs.end());
    if (const auto* declaration = std::get_if<Declaration>(&event);
        declaration != nullptr && !declaration->source.empty())
        ids.push_back(declaration->source);
    if (const auto* doubt = std::get_if<Doubt>(&event); doubt != nullptr && isSourceLane(doubt->input))
        ids.push_back(doubt->input);
    return ids;
}

/// `starts`, and all that can be reached from them along `edges`.
std::set<std::string> closureOf(std::set<std::string> starts,
                                const std::map<std::string, std::set<std::string>>& edges) {
    for (std::vector pending(starts.begin(), starts.end()); !pending.empty();) {
        const auto found = edges.find(pending.back());
        pending.pop_back();
        if (found == edges.end())
            continue;
        for (const std::string& next : found->second)
            if (starts.insert(next).second)
                pending.push_back(next);
    }
    return starts;
}

} // namespace

LaneView::LaneView(Store& whole, LaneScope scope) : scope_(std::move(scope)) {
    std::map<Sequence, Event> events;
    std::vector<Event> renames;
    StoredEventDecoder decoder;
    for (const EventKind kind : kindsOfView)
        whole.eventsOfKind(kind, [&](Sequence sequence, std::string_view body) {
            if (kind == EventKind::Rename)
                renames.push_back(decoder.decode(sequence, body));
            else
                events.emplace(sequence, decoder.decode(sequence, body));
        });
    renames_ = Renames::among(renames);
    for (const Event& event : renames)
        if (const auto& rename = std::get<Rename>(event); matchesPattern(rename.from))
            lost_.insert(renames_.currentId(rename.from));
    sortLanes(events);
    numberMasks(events);
    followNeeds(events);
}

std::string LaneView::revisionOf(Store& whole) {
    std::string revision;
    const auto add = [&](Sequence sequence, std::string_view body) {
        revision += fmt::format("{} {}\n", sequence, body);
    };
    for (const EventKind kind : kindsOfView)
        whole.lastEvents(kind, 1, add);
    // Pruning stores a horizon and restoring an outage, and nothing else removes events.
    whole.lastEvents(EventKind::Horizon, 1, add);
    whole.lastEvents(EventKind::Outage, 1, add);
    return revision;
}

bool LaneView::matchesPattern(const std::string& id) const {
    // `fnmatch` would stop reading the id at a zero byte.
    const bool isPlainText = id.find('\0') == std::string::npos;
    return std::ranges::any_of(scope_.lanes, [&](const std::string& pattern) {
        return pattern == id || (isPlainText && ::fnmatch(pattern.c_str(), id.c_str(), 0) == 0);
    });
}

bool LaneView::has(std::string_view id) const {
    const std::string given(id);
    const std::string& current = renames_.currentId(given);
    if (given.starts_with(maskPrefix) || current.starts_with(maskPrefix))
        return false;
    return tagged_.contains(current) || admitted_.contains(given) || matchesPattern(current);
}

/// Works out which lanes are inside by their tags, and which were once.
void LaneView::sortLanes(const std::map<Sequence, Event>& events) {
    std::map<std::string, std::pair<std::vector<Declaration>, std::vector<Overlay>>> lanes;
    for (const auto& [sequence, event] : events) {
        if (const auto* declaration = std::get_if<Declaration>(&event))
            lanes[renames_.currentId(declaration->lane)].first.push_back(*declaration);
        else if (const auto* overlay = std::get_if<Overlay>(&event))
            lanes[renames_.currentId(overlay->lane)].second.push_back(*overlay);
    }
    const auto hasTag = [&](const Declaration& each) {
        return std::ranges::find_first_of(scope_.tags, each.settings.tags) != scope_.tags.end();
    };
    for (auto& [id, own] : lanes) {
        const std::vector<Declaration> history =
            settingsOverTime(std::move(own.first), std::move(own.second));
        if (hasTag(history.back()))
            tagged_.insert(id);
        if (std::ranges::any_of(history, hasTag))
            lost_.insert(id);
        if (has(id))
            withSettings_.insert(id);
    }
    std::erase_if(lost_, [&](const std::string& id) { return has(id); });
}

void LaneView::numberMasks(const std::map<Sequence, Event>& events) {
    const auto number = [](Masks& masks, const std::string& name, std::string_view what) {
        masks.try_emplace(name, fmt::format("{}{} {})", maskPrefix, what, masks.size() + 1));
    };
    for (const auto& [sequence, event] : events) {
        if (const auto* incomplete = std::get_if<IncompleteInput>(&event)) {
            number(inputMasks_, incomplete->input, "input");
            continue;
        }
        const std::string lane(laneOf(event));
        for (const std::string& id : has(lane) ? upstreamIn(event) : std::vector<std::string>()) {
            if (has(id))
                continue;
            number(laneMasks_, id, "lane");
            namingHidden_.insert(renames_.currentId(lane));
        }
    }
}

/// Works out which lanes lie upstream and downstream of the masked ones.
void LaneView::followNeeds(const std::map<Sequence, Event>& events) {
    Graph upstream;
    Graph readers;
    for (const auto& [sequence, event] : events) {
        const std::string lane(laneOf(event));
        for (const std::string& id : upstreamIn(event))
            upstream[renames_.currentId(lane)].insert(renames_.currentId(id));
        for (const std::string& id : needsIn(event))
            readers[renames_.currentId(id)].insert(renames_.currentId(lane));
    }
    std::set<std::string> masked;
    for (const auto& [id, mask] : laneMasks_)
        masked.insert(renames_.currentId(id));
    behindMasks_ = closureOf(masked, upstream);
    downstreamOfHidden_ = closureOf(masked, readers);

    const auto leadsOutside = [&](const std::string& id) {
        return downstreamOfHidden_.contains(renames_.currentId(id));
    };
    for (const auto& [sequence, event] : events)
        if (const auto* overlay = std::get_if<Overlay>(&event);
            overlay != nullptr && std::ranges::any_of(needsIn(event), leadsOutside))
            overlaidWithHidden_.insert(renames_.currentId(overlay->lane));
}

bool LaneView::restsOnHiddenInput(const Declaration& shown) const {
    return overlaidWithHidden_.contains(renames_.currentId(shown.lane)) ||
           std::ranges::any_of(shown.settings.needs, [&](const std::string& id) {
               return !has(id) || downstreamOfHidden_.contains(renames_.currentId(id));
           });
}

std::vector<Rename> LaneView::unmaskings() const {
    std::vector<Rename> renames;
    for (const auto& [id, mask] : laneMasks_)
        renames.push_back({mask, renames_.currentId(id), never});
    return renames;
}

bool LaneView::show(Event& event) const {
    const Visibility visibility = rulesOf(kindOf(event)).visibility;
    if (visibility == Visibility::None)
        return false;
    const auto* rename = std::get_if<Rename>(&event);
    if (visibility != Visibility::Shared && !has(rename != nullptr ? rename->to : laneOf(event)))
        return false;
    maskNames(event);
    return true;
}

void LaneView::maskLane(std::string& id) const {
    if (id.empty() || has(id))
        return;
    const auto found = laneMasks_.find(id);
    id = found != laneMasks_.end() ? std::string_view(found->second) : unnumberedMask;
}

void LaneView::maskNames(Event& event) const {
    const auto maskAll = [&](std::vector<std::string>& ids) {
        for (std::string& id : ids)
            maskLane(id);
    };
    const auto ofDeclaration = [&](Declaration& declaration) {
        maskAll(declaration.settings.needs);
        maskLane(declaration.source);
    };
    const auto ofOverlay = [&](Overlay& overlay) {
        if (overlay.settings->values.needs.empty())
            return;
        SettingsPatch patch = *overlay.settings;
        maskAll(patch.values.needs);
        overlay.settings = std::make_shared<const SettingsPatch>(std::move(patch));
    };
    const auto ofMark = [&](Mark& mark) {
        if (!isSourceLane(mark.source) || has(mark.source))
            return;
        // An id that is made from the mark's content must not change, since an undo may name it.
        mark.id = idOf(mark);
        maskLane(mark.source);
    };
    const auto ofDoubt = [&](Doubt& doubt) {
        if (isSourceLane(doubt.input))
            maskLane(doubt.input);
    };
    const auto ofIncomplete = [&](IncompleteInput& incomplete) {
        const auto found = inputMasks_.find(incomplete.input);
        incomplete.input = found != inputMasks_.end() ? found->second : fmt::format("{}input)", maskPrefix);
        incomplete.cause = "An input that may be about any lane is incomplete";
        // With no lanes at all, an import would take any file for a corrected copy of this input.
        incomplete.lanes = {std::string(unnumberedMask)};
        incomplete.through.reset();
    };
    const auto ofHorizon = [&](Horizon& horizon) {
        std::erase_if(horizon.incidents, [&](const CarriedIncident& each) { return !has(each.lane); });
        for (CarriedIncident& incident : horizon.incidents)
            if (!has(incident.causedBy))
                incident.causedBy.clear();
        horizon.decisionsBefore.reset();
    };
    std::visit(Overloaded{ofDeclaration, ofOverlay, ofMark, ofDoubt, ofIncomplete, ofHorizon,
                          [](auto& /*names no other lane*/) {}},
               event);
}

} // namespace stillgreen
