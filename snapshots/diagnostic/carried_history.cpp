#include "snapshots/diagnostic/carried_history.h"

#include "core/base/limits.h"
#include "core/base/secrets.h"
#include "core/reconcile/assessment.h"
#include "snapshots/diagnostic/draft.h"
#include "snapshots/diagnostic/excerpt_lines.h"
#include "snapshots/diagnostic/show.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {
namespace {

constexpr const char* historySourceId = "history";
constexpr const char* historyUrl = "urn:stillgreen:history";
constexpr const char* editedHelp = "It was edited after it was written. Export it again.";

[[noreturn]] void refuseHistory(std::string message) {
    throw Refusal(
        {.code = ProblemCode::AssessmentMismatch, .message = std::move(message), .help = editedHelp});
}

/// Removes the history's source and claims from `dashboard`, and returns its lines.
std::optional<std::string> takeHistoryLines(Record& dashboard) {
    const auto source = std::ranges::find(dashboard.sources, historyUrl, &Citation::url);
    if (source == dashboard.sources.end())
        return std::nullopt;
    const auto isPart = [&](const Claim& claim) {
        return !claim.operational && claim.sourceIds == std::vector{source->id};
    };
    std::size_t bytes = 0;
    for (const Claim& claim : dashboard.claims)
        bytes += claim.text.size();
    std::string lines;
    lines.reserve(bytes);
    for (Claim& claim : dashboard.claims)
        if (isPart(claim))
            lines += std::exchange(claim.text, {});
    if (sha256(lines) != source->contentHash)
        refuseHistory("the history that this export carries does not match its hash");
    std::erase_if(dashboard.claims, isPart);
    dashboard.sources.erase(source);
    return lines;
}

template <class Value>
void requireAlike(std::string_view what, const Value& inScenario, const Value& inHistory) {
    if (inScenario != inHistory)
        refuseHistory(fmt::format("the scenario gives {} as {}, but the history that it carries gives {}",
                                  what, diagnostic::show(inScenario), diagnostic::show(inHistory)));
}

void requireSameLane(const LaneVerdict& stated, const LaneVerdict& found, Instant asOf) {
    const Lane& lane = *found.lane;
    const auto of = [&](std::string_view what) {
        return fmt::format("the {} of the lane {}", what, inQuotes(lane.id()));
    };
    requireAlike("a lane's id", stated.lane->id(), lane.id());
    requireAlike(of("label"), stated.lane->labelAt(asOf), lane.labelAt(asOf));
    requireAlike(of("state"), stated.state(), found.state());
    if (found.state() == LaneState::Healthy)
        requireAlike(of("last healthy instant"), stated.holdsUntil - tick, found.holdsUntil - tick);
    if (stated.deciding != nullptr && found.deciding != nullptr)
        requireAlike(of("deciding receipt"), stated.deciding->recordId, receiptId(*found.deciding));

    for (const Run& receipt : stated.lane->runs()) {
        // A lane that has only ever skipped has a receipt that stands for no run.
        if (&receipt == stated.deciding && found.deciding == nullptr)
            continue;
        const auto sameEnd =
            std::ranges::equal_range(lane.resultsBy(asOf), *receipt.endedAt, {}, &Run::endOrNever);
        if (std::ranges::count(sameEnd, receipt.outcome, &Run::outcome) == 0)
            refuseHistory(fmt::format("the history that this export carries has no run for the receipt {}",
                                      inQuotes(receipt.recordId)));
    }
}

void requireSameAnswer(const Fleet& ofScenario, const Fleet& ofHistory, Instant asOf) {
    const Assessment stated = assess(std::make_shared<const Fleet>(ofScenario), asOf);
    const Assessment found = assess(std::make_shared<const Fleet>(ofHistory), asOf);
    requireAlike("its lanes", counted(stated.lanes.size(), "lane"), counted(found.lanes.size(), "lane"));
    for (std::size_t index = 0; index < found.lanes.size(); ++index)
        requireSameLane(stated.lanes[index], found.lanes[index], asOf);
    requireAlike("the naive verdict", stated.naive, found.naive);
    requireAlike("the standing", stated.standing, found.standing);
    requireAlike("the dashboard's time", stated.dashboard->observedAt,
                 found.dashboard != nullptr ? found.dashboard->observedAt : asOf);
}

} // namespace

Citation historySource(std::string_view lines, Instant asOf) {
    return {historySourceId, "The history behind this answer, as JSON Lines for Stillgreen", historyUrl, asOf,
            sha256(lines)};
}

void forEachHistoryClaim(std::string_view lines, const std::function<void(const Claim&)>& visit) {
    while (!lines.empty()) {
        std::size_t length = std::min(lines.size(), limits::textBytes / 4);
        while (length < lines.size() && isContinuation(lines[length]))
            --length;
        visit({std::string(lines.substr(0, length)), {historySourceId}});
        lines.remove_prefix(length);
    }
}

Result<std::optional<Fleet>> takeHistory(Record& dashboard, const Scenario& scenario,
                                         const Fleet& ofScenario) {
    Result<std::optional<Fleet>> taken = catching([&]() -> std::optional<Fleet> {
        std::optional<std::string> lines = takeHistoryLines(dashboard);
        if (!lines)
            return std::nullopt;
        ExcerptReader reader(ExcerptReader::Keeps::Everything);
        reader.read(*lines);
        lines.reset();
        requireAlike("asOf", scenario.asOf, reader.asOf());
        Fleet fleet = std::move(reader).finish();
        fleet.question = scenario.question;
        requireSameAnswer(ofScenario, fleet, scenario.asOf);
        return fleet;
    });
    // A line number is one of the history, and not of the file.
    if (!taken && taken.error().where.line > 0) {
        Problem& problem = taken.error();
        problem.message =
            fmt::format("line {} of its history{}: {}", problem.where.line,
                        problem.where.path.empty() ? "" : ", at " + problem.where.path, problem.message);
        problem.where = {};
    }
    return taken;
}

} // namespace stillgreen
