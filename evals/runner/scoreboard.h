#pragma once

#include "app/present/page.h"
#include "evals/runner/case.h"

#include <span>

namespace stillgreen::evals {

/// How often each of the three answers is right, over the cases that state a truth.
[[nodiscard]] Page::Table scoreboard(std::span<const CaseResult> results);

/// The whole of docs/eval-report.md.
[[nodiscard]] std::string reportText(std::span<const CaseResult> results);

} // namespace stillgreen::evals
