#include "app/cli/command.h"
#include "app/decisions/deciding.h"
#include "app/decisions/reports.h"
#include "core/base/text.h"

#include <iostream>

#include <unistd.h>

namespace stillgreen::cli {
namespace {

/// At a terminal it asks. Anywhere else, naming the observation was the answer.
bool isConfirmed(const Call& call, const TrustReview& reviewed) {
    if (call.has("--yes") || reviewed.wasTrusted || ::isatty(STDIN_FILENO) != 1)
        return true;
    remark(report(reviewed).page());
    remark("read this source in your name from now on? [y/N]");
    std::string answer;
    return std::getline(std::cin, answer) && isOneOf(asciiLower(trimmed(answer)), "y yes");
}

Result<int> run(const Call& call) {
    TrustReview trusted = TRY(reviewObservation(call.ledger(), call.text("ID")));
    if (!call.has("--dry-run") && isConfirmed(call, trusted))
        trusted = TRY(trust(call.ledger(), trusted, call.now()));
    return call.answer(report(trusted), trusted.isTrusted ? exitFine : exitAttention);
}

} // namespace

Command trustCommand() {
    return {.name = "trust",
            .summary = "Show an observation that somebody else made, and sign it so that it is probed.",
            .details = "Exits 1 if it is left untrusted.",
            .example = "stillgreen trust 4be1c0aa --dry-run\nstillgreen trust 4be1c0aa",
            .options = {{"ID", "", "The observation's id, or the start of that.", Option::Count::Required},
                        {"--dry-run", "", "Only show it."},
                        {"--yes", "", "Do not ask, even at a terminal."}},
            .run = run,
            .usesClock = true};
}

} // namespace stillgreen::cli
