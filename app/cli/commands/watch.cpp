#include "app/cli/command.h"
#include "app/lanes/watcher.h"
#include "core/process/child.h"

namespace stillgreen::cli {
namespace {

/// A hook that fails is reported, and the watch goes on.
void runHook(const std::string& command, const std::string& input) {
    const Result<process::Finished> hook = process::run(process::shell(command), {.input = input});
    if (!hook)
        remark(describe(hook.error()));
    else if (hook->exit.status != 0)
        remark("the --exec command failed: " + command);
}

Result<int> run(const Call& call) {
    const bool json = call.format() == Format::Json;
    // With --json, nothing else may reach standard output.
    const std::string hook = (json ? "exec >&2; " : "") + call.text("--exec");

    Watcher watcher(call.ledger(), call.statusQuery());
    for (bool first = true;; first = false) {
        for (const Transition& transition : watcher.look(clockNow())) {
            if (first && !transition.after)
                return fail(transition.after.error());
            const Report change = report(transition);
            TRY(json ? write(jsonLine(change)) : write(change, call.format()));
            if (!first && call.has("--exec"))
                runHook(hook, jsonLine(change));
        }
        watcher.wait(clockNow());
    }
}

} // namespace

Command watchCommand() {
    return {.name = "watch",
            .summary = "Print the answer, then each change as it happens.",
            .details = "It wakes for a new event, and when time alone changes a lane. With --json, each "
                       "change is one line.",
            .example = "stillgreen watch --exec 'jq -r .headline | mail -s Stillgreen ops@example.com'",
            .options = {{"--exec", "COMMAND",
                         "A shell command to run at each change, with the change as JSON on its input."},
                        laneFilter},
            .run = run,
            .usesClock = true};
}

} // namespace stillgreen::cli
