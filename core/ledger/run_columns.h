#pragma once

#include "core/base/text.h"
#include "core/ledger/store.h"

#include <fmt/format.h>

namespace stillgreen {

/// The value of the `outcome` column for an open run, in both engines.
inline constexpr std::int64_t stillOpen = 4;

inline std::int64_t outcomeColumn(const RunRow& run) {
    return run.outcome ? static_cast<std::int64_t>(*run.outcome) : stillOpen;
}

inline std::string reportsColumn(const RunRow& run) {
    return fmt::to_string(fmt::join(run.reports, " "));
}

/// Reads a RunRow from a row whose columns begin `id, anchor, ended, outcome, scheduled, reports`.
template <class Row>
RunRow runIn(const Row& row) {
    RunRow run{std::string(row.text(0)), row.instant(1), row.instant(2)};
    if (row.integer(3) != stillOpen)
        run.outcome = static_cast<Outcome>(row.integer(3));
    if (!row.isNull(4))
        run.scheduledAt = row.instant(4);
    for (const std::string_view sequence : words(row.text(5)))
        run.reports.push_back(parseInteger(sequence).value_or(0));
    return run;
}

} // namespace stillgreen
