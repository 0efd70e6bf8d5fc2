#pragma once

#include "core/decisions/entries.h"
#include "core/events/event_json.h"
#include "core/json/writer.h"

namespace stillgreen {

/// Throws a Refusal.
[[nodiscard]] EntryPointer readEntry(const json::Value& value, EventKind kind);

[[nodiscard]] EventKind kindOf(const Entry& entry);

/// As it is stored and dumped.
[[nodiscard]] Json toJson(const Entry& entry);

/// Defaults are left out.
[[nodiscard]] Json toJson(const ProbeDefinition& definition);

/// The keys of a definition that `value` has, whatever else it has. Throws a Refusal.
[[nodiscard]] ProbeDefinition readProbeDefinition(const json::Value& value);

} // namespace stillgreen
