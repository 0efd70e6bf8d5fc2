#include "core/decisions/alerts.h"

#include <cmath>

namespace stillgreen {
namespace {

double impactOf(const Standpoint& standpoint) {
    double intact = 1;
    for (const Cause& cause : standpoint.causes)
        if (cause.finding.answer() == Answer::Changed)
            intact *= 1 - cause.finding.confidence;
    // Rounded, or a confidence of 0.9 would give an impact just short of critical.
    constexpr double scale = 1e9;
    return std::round((1 - intact) * scale) / scale;
}

} // namespace

Recommendation Alert::recommendation() const {
    if (!isStale(standpoint.state))
        return Recommendation::Verify;
    if (standpoint.brokenPremises == standpoint.premises)
        return Recommendation::Archive;
    return 2 * standpoint.brokenPremises > standpoint.premises ? Recommendation::ReEvaluate
                                                               : Recommendation::UpdateFact;
}

Priority Alert::priority() const {
    return impact >= 0.9   ? Priority::Critical
           : impact >= 0.7 ? Priority::High
           : impact >= 0.4 ? Priority::Medium
                           : Priority::Low;
}

std::optional<Instant> Alert::beganAt() const {
    Instant first = never;
    for (const Cause& cause : standpoint.causes)
        if (cause.finding.answer() == Answer::Changed)
            first = std::min(first, cause.finding.changedAt.value_or(never));
    return unlessNever(first);
}

std::vector<Alert> alertsFor(std::vector<Standpoint> decisions, const Reasoning& reasoning) {
    std::vector<Alert> alerts;
    for (Standpoint& standpoint : decisions) {
        const Decision& decision = *reasoning.decision(standpoint.premise.id)->as<Decision>();
        const double impact = impactOf(standpoint);
        alerts.push_back({decision, std::move(standpoint), impact});
    }
    std::ranges::sort(alerts, {}, [](const Alert& alert) {
        return std::tuple(-alert.impact, !isStale(alert.standpoint.state),
                          std::string_view(alert.decision.label));
    });
    return alerts;
}

} // namespace stillgreen
