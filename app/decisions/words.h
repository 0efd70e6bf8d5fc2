#pragma once

#include "app/present/times.h"
#include "app/present/tone.h"
#include "core/decisions/alerts.h"

namespace stillgreen {

/// Premises and decisions in words. Their reasons were decided in core.

constexpr Tone toneOf(Freshness state) {
    if (state == Freshness::Current)
        return Tone::Good;
    return isStale(state) ? Tone::Bad : Tone::Warning;
}

constexpr Tone toneOf(Answer answer) {
    if (answer == Answer::Equivalent)
        return Tone::Good;
    return answer == Answer::Changed ? Tone::Bad : Tone::Warning;
}

/// `current`, `stale`, `cannot be verified`
[[nodiscard]] std::string_view freshnessInWords(Freshness state);

/// The words that follow a premise's name in a sentence: `was retracted`.
[[nodiscard]] std::string_view findingReasonInWords(FindingReason reason);

/// `ok → failed`, or empty if there is no other value to show.
[[nodiscard]] std::string valuesInWords(const Finding& finding);

/// `decision:a → decision:b → lane:backup`
[[nodiscard]] std::string pathInWords(const Cause& cause);

/// A cause as one sentence with no full stop: the premise, what happened to it and when, and its old and new
/// values.
[[nodiscard]] std::string causeInWords(const Cause& cause, const Times& times);
[[nodiscard]] std::vector<std::string> causesInWords(std::span<const Cause> causes, const Times& times);

/// `retire it`, `update what changed`
[[nodiscard]] std::string_view recommendationInWords(Recommendation recommendation);

/// `Every premise broke: retire it, or decide it afresh.`
[[nodiscard]] std::string adviceInWords(const DecisionAlert& alert);

/// `2 of 5 decisions are stale, and 1 cannot be verified`
[[nodiscard]] std::string stalenessInWords(std::size_t decisions, std::size_t stale,
                                           std::size_t unverifiable);

} // namespace stillgreen
