#include "app/api/service.h"

namespace stillgreen {

Workspace Service::openFiles() {
    const std::scoped_lock lock(opening_);
    if (std::string revision = settings_.files->revision(); !opened_ || opened_->first != revision) {
        ReadOptions options = settings_.reading;
        options.now = clockNow();
        Workspace workspace = orRefuse(settings_.files->open(options));
        opened_.emplace(std::move(revision), std::move(workspace));
    }
    return opened_->second;
}

Workspace Service::forRecords() {
    return settings_.files ? openFiles() : Workspace::of(ledger());
}

Workspace Service::forLanes() {
    const Workspace workspace = forRecords();
    return workspace.hasLanes() ? workspace : Workspace::of(ledger());
}

Workspace Service::forDecisions() {
    // A caller has to find again what it has recorded.
    if (!settings_.files || settings_.allowsWrites)
        return Workspace::of(ledger());
    const Workspace workspace = openFiles();
    return workspace.ledger() != nullptr || !orRefuse(workspace.entries({})).empty()
               ? workspace
               : Workspace::of(ledger());
}

SearchIndex Service::index() {
    const std::scoped_lock lock(indexing_);
    std::string revision = settings_.files ? settings_.files->revision() : orRefuse(ledger().revision());
    if (!indexed_ || indexed_->first != revision) {
        indexed_.reset();
        SearchIndex index = orRefuse(searchIndexOf(forRecords()));
        indexed_.emplace(std::move(revision), std::move(index));
    }
    return indexed_->second;
}

} // namespace stillgreen
