#pragma once

#include "core/base/files.h"
#include "core/reconcile/events.h"
#include "snapshots/read_options.h"

namespace stillgreen {

namespace json {
class Value;
}

/// Whether `text` begins with an event, as JSON Lines of them do. Looks no further.
[[nodiscard]] bool beginsWithEvent(std::string_view text);

/// Reads one event after another. A fault is reported with its line, and nothing is returned.
[[nodiscard]] Result<std::vector<Event>> readEventLines(const Input& input, const ReadOptions& options);

/// The same events as one document: one alone, a list, or an object with the list under `events`.
[[nodiscard]] bool looksLikeEventList(const json::Value& root);
[[nodiscard]] Result<std::vector<Event>> readEventList(const json::Value& root, const ReadOptions& options);

} // namespace stillgreen
