#include "app/cli/check_options.h"
#include "app/decisions/deciding.h"
#include "app/decisions/reports.h"

namespace stillgreen::cli {
namespace {

Result<int> runDecide(const Call& call) {
    const CheckOptions options = TRY(checkOptionsFrom(call));
    const StoredEntry noted =
        TRY(decide(call.ledger(), {call.text("LABEL"), call.text("CONTENT"), call.list("--on")}, options));
    return call.answer(report(noted));
}

Result<int> runRetire(const Call& call) {
    const StoredEntry noted =
        TRY(withdraw(call.ledger(), call.text("LABEL"), PremiseKind::Decision, call.now()));
    return call.answer(report(noted));
}

} // namespace

Command decideCommand() {
    return {
        .name = "decide",
        .summary = "Record a decision and what it rests on.",
        .details = "Every premise has to hold now. Deciding again under a label replaces that decision.",
        .example = "stillgreen decide deploy-staging 'Config says staging' --on file:deploy.env --on "
                   "lane:nightly-export",
        .options = withCheckOptions(
            {{"LABEL", "", "A short name for it.", Option::Count::Required},
             {"CONTENT", "", "What was decided, and why.", Option::Count::Required},
             {"--on", "REF",
              "A premise, as for `check`; or file:PATH, git:PATH or a URL, to observe now. May be repeated.",
              Option::Count::Any}}),
        .run = runDecide,
        .usesClock = true};
}

Command retireCommand() {
    return {.name = "retire",
            .summary = "End a decision, or retract an observation.",
            .details = "Whatever rests on it becomes stale.",
            .example = "stillgreen retire deploy-staging\nstillgreen retire observation:4be1c0aa",
            .options = {{"LABEL", "", "A decision's label, or observation:ID.", Option::Count::Required}},
            .run = runRetire,
            .usesClock = true};
}

} // namespace stillgreen::cli
