#include "app/cli/command.h"
#include "app/records/record_view.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    const Workspace workspace = TRY(call.workspace("--in"));
    const RecordView view = TRY(viewRecord(workspace, call.text("RECORD"), call.timesFor(workspace)));
    return call.answer(report(view));
}

} // namespace

Command showCommand() {
    return {.name = "show",
            .summary = "Show a record, the claims that each source supports, and the document it came from.",
            .example = "stillgreen show backup-retention",
            .options = {{"RECORD", "", "Its id.", Option::Count::Required}, recordSource},
            .run = run};
}

} // namespace stillgreen::cli
