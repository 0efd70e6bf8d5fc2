#include "app/workspace/chronicle.h"

#include <fmt/core.h>

namespace stillgreen {

Result<Chronicle> chronicleOf(const Workspace& workspace, std::optional<Instant> from,
                              const StatusQuery& query) {
    const Instant to = workspace.instant(query.asOf, query.now);
    if (from > to)
        return fail(ProblemCode::Usage, fmt::format("the history would end at {}, before it begins at {}",
                                                    formatInstant(to), formatInstant(*from)));
    const auto fleet = TRY(workspace.fleet({from.value_or(distantPast), to, query.lanes}));

    const Instant begins = std::clamp(from.value_or(workspace.beginning(*fleet)), fleet->horizon, to);
    return Chronicle{fleet, historyOf(*fleet, begins, to, query.lanes), {to, query.zone}};
}

} // namespace stillgreen
