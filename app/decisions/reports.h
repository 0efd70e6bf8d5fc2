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

/// Reports a new observation. With `withContent`, the JSON also has the bytes that were read.
[[nodiscard]] Report report(const probes::Prober::Observed& observed, bool withContent);
[[nodiscard]] Report report(const TrustReview& trusted);

[[nodiscard]] Report report(const CheckResult& checked);

struct StalenessView {
    bool listsAll = false; ///< Also list the decisions that are current.
    /// Limits the JSON to this many alerts, with two causes each, to keep it short for a model.
    std::optional<std::size_t> mostAlerts;
};

[[nodiscard]] Report report(const Staleness& staleness, StalenessView view = {});
[[nodiscard]] Report report(const Ruling& ruling);

[[nodiscard]] Report report(const Approval& answered);
[[nodiscard]] Report report(const Approvals& approvals);
/// Reports whether the audit's hash chain verifies.
[[nodiscard]] Report report(const AuditTrail& trail);

/// The alerts and the paths to their causes, for Graphviz.
[[nodiscard]] std::string dotOf(const Staleness& staleness);

} // namespace stillgreen
