#pragma once

#include "app/http/pages/parts.h"
#include "app/present/handover.h"

namespace stillgreen::web {

/// How far back the server keeps all lanes' incidents up to date for its pages. Nothing older is marked as
/// new, and a longer history is read afresh.
inline constexpr Duration longestLiveHistory = std::chrono::days(7);

struct HistoryQuery {
    std::int64_t hours = 24; ///< How far back the list reaches.
    std::string lane;        ///< If not empty, the list has only this lane.
    std::string filter;      ///< What was typed to search.
    std::size_t skip = 0;
};

/// The history of incidents with their notes: the open ones first, and then the newest.
[[nodiscard]] std::string historyHtml(const IncidentList& incidents, const HistoryQuery& query,
                                      const Audience& audience);

/// The handover, to read and as Markdown to copy. It covers the last `hours`.
[[nodiscard]] std::string handoverHtml(const Handover& handover, std::int64_t hours,
                                       const Audience& audience);

} // namespace stillgreen::web
