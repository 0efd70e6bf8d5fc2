#pragma once

#include "core/base/id_index.h"
#include "core/decisions/entries.h"

namespace stillgreen {

/// The current facts, decisions, observations and approvals, after replaying some entries. Immutable.
class EntryState {
public:
    EntryState() = default;
    /// Replays the entries up to `asOf` in time order, and on a tie in the order given. A decision whose
    /// `until` is before `now` counts as retired.
    explicit EntryState(std::vector<EntryPointer> entries, Instant asOf = never, Instant now = distantPast);

    /// These return the last entry with that key, even a retraction or a retirement. Null if there is none.
    const Entry* fact(std::string_view id) const { return facts_.last(id); }
    const Entry* decision(std::string_view label) const { return decisions_.last(label); }
    const Entry* observation(std::string_view id) const { return observations_.last(id); }
    const Entry* sighting(std::string_view observation) const { return sightings_.last(observation); }

    /// These three lists are sorted oldest first.
    std::vector<const Entry*> liveFacts() const;
    std::vector<const Entry*> liveDecisions() const;
    std::vector<const Entry*> approvals() const { return approvals_.standing(); }

    /// The facts, decisions and observations whose ids begin with `prefix`, current or not.
    std::vector<Premise> withIdPrefix(std::string_view prefix) const;

    /// Whether a fact is live, or a decision is still in the version that was relied on. It does not check
    /// that decision's own premises, and is much quicker than `findingFor`.
    bool stands(const Premise& premise) const;
    Finding findingFor(const Premise& factOrDecision) const;
    /// Whether all of the decision's premises are live facts. That is the usual case, and shows the decision
    /// to be current without building a graph.
    bool restsOnLiveFactsAlone(const Decision& decision) const;

private:
    /// The entries of one kind, newest first.
    struct EntriesByKey {
        std::vector<const Entry*> entries;
        IdIndex index;

        const Entry* last(std::string_view key) const;
        std::vector<const Entry*> standing() const;
    };

    void findReplacements();

    Finding findingForFact(std::string_view id) const;
    Finding findingForDecision(const Premise& premise) const;

    std::vector<EntryPointer> entries_;
    Instant now_ = distantPast;
    EntriesByKey facts_;
    EntriesByKey decisions_;
    EntriesByKey observations_;
    EntriesByKey sightings_;
    EntriesByKey approvals_;
    /// For each entry of `facts_`, the positions of others with its subject and predicate.
    struct RelatedFacts {
        static constexpr std::uint32_t none = ~std::uint32_t{0};

        std::uint32_t newest = none;
        std::uint32_t older = none;      ///< The previous entry with this subject and predicate.
        std::uint32_t replacedBy = none; ///< The first later entry that replaces this one.
    };
    std::vector<RelatedFacts> related_;
    /// For each of `facts_`. Cached, since every premise of every decision asks.
    std::vector<bool> isLive_;
};

/// Refuses two different facts with one id, which `a|b c d` and `a b|c d` would be.
[[nodiscard]] Result<void> requireDistinctFacts(std::span<const EntryPointer> entries);

} // namespace stillgreen
