#include "core/events/event_kinds.h"
#include "core/json/sequence.h"
#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"

namespace stillgreen::importers {
namespace {

using json::Value;

bool recognisesDocument(const Value& root) {
    if (root.has("events"))
        return !root.has("results");
    // A record, an error's body and one of Temporal's workflow executions have a type too.
    return itselfOrFirstHas(root, "type") && !itselfOrFirstHas(root, "claims") && !root.has("title") &&
           !itselfOrFirstHas(root, "execution");
}

void readDocument(const Value& root, ImportedFile& imported) {
    const Instant now = imported.options().now;
    forEachEntry(root, "events", imported, [&](const Value& value) {
        Event event = readEvent(value, imported.options().capturedAt.value_or(now));
        if (const Result<void> plausible = requirePlausible(event, now); !plausible)
            value.refuse(plausible.error());
        return imported.addEvent(std::move(event));
    });
}

bool recognisesText(const TextStream& stream, const ReadOptions& /*options*/) {
    json::Document first;
    return first.parsePart(json::firstTextOf(stream.opening())) && first.root().has("type") &&
           recognisesDocument(first.root());
}

void readText(TextStream& stream, ImportedFile& imported) {
    constexpr std::size_t typicalEventBytes = 128;
    constexpr std::size_t eventsPerReport = 4096;
    imported.events.reserve(stream.file().size() / typicalEventBytes);
    json::forEachText(
        stream, imported.options().assumedZone(),
        [&](const Value& value) {
            readDocument(value, imported);
            if (imported.events.size() % eventsPerReport == 0)
                imported.options().progress("Reading", stream.file().position(), stream.file().size());
        },
        [&](Problem problem) { imported.reject(std::move(problem)); });
}

} // namespace

const Importer events{"events",     "Stillgreen events", recognisesDocument,
                      readDocument, recognisesText,      readText};

} // namespace stillgreen::importers
