#include "app/cli/check_options.h"
#include "app/decisions/reports.h"
#include "app/decisions/staleness.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    if (call.has("--all") && call.has("--since"))
        return fail(ProblemCode::Usage, "--all and --since do not go together");
    const CheckOptions options = TRY(checkOptionsFrom(call));
    const Workspace workspace = TRY(call.workspace());
    const Staleness staleness = TRY(stalenessOf(workspace, options, call.text("--since")));
    remarkAll(staleness.checked.warnings);
    return call.answer(report(staleness, call.has("--all")), exitStatusOf(staleness.state()));
}

} // namespace

Command staleCommand() {
    return {.name = "stale",
            .summary = "List the decisions that no longer hold, by impact.",
            .details = "Exits 1 if one is stale, else 3 if one cannot be verified, else 0.",
            .example = "stillgreen stale\nstillgreen stale --since HEAD --format markdown\nstillgreen stale "
                       "--format dot | dot -Tsvg > stale.svg",
            .options = withCheckOptions(
                {{"FILE", "", "A dump, or a file of foghorn's. By default, the ledger.", Option::Count::Any},
                 {"--since", "COMMIT", "Only the alerts that began after this commit."},
                 {"--all", "", "Name the current decisions too."},
                 offlineSwitch}),
            .run = run,
            .extraFormat = Format::Dot};
}

} // namespace stillgreen::cli
