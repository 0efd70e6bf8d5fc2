#pragma once

#include "app/http/pages/parts.h"
#include "app/lanes/lane_details.h"

namespace stillgreen::web {

/// What a lane's page is asked to show, beside the lane itself.
struct LanePageQuery {
    StatusQuery lane;
    std::string run; ///< The id of the run to show. With neither this nor `at`, it is the one in focus.
    std::string at;  ///< With `digest`, it names a run that has no id, as in `runUrl`.
    std::string digest;
    std::string older; ///< The `next` of the runs that an earlier page listed.
};

/// All that a lane's page shows.
struct LaneView {
    std::string id;                      ///< The id that was asked for, which may be a former one.
    std::shared_ptr<const Fleet> recent; ///< It has the lane with its newest runs.
    std::optional<LaneDetails> details; ///< Empty for a retired lane, which still has its runs and incidents.
    IncidentList incidents;
    RunPage runs;
    RunPage asked; ///< It has the one run that was asked for, if one was.

    const Lane& lane() const;
    /// The run that was asked for, or else the one in focus. It may be null.
    const Run* shownRun() const;
};

/// Reads the lane, without the run that was asked for.
[[nodiscard]] Result<LaneView> readLaneView(const Workspace& workspace, const LanePageQuery& query);
/// Fills in `view.asked`, and fails if there is no such run.
[[nodiscard]] Result<void> readAskedRun(const Workspace& workspace, const LanePageQuery& query,
                                        LaneView& view);

/// `page` is the lane's own page, with any pass, and with no run.
[[nodiscard]] std::string laneHtml(const LaneView& view, const PageUrl& page, const Audience& audience);

} // namespace stillgreen::web
