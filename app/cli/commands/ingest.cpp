#include "app/cli/command.h"
#include "app/records/ingestion.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    using Mode = IngestionRequest::Mode;
    const Mode mode = call.has("--check") ? Mode::Check : call.has("--dry-run") ? Mode::DryRun : Mode::Store;
    const Ingestion ingestion =
        TRY(ingest(call.ledger(), {call.text("DIR"), call.text("--collection"), mode}, call.reading()));
    remarkAll(ingestion.set.notes);
    return call.answer(report(ingestion),
                       mode == Mode::Check && ingestion.drifted() ? exitAttention : exitFine);
}

} // namespace

Command ingestCommand() {
    return {.name = "ingest",
            .summary = "Store a folder of Markdown records in the ledger.",
            .details = "It stores only what changed, and retires the records whose files are gone.",
            .example = "stillgreen ingest handbook/\nstillgreen ingest handbook/ --check",
            .options = {{"DIR", "", "Markdown files with JSON or YAML front matter, at any depth.",
                         Option::Count::Required},
                        {"--dry-run", "", "Say what would change, and store nothing."},
                        {"--check", "", "The same, but exit 1 if the ledger has drifted from the folder."},
                        {"--collection", "NAME",
                         "Know the folder by this name and not its path, if it moves or has copies."}},
            .run = run};
}

} // namespace stillgreen::cli
