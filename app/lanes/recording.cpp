#include "app/lanes/recording.h"

#include "app/lanes/words.h"
#include "core/base/text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen {
namespace {

std::string sentenceFor(const Declaration& declaration) {
    const Schedule& schedule = declaration.settings.schedule;
    const Instant first = schedule.after(declaration.at, declaration.at);
    return fmt::format("Declared {}: {}.{}", declaration.lane, scheduleInWords(schedule),
                       first < never ? " Next due " + Times{first, schedule.zone()}.full(first) + "." : "");
}

std::string sentenceFor(const Overlay& overlay) {
    const auto namesIn = [](const SettingsPatch::Keys& keys) {
        return listed(std::vector(keys.begin(), keys.end()));
    };
    const SettingsPatch& patch = *overlay.settings;
    return fmt::format("Changed {}: {}{}{}.", overlay.lane,
                       patch.given.empty() ? "" : "set " + namesIn(patch.given),
                       patch.given.empty() || patch.withdrawn.empty() ? "" : "; ",
                       patch.withdrawn.empty() ? "" : "unset " + namesIn(patch.withdrawn));
}

std::string sentenceFor(const Mark& mark) {
    constexpr auto verbs = nameList("Paused", "Resumed", "Retired", "Looked at");
    return fmt::format("{} {} at {}{}.", verbs.at(static_cast<std::size_t>(mark.kind)), mark.lane,
                       formatInstant(mark.at),
                       mark.until < never ? ", until " + formatInstant(mark.until) : "");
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

std::string sentenceFor(const auto& /*other*/) {
    return "Recorded.";
}

/// `further` are stored with it, or nothing is.
Result<StoredEvent> store(const Ledger& ledger, const Event& event, std::vector<Event> further, Instant now) {
    further.push_back(event);
    const Appended appended = TRY(ledger.append(std::move(further), now));
    StoredEvent recorded{event, appended.stored > 0, "Nothing changed: the ledger has that already."};
    if (recorded.isNew)
        recorded.sentence = std::visit([](const auto& each) { return sentenceFor(each); }, event);
    if (!appended.undeclaredLanes.empty())
        recorded.hint = undeclaredLaneHint(appended.undeclaredLanes.front());
    return recorded;
}

/// The settings that the lane had, and that a declaration puts back to their defaults unasked.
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
        TRY(Workspace::of(ledger).fleet({now, now, {std::string(laneOf(event))}}));
    return store(ledger, event, {}, now);
}

Result<StoredEvent> declareLane(const Ledger& ledger, const Declaration& declaration, Instant now) {
    const Result<Fleet> fleet = ledger.read({now, now, {declaration.lane}});
    if (!fleet && fleet.error().code != ProblemCode::NoLedger)
        return fail(fleet.error());
    const Lane* lane = fleet ? fleet->lane(declaration.lane) : nullptr;
    if (lane == nullptr)
        return store(ledger, declaration, {}, now);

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
    return fmt::format("the lane {} is new and has no schedule, so a missed run cannot be seen. Give it one: "
                       "stillgreen lane add {} --cron '0 2 * * *'",
                       inQuotes(lane), shellWord(lane));
}

Report report(const StoredEvent& recorded) {
    return {[&] { return Page().line(recorded.sentence); },
            [&]() -> Json {
                return {{"stored", recorded.isNew}, {"event", Json::parse(eventLine(recorded.event))}};
            }};
}

} // namespace stillgreen
