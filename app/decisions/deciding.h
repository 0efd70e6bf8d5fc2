#pragma once

#include "app/decisions/checking.h"
#include "app/decisions/facts.h"

namespace stillgreen {

/// Like `readSource`, with the help that a person needs who has asked to observe something.
[[nodiscard]] Result<probes::Prober::Observed> readToObserve(const Ledger& ledger, ProbeDefinition definition,
                                                             const CheckOptions& options);

/// Stores an observation that was read just now, here or by a server's caller. If the ledger has it already,
/// that one only gains its signatures.
[[nodiscard]] Result<void> storeObserved(const Ledger& ledger, const Observation& observation, Instant now,
                                         const std::string& runId = {});

/// Reads a source, and stores what it found.
[[nodiscard]] Result<probes::Prober::Observed> observe(const Ledger& ledger, ProbeDefinition definition,
                                                       const CheckOptions& options);

struct DecisionRequest {
    std::string label;
    std::string content;
    std::vector<std::string> references;   ///< `file:`, `git:`, `absent:` and a URL are observed on the spot.
    std::optional<Duration> lasts;         ///< The decision retires by itself after this long.
    std::vector<Observation> observations; ///< Further premises, whose sources have been read already.
    /// If set, it is shown the check of the premises, also when the decision is refused because of it.
    std::function<void(const CheckResult&)> onChecked;
};

/// A label that no other decision has, for one that is never to be replaced.
[[nodiscard]] std::string uniqueLabel();

struct PreparedDecision {
    DecisionRequest request; ///< What it named to observe on the spot has moved to its `observations`.
    CheckResult checked;     ///< Of the references that remain.
};

/// The first half of `decide`, which reads the sources and requires that the premises hold. It stores only
/// the handbook pages that they name.
[[nodiscard]] Result<PreparedDecision> prepareDecision(const Ledger& ledger, DecisionRequest request,
                                                       const CheckOptions& options);

/// Stores the decision with its new observations, or nothing. Every premise has to hold, unless it
/// was declared unverifiable.
[[nodiscard]] Result<StoredEntry> decide(const Ledger& ledger, const DecisionRequest& request,
                                         const CheckOptions& options);

/// A stored observation, shown to the user so that they can decide whether to trust it.
struct TrustReview {
    Observation observation;
    bool wasTrusted = false;
    bool isTrusted = false;
};

[[nodiscard]] Result<TrustReview> reviewObservation(const Ledger& ledger, const std::string& id);

/// Adds the signatures of `endorsed` to the stored observation with its id, and changes nothing else of it.
/// A signature covers what was reviewed, so it is worthless if the stored observation differs from that.
[[nodiscard]] Result<void> storeTrust(const Ledger& ledger, const Observation& endorsed, Instant now);

} // namespace stillgreen
