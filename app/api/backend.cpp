#include "app/api/backend.h"

namespace stillgreen {

Backend::Backend(Settings settings)
    : settings_(std::move(settings)), ledger_(settings_.ledger, {}, settings_.reading) {
    // An agent that asks whether it is still green means now, however old the file is.
    settings_.reading.usesClock = true;
    if (settings_.files)
        files_.emplace(*settings_.files, settings_.reading);
}

Follower& Backend::followerFor(Endpoint::Access access) {
    using Access = Endpoint::Access;
    // A caller has to find again the decisions that it has recorded.
    if (!files_ || access == Access::Writes || (access == Access::Decisions && settings_.allowsWrites))
        return ledger_;
    const Workspace workspace = orRefuse(files_->workspace());
    const bool filesHoldIt =
        access == Access::Records || workspace.ledger() != nullptr ||
        (access == Access::Lanes ? workspace.hasLanes() : !orRefuse(workspace.entries({})).empty());
    return filesHoldIt ? *files_ : ledger_;
}

} // namespace stillgreen
