#pragma once

#include "core/evidence/quality.h"
#include "core/reconcile/assessment.h"

namespace stillgreen {

/// The emphasis of a piece of text. Each front end picks the colour for it.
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

/// A lane whose work was not done is Bad (red). A lane whose work is in doubt is a Warning (amber).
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
