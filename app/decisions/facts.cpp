#include "app/decisions/facts.h"

#include "app/decisions/ledger_premises.h"
#include "core/base/text.h"
#include "core/ledger/entry_store.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

/// The latest entry of a fact, a decision or an observation. Null if there is none, and for other kinds of
/// premise, which cannot be withdrawn.
const Entry* lastEntryOf(const Premise& premise, const EntryState& entryState) {
    switch (premise.kind) {
    case PremiseKind::Fact: return entryState.fact(premise.id);
    case PremiseKind::Decision: return entryState.decision(premise.id);
    case PremiseKind::Observation: return entryState.observation(premise.id);
    default: return nullptr;
    }
}

/// Marks `entry` as retired or retracted. Returns false if it already was.
bool markWithdrawn(Entry& entry) {
    return !entry.visit([&](auto content) {
        bool wasWithdrawn = true;
        if constexpr (requires { content.retired; })
            wasWithdrawn = std::exchange(content.retired, true);
        else if constexpr (requires { content.retracted; })
            wasWithdrawn = std::exchange(content.retracted, true);
        entry.content = std::move(content);
        return wasWithdrawn;
    });
}

} // namespace

Result<StoredEntry> addFact(const Ledger& ledger, Fact fact, Instant now) {
    fact.id = fact.ownId();
    StoredEntry noted{{now, fact}};
    TRY(requireValid(noted.entry));
    TRY(ledger.writeEntries([&](EntryStore& entries) {
        std::vector<EntryPointer> namesakes = entries.withIdPrefix(fact.id);
        namesakes.push_back(entryOf(fact, now));
        orRefuse(requireDistinctFacts(namesakes));

        const EntryState before(entries.about(EventKind::Fact, std::array{noted.entry.subject()}));
        for (const Entry* live : before.liveFacts()) {
            const Fact& other = *live->as<Fact>();
            if (other.id == fact.id)
                noted.isNew = other.confidence != fact.confidence;
            else if (!fact.also && other.subject == fact.subject)
                noted.replaced.push_back(*live);
        }
        noted.isNew = noted.isNew || !noted.replaced.empty();
        noted.entry = noted.isNew ? entries.add(noted.entry) : *before.fact(fact.id);
    }));
    return noted;
}

Result<StoredEntry> withdraw(const Ledger& ledger, const std::string& reference, PremiseKind usual,
                             Instant now) {
    TRY(ledger.requireReadable());
    Premise written = Premise::fromReference(reference);
    if (written.kind == PremiseKind::Unknown)
        written.kind = usual;
    StoredEntry noted;
    TRY(ledger.writeEntries([&](EntryStore& entries) {
        const EntryState entryState(entries.reachableFrom({written}));
        const Premise premise = orRefuse(resolveEntry(written.reference(), entryState));
        const Entry* last = lastEntryOf(premise, entryState);
        if (last == nullptr)
            throw Refusal({.code = ProblemCode::NotFound,
                           .message = fmt::format("there is no {} {} to withdraw", nameOf(written.kind),
                                                  inQuotes(written.id)),
                           .help = "`stillgreen fact list` lists the facts, and `stillgreen stale --all` the "
                                   "decisions. A lane is ended with `stillgreen lane retire`."});
        noted.entry = *last;
        noted.isNew =
            markWithdrawn(noted.entry) && (premise.kind != PremiseKind::Fact || entryState.stands(premise));
        if (noted.isNew)
            noted.entry = entries.add({now, noted.entry.content});
    }));
    return noted;
}

Result<FactList> listFacts(const Workspace& workspace, std::string_view subject, std::string_view predicate,
                           std::optional<Instant> asOf, std::size_t most) {
    const EntryState entryState(
        TRY(workspace.entries([](EntryStore& entries) { return entries.ofKinds({EventKind::Fact}); })),
        asOf.value_or(never));
    FactList list;
    for (const Entry* entry : entryState.liveFacts()) {
        const Fact& fact = *entry->as<Fact>();
        const bool hasSubject = subject.empty() || fact.subject == subject;
        const bool hasPredicate = predicate.empty() || fact.predicate == predicate;
        if (hasSubject && hasPredicate && list.total++ < most)
            list.facts.push_back(*entry);
    }
    return list;
}

} // namespace stillgreen
