#pragma once

#include "core/json/writer.h"

#include <span>
#include <string>

/// Changes one member of a YAML file that a person wrote, and keeps its comments and its layout. The text is
/// edited without all of YAML's rules, so the caller has to parse the result to check it.
namespace stillgreen::yaml {

/// Returns `text` with a member added to the map under the top-level `key`, and every other byte unchanged.
[[nodiscard]] std::string withMember(std::string text, std::string_view key, const std::string& name,
                                     const Json& value);

/// Returns `text` with the member at `path` set to `value`, or removed if `value` is null. The text is
/// unchanged if it lacks the map that holds that member.
[[nodiscard]] std::string withValueAt(std::string text, std::span<const std::string> path, const Json& value);

} // namespace stillgreen::yaml
