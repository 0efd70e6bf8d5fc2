#include "core/reconcile/run_verdict.h"

#include "core/base/text.h"

#include <algorithm>

namespace stillgreen {

std::optional<double> measureOf(const Run& run, std::string_view metric) {
    if (metric == Condition::duration)
        return run.startedAt && run.endedAt
                   ? std::optional(std::chrono::duration<double>(run.length()).count())
                   : std::nullopt;
    const auto found = run.metrics.find(metric);
    return found != run.metrics.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Shortfall> shortfallOf(const Run& run, const LaneSettings& settings) {
    for (const Condition& condition : settings.require)
        if (const std::optional<double> value = measureOf(run, condition.metric);
            !value || !condition.holdsFor(*value))
            return Shortfall{&condition, value};

    // A ping to /0 has said how the job ended, and its body does not overrule that.
    if (run.via == "ping" && run.exitCode)
        return std::nullopt;
    const auto isInOutput = [&](const std::string& keyword) { return contains(run.output, keyword); };
    if (const auto keyword = std::ranges::find_if(settings.failureKeywords, isInOutput);
        keyword != settings.failureKeywords.end())
        return Shortfall{.failureKeyword = *keyword};
    if (!settings.successKeywords.empty() && std::ranges::none_of(settings.successKeywords, isInOutput))
        return Shortfall();
    return std::nullopt;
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
