#pragma once

#include "core/base/result.h"
#include "core/evidence/verdict.h"

#include <optional>
#include <vector>

namespace stillgreen::evals {

/// The right verdict, and the three that were given.
struct Verdicts {
    Verdict truth = Verdict::Attention;
    std::array<Verdict, 3> given{}; ///< Naive, recency-only, governed.
};

struct CaseResult {
    std::string suite;
    std::string name;
    std::string why;
    std::string failure; ///< Empty if it passed.
    std::optional<Verdicts> verdicts;
};

/// Runs every case of every `.json` file below `folder`, in path order. docs/evals.md has the format.
[[nodiscard]] Result<std::vector<CaseResult>> runCases(const std::string& folder);

} // namespace stillgreen::evals
