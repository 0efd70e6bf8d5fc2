#pragma once

#include "app/present/page.h"

namespace stillgreen::evals {

/// Ranks the pages of `folder`/handbook for the queries of `folder`/queries.jsonl, with Stillgreen, FTS5 and
/// Xapian, and scores each against the grades. Throws a Refusal.
[[nodiscard]] Page::Table relevanceOf(const std::string& folder);

} // namespace stillgreen::evals
