#include "app/lanes/comparison.h"
#include "app/lanes/operations.h"
#include "core/base/text.h"
#include "snapshots/diagnostic/reader.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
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

Result<int> runVerify(const Call& call) {
    TextStream stream = TRY(TextStream::open(call.text("FILE"), call.reading().encoding));
    const Snapshot snapshot = TRY(readSnapshotFile(std::move(stream), call.reading()));
    return call.answer(report(snapshot));
}

Operation verifyOperation() {
    return {.name = "verify",
            .summary = "Check that a snapshot's stored answer follows from its evidence.",
            .details =
                "Exits 0 if it does, whatever that answer is, and 2 with the first fault if it does not.",
            .example = "stillgreen verify snapshot.json",
            .parameters = {{"FILE", "", "A snapshot; `-` is standard input.", Parameter::Count::Required}},
            .run = runVerify};
}

Result<Workspace> openForExport(const Call& call) {
    if (!call.has("--scenario") && !call.has("--records"))
        return call.workspace();
    if (!call.has("--scenario") || !call.has("--records") || call.has("FILE"))
        return fail(ProblemCode::Usage, "--scenario and --records go together, and take the place of FILE",
                    "See `stillgreen export --help`.");
    const Input scenario = TRY(readInput(call.text("--scenario"), call.reading().encoding));
    const Input records = TRY(readInput(call.text("--records"), call.reading().encoding));
    return Workspace::of(TRY(assembleSnapshot(scenario, records, call.reading().assumedZone())),
                         scenario.name);
}

Result<int> runExport(const Call& call) {
    const Workspace workspace = TRY(openForExport(call));
    const StatusQuery query = TRY(statusQueryOf(call, workspace));
    const Instant asOf = call.timesFor(workspace).asOf;
    const std::string output = call.text("--output");
    const Sink print = [&](std::string_view part) { orRefuse(call.write(part)); };
    if (call.isRemote()) {
        TRY(call.write(TRY(exportSnapshot(workspace, asOf, query.lanes))));
    } else if (!call.has("--output") || output == "-") {
        TRY(exportSnapshot(workspace, asOf, query.lanes, print));
    } else {
        TRY(replaceFileWith(
            output, [&](const Sink& file) { orRefuse(exportSnapshot(workspace, asOf, query.lanes, file)); }));
        call.remark("wrote " + output);
        if (call.format() == Format::Json)
            TRY(exportSnapshot(workspace, asOf, query.lanes, print));
    }
    return exitFine;
}

Operation exportOperation() {
    return {
        .name = "export",
        .summary = "Write a snapshot: one answer and the evidence behind it.",
        .example = "stillgreen export -o now.json\n"
                   "stillgreen export snapshot.json --as-of 2026-07-28T18:00:00Z -o evening.json\n"
                   "stillgreen export --scenario scenario.json --records records.json",
        .parameters = withReadingFlags(withSelectors(
            {evidenceFiles,
             {"-o,--output", "FILE", "Replace this file, whole or not at all. By default, standard output."},
             {"--scenario", "FILE", "Build the snapshot from this scenario and --records."},
             {"--records", "FILE", "The list of records that the scenario cites."},
             asOfKey})),
        .run = runExport,
        .endpoint = {"get_snapshot", "GET /v1/snapshot", Endpoint::Access::Lanes,
                     "A portable snapshot: one answer and the evidence behind it.", false}};
}

Result<int> runDiff(const Call& call) {
    const Workspace before = TRY(call.workspace("A"));
    const Workspace after = TRY(call.workspace("B"));
    const Comparison comparison = TRY(compare(before, statusQueryOf(call), after, statusQueryOf(call)));
    return call.answer(report(comparison), comparison.differs() ? exitAttention : exitFine);
}

Operation diffOperation() {
    return {.name = "diff",
            .summary = "Show what changed between two snapshots.",
            .details = "Each is judged at its own instant, unless --as-of is given. Like diff(1), it exits 1 "
                       "if they differ.",
            .example = "stillgreen diff morning.json evening.json",
            .parameters = {{"A", "", "The earlier snapshot.", Parameter::Count::Required},
                           {"B", "", "The later one.", Parameter::Count::Required}},
            .run = runDiff};
}

} // namespace

Operations snapshotOperations() {
    return {verifyOperation(), exportOperation(), diffOperation()};
}

} // namespace stillgreen
