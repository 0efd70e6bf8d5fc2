#pragma once

#include "core/base/files.h"

namespace stillgreen {

enum class DatabaseKind { None, Foghorn, Other };

/// Whether `path` is a SQLite file, and whose.
[[nodiscard]] DatabaseKind databaseKindOf(const std::string& path);

/// foghorn's database as the export that it would write, so that one importer reads both.
[[nodiscard]] Result<Input> exportOfFoghorn(const std::string& path);

} // namespace stillgreen
