#pragma once

#include "app/decisions/checking.h"
#include "app/decisions/facts.h"

namespace stillgreen {

/// Reads a source, and stores what it found.
[[nodiscard]] Result<probes::Prober::Observed> observe(const Ledger& ledger, ProbeDefinition definition,
                                                       const CheckOptions& options);

struct DecisionRequest {
    std::string label;
    std::string content;
    std::vector<std::string> references; ///< `file:`, `git:`, `absent:` and a URL are observed on the spot.
    std::optional<Duration> lasts;       ///< The decision retires by itself after this long.
};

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

/// Signs the observation exactly as it was reviewed, even if the ledger has changed since.
[[nodiscard]] Result<TrustReview> trust(const Ledger& ledger, TrustReview reviewed, Instant now);

} // namespace stillgreen
