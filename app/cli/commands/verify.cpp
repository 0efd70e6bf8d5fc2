#include "app/cli/command.h"
#include "core/base/text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace stillgreen::cli {
namespace {

Report report(const Snapshot& snapshot) {
    const Scenario& scenario = snapshot.scenario();
    const std::size_t records = snapshot.records()->records.size();
    return {[&, records] {
                return Page().line(
                    Line("Verified", Tone::Good)
                        .add(fmt::format(": the stored answer for {} follows from {}, {} and {}.",
                                         formatInstant(scenario.asOf), counted(scenario.lanes.size(), "lane"),
                                         counted(scenario.receipts.size(), "receipt"),
                                         counted(records, "record"))));
            },
            [&, records]() -> Json {
                return {{"verified", true},
                        {"format", snapshotFormat},
                        {"asOf", toJson(scenario.asOf)},
                        {"laneCount", scenario.lanes.size()},
                        {"receiptCount", scenario.receipts.size()},
                        {"recordCount", records}};
            }};
}

Result<int> run(const Call& call) {
    TextStream stream = TRY(TextStream::open(call.text("FILE"), call.reading().encoding));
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
