#include "app/cli/command.h"
#include "app/cli/launcher.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    std::vector<std::string> arguments = call.list("FILE");
    arguments.insert(arguments.begin(), "--");
    return fail(becomeConsole(call, std::move(arguments)));
}

} // namespace

Command openCommand() {
    return {.name = "open",
            .summary = "Open the console.",
            .example = "stillgreen open snapshot.json",
            .options = withReadingOptions(
                {{"FILE", "",
                  "Files, a folder of Markdown, or a ledger. By default your ledger, if you have one.",
                  Option::Count::Any}}),
            .run = run};
}

} // namespace stillgreen::cli
