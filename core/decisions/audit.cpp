#include "core/decisions/audit.h"

#include "core/base/secrets.h"

#include "core/base/text.h"
#include <fmt/format.h>

namespace stillgreen {
namespace {

std::string hashOf(const AuditRecord& record, Instant at) {
    return sha256(fmt::format("{}\n{}\n{}\n{}\n{}", record.previous, record.number, formatInstant(at),
                              nameOf(record.event), record.details));
}

std::int64_t lastPrunedBy(const AuditRecord& checkpoint) {
    const std::string_view last = split(checkpoint.details, ":").back();
    return parseInteger(last.substr(0, last.find('}'))).value_or(0);
}

} // namespace

EntryPointer nextInChain(const Entry* last, AuditEvent event, std::string details, Instant at) {
    const AuditRecord before = last != nullptr ? *last->as<AuditRecord>() : AuditRecord();
    AuditRecord record{before.number + 1, event, std::move(details), before.hash};
    record.hash = hashOf(record, at);
    return entryOf(std::move(record), at);
}

std::string checkpointAt(std::int64_t number, std::string_view hash) {
    return fmt::format(R"({{"hash":"{}","through":{}}})", hash, number);
}

void ChainVerifier::add(const Entry& entry) {
    const AuditRecord& record = *entry.as<AuditRecord>();
    if (check_.entries == 0 && record.number > 1) {
        check_ = {static_cast<std::size_t>(pruned_ = record.number - 1), record.previous};
        isVouchedFor_ = false;
    }
    const auto expected = static_cast<std::int64_t>(++check_.entries);
    if (check_.fault.empty() && record.hash != hashOf(record, entry.at))
        check_.fault = fmt::format("entry {} has been edited", expected);
    if (check_.fault.empty() && record.number != expected)
        check_.fault = fmt::format("entry {} is missing", expected);
    if (check_.fault.empty() && record.previous != check_.head)
        check_.fault = fmt::format("entry {} does not follow from the one before it", expected);
    check_.head = record.hash;
    if (record.hash == knownHead_ || record.previous == knownHead_)
        knownHead_.clear();

    // Pruning goes in steps, so a checkpoint may name an entry that is still there.
    isVouchedFor_ =
        isVouchedFor_ || (record.event == AuditEvent::Checkpoint && lastPrunedBy(record) >= pruned_);
}

ChainCheck ChainVerifier::result() const {
    ChainCheck check = check_;
    if (!isVouchedFor_)
        check.fault = fmt::format("entry {} is missing", pruned_);
    if (check.fault.empty() && !knownHead_.empty())
        check.fault = fmt::format(
            "no entry has the hash that was given, so the tail was cut or the chain rewritten{}",
            pruned_ > 0 ? fmt::format(", unless it is one of the {} that were pruned", pruned_) : "");
    return check;
}

ChainCheck verifyChain(std::span<const EntryPointer> chain, std::string_view knownHead) {
    ChainVerifier verifier{std::string(knownHead)};
    for (const EntryPointer& entry : chain)
        verifier.add(*entry);
    return verifier.result();
}

} // namespace stillgreen
