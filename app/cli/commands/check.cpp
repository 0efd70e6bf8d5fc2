#include "app/cli/check_options.h"
#include "app/decisions/reports.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    const CheckOptions options = TRY(checkOptionsFrom(call));
    const CheckResult checked = TRY(check(Workspace::of(call.ledger()), call.list("REF"), options));
    remarkAll(checked.warnings);
    return call.answer(report(checked), exitStatusOf(checked.state()));
}

} // namespace

Command checkCommand() {
    return {.name = "check",
            .summary = "Check that some premises hold now, with all that they rest on.",
            .details = "Exits 0 if they are current, 1 if one is stale, and 3 if one cannot be verified.",
            .example = "stillgreen check decision:deploy-staging lane:backup",
            .options = withCheckOptions({references, offlineSwitch}),
            .run = run};
}

} // namespace stillgreen::cli
