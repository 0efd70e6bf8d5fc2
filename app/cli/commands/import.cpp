#include "app/cli/command.h"
#include "app/workspace/reports/ledger_reports.h"

namespace stillgreen::cli {
namespace {

Result<Imported> importWithProgress(const Call& call) {
    ProgressBar bar;
    ReadOptions options = call.reading();
    options.progress = bar.progress();
    return importFiles(call.ledger(), call.list("FILE"), options, call.has("--dry-run"));
}

Result<int> run(const Call& call) {
    const Imported imported = TRY(importWithProgress(call));
    return call.answer(report(imported));
}

} // namespace

Command importCommand() {
    return {
        .name = "import",
        .summary = "Store event files in the ledger: all of them, or nothing.",
        .details = "Importing the same events again changes nothing.",
        .example = "stillgreen import lanes.jsonl\nstillgreen dump | stillgreen import - --db copy.db",
        .options = {{"FILE", "", "Events as JSON Lines; `-` is standard input.", Option::Count::AtLeastOne},
                    {"--dry-run", "", "Read and check, but store nothing."}},
        .run = run};
}

} // namespace stillgreen::cli
