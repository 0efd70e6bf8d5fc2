#include "app/cli/command.h"
#include "app/records/validation.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    const Workspace workspace = TRY(call.workspace());
    const auto horizon = TRY(call.duration("--expiring"));
    const Validation validation = TRY(validate(workspace, call.timesFor(workspace).asOf, horizon));
    remarkAll(validation.set->notes);
    return call.answer(report(validation), validation.passes()          ? exitFine
                                           : validation.records.empty() ? exitUnverified
                                                                        : exitAttention);
}

} // namespace

Command validateCommand() {
    return {.name = "validate",
            .summary = "Check records for missing sources, unsupported claims and expiry.",
            .details = "Exits 0 if every record is valid, 1 if one is not, and 3 if there are none.",
            .example = "stillgreen validate handbook/ --expiring 30d",
            .options = {{"FILE", "",
                         "A folder of Markdown, a file of records, or a snapshot. By default, the ledger."},
                        {"--expiring", "DURATION", "Also list, by owner, what will lapse within this time."}},
            .run = run};
}

} // namespace stillgreen::cli
