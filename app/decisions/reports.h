#pragma once

#include "app/present/report.h"
#include "core/probes/prober.h"

namespace stillgreen {

struct Approvals;
struct AuditTrail;
struct Changes;
struct CheckResult;
struct CommitLog;
struct FactList;
struct StoredEntry;
struct Ruling;
struct Staleness;
struct TrustReview;

[[nodiscard]] Report report(const StoredEntry& noted);
[[nodiscard]] Report report(const FactList& list);
[[nodiscard]] Report commitReport(const Entry& commit);
[[nodiscard]] Report report(const CommitLog& log);
[[nodiscard]] Report report(const Changes& changes);

/// The JSON has the bytes too, if `withContent`.
[[nodiscard]] Report report(const probes::Prober::Observed& observed, bool withContent);
[[nodiscard]] Report report(const TrustReview& trusted);

[[nodiscard]] Report report(const CheckResult& checked);

struct StalenessView {
    bool listsAll = false; ///< It names the current decisions too.
    /// For a model, which pays for each token: the JSON has only so many alerts, with a few causes each.
    std::optional<std::size_t> mostAlerts;
};

[[nodiscard]] Report report(const Staleness& staleness, StalenessView view = {});
[[nodiscard]] Report report(const Ruling& ruling);

[[nodiscard]] Report report(const Approval& answered);
[[nodiscard]] Report report(const Approvals& approvals);
/// Whether its chain verifies.
[[nodiscard]] Report report(const AuditTrail& trail);

/// The alerts and the paths to their causes, for Graphviz.
[[nodiscard]] std::string dotOf(const Staleness& staleness);

} // namespace stillgreen
