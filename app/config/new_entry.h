#pragma once

#include "core/base/result.h"
#include "core/json/writer.h"

#include <span>

/// Adding, changing and removing a source or a channel in config.yaml.
namespace stillgreen {

/// The entry that a kind and some `KEY=VALUE` settings describe. A key with dots is nested, and a value in
/// brackets is a list. If other users can see the settings (`areVisible`), a credential among them is
/// refused.
[[nodiscard]] Result<Json> entryFrom(const std::string& kind, std::span<const std::string> settings,
                                     bool areVisible);

/// The text of config.yaml with one entry added and nothing else changed. `sort` is `source` or `channel`.
/// Fails if `name` is taken.
[[nodiscard]] Result<std::string> configurationWith(const std::string& sort, const std::string& name,
                                                    const Json& entry);

/// The entries of config.yaml by their names. Their secrets are as they were written, and are not read.
[[nodiscard]] Result<Json> configuredEntries(const std::string& sort);
/// One of those entries. Fails if none has that name.
[[nodiscard]] Result<Json> configuredEntry(const std::string& sort, const std::string& name);

/// The text of config.yaml with `entry` in place of the one called `name`, or without that one if `entry` is
/// null. Only the keys that differ are rewritten.
[[nodiscard]] Result<std::string> configurationReplacing(const std::string& sort, const std::string& name,
                                                         const Json& entry);

/// Replaces config.yaml with `text`. If the entry that was `added` may hold a literal secret, the file is
/// made readable by its owner alone.
[[nodiscard]] Result<void> writeConfiguration(std::string_view text, const Json& added);

} // namespace stillgreen
