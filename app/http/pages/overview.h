#pragma once

#include "app/http/pages/parts.h"

namespace stillgreen::web {

/// What the page of all lanes, or of one tag's, is asked to show.
struct OverviewQuery {
    std::string tag;      ///< Empty for all lanes.
    std::string filter;   ///< What was typed to search. With it, the page lists only the lanes that match.
    std::size_t skip = 0; ///< How many lanes earlier pages have listed.
    Instant lookedAt;
};

/// `incidents` has those that were open at some time since `query.lookedAt`. The recent runs of the lanes
/// that are listed are read from `ledger`.
[[nodiscard]] Result<std::string> overviewHtml(const Status& status, const IncidentList& incidents,
                                               const OverviewQuery& query, const Ledger& ledger,
                                               const Audience& audience);

} // namespace stillgreen::web
