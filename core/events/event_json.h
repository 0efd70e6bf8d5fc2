#pragma once

#include "core/events/events.h"
#include "core/json/reader.h"

/// Events as lines of JSON: the form in which they are imported, stored, spooled and dumped.
namespace stillgreen {

/// An event's `type`.
enum class EventKind {
    Pause,
    Resume,
    Retire,
    Seen,
    Lane,
    Run,
    Dashboard,
    Horizon,
    Record,
    Alias,
    Log,
    Fact,
    Decision,
    Observation,
    Sighting,
    Commit,
    Approval,
    Audit
};

constexpr auto namesOf(EventKind /*tag*/) {
    return nameList("pause", "resume", "retire", "seen", "lane", "run", "dashboard", "horizon", "record",
                    "alias", "log", "fact", "decision", "observation", "sighting", "commit", "approval",
                    "audit");
}

[[nodiscard]] EventKind kindOf(const Event& event);

/// Throws a Refusal. `now` dates an event that has no `at`.
[[nodiscard]] Event readEvent(const json::Value& value, Instant now);

/// One line with no newline, the same for equal events. Defaults are left out.
[[nodiscard]] std::string eventLine(const Event& event);

/// Refuses an event that contradicts itself, or is dated over five minutes ahead of `now`.
[[nodiscard]] Result<void> requirePlausible(const Event& event, Instant now);

/// How far ahead of the clock an event may be dated.
inline constexpr Duration clockTolerance = std::chrono::minutes(5);

} // namespace stillgreen
