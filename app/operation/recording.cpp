#include "app/operation/recording.h"

#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/json/array.h"
#include "core/reconcile/pauses.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen {
namespace {

std::string sentenceFor(const Declaration& declaration) {
    const Schedule& schedule = declaration.settings.schedule;
    const Instant first = schedule.after(declaration.at, declaration.at);
    std::string sentence = fmt::format("Declared {}: {}.", declaration.lane, scheduleInWords(schedule));
    if (first < never)
        sentence += " Next due " + Times{first, schedule.zone()}.full(first) + ".";
    return sentence;
}

std::string sentenceFor(const Overlay& overlay) {
    const auto namesIn = [](const SettingsPatch::Keys& keys) {
        return listed(std::vector(keys.begin(), keys.end()));
    };
    const SettingsPatch& patch = *overlay.settings;
    const std::vector changes{withPrefix("set ", namesIn(patch.given)),
                              withPrefix("unset ", namesIn(patch.withdrawn))};
    return fmt::format("Changed {}: {}.", overlay.lane, joinedParts(changes, "; "));
}

std::string sentenceFor(const Mark& mark) {
    constexpr auto verbs = nameList("Paused", "Resumed", "Retired", "Looked at");
    const std::string subject = mark.host.empty() ? mark.lane : "the host " + mark.host + " of " + mark.lane;
    std::string when = mark.from ? "from " + formatInstant(*mark.from) : "at " + formatInstant(mark.at);
    if (mark.until < never)
        when += ", until " + formatInstant(mark.until);
    return fmt::format("{} {} {}.", verbs.at(static_cast<std::size_t>(mark.kind)), subject, when);
}

std::string sentenceFor(const Run& run) {
    return fmt::format("Recorded a run of {}: {} at {}.", run.lane,
                       run.endedAt ? outcomeInWords(run.outcome) : "started", formatInstant(instantOf(run)));
}

std::string sentenceFor(const Dashboard& dashboard) {
    return fmt::format("Recorded that the dashboard {} said {} at {}, valid until {}.", dashboard.name,
                       nameOf(dashboard.verdict), formatInstant(dashboard.observedAt),
                       formatInstant(dashboard.validity.until));
}

std::string sentenceFor(const Rename& rename) {
    return fmt::format("Renamed {0} to {1}. It keeps its history and its ping URL, and a job that still "
                       "reports as {0} counts for it.",
                       rename.from, rename.to);
}

std::string sentenceFor(const auto& /*other*/) {
    return "Recorded.";
}

StoredEvent describeStored(const Event& event, const Appended& appended) {
    if (appended.stored == 0)
        return {event, false, "Nothing changed: the ledger has that already."};
    return {event, true, std::visit([](const auto& each) { return sentenceFor(each); }, event)};
}

/// Refuses to retire a host that the lane's settings list, since runs would still be expected from it.
Result<void> requireUnlistedHost(const Ledger& ledger, const Mark& mark) {
    const Fleet fleet =
        TRY(ledger.read({.from = mark.at, .to = mark.at, .lanes = {mark.lane}, .settingsOnly = true}));
    const Lane* lane = fleet.lane(mark.lane);
    if (lane == nullptr || std::ranges::count(lane->settingsAt(mark.at).hosts.names, mark.host) == 0)
        return {};
    return fail(ProblemCode::Usage,
                fmt::format("the lane {} lists {} among its hosts", inQuotes(mark.lane), inQuotes(mark.host)),
                "Take it out of that list, with `lane set --hosts` or in its lanes file.");
}

Result<void> requireLanes(const Ledger& ledger, std::vector<std::string> ids, Instant now,
                          std::string_view flag = {}) {
    if (ids.empty())
        return {};
    const auto fleet = Workspace::of(ledger).fleet({now, now, std::move(ids)});
    if (fleet)
        return {};
    return fail(flag.empty() ? fleet.error() : atPath(fleet.error(), flag));
}

/// The ledger locates a problem of settings as a path in a lanes file. This points it at the flag instead.
Problem placedAtFlag(Problem problem) {
    if (problem.where.path.ends_with(".needs"))
        problem.where.path = "--needs";
    if (isOneOf(problem.where.path, "holidays maintenance"))
        problem.where.path.insert(0, "--");
    return problem;
}

/// Refuses an overlay of the schedule or the windows after which no due time would be watched.
Result<void> requireWatchedDueTimes(const Ledger& ledger, const std::vector<Event>& events) {
    std::vector<const Overlay*> overlays;
    LedgerQuery query{.settingsOnly = true};
    for (const Event& event : events) {
        const auto* overlay = std::get_if<Overlay>(&event);
        if (overlay == nullptr || !overlay->settings->changesDueTimes())
            continue;
        overlays.push_back(overlay);
        query.lanes.push_back(overlay->lane);
    }
    if (overlays.empty())
        return {};
    const Fleet fleet = TRY(ledger.read(query));
    for (const Overlay* overlay : overlays) {
        const Lane* lane = fleet.lane(overlay->lane);
        LaneEvents after;
        if (lane != nullptr)
            after = {.declarations = {lane->declarations().begin(), lane->declarations().end()},
                     .overlays = {lane->overlays().begin(), lane->overlays().end()}};
        after.overlays.push_back(*overlay);
        after.holidays = fleet.holidays;
        const Lane changed(overlay->lane, std::move(after));
        if (Result<void> watched = requireUnexcusedDueTime(changed.settingsAt(overlay->at), overlay->at);
            !watched) {
            watched.error().message.insert(0, fmt::format("for the lane {}, ", inQuotes(overlay->lane)));
            return fail(placedAtFlag(watched.error()));
        }
    }
    return {};
}

/// Stores `event` and `further` in one transaction, and describes `event`.
Result<StoredEvent> store(const Ledger& ledger, const Event& event, std::vector<Event> further, Instant now) {
    further.push_back(event);
    const Appended appended = TRY(ledger.append(std::move(further), now).map_error(placedAtFlag));
    StoredEvent recorded = describeStored(event, appended);
    if (!appended.undeclaredLanes.empty())
        recorded.hint = undeclaredLaneHint(appended.undeclaredLanes.front());
    return recorded;
}

/// The settings that the lane had, and that `declaration` resets to their defaults without naming them.
std::vector<std::string> droppedBy(const Declaration& declaration, const Lane& lane) {
    const WrittenSettings had = WrittenSettings::of(lane.settingsAt(declaration.at));
    const SettingsPatch::Keys wereSet = differencesBetween(had, {});
    std::vector<std::string> dropped;
    for (const std::string& key : differencesBetween(had, WrittenSettings::of(declaration.settings)))
        if (wereSet.contains(key) && std::ranges::count(declaration.chosen, key) == 0)
            dropped.push_back(key);
    return dropped;
}

} // namespace

Result<StoredEvent> recordEvent(const Ledger& ledger, const Event& event, Instant now) {
    if (std::holds_alternative<Mark>(event) || std::holds_alternative<Overlay>(event))
        return TRY(recordEvents(ledger, {event}, now)).front();
    return store(ledger, event, {}, now);
}

Result<std::vector<StoredEvent>> recordEvents(const Ledger& ledger, const std::vector<Event>& events,
                                              Instant now) {
    std::vector<std::string> ids;
    std::set<std::string> needed;
    for (const Event& event : events) {
        ids.emplace_back(laneOf(event));
        if (const auto* mark = std::get_if<Mark>(&event); mark != nullptr && !mark->host.empty())
            TRY(requireUnlistedHost(ledger, *mark));
        if (const auto* overlay = std::get_if<Overlay>(&event))
            needed.insert(overlay->settings->values.needs.begin(), overlay->settings->values.needs.end());
    }
    TRY(requireLanes(ledger, std::move(ids), now));
    TRY(requireLanes(ledger, {needed.begin(), needed.end()}, now, "--needs"));
    TRY(requireWatchedDueTimes(ledger, events));
    const Appended appended = TRY(ledger.append(events, now).map_error(placedAtFlag));
    return transformed(events, [&](const Event& event) { return describeStored(event, appended); });
}

Result<void> retireIfPresent(const Ledger& ledger, const std::vector<std::string>& lanes, Instant now) {
    const Fleet fleet = TRY(emptyIfAbsent(ledger.read({now, now, lanes})));
    std::vector<Event> marks;
    for (const std::string& id : lanes)
        if (const Lane* lane = fleet.lane(id); lane != nullptr && lane->existsAt(now))
            marks.emplace_back(Mark{EventKind::Retire, lane->id(), now});
    if (!marks.empty())
        TRY(recordEvents(ledger, marks, now));
    return {};
}

Result<StoredEvent> renameLane(const Ledger& ledger, Rename rename, Instant now) {
    const auto fleet = TRY(Workspace::of(ledger).fleet({now, now, {rename.from}}));
    const Lane& lane = *fleet->lane(rename.from);
    rename.from = lane.id();
    if (rename.to == lane.id())
        return describeStored(rename, {});
    if (!lane.isAmong({rename.to}) && !TRY(ledger.laneIds(std::array{rename.to})).empty())
        return fail(ProblemCode::DuplicateId,
                    fmt::format("another lane has, or once had, the id {}", inQuotes(rename.to)),
                    "Choose another.");
    return store(ledger, rename, {}, now);
}

Result<StoredEvent> declareLane(const Ledger& ledger, Declaration declaration, Instant now) {
    std::vector<std::string> needed = declaration.settings.needs;
    std::erase(needed, declaration.lane);
    TRY(requireLanes(ledger, std::move(needed), now, "--needs"));
    const Fleet fleet = TRY(emptyIfAbsent(ledger.read({now, now, {declaration.lane}})));
    fleet.holidays.giveTo(declaration.settings.schedule, declaration.at);
    TRY(requireUnexcusedDueTime(declaration.settings, declaration.at).map_error(placedAtFlag));
    const Lane* lane = fleet.lane(declaration.lane);
    if (lane == nullptr)
        return store(ledger, declaration, {}, now);
    if (lane->id() != declaration.lane)
        return fail(
            ProblemCode::DuplicateId,
            fmt::format("the lane {} is now called {}", inQuotes(declaration.lane), inQuotes(lane->id())),
            "Its old id stays its own. Give the new one, or choose another.");

    std::vector<Event> further;
    if (SettingsPatch::Keys overlaid = lane->overlayAt(declaration.at).given; !overlaid.empty())
        further.emplace_back(
            Overlay{declaration.lane, declaration.at,
                    std::make_shared<const SettingsPatch>(SettingsPatch{.withdrawn = std::move(overlaid)})});
    StoredEvent stored = TRY(store(ledger, declaration, std::move(further), now));
    if (const std::vector<std::string> dropped = droppedBy(declaration, *lane); !dropped.empty())
        stored.hint = fmt::format("`lane add` replaces every setting, so this dropped {}. To change some and "
                                  "keep the rest: stillgreen lane set {}",
                                  listed(dropped), shellWord(declaration.lane));
    return stored;
}

std::string undeclaredLaneHint(std::string_view lane) {
    return fmt::format("the lane {} is new and has no schedule, so a missed run shows late. Give it one: "
                       "stillgreen lane add {} --cron '0 2 * * *'",
                       inQuotes(lane), shellWord(lane));
}

Report report(const StoredEvent& recorded) {
    return {[&] { return Page().line(recorded.sentence); },
            [&]() -> Json {
                return {{"stored", recorded.isNew}, {"event", Json::parse(eventLine(recorded.event))}};
            }};
}

Report report(const std::vector<StoredEvent>& recorded) {
    return {[&] {
                if (!recorded.front().isNew)
                    return Page().line(recorded.front().sentence);
                return Page().paragraph(
                    transformed(recorded, [](const StoredEvent& each) { return Line(each.sentence); }));
            },
            [&]() -> Json {
                return {{"stored", recorded.front().isNew},
                        {"events", json::arrayOf(recorded, [](const StoredEvent& each) {
                             return Json::parse(eventLine(each.event));
                         })}};
            }};
}

} // namespace stillgreen
