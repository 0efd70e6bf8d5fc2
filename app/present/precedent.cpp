#include "app/present/precedent.h"

#include "core/base/terminal_text.h"
#include "core/base/text.h"
#include "retrieval/tokens.h"

#include <algorithm>
#include <ranges>

namespace stillgreen {
namespace {

/// The words of a run's error. Words with a digit are left out, because times, sizes and ids differ from one
/// failure to the next.
std::set<std::string> wordsOfError(const Run& run) {
    std::set<std::string> found;
    retrieval::tokenise(errorOf(run), [&](const retrieval::Token& token) {
        if (std::ranges::none_of(token.term, isDigit))
            found.emplace(token.term);
    });
    return found;
}

bool endedAlike(const Run& earlier, const Run& run, const std::set<std::string>& ownWords) {
    const bool exitCodesDiffer = earlier.exitCode && run.exitCode && earlier.exitCode != run.exitCode;
    if (earlier.outcome != run.outcome || exitCodesDiffer)
        return false;
    const std::set<std::string> others = wordsOfError(earlier);
    const std::size_t shared =
        std::ranges::count_if(others, [&](const std::string& word) { return ownWords.contains(word); });
    return 3 * shared >= 2 * (others.size() + ownWords.size() - shared);
}

bool isAlike(const Incident& incident, const Lane& lane, const LaneVerdict& verdict) {
    if (verdict.reason != Reason::Failed || verdict.deciding == nullptr)
        return incident.reason == verdict.reason || incident.latestReason == verdict.reason;
    const std::set<std::string> ownWords = wordsOfError(*verdict.deciding);
    return std::ranges::any_of(
        lane.resultsBy(incident.closedAt - tick).subspan(lane.resultsBy(incident.troubleSince - tick).size()),
        [&](const Run* run) { return endedAlike(*run, *verdict.deciding, ownWords); });
}

} // namespace

std::string errorOf(const Run& run) {
    constexpr std::size_t lastLines = 3;
    const std::string output = withoutEscapes(run.output);
    std::vector<std::string_view> lines = split(output, "\n");
    std::erase_if(lines, [](std::string_view line) { return trimmed(line).empty(); });
    std::string error = shortened(withoutEscapes(run.summary), 300);
    for (const std::string_view line : std::span(lines).last(std::min(lines.size(), lastLines)))
        error.append(1, '\n').append(shortened(line, 200));
    return error;
}

const Run* troubledRunOf(const LaneVerdict& verdict) {
    if (verdict.reason == Reason::Hung)
        return verdict.open;
    return isBadRun(verdict.reason) ? verdict.deciding : nullptr;
}

Result<std::optional<Incident>> precedentOf(const Workspace& workspace, const LaneVerdict& verdict,
                                            Instant asOf) {
    constexpr Duration furthest = std::chrono::days(366);
    constexpr std::size_t mostRuns = 20'000;
    constexpr int growth = 4;
    // A ledger is searched in growing windows. Files are already in memory, so they are searched in one.
    for (Duration reach = furthest / (workspace.ledger() != nullptr ? 1024 : 1); reach <= furthest;
         reach *= growth) {
        const std::vector<LaneIncidents> read =
            TRY(readIncidents(workspace, asOf - reach, asOf, {verdict.lane->id()}));
        if (read.empty())
            break;
        for (const Incident& incident : std::views::reverse(read.front().incidents))
            if (incident.closedAt <= asOf && isAlike(incident, *read.front().lane, verdict))
                return incident;
        if (read.front().lane->runs().size() * growth > mostRuns)
            break;
    }
    return std::nullopt;
}

} // namespace stillgreen
