#pragma once

#include "app/workspace/status.h"

namespace stillgreen {

/// A history, ready to be put into words.
struct Chronicle {
    std::shared_ptr<const Fleet> fleet;
    History history;
    Times times;
};

/// From `from` to the query's instant. By default it begins with a snapshot's dashboard, or else
/// the first event, and never before what was pruned.
[[nodiscard]] Result<Chronicle> chronicleOf(const Workspace& workspace, std::optional<Instant> from,
                                            const StatusQuery& query);

} // namespace stillgreen
