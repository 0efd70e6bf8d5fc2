#pragma once

#include "core/evidence/quality.h"
#include "core/reconcile/assessment.h"

namespace stillgreen {

/// How a piece of text should strike the reader. A front end picks the colour.
enum class Tone { Plain, Muted, Strong, Good, Warning, Bad, Marked };

constexpr Tone toneOf(Standing standing) {
    return standing == Standing::Healthy     ? Tone::Good
           : standing == Standing::Attention ? Tone::Bad
                                             : Tone::Warning;
}

constexpr Tone toneOf(QualityState state) {
    return state == QualityState::Valid      ? Tone::Good
           : state == QualityState::Degraded ? Tone::Warning
           : state == QualityState::Unstated ? Tone::Muted
                                             : Tone::Bad;
}

constexpr Tone toneOf(Outcome outcome) {
    return std::array{Tone::Bad, Tone::Warning, Tone::Good, Tone::Muted}.at(
        static_cast<std::size_t>(outcome));
}

/// Red is for a lane whose work was not done; amber, for one whose work is in doubt.
constexpr Tone toneOf(Reason reason) {
    switch (reason) {
    case Reason::Succeeded: return Tone::Good;
    case Reason::Paused:
    case Reason::New: return Tone::Muted;
    case Reason::Failed:
    case Reason::Vanished:
    case Reason::Missed:
    case Reason::Hung: return Tone::Bad;
    default: return Tone::Warning;
    }
}

} // namespace stillgreen
