#include "app/cli/command.h"
#include "app/storage/reports.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    const Duration age = *TRY(call.duration("--older-than"));
    const Instant horizon = std::min(call.asOf().value_or(never), call.now()) - age;
    const Ledger::Pruned pruned = TRY(call.ledger().prune(horizon, call.has("--dry-run")));
    return call.answer(report(pruned, call.has("--dry-run")));
}

} // namespace

Command pruneCommand() {
    return {.name = "prune",
            .summary = "Remove old runs and dashboards. The present answer never changes.",
            .details = "A run that still decides a lane is kept, however old. Earlier instants can no longer "
                       "be verified.",
            .example = "stillgreen prune --older-than 90d",
            .options = {{"--older-than", "DURATION", "How much history to keep.", Option::Count::Required},
                        {"--dry-run", "", "Say what would go, and remove nothing."}},
            .run = run};
}

} // namespace stillgreen::cli
