#pragma once

#include "app/workspace/workspace.h"
#include "core/decisions/entries.h"

namespace stillgreen {

/// A fact, a decision or an observation as it was stored, or found to be stored already.
struct StoredEntry {
    Entry entry;
    bool isNew = true;
    std::vector<Entry> replaced;
};

/// Stores a fact, after setting its id. Unless `fact.also` is set, it replaces the live facts with the same
/// subject and predicate.
[[nodiscard]] Result<StoredEntry> addFact(const Ledger& ledger, Fact fact, Instant now);

/// Retracts a fact or an observation, or retires a decision. A `reference` that names no kind is
/// taken for one of the `usual` kind.
[[nodiscard]] Result<StoredEntry> withdraw(const Ledger& ledger, const std::string& reference,
                                           PremiseKind usual, Instant now);

struct FactList {
    std::vector<Entry> facts; ///< The live facts, oldest first.
    std::size_t total = 0;    ///< How many facts matched, before the limit was applied.
};

/// Lists at most `most` live facts. `subject` and `predicate` each narrow the list, unless empty.
[[nodiscard]] Result<FactList> listFacts(const Workspace& workspace, std::string_view subject,
                                         std::string_view predicate, std::optional<Instant> asOf,
                                         std::size_t most);

} // namespace stillgreen
