#include "app/cli/command.h"
#include "app/decisions/commits.h"
#include "app/decisions/reports.h"

#include <limits>

namespace stillgreen::cli {
namespace {

Result<int> runCommit(const Call& call) {
    const Entry made = TRY(commit(call.ledger(), call.text("--message"), call.now()));
    return call.answer(commitReport(made));
}

Result<int> runLog(const Call& call) {
    constexpr int all = std::numeric_limits<int>::max();
    const std::int64_t most = TRY(call.integer("--limit", 1, all)).value_or(all);
    const CommitLog log = TRY(commitLog(Workspace::of(call.ledger()), most));
    return call.answer(report(log));
}

Result<int> runChanges(const Call& call) {
    const Changes changes =
        TRY(changesBetween(Workspace::of(call.ledger()), call.text("FROM"), call.text("TO")));
    return call.answer(report(changes));
}

} // namespace

Command commitCommand() {
    return {.name = "commit",
            .summary = "Name the changes to facts and decisions since the last commit.",
            .details = "Changes take effect at once. A commit is a bookmark, and clears no alert.",
            .example = "stillgreen commit -m 'Evening handover'",
            .options = {{"-m,--message", "TEXT", "What they are.", Option::Count::Required}},
            .run = runCommit,
            .usesClock = true};
}

Command logCommand() {
    return {.name = "log",
            .summary = "List the commits, newest first.",
            .example = "stillgreen log --limit 10",
            .options = {{"--limit", "N", "How many. By default, all."}},
            .run = runLog};
}

Command changesCommand() {
    return {.name = "changes",
            .summary = "Show the facts and decisions that were added and removed.",
            .example = "stillgreen changes\nstillgreen changes HEAD~1 HEAD",
            .options = {{"FROM", "", "A commit: the start of its id, HEAD or HEAD~N. By default, the last."},
                        {"TO", "", "Another. By default, the present."}},
            .run = runChanges};
}

} // namespace stillgreen::cli
