#include "app/cli/command.h"
#include "snapshots/diagnostic/reader.h"

namespace stillgreen::cli {
namespace {

Result<Workspace> open(const Call& call) {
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

Result<int> run(const Call& call) {
    const Workspace workspace = TRY(open(call));
    const std::string text = TRY(exportSnapshot(workspace, call.timesFor(workspace).asOf));
    const std::string output = call.text("--output");
    const bool toFile = call.has("--output") && output != "-";
    if (toFile) {
        TRY(replaceFile(output, text));
        remark("wrote " + output);
    }
    if (!toFile || call.format() == Format::Json)
        TRY(write(text));
    return exitFine;
}

} // namespace

Command exportCommand() {
    return {
        .name = "export",
        .summary = "Write a snapshot: one answer and the evidence behind it.",
        .example = "stillgreen export -o now.json\n"
                   "stillgreen export snapshot.json --as-of 2026-07-28T18:00:00Z -o evening.json\n"
                   "stillgreen export --scenario scenario.json --records records.json",
        .options = withReadingOptions(
            {evidenceFiles,
             {"-o,--output", "FILE", "Replace this file, whole or not at all. By default, standard output."},
             {"--scenario", "FILE", "Build the snapshot from this scenario and --records."},
             {"--records", "FILE", "The list of records that the scenario cites."}}),
        .run = run};
}

} // namespace stillgreen::cli
