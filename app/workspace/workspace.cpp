#include "app/workspace/workspace.h"

namespace stillgreen {

Result<Workspace> Workspace::ofFile(const std::string& path, const ReadOptions& options) {
    return of(TRY(readInput(path)), options);
}

Result<Workspace> Workspace::of(Input input, const ReadOptions& options) {
    Workspace workspace;
    workspace.name_ = input.name;
    FileContent evidence = TRY(readEvidence(std::move(input), options));
    if (auto* snapshot = std::get_if<Snapshot>(&evidence))
        return of(std::move(*snapshot), workspace.name_);
    workspace.records_ = std::make_shared<const RecordSet>(std::get<RecordSet>(std::move(evidence)));
    return workspace;
}

Workspace Workspace::of(Snapshot snapshot, std::string name) {
    Workspace workspace;
    workspace.name_ = std::move(name);
    workspace.fleet_ = snapshot.fleet();
    workspace.records_ = snapshot.records();
    workspace.snapshot_ = std::make_shared<const Snapshot>(std::move(snapshot));
    return workspace;
}

Instant Workspace::instant(std::optional<Instant> asked, Instant now) const {
    return asked.value_or(snapshot_ ? snapshot_->scenario().asOf : now);
}

Result<std::shared_ptr<const Fleet>> Workspace::fleet(Instant /*from*/, Instant /*to*/) const {
    if (!fleet_)
        return fail({ProblemCode::NoLanes,
                     "this holds records, but no lanes to judge",
                     {.file = name_},
                     "Use `stillgreen validate` on it."});
    return fleet_;
}

Result<std::shared_ptr<const RecordSet>> Workspace::records() const {
    return records_;
}

} // namespace stillgreen
