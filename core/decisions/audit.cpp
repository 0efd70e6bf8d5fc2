#include "core/decisions/audit.h"

#include "core/base/secrets.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

std::string hashOf(const AuditRecord& record, Instant at) {
    return sha256(fmt::format("{}\n{}\n{}\n{}\n{}", record.previous, record.number, formatInstant(at),
                              nameOf(record.event), record.details));
}

} // namespace

EntryPointer nextInChain(const Entry* last, AuditEvent event, std::string details, Instant at) {
    const AuditRecord before = last != nullptr ? *last->as<AuditRecord>() : AuditRecord();
    AuditRecord record{before.number + 1, event, std::move(details), before.hash};
    record.hash = hashOf(record, at);
    return entryOf(std::move(record), at);
}

ChainCheck verifyChain(std::span<const EntryPointer> chain, std::string_view knownHead) {
    ChainCheck check;
    bool headFound = knownHead.empty();
    for (const EntryPointer& entry : chain) {
        const AuditRecord& record = *entry->as<AuditRecord>();
        const auto expected = static_cast<std::int64_t>(++check.entries);
        if (check.fault.empty() && record.hash != hashOf(record, entry->at))
            check.fault = fmt::format("entry {} has been edited", expected);
        if (check.fault.empty() && record.number != expected)
            check.fault = fmt::format("entry {} is missing", expected);
        if (check.fault.empty() && record.previous != check.head)
            check.fault = fmt::format("entry {} does not follow from the one before it", expected);
        check.head = record.hash;
        headFound = headFound || record.hash == knownHead;
    }
    if (check.fault.empty() && !headFound)
        check.fault = "no entry has the hash that was given, so the tail was cut or the chain rewritten";
    return check;
}

} // namespace stillgreen
