#include "app/cli/command.h"
#include "app/cli/launcher.h"
#include "app/cli/stories.h"
#include "core/base/folders.h"
#include "snapshots/samples.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    const std::string name = call.has("SAMPLE") ? call.text("SAMPLE") : std::string(defaultSample);
    if (isStory(name))
        return tellStory(call, name);
    const Workspace workspace = TRY(Workspace::ofSample(name));
    StatusQuery query = call.statusQuery();
    // A sample is a story set at its own instant, so its age by today's clock is beside the point.
    query.now = workspace.instant(query.asOf, query.now);
    const Status status = TRY(statusOf(workspace, query));
    TRY(call.answer(report(status)));
    // A week of lanes is there to be looked at, and a table does it little justice.
    if (name == "fleet" && hasDisplay() && call.format() == Format::Text)
        remark(describe(becomeConsole(call, {"--sample", name})));
    return exitFine;
}

} // namespace

Command demoCommand() {
    return {.name = "demo",
            .summary = "Judge a built-in sample: a green dashboard that its evidence has left behind.",
            .details = "The sample `fleet` also opens in the console, if there is a display. `guard` "
                       "and\n`decisions` are stories, told by running real commands in a temporary folder.",
            .example = "stillgreen demo\nstillgreen demo fleet\nstillgreen demo guard",
            .options = {{"SAMPLE", "",
                         "stale-dashboard (the default), fleet, guard, decisions, all-healthy, "
                         "expired-receipt, overtaken-dashboard "
                         "or self-contradicting."}},
            .run = run};
}

} // namespace stillgreen::cli
