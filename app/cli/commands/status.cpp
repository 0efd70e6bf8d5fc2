#include "app/cli/command.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    const Workspace workspace = TRY(call.workspace());
    const Status status = TRY(statusOf(workspace, call.statusQuery()));
    return call.answer(report(status), exitStatusOf(status.assessment.standing));
}

} // namespace

Command statusCommand() {
    return {.name = "status",
            .summary = "Show the naive answer beside the governed one, and why.",
            .details =
                "Exits 0 if every due lane is healthy, 1 if one needs attention, and 3 if none is due.",
            .example = "stillgreen status\nstillgreen status snapshot.json --as-of "
                       "2026-07-28T08:20:00Z\nkubectl get cronjobs,jobs -A -o json | stillgreen status -",
            .options = withReadingOptions({evidenceFiles, laneFilter}),
            .run = run,
            .extraFormat = Format::Csv};
}

} // namespace stillgreen::cli
