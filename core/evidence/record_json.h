#pragma once

#include "core/evidence/quality.h"
#include "core/json/reader.h"
#include "core/json/writer.h"

/// Records and their parts as JSON, in the snapshot format's shapes. Each `read` throws a Refusal.
namespace stillgreen {

[[nodiscard]] Record readRecord(const json::Value& value);
/// Reads a page in the form that `toJson` writes.
[[nodiscard]] Record readPage(const json::Value& value);
[[nodiscard]] Quality readQuality(const json::Value& value);
[[nodiscard]] IngestionReceipt readIngestionReceipt(const json::Value& value);

/// Reads a list of lanes, and refuses an empty one.
[[nodiscard]] std::vector<DueLane> readDueLanes(const json::Value& value);

/// Reads an outcome, and refuses `skipped`.
[[nodiscard]] Outcome readReceiptOutcome(const json::Value& value);

/// For a page it also writes `firstLine` and `status`, and null for a missing date.
[[nodiscard]] Json toJson(const Record& record);
[[nodiscard]] Json toJson(const Citation& source);
[[nodiscard]] Json toJson(const DueLane& lane);
[[nodiscard]] Json toJson(const Issue& issue);
[[nodiscard]] Json toJson(const Quality& quality);

/// A record's receipt, with a few facts of the record so that it can stand alone. Null if it has none.
[[nodiscard]] Json receiptJson(const Record& record);

} // namespace stillgreen
