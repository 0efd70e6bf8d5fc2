#include "core/ledger/decoder.h"

#include "core/decisions/entries.h"

#include <fmt/core.h>
#include <fmt/format.h>

namespace stillgreen {

Event StoredEventDecoder::decode(Sequence sequence, std::string_view body) {
    Result<Event> event = catching([&] {
        orRefuse(document_.parsePart(body));
        return readEvent(document_.root(), distantPast);
    });
    if (!event)
        refuse(sequence, event.error().message);
    return std::move(*event);
}

EntryPointer StoredEventDecoder::decodeEntry(Sequence sequence, std::string_view body, EventKind kind) {
    auto entry = decodeAs<EntryPointer>(sequence, body);
    if (kindOf(entry) != kind)
        refuse(sequence, misfiled);
    return entry;
}

void StoredEventDecoder::refuse(Sequence sequence, std::string_view cause) {
    throw Refusal({.code = ProblemCode::Storage,
                   .message = fmt::format("event {} of the ledger cannot be read: {}", sequence, cause),
                   .help = "`stillgreen dump` shows every event as it is stored."});
}

} // namespace stillgreen
