#include "app/cli/command.h"
#include "app/lanes/comparison.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    const Workspace before = TRY(call.workspace("A"));
    const Workspace after = TRY(call.workspace("B"));
    const Comparison comparison = TRY(compare(before, call.statusQuery(), after, call.statusQuery()));
    return call.answer(report(comparison), comparison.differs() ? exitAttention : exitFine);
}

} // namespace

Command diffCommand() {
    return {.name = "diff",
            .summary = "Show what changed between two snapshots.",
            .details = "Each is judged at its own instant, unless --as-of is given. Like diff(1), it exits 1 "
                       "if they differ.",
            .example = "stillgreen diff morning.json evening.json",
            .options = {{"A", "", "The earlier snapshot.", Option::Count::Required},
                        {"B", "", "The later one.", Option::Count::Required}},
            .run = run};
}

} // namespace stillgreen::cli
