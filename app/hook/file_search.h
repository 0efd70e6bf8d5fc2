#pragma once

#include "snapshots/documents/ignore_rules.h"

#include <span>

namespace stillgreen::hook {

/// Whether `rules` match the relative `path`, or a folder above it.
[[nodiscard]] bool matchesPathOrFolder(const IgnoreRules& rules, std::string_view path);

/// The absolute paths of the files below `folder` that match a glob of `included` and none of `excluded`.
/// Globs are relative to `folder`, and may have `**` and `{a,b}`. The search leaves out `.git` and
/// `node_modules`, and looks at the 20,000 entries nearest to `folder`.
[[nodiscard]] std::vector<std::string> filesMatching(const std::string& folder,
                                                     std::span<const std::string> included,
                                                     std::span<const std::string> excluded);

/// The files of the same search whose paths end with the relative path `name`.
[[nodiscard]] std::vector<std::string> filesEndingWith(const std::string& folder, const std::string& name);

} // namespace stillgreen::hook
