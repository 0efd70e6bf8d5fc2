#include "app/cli/command.h"
#include "app/cli/reference.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    const Reference reference = TRY(call.choice("WHAT", Reference::Bash));
    return write(generate(reference)).map([] { return exitFine; });
}

} // namespace

Command generateCommand() {
    return {.name = "generate",
            .summary = "Write shell completion, the man page or the command reference.",
            .example = "stillgreen generate bash > ~/.local/share/bash-completion/completions/stillgreen",
            .options = {{"WHAT", "", "bash, zsh, man or markdown.", Option::Count::Required}},
            .run = run};
}

} // namespace stillgreen::cli
