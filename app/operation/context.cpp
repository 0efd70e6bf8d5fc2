#include "app/operation/context.h"

#include "app/workspace/lane_selector.h"
#include "core/base/text.h"

namespace stillgreen {

ReadOptions Context::readingForJudgement() const {
    ReadOptions judging = reading();
    judging.judgedAt = options.asOf;
    return judging;
}

Result<Workspace> Context::workspace(const std::vector<std::string>& files,
                                     const std::vector<std::string>& lanes) const {
    if (follower != nullptr)
        return follower->workspace();
    if (files.empty())
        return Workspace::of(ledger);
    ReadOptions judging = readingForJudgement();
    if (files.size() == 1 && lanes.size() == 1 && !isLanePattern(lanes.front()))
        judging.lane = lanes.front();
    return Origin::ofPaths(files).open(judging);
}

Result<Workspace> Context::workspaceAt(const std::string& file, const std::vector<std::string>& lanes) const {
    return workspace(std::vector(file.empty() ? 0 : 1, file), lanes);
}

Result<Ledger> Context::ledgerIn(const std::string& scope) const {
    if (scope.empty())
        return ledger;
    if (!ledger.scope().empty() && ledger.scope() != scope)
        return fail(ProblemCode::Forbidden, "this server keeps to the scope " + inQuotes(ledger.scope()),
                    "Leave `scope` out.");
    return ledger.inScope(scope);
}

} // namespace stillgreen
