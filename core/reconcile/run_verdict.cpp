#include "core/reconcile/run_verdict.h"

#include "core/base/text.h"

#include <algorithm>

namespace stillgreen {
namespace {

bool isListed(const std::string& keyword, const std::vector<std::string>& keywords) {
    return std::ranges::find(keywords, keyword) != keywords.end();
}

/// Whether the run is a ping migrated from Healthchecks. It has no body here, and its keywords were applied
/// there.
bool wasJudgedByHealthchecks(const Run& run) {
    return run.via == "ping" && run.url.starts_with("healthchecks:");
}

} // namespace

std::optional<double> measureOf(const Run& run, std::string_view metric) {
    if (metric == Condition::duration) {
        if (!run.startedAt || !run.endedAt)
            return std::nullopt;
        return std::chrono::duration<double>(run.length()).count();
    }
    const auto found = run.metrics.find(metric);
    return found != run.metrics.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Shortfall> shortfallOf(const Run& run, const LaneSettings& settings) {
    for (const Condition& condition : settings.require)
        if (const std::optional<double> value = measureOf(run, condition.metric);
            !value || !condition.holdsFor(*value))
            return Shortfall{&condition, value};

    if (wasJudgedByHealthchecks(run))
        return std::nullopt;
    const auto isInOutput = [&](const std::string& keyword) {
        return isListed(keyword, run.keywordsFound) ||
               (!isListed(keyword, run.keywordsLacking) && contains(run.output, keyword));
    };
    if (const auto keyword = std::ranges::find_if(settings.failureKeywords, isInOutput);
        keyword != settings.failureKeywords.end())
        return Shortfall{.failureKeyword = *keyword};
    if (!settings.successKeywords.empty() && std::ranges::none_of(settings.successKeywords, isInOutput))
        return Shortfall();
    return std::nullopt;
}

void settleKeywords(Run& run, const std::set<std::string>& keywords) {
    for (const std::string& keyword : keywords) {
        if (isListed(keyword, run.keywordsFound) || isListed(keyword, run.keywordsLacking))
            continue;
        if (contains(run.output, keyword))
            run.keywordsFound.push_back(keyword);
        else if (!run.outputIsCut)
            run.keywordsLacking.push_back(keyword);
    }
}

bool mayHideFailureKeyword(const Run& run, const LaneSettings& settings) {
    return run.outputIsCut && std::ranges::any_of(settings.failureKeywords, [&](const std::string& keyword) {
               return !isListed(keyword, run.keywordsLacking);
           });
}

std::vector<InputFinding> inputsOf(const Lane& lane, const Run& run, const LaneSettings& settings) {
    std::vector<InputFinding> findings;
    std::ranges::copy_if(lane.inputsOf(run), std::back_inserter(findings), [&](const InputFinding& finding) {
        return std::ranges::find(settings.needs, finding.lane) != settings.needs.end();
    });
    return findings;
}

Reason verdictOn(const Lane& lane, const Run& run, const LaneSettings& settings) {
    if (run.outcome != Outcome::Success)
        return run.outcome == Outcome::Failed ? Reason::Failed : Reason::PreservedLocal;
    if (settings.schedule.kind() != Schedule::Kind::Once && settings.minRuntime && run.startedAt &&
        run.length() < *settings.minRuntime)
        return Reason::TooShort;
    if (shortfallOf(run, settings))
        return Reason::Unmet;
    if (std::ranges::any_of(inputsOf(lane, run, settings), &InputFinding::isBad))
        return Reason::StaleInput;
    return run.recordHasErrors ? Reason::InvalidEvidence : Reason::Succeeded;
}

} // namespace stillgreen
