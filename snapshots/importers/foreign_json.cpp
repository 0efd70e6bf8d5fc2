#include "snapshots/importers/foreign_json.h"

#include "core/base/limits.h"
#include "core/base/redaction.h"

#include <algorithm>
#include <functional>

namespace stillgreen::importers {

using json::Kind;
using json::Value;

bool itselfOrFirstHas(const Value& root, std::string_view key) {
    const std::optional<Value> first = root.is(Kind::Array) ? root.firstItem() : root;
    return first && first->has(key);
}

void forEachEntry(const Value& root, std::string_view key, ImportedFile& imported,
                  const std::function<Accounted(const Value&)>& read) {
    if (root.is(Kind::Array)) {
        // A list of entries, or of pages, as `gh api --slurp` writes them.
        root.forEachItem([&](const Value& item) { forEachEntry(item, key, imported, read); });
    } else if (root.has(key)) {
        if (const Value list = root.at(key); !list.is(Kind::Null))
            forEachEntry(list, key, imported, read);
    } else {
        imported.attempt([&] { return read(root); });
    }
}

void countPages(const Value& root, std::string_view key, std::string_view totalKey, Listing& listing) {
    if (root.is(Kind::Array))
        root.forEachItem([&](const Value& page) { countPages(page, key, totalKey, listing); });
    if (!root.has(key))
        return;
    if (root.has("next_cursor"))
        listing.goesOn = !root.textAt("next_cursor").empty();
    if (const auto total = root.maybe(totalKey, &Value::integer)) {
        std::set<std::size_t>& entries = listing.entriesByTotal[*total];
        if (const Value list = root.at(key); list.is(Kind::Array))
            list.forEachItem(
                [&](const Value& entry) { entries.insert(std::hash<std::string>()(entry.json())); });
    }
}

std::optional<Instant> timeAt(const Value& object, std::string_view key) {
    const std::string_view text = trimmed(object.textAt(key));
    if (text.empty() || text.starts_with("0001-01-01"))
        return std::nullopt;
    return object.at(key).instant();
}

std::string idAt(const Value& object, std::string_view key) {
    const std::optional<Value> member = object.find(key);
    if (member && member->is(Kind::Number))
        return member->json();
    return std::string(trimmed(object.textAt(key)));
}

std::string wordAt(const Value& object, std::string_view key) {
    return asciiLower(trimmed(object.textAt(key)));
}

std::optional<Duration> secondsAt(const Value& object, std::string_view key) {
    return object.maybe(key, [](const Value& value) -> Duration {
        constexpr std::int64_t century = 3'155'760'000;
        return std::chrono::seconds(std::clamp<std::int64_t>(value.integer(), 0, century));
    });
}

void refuseIfErrorBody(const Value& root) {
    const auto isText = [&](std::string_view key) { return root.has(key) && root.at(key).is(Kind::String); };
    if (root.has("type") && !root.has("title"))
        return;
    for (const std::string_view key : {"error", "detail", "message", "title"}) {
        const bool isProblemDetail = key != "title" || root.has("status");
        if (isText(key) && isProblemDetail && !root.has("id"))
            root.refuse({.code = ProblemCode::SourceError,
                         .message = "this is an error from the server, and not its answer: " +
                                    inQuotes(redacted(root.textAt(key))),
                         .help = "Check the request's address and credentials, and fetch it again."});
    }
}

Tile tileOf(std::string_view name, std::string_view group, bool isHealthy, std::string_view status) {
    const auto shown = [](std::string_view text) {
        return shortened(redacted(trimmed(text)), limits::labelBytes);
    };
    Tile tile{shown(name), isHealthy ? Verdict::Healthy : Verdict::Attention, shown(group)};
    if (tile.name.empty())
        tile.name = "(no name)";
    if (!isHealthy)
        tile.status = shown(status);
    return tile;
}

void refuseEmptyDashboard(const Value& root, std::string_view why) {
    root.refuse({.code = ProblemCode::NothingFound,
                 .message = std::string(why) + ", so it gives no verdict",
                 .help = "No data is not good news. Check the request, and fetch it again."});
}

} // namespace stillgreen::importers
