#pragma once

#include "app/dashboards/review.h"

namespace stillgreen {

/// The whole review in one sentence: `3 tiles are green over failing jobs, and 14 jobs have no tile.`
[[nodiscard]] Line headlineOf(const DashboardReview& review);

/// `false green`, `not found wrong`
[[nodiscard]] std::string_view findingInWords(const ReviewedDashboard& dashboard);
/// `2 of 14 tiles wrong`, `held to all lanes`
[[nodiscard]] std::string coverageInWords(const ReviewedDashboard& dashboard);
/// What the dashboard said and when: `said healthy at 07:30, and is out of date`.
[[nodiscard]] std::string observationInWords(const ReviewedDashboard& dashboard, const Times& times);
/// `false green for 3 h, false red for 10 min`, or empty if it was never wrong.
[[nodiscard]] std::string timeWrongInWords(const ReviewedDashboard& dashboard);
/// What the evidence says of a tile's lane, or why it has none.
[[nodiscard]] std::string evidenceInWords(const ReviewedTile& tile, const Times& times);
/// Since when a tile has been wrong. Empty for any other tile.
[[nodiscard]] std::string wrongSinceInWords(const ReviewedTile& tile, const Times& times);

/// Which tiles a report lists.
struct ReviewView {
    bool problemsOnly = false;
    bool onTerminal = false; ///< Long lists fold into counts, except for what is wrong.
};

[[nodiscard]] Report report(const DashboardReview& review, ReviewView view);

} // namespace stillgreen
