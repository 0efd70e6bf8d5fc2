#pragma once

#include "app/present/evidence_chain.h"
#include "app/present/precedent.h"
#include "app/workspace/search_index.h"
#include "core/json/writer.h"

namespace stillgreen {

/// Reading matter for whoever has to deal with a lane: its runbook, pages that match its error, and the last
/// similar incident.
struct Advice {
    struct Reading {
        Record record;
        std::string heading;
        std::size_t line = 0;
    };

    std::string runbook;               ///< The lane's `runbook` setting: a URL or a path.
    std::optional<Record> runbookPage; ///< The page that `runbook` names, if it was found.
    bool isRunbookMissing = false;     ///< `runbook` is the path of a page that does not exist.
    std::vector<Reading> pages;        ///< Matching pages. Empty unless the lane is in trouble.
    /// The last similar incident. Empty unless the lane is in trouble.
    std::optional<Incident> precedent;
    std::vector<std::string> faults; ///< The errors that kept any of the above from being looked up.
};

/// One Advice for each verdict. It never fails, so that a failed lookup cannot hold up a report or a
/// notification. The documents are read only if a lane has a runbook or is in trouble.
[[nodiscard]] std::vector<Advice> adviceFor(std::span<const LaneVerdict> verdicts, const Workspace& workspace,
                                            Indexer& indexer, const Times& times);

/// The advice as rows to show: the runbook, the earlier incident and its notes, and the pages.
[[nodiscard]] std::vector<EvidenceLink> linksOf(const Advice& advice, const Times& times);

/// The advice as a JSON object with the keys `runbook`, `pages` and `lastTime`.
[[nodiscard]] Json toJson(const Advice& advice, Instant asOf);

} // namespace stillgreen
