#include "app/api/service.h"

namespace stillgreen {

Service::Service(Settings settings) : settings_(std::move(settings)), ledger_(settings_.ledger) {
    if (settings_.files)
        files_.emplace(*settings_.files, settings_.reading);
}

Follower& Service::forLanes() {
    return files_ && orRefuse(files_->workspace()).hasLanes() ? *files_ : ledger_;
}

Follower& Service::forDecisions() {
    // A caller has to find again what it has recorded.
    if (!files_ || settings_.allowsWrites)
        return ledger_;
    const Workspace workspace = orRefuse(files_->workspace());
    return workspace.ledger() != nullptr || !orRefuse(workspace.entries({})).empty() ? *files_ : ledger_;
}

} // namespace stillgreen
