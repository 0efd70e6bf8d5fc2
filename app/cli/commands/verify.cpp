#include "app/cli/command.h"

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    TextStream stream = TRY(TextStream::open(call.text("FILE")));
    const Snapshot snapshot = TRY(readSnapshotFile(std::move(stream), call.reading()));
    return call.answer(report(snapshot));
}

} // namespace

Command verifyCommand() {
    return {.name = "verify",
            .summary = "Check that a snapshot's stored answer follows from its evidence.",
            .details =
                "Exits 0 if it does, whatever that answer is, and 2 with the first fault if it does not.",
            .example = "stillgreen verify snapshot.json",
            .options = {{"FILE", "", "A snapshot; `-` is standard input.", Option::Count::Required}},
            .run = run};
}

} // namespace stillgreen::cli
