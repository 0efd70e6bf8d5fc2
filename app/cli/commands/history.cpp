#include "app/lanes/history.h"
#include "app/cli/command.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    StatusQuery query = call.statusQuery();
    if (const auto to = TRY(call.instant("--to")))
        query.asOf = to;
    const auto from = TRY(call.instant("--from"));
    const Workspace workspace = TRY(call.workspace());
    const History history = TRY(historyOf(workspace, from, query));
    if (from && *from < history.from)
        remark("what came before " + formatInstant(history.from) + " was pruned, and cannot be verified");
    return call.answer(report(history, call.zone()));
}

} // namespace

Command historyCommand() {
    return {.name = "history",
            .summary = "Show each lane's changes, and when the naive answer was falsely green.",
            .example = "stillgreen history --from 2026-07-01T00:00Z --lane backup",
            .options =
                withReadingOptions({evidenceFiles,
                                    {"--from", "TIME", "By default, the beginning."},
                                    {"--to", "TIME", "By default, the instant that `status` would judge."},
                                    laneFilter}),
            .run = run,
            .extraFormat = Format::Csv};
}

} // namespace stillgreen::cli
