#pragma once

#include "core/decisions/entries.h"

namespace stillgreen {

/// The entry that follows `last`, which is null for the first.
[[nodiscard]] EntryPointer nextInChain(const Entry* last, AuditEvent event, std::string details, Instant at);

struct ChainCheck {
    std::size_t entries = 0; ///< Those that were pruned count too.
    std::string head;        ///< The last entry's hash; empty if there is none.
    std::string fault;       ///< Empty if the chain is whole.
};

/// The details of the checkpoint that lets this entry, and all before it, be removed.
[[nodiscard]] std::string checkpointAt(std::int64_t number, std::string_view hash);

/// Takes a chain an entry at a time, in order.
class ChainVerifier {
public:
    explicit ChainVerifier(std::string knownHead = {}) : knownHead_(std::move(knownHead)) {}

    void add(const Entry& entry);
    [[nodiscard]] ChainCheck result() const;

private:
    std::string knownHead_; ///< Until it is found.
    ChainCheck check_;
    std::int64_t pruned_ = 0;  ///< How many entries came before the first.
    bool isVouchedFor_ = true; ///< A checkpoint allows for their absence.
};

/// Finds an edited or missing entry. Only a `knownHead`, kept elsewhere, can show that the tail was
/// cut or the chain rewritten: it has to be the hash of one of the entries.
[[nodiscard]] ChainCheck verifyChain(std::span<const EntryPointer> chain, std::string_view knownHead = {});

} // namespace stillgreen
