#pragma once

#include "core/decisions/probe_definition.h"
#include "core/json/reader.h"
#include "core/json/writer.h"

namespace stillgreen {

/// Defaults are left out.
[[nodiscard]] Json toJson(const ProbeDefinition& definition);

/// The keys of a definition that `value` has, whatever else it has. Throws a Refusal.
[[nodiscard]] ProbeDefinition readProbeDefinition(const json::Value& value);

} // namespace stillgreen
