#include "app/cli/command.h"
#include "snapshots/samples.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    const Sample sample =
        TRY(sampleNamed(call.has("SAMPLE") ? call.text("SAMPLE") : std::string(defaultSample)));
    const Workspace workspace = TRY(Workspace::of(sample.input(), call.reading()));
    StatusQuery query = call.statusQuery();
    // A sample is a story set at its own instant, so its age by today's clock is beside the point.
    query.now = workspace.instant(query.asOf, query.now);
    const Status status = TRY(statusOf(workspace, query));
    return call.answer(report(status));
}

} // namespace

Command demoCommand() {
    return {.name = "demo",
            .summary = "Judge a built-in sample: a green dashboard that its evidence has left behind.",
            .example = "stillgreen demo\nstillgreen demo expired-receipt",
            .options = {{"SAMPLE", "",
                         "stale-dashboard (the default), all-healthy, expired-receipt, overtaken-dashboard "
                         "or self-contradicting."}},
            .run = run};
}

} // namespace stillgreen::cli
