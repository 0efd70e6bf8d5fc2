#pragma once

#include "core/events/events.h"
#include "core/json/reader.h"

#include <span>

/// The table of event kinds. It says how each kind is written as a line of JSON, which is the form in which
/// events are imported, stored, spooled and dumped, and how a ledger indexes, reads and prunes it.
namespace stillgreen {

/// What an event can change, and so what a follower has to read again when one arrives.
enum class Scope {
    Nothing,
    Lane, ///< The lane that is the event's subject.
    AllLanes,
    Dashboards,
    Records,
    Entries, ///< Facts, decisions and other entries. Their order matters, so a duplicate is stored too.
};

/// Which events of a kind are read to judge lanes over a span of time.
enum class Lookup {
    None,
    All,
    /// All of them for a lane that is named, and only those from the span on for a query of all lanes. It is
    /// for events that bear on no verdict.
    Recent,
    InForce,  ///< For each subject, the newest when the span begins, and those in the span.
    RunIndex, ///< The events that the ledger's index of runs points to.
};

enum class Pruning {
    ByItsOwnRule, ///< Kept, unless the plan for pruning has a rule for its kind.
    UnlessNeeded, ///< Removed before the horizon, unless judging a later instant would read it.
};

/// What a ledger that is narrowed to some lanes does with the events of a kind. If an event can name a second
/// lane, `LaneView::maskNames` has to hide that name.
enum class Visibility {
    None,            ///< They can be neither read nor stored.
    OwnLane,         ///< Those about a lane inside can be read and stored.
    OwnLaneReadOnly, ///< Those about a lane inside can be read. Storing one could affect another lane.
    Shared,          ///< All can be read, since they bear on every lane's verdict. None can be stored.
};

/// How a ledger treats the events of one kind. Both engines keep every kind in one table, so a new
/// kind needs no new storage.
struct KindRules {
    EventKind kind = EventKind::Run;
    std::string_view name; ///< The kind's `type` in JSON, and its `kind` in the ledger's table.
    Scope scope = Scope::Nothing;
    Lookup lookup = Lookup::None;
    Pruning pruning = Pruning::ByItsOwnRule;
    bool isAboutLane = false; ///< Whether its subject is a lane. The table fills this in.
    Visibility visibility = Visibility::None;
};

[[nodiscard]] std::span<const KindRules> eventKinds();
[[nodiscard]] const KindRules& rulesOf(EventKind kind);
[[nodiscard]] inline std::string_view nameOf(EventKind kind) {
    return rulesOf(kind).name;
}

[[nodiscard]] EventKind kindOf(const Event& event);

/// The latest instant that the event claims has passed. A ledger indexes the event by this time.
[[nodiscard]] Instant instantOf(const Event& event);

/// The lane, the dashboard, the record or the entry's subject that the event is about, or empty.
[[nodiscard]] std::string subjectOf(const Event& event);

/// Parses one event, and throws a Refusal if it is invalid. `now` dates a declaration that has no `at`.
[[nodiscard]] Event readEvent(const json::Value& value, Instant now);

/// The event as one line of JSON, with no newline and no default values. Equal events give equal lines.
[[nodiscard]] std::string eventLine(const Event& event);

/// Records that `actor` made the change, in place of whoever the event names. It does nothing to a kind of
/// event that no person makes. An approval gets who asked or who answered, according to its stage.
void attribute(Event& event, const std::string& actor);

/// Who made the change, or empty.
[[nodiscard]] std::string actorOf(const Event& event);

/// A quick test of an event's JSON line. If it is false, `actorOf` is empty for that event.
[[nodiscard]] bool mayNameActor(std::string_view line);

/// Removes secrets from the text that a job wrote.
void redact(Event& event);

/// Refuses an event that contradicts itself, or is dated over five minutes ahead of `now`.
[[nodiscard]] Result<void> requirePlausible(const Event& event, Instant now);

/// How far ahead of the clock an event may be dated.
inline constexpr Duration clockTolerance = std::chrono::minutes(5);

} // namespace stillgreen
