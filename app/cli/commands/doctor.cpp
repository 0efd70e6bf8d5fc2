#include "app/cli/command.h"
#include "app/storage/reports.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    const Ledger ledger = call.ledger();
    const Ledger::Health health = TRY(ledger.examine());
    return call.answer(report(health, ledger), health.store.faults.empty() ? exitFine : exitProblem);
}

} // namespace

Command doctorCommand() {
    return {.name = "doctor",
            .summary = "Check the ledger's integrity, and show versions and paths.",
            .details = "It changes nothing. Exits 2 if the ledger is absent or damaged.",
            .example = "stillgreen doctor",
            .run = run};
}

} // namespace stillgreen::cli
