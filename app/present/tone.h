#pragma once

#include "core/evidence/quality.h"
#include "core/reconcile/assessment.h"

namespace stillgreen {

/// The emphasis of a piece of text. Each front end picks the colour for it.
enum class Tone { Plain, Muted, Strong, Good, Warning, Bad, Marked };

constexpr Tone toneOf(Standing standing) {
    switch (standing) {
    case Standing::Healthy: return Tone::Good;
    case Standing::Attention: return Tone::Bad;
    default: return Tone::Warning;
    }
}

constexpr Tone toneOf(QualityState state) {
    switch (state) {
    case QualityState::Valid: return Tone::Good;
    case QualityState::Degraded: return Tone::Warning;
    case QualityState::Unstated: return Tone::Muted;
    default: return Tone::Bad;
    }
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
