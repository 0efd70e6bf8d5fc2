#include "app/cli/command.h"
#include "app/decisions/guarding.h"
#include "app/decisions/reports.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    if (!call.has("ID")) {
        const Approvals approvals = TRY(pendingApprovals(Workspace::of(call.ledger())));
        return call.answer(report(approvals));
    }
    const Duration validFor = TRY(call.duration("--for")).value_or(approvalValidity);
    const Approval approval = TRY(approve(call.ledger(), call.text("ID"), validFor, call.now()));
    return call.answer(report(approval));
}

} // namespace

Command approveCommand() {
    return {.name = "approve",
            .summary = "Let a blocked command run once, or list those that are waiting.",
            .details = "It holds only for the same arguments, in the same folder, with the same evidence.",
            .example = "stillgreen approve\nstillgreen approve 4be1c0aa --for 5m",
            .options = {{"ID", "", "The request that `guard --policy require-approval` made."},
                        {"--for", "DURATION", "How long it lasts. By default 15m."}},
            .run = run,
            .usesClock = true};
}

} // namespace stillgreen::cli
