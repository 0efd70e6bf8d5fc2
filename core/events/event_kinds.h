#pragma once

#include "core/events/events.h"
#include "core/json/reader.h"

#include <span>

/// The table of the kinds of event, and all that follows from it: events as lines of JSON, in which
/// they are imported, stored, spooled and dumped, and how a ledger files, reads and prunes them.
namespace stillgreen {

/// What an event can change, and so what a follower has to read again when one arrives.
enum class Scope {
    Nothing,
    Lane, ///< The one that is its subject.
    AllLanes,
    Dashboards,
    Records,
    Entries, ///< Facts, decisions and the like. These count in their order, so a repeat is kept.
};

/// Which events of a kind are read to judge lanes over a span of time.
enum class Lookup {
    None,
    All,
    InForce,  ///< For each subject, the newest when the span begins, and those in the span.
    RunIndex, ///< Those that the ledger's index of runs names.
};

enum class Pruning {
    ByItsOwnRule, ///< Kept, unless the plan for pruning has a rule for its kind.
    UnlessNeeded, ///< Removed before the horizon, unless judging a later instant would read it.
};

/// How a ledger treats the events of one kind. Both engines keep every kind in one table, so a new
/// kind needs no new storage.
struct KindRules {
    EventKind kind = EventKind::Run;
    std::string_view name; ///< Its `type` in JSON, and its `kind` in the table.
    Scope scope = Scope::Nothing;
    Lookup lookup = Lookup::None;
    Pruning pruning = Pruning::ByItsOwnRule;
    bool isAboutLane = false; ///< Whether its subject is a lane. The table fills this in.
};

[[nodiscard]] std::span<const KindRules> eventKinds();
[[nodiscard]] const KindRules& rulesOf(EventKind kind);
[[nodiscard]] inline std::string_view nameOf(EventKind kind) {
    return rulesOf(kind).name;
}

[[nodiscard]] EventKind kindOf(const Event& event);

/// The latest instant that the event claims has happened. A ledger files it under this.
[[nodiscard]] Instant instantOf(const Event& event);

/// The lane, the record or the entry's subject that the event is about, or empty.
[[nodiscard]] std::string subjectOf(const Event& event);

/// Throws a Refusal. `now` dates a declaration that has no `at`.
[[nodiscard]] Event readEvent(const json::Value& value, Instant now);

/// One line with no newline, the same for equal events. Defaults are left out.
[[nodiscard]] std::string eventLine(const Event& event);

/// Removes secrets from the text that a job wrote.
void redact(Event& event);

/// Refuses an event that contradicts itself, or is dated over five minutes ahead of `now`.
[[nodiscard]] Result<void> requirePlausible(const Event& event, Instant now);

/// How far ahead of the clock an event may be dated.
inline constexpr Duration clockTolerance = std::chrono::minutes(5);

} // namespace stillgreen
