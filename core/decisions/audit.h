#pragma once

#include "core/decisions/entries.h"

namespace stillgreen {

/// The entry that follows `last`, which is null for the first.
[[nodiscard]] EntryPointer nextInChain(const Entry* last, AuditEvent event, std::string details, Instant at);

struct ChainCheck {
    std::size_t entries = 0;
    std::string head;  ///< The last entry's hash; empty if there is none.
    std::string fault; ///< Empty if the chain is whole.
};

/// Finds an edited or missing entry. Only a `knownHead`, kept elsewhere, can show that the tail was
/// cut or the chain rewritten: it has to be the hash of one of the entries.
[[nodiscard]] ChainCheck verifyChain(std::span<const EntryPointer> chain, std::string_view knownHead = {});

} // namespace stillgreen
