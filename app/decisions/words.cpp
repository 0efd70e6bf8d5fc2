#include "app/decisions/words.h"

#include "app/present/phrases.h"
#include "core/base/redaction.h"
#include "core/base/text.h"
#include "core/base/transformed.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

/// `lane:backup`, `fact:69dbc0d1e01b4d35 (Redis is-appropriate-for)`
std::string premiseInWords(const Premise& premise, const Finding& finding) {
    if (premise.kind == PremiseKind::Unknown)
        return inQuotes(redacted(premise.id));
    if (finding.title == premise.id)
        return premise.reference();
    return premise.reference() + inParentheses(shortened(finding.title, 200));
}

} // namespace

std::string_view freshnessInWords(Freshness state) {
    if (state == Freshness::Current)
        return "current";
    return isStale(state) ? "stale" : "cannot be verified";
}

std::string_view findingReasonInWords(FindingReason reason) {
    switch (reason) {
    case FindingReason::NotChecked: return "was not checked";
    case FindingReason::Missing: return "is not in the ledger";
    case FindingReason::Cycle: return "rests on itself";
    case FindingReason::NoPremises: return "rests on nothing";
    case FindingReason::NotDue: return "is not known to be healthy";
    case FindingReason::Untrusted: return "is not trusted";
    case FindingReason::Declared: return "was declared unverifiable";
    case FindingReason::Error: return "could not be checked";
    case FindingReason::Retracted: return "was retracted";
    case FindingReason::Replaced: return "was replaced";
    case FindingReason::Retired: return "was retired";
    case FindingReason::Differs: return "has changed";
    case FindingReason::Gone: return "is gone";
    case FindingReason::Expired: return "has expired";
    case FindingReason::Invalid: return "is invalid";
    case FindingReason::Unhealthy: return "is not healthy";
    case FindingReason::Holds: break;
    }
    return "holds";
}

std::string valuesInWords(const Finding& finding) {
    constexpr std::size_t longest = 160;
    if (finding.answer() != Answer::Changed || finding.was.empty() || finding.was == finding.now)
        return {};
    if (finding.now.empty())
        return "it was " + shortened(finding.was, longest);
    return shortened(finding.was, longest) + " → " + shortened(finding.now, longest);
}

std::string pathInWords(const Cause& cause) {
    constexpr std::size_t longest = 10;
    std::vector<std::string> steps = transformed(cause.path(longest), &Premise::reference);
    if (cause.omitted(longest) > 0)
        steps.insert(steps.end() - 1, fmt::format("{} more", cause.omitted(longest)));
    return fmt::to_string(fmt::join(steps, " → "));
}

std::string causeInWords(const Cause& cause, const Times& times) {
    const Finding& finding = cause.finding();
    return fmt::format("{} {}{}{}", premiseInWords(cause.premise(), finding),
                       findingReasonInWords(finding.reason),
                       withPrefix(", as of ", times.briefIfAny(finding.changedAt)),
                       withPrefix(": ", textOr(finding.detail, valuesInWords(finding))));
}

std::vector<std::string> causesInWords(std::span<const Cause> causes, const Times& times) {
    return transformed(causes, [&](const Cause& cause) { return causeInWords(cause, times); });
}

std::string_view recommendationInWords(Recommendation recommendation) {
    return nameList("check it again", "update what changed", "think it through again", "retire it")
        .at(static_cast<std::size_t>(recommendation));
}

std::string adviceInWords(const DecisionAlert& alert) {
    const std::string share = fmt::format("{} of its {} broke", alert.status.brokenPremises,
                                          counted(alert.status.premises, "premise"));
    switch (alert.recommendation()) {
    case Recommendation::Archive: return "Nothing that it rested on holds: retire it, or decide afresh.";
    case Recommendation::ReEvaluate: return share + ": think it through again.";
    case Recommendation::UpdateFact: return share + ": bring that up to date, and decide again.";
    case Recommendation::Verify: break;
    }
    return "Not all that it rests on could be checked just now.";
}

std::string stalenessInWords(std::size_t decisions, std::size_t stale, std::size_t unverifiable) {
    const std::string all = counted(decisions, "decision");
    if (stale > 0 && unverifiable > 0)
        return fmt::format("{} of {} {} stale, and {} cannot be verified", stale, all, isOrAre(stale),
                           unverifiable);
    if (stale > 0)
        return fmt::format("{} of {} {} stale", stale, all, isOrAre(stale));
    if (unverifiable > 0)
        return fmt::format("{} of {} cannot be verified", unverifiable, all);
    if (decisions == 0)
        return "There are no decisions";
    return decisions == 1 ? "The one decision is current" : "All " + all + " are current";
}

} // namespace stillgreen
