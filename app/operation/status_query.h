#pragma once

#include "app/operation/common_parameters.h"
#include "app/present/status.h"

/// What the operations that judge lanes have in common.
namespace stillgreen {

/// A workspace, and the lanes and the instant to judge in it.
struct LaneSelection {
    Workspace workspace;
    StatusQuery query;

    Instant asOf() const { return workspace.instant(query.asOf, query.now); }
    [[nodiscard]] Result<Status> status() const { return statusOf(workspace, query); }
};

/// The instant and the zone that a request asks about, for these lanes or for all.
[[nodiscard]] inline StatusQuery statusQueryOf(const Context& context, std::vector<std::string> lanes = {}) {
    return {context.options.asOf, context.now(), std::move(lanes), context.zone()};
}

[[nodiscard]] inline Result<LaneSelection> selectIn(Workspace workspace, const LaneSelector& selector,
                                                    const Context& context) {
    std::vector<std::string> lanes = TRY(selectLanes(workspace, selector, context.timesFor(workspace).asOf));
    return LaneSelection{std::move(workspace), statusQueryOf(context, std::move(lanes))};
}

/// Opens `files`, or else the ledger, and picks the lanes that `selector` names.
[[nodiscard]] inline Result<LaneSelection> selectFrom(const LaneSelector& selector, const Context& context,
                                                      const std::vector<std::string>& files = {}) {
    return selectIn(TRY(context.workspace(files, selector.lanes)), selector, context);
}

[[nodiscard]] constexpr int exitStatusOf(Standing standing) {
    return standing == Standing::Unverified ? exitUnverified
                                            : exitAttentionIf(standing == Standing::Attention);
}

/// The note for an answer that was asked to begin at `from`, and cannot begin before `horizon`.
[[nodiscard]] inline std::vector<std::string> noteIfPruned(std::optional<Instant> from, Instant horizon) {
    if (!from || *from >= horizon)
        return {};
    return {noteOfHorizon(horizon)};
}

} // namespace stillgreen
