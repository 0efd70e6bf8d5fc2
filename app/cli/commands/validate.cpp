#include "app/cli/command.h"
#include "app/workspace/validation.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    const Workspace workspace = TRY(call.workspace());
    const Validation validation = TRY(validate(workspace, workspace.instant(call.asOf(), call.now())));
    return call.answer(report(validation), validation.passes()          ? exitFine
                                           : validation.records.empty() ? exitUnverified
                                                                        : exitAttention);
}

} // namespace

Command validateCommand() {
    return {
        .name = "validate",
        .summary = "Check records for missing sources, unsupported claims and expiry.",
        .details = "Exits 0 if every record is valid, 1 if one is not, and 3 if there are none.",
        .example = "stillgreen validate records.json --as-of now",
        .options = {{"FILE", "", "A list of records, one record, or a snapshot.", Option::Count::Required}},
        .run = run};
}

} // namespace stillgreen::cli
