#include "app/cli/command.h"
#include "app/sources/importing.h"

#include <fmt/format.h>

namespace stillgreen::cli {
namespace {

Result<Imported> importWithProgress(const Call& call) {
    ProgressBar bar;
    ReadOptions options = TRY(call.importing());
    options.progress = bar.progress();
    return importFiles(call.ledger(), call.list("FILE"), options, call.has("--dry-run"));
}

Result<int> run(const Call& call) {
    const Imported imported = TRY(importWithProgress(call));
    return call.answer(report(imported));
}

} // namespace

Command importCommand() {
    static const std::string details = fmt::format(
        "Importing the same again changes nothing. The formats are:\n{}.", fmt::join(formatNames(), ", "));
    return {.name = "import",
            .summary = "Store runs, schedules and dashboards in the ledger: all of them, or nothing.",
            .details = details,
            .example = "journalctl -o json --since -7d | stillgreen import - /etc/systemd/system/*.timer\n"
                       "stillgreen import runs.csv --tz Europe/Berlin --column lane=Task\n"
                       "stillgreen dump | stillgreen import - --db copy.db",
            .options = withReadingOptions({{"FILE", "", "`-` is standard input.", Option::Count::AtLeastOne},
                                           {"--dry-run", "", "Read and check, but store nothing."}}),
            .run = run};
}

} // namespace stillgreen::cli
