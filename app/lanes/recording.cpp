#include "app/lanes/recording.h"

#include "app/lanes/words.h"
#include "core/base/text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

std::string sentenceFor(const Declaration& declaration) {
    const Schedule& schedule = declaration.settings.schedule;
    const Instant first = schedule.after(declaration.at, declaration.at);
    return fmt::format("Declared {}: {}.{}", declaration.lane, scheduleInWords(schedule),
                       first < never ? " Next due " + Times{first, schedule.zone()}.full(first) + "." : "");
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

} // namespace

Result<StoredEvent> recordEvent(const Ledger& ledger, const Event& event, Instant now) {
    if (const auto* mark = std::get_if<Mark>(&event))
        TRY(Workspace::of(ledger).fleet({now, now, {mark->lane}}));
    const Appended appended = TRY(ledger.append({event}, now));

    StoredEvent recorded{event, appended.stored > 0, "Nothing changed: the ledger has that already."};
    if (recorded.isNew)
        recorded.sentence = std::visit([](const auto& each) { return sentenceFor(each); }, event);
    if (!appended.undeclaredLanes.empty())
        recorded.hint = undeclaredLaneHint(appended.undeclaredLanes.front());
    return recorded;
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
