#pragma once

#include "core/events/events.h"
#include "snapshots/diagnostic/snapshot.h"

namespace stillgreen {

/// The record that represents a finished run. `label` is its lane's label.
[[nodiscard]] Record receiptRecord(const Run& run, std::string_view label, Instant validUntil);

/// The id of a run's record: the one that it came with, or else `LANE@END`.
[[nodiscard]] std::string receiptId(const Run& run);

/// The record that represents a dashboard's verdict on `lanes`. `about` becomes its content.
[[nodiscard]] Record dashboardRecord(const Dashboard& dashboard, std::string about,
                                     std::vector<DueLane> lanes);

/// The tag on the dashboard's record that marks the evidence as incomplete. The snapshot format has no
/// `unverified`, so this takes its place.
inline constexpr std::string_view incompleteTag = "evidence-incomplete";

/// Builds a snapshot from lanes, runs and a dashboard. Each run, and the dashboard, gets a record.
class SnapshotDraft {
public:
    SnapshotDraft(std::string question, Instant asOf);

    void addLane(DueLane lane);

    /// `record` is a `receiptRecord`, which the caller may have reworded.
    void addReceipt(Record record);

    /// `about` describes the dashboard in its record.
    [[nodiscard]] Result<Snapshot> finish(const Dashboard& dashboard, std::string about) &&;

private:
    Scenario scenario_;
    std::vector<Record> records_{1}; ///< The first slot is reserved for the dashboard's record.
};

/// Whether a snapshot with this record of its dashboard is an export of lanes, by any release.
[[nodiscard]] bool wasExported(const Record& dashboard);

/// How a scenario cites a record that `receiptRecord` made.
[[nodiscard]] Scenario::Receipt citationOf(const Record& record);

} // namespace stillgreen
