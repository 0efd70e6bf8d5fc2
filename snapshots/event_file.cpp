#include "snapshots/event_file.h"

#include "core/ledger/event_json.h"

#include <algorithm>

namespace stillgreen {
namespace {

Event readPlausible(const json::Value& value, Instant now) {
    Event event = readEvent(value, now);
    if (const Result<void> plausible = requirePlausible(event, now); !plausible)
        value.refuse(plausible.error());
    return event;
}

} // namespace

bool beginsWithEvent(std::string_view text) {
    const auto first = json::Sequence(text).next();
    json::Document document;
    return first && document.parsePart(first->text) && document.root().has("type");
}

Result<std::vector<Event>> readEventLines(const Input& input, const ReadOptions& options) {
    constexpr std::size_t shortestEvent = 32;
    constexpr std::size_t eventsPerReport = 4096;
    return catching([&] {
        std::vector<Event> events;
        events.reserve(std::min<std::size_t>(std::ranges::count(input.text, '\n') + 1,
                                             input.text.size() / shortestEvent));
        json::Document document(input.name, options.assumedZone());
        json::Sequence sequence(input.text);
        while (const auto part = sequence.next()) {
            orRefuse(document.parsePart(part->text, part->line));
            events.push_back(readPlausible(document.root(), options.now));
            if (events.size() % eventsPerReport == 0)
                options.progress("Reading", part->text.data() - input.text.data(), input.text.size());
        }
        return events;
    });
}

bool looksLikeEventList(const json::Value& root) {
    if (!root.is(json::Kind::Array))
        return root.has("events") || (root.has("type") && !root.has("claims"));
    const auto first = root.firstItem();
    return first && first->has("type") && !first->has("claims");
}

Result<std::vector<Event>> readEventList(const json::Value& root, const ReadOptions& options) {
    return catching([&] {
        if (root.has("type"))
            return std::vector{readPlausible(root, options.now)};
        const json::Value list = root.is(json::Kind::Array) ? root : root.at("events");
        return list.list([&](const json::Value& value) { return readPlausible(value, options.now); });
    });
}

} // namespace stillgreen
