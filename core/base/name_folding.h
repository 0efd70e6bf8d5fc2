#pragma once

#include <string>
#include <string_view>

namespace stillgreen {

/// The letters and digits of `name`, in any script, with their case folded. `DB backup` and `db-backup` both
/// give `dbbackup`.
[[nodiscard]] std::string foldedName(std::string_view name);

} // namespace stillgreen
