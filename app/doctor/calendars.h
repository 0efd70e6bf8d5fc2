#pragma once

#include "app/notify/settings.h"

namespace stillgreen {

/// A sentence for each list of holidays that a lane or a route uses, and that is unknown or has no date left
/// after `now`.
[[nodiscard]] Result<std::vector<std::string>>
faultsOfHolidays(const Ledger& ledger, const notify::Settings& settings, Instant now);

} // namespace stillgreen
