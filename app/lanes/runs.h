#pragma once

#include "app/present/status.h"

namespace stillgreen {

struct RunQuery {
    StatusQuery lanes; ///< Which lanes, and the instant that they are seen from.
    Instant from = distantPast;
    Instant to = never;
    std::optional<Outcome> outcome;
    bool onlyOpen = false;
    std::string host;
    std::size_t limit = 50;
    std::string page; ///< The `next` of the page before, or empty.
};

/// One page of runs, newest first. A finished run is ordered by its end, and an open run by its start.
struct RunPage {
    std::shared_ptr<const Fleet> fleet;
    Times times;
    std::vector<const Run*> runs;
    std::string next; ///< Empty on the last page.
};

/// The page of runs that `query` asks for. For one lane of a ledger, it reads that page and not the lane's
/// whole history.
[[nodiscard]] Result<RunPage> runsOf(const Workspace& workspace, const RunQuery& query);

/// A page that holds one run of the lane that `query` names: the run with this `id`, or the newest finished
/// run if `id` is empty.
[[nodiscard]] Result<RunPage> runCalled(const Workspace& workspace, const StatusQuery& query,
                                        const std::string& id);

/// A page of the newest `count` runs of `lane`, which belongs to a fleet that was already read.
[[nodiscard]] RunPage newestRunsOf(std::shared_ptr<const Fleet> fleet, const Lane& lane, std::size_t count,
                                   const Times& times);

/// How a run of the page ended, as a word and a tone. It never reports stale input.
[[nodiscard]] Piece resultInWords(const RunPage& page, const Run& run);

/// `exit status 2 · rows=0`, for a run that has ended.
[[nodiscard]] std::string runRemarks(const Run& run);

[[nodiscard]] Page::Table runTable(const RunPage& page, bool withLane);
[[nodiscard]] Json runsJson(const RunPage& page);
[[nodiscard]] Report report(const RunPage& page);
/// A report of the stored output of the page's first run.
[[nodiscard]] Report outputReport(const RunPage& page);

} // namespace stillgreen
