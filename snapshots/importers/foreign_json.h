#pragma once

#include "core/json/reader.h"
#include "snapshots/importers/imported_file.h"

#include <functional>
#include <optional>
#include <string>
#include <string_view>

/// Helpers shared by the importers that read other systems' JSON.
namespace stillgreen::importers {

/// Whether `root` has `key`, or is a list whose first item has.
[[nodiscard]] bool itselfOrFirstHas(const json::Value& root, std::string_view key);

/// Calls `read`, through `imported.attempt`, on each item of the list that `root` is or has under `key`. If
/// there is no such list, it reads `root` itself.
void forEachEntry(const json::Value& root, std::string_view key, ImportedFile& imported,
                  const std::function<Accounted(const json::Value&)>& read);

/// Counts the entries under `key`, in a page or a list of pages, against the total under `totalKey`.
void countPages(const json::Value& root, std::string_view key, std::string_view totalKey, Listing& listing);

/// The time under `key`. Empty if the member is absent, null, empty, or Go's zero time.
[[nodiscard]] std::optional<Instant> timeAt(const json::Value& object, std::string_view key);

/// The number or string under `key`, as text. Empty if it is absent.
[[nodiscard]] std::string idAt(const json::Value& object, std::string_view key);

/// The member in lower case and without spaces around it, to compare with known words.
[[nodiscard]] std::string wordAt(const json::Value& object, std::string_view key);

/// The duration under `key`, given as a whole number of seconds.
[[nodiscard]] std::optional<Duration> secondsAt(const json::Value& object, std::string_view key);

/// If `root` is an API's error response, throws a Refusal that quotes it.
void refuseIfErrorBody(const json::Value& root);

/// A tile, with any secret removed from its text. `status` is kept only if it is not healthy.
[[nodiscard]] Tile tileOf(std::string_view name, std::string_view group, bool isHealthy,
                          std::string_view status);

/// Refuses a dashboard that has given no verdict.
[[noreturn]] void refuseEmptyDashboard(const json::Value& root, std::string_view why);

} // namespace stillgreen::importers
