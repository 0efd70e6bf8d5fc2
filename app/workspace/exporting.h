#pragma once

#include "app/workspace/workspace.h"
#include "core/reconcile/assessment.h"

/// Makes a snapshot of a workspace at one instant, with the history that leads up to it.
namespace stillgreen {

/// How much history an export has, unless it is asked for another span.
inline constexpr Duration usualExportSpan = std::chrono::hours(24);

struct ExportQuery {
    Instant asOf;
    std::vector<std::string> lanes; ///< Current or former ids. Empty means all.
    std::optional<Instant> from;
    bool withOutput = true; ///< If false, jobs' output and summaries, and people's notes, are left out.
};

/// A snapshot that is ready to be written.
class SnapshotExport {
public:
    [[nodiscard]] static Result<SnapshotExport> of(const Workspace& workspace, const ExportQuery& query);

    /// Writes the snapshot piece by piece. Fails rather than write one that is too large to open.
    [[nodiscard]] Result<void> writeTo(const Sink& sink) const;

    /// What the snapshot lacks of what was asked for, in words.
    const std::vector<std::string>& notes() const { return notes_; }

private:
    std::optional<Workspace> copied_; ///< A snapshot from elsewhere, which keeps its own records.
    Assessment assessment_;
    std::string history_;
    std::vector<std::string> notes_;
};

/// The whole text of that snapshot.
[[nodiscard]] Result<std::string> exportSnapshot(const Workspace& workspace, const ExportQuery& query);

} // namespace stillgreen
