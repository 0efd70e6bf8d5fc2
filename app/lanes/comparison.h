#pragma once

#include "app/present/report.h"
#include "app/present/status.h"

namespace stillgreen {

/// How a lane differs between two answers, from the largest kind of change to the smallest.
enum class Change { State, Added, Removed, Evidence, None };

constexpr auto namesOf(Change /*tag*/) {
    return nameList("state", "added", "removed", "evidence", "none");
}

constexpr std::string_view changeInWords(Change change) {
    return nameList("its state changed", "added", "removed", "the same state, on other evidence", "unchanged")
        .at(static_cast<std::size_t>(change));
}

/// A lane-by-lane comparison of two snapshots, or of one source at two instants.
struct Comparison {
    struct LanePair {
        Change change = Change::None;
        std::optional<LaneVerdict> before;
        std::optional<LaneVerdict> after;

        const std::string& id() const { return (after ? after : before)->lane->id(); }
    };

    Status before;
    Status after;
    std::vector<LanePair> lanes; ///< The lanes of both sides, the largest changes first.

    std::vector<std::string> addedRecords;
    std::vector<std::string> removedRecords;
    std::vector<std::string> editedRecords;

    const std::string& labelOf(const LanePair& pair) const;
    std::size_t changedLanes() const;

    /// `2 of 4 lanes changed state.`
    std::string summary() const;

    /// A line each for the records that were added, removed and edited: `Edited: a and b`.
    std::vector<std::string> recordChanges() const;

    /// Whether a verdict, a lane or a record differs. The instants alone do not count.
    bool differs() const;
};

[[nodiscard]] Result<Comparison> compare(const Workspace& before, const StatusQuery& beforeQuery,
                                         const Workspace& after, const StatusQuery& afterQuery);

[[nodiscard]] Report report(const Comparison& comparison);

} // namespace stillgreen
