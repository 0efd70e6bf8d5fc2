#pragma once

#include "app/notify/settings.h"
#include "core/ledger/ledger.h"

namespace stillgreen {

/// How long history and the audit are kept. An unset value means for ever.
struct Retention {
    std::optional<Duration> history;
    std::optional<Duration> audit;

    bool operator==(const Retention&) const = default;
};

/// The `retention` of a parsed config.yaml. Throws a Refusal.
[[nodiscard]] Retention retentionIn(const json::Value& root);

/// Prunes the ledger. Each incident that is open at the new horizon keeps its id and its acknowledgement.
[[nodiscard]] Result<Pruned> pruneKeepingIncidents(const Ledger& ledger, PruneTerms terms);

/// Prunes as `retention` says, except for history that a channel may still need to be notified of.
[[nodiscard]] Result<Pruned> applyRetention(const Ledger& ledger, const Retention& retention,
                                            const notify::Settings& notifications, Instant now,
                                            const std::stop_token& stop = {});

/// Lists what was pruned, as in `3 runs, 1 dashboard and 12 other events`.
[[nodiscard]] std::string prunedInWords(const Pruned& pruned);

} // namespace stillgreen
