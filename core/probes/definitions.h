#pragma once

#include "core/probes/probe.h"

namespace stillgreen::probes {

/// Validates a definition that a user gave, and fills in its defaults and absolute paths, so that a later
/// process can read the same source from any folder.
[[nodiscard]] Result<ProbeDefinition> completed(ProbeDefinition definition, Instant now,
                                                SettingsLoader loadSettings);

/// Parses `file:PATH`, `git:PATH`, `absent:PATH` or a URL as a definition. Empty for any other text.
[[nodiscard]] std::optional<ProbeDefinition> definitionOnTheSpot(std::string_view reference);

/// A short description for people, such as `file /srv/deploy.env` or `postgres billing: SELECT …`.
[[nodiscard]] std::string titleOf(const ProbeDefinition& definition);

} // namespace stillgreen::probes
