#pragma once

#include "app/present/page.h"
#include "core/json/reader.h"

/// A Page as JSON, in which form a server sends it to a client.
namespace stillgreen {

[[nodiscard]] Json toJson(const Page& page);
/// Throws a Refusal.
[[nodiscard]] Page readReportPage(const json::Value& blocks);

} // namespace stillgreen
