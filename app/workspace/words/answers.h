#pragma once

#include "app/workspace/status.h"

namespace stillgreen {

/// A status in words, the same in the terminal, in Markdown and in the window.
struct Answers {
    std::string naiveSource; ///< `what the dashboard says`
    std::string naiveFlag;   ///< `out of date`, or empty when there is no reason to doubt its age.
    std::vector<std::string> naiveDetail;

    std::string recency;

    std::string governed; ///< `2 of 3 due lanes need attention`
    std::string governedDetail;
    std::string holds;

    std::vector<std::string> why;
};

[[nodiscard]] Answers answersFor(const Status& status);

/// `healthy`, `attention`, or `cannot be verified` when no lane is due.
[[nodiscard]] std::string_view standingInWords(Standing standing);

/// For the dashboard's row among the lanes: its name, and `said healthy at 07:30`.
[[nodiscard]] std::string dashboardName(const Assessment& assessment);
[[nodiscard]] std::string dashboardDetail(const Status& status);

} // namespace stillgreen
