#include "app/fleet/operations.h"

#include "app/fleet/applying.h"
#include "app/fleet/lanes_file.h"
#include "app/lanes/operations.h"
#include "snapshots/documents/yaml.h"

#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

using Count = Parameter::Count;
using Type = JsonForm::Type;

Result<int> runApply(const Call& call) {
    const Input file = TRY(readInput(call.text("FILE"), call.reading().encoding));
    const Instant at = TRY(call.happenedAt());
    const Applied applied = TRY(
        applyLanesFile(call.ledger(), file, {at, call.has("--prune"), call.has("--dry-run")}, call.now()));
    return call.answer(report(applied),
                       applied.dryRun && !applied.changes.empty() ? exitAttention : exitFine);
}

Operation applyOperation() {
    return {.name = "apply",
            .summary = "Make the ledger agree with a file of lanes, and show the difference.",
            .details = "All of it is stored, or nothing. A second time it changes nothing.",
            .example = "stillgreen apply lanes.yaml --dry-run\nstillgreen apply lanes.yaml --prune",
            .parameters = {{"FILE", "", "In YAML or JSON; `-` is standard input.", Count::Required},
                           {"--dry-run", "", "Store nothing, and exit 1 if anything would change."},
                           {"--prune", "",
                            "Retire the lanes that this file's name declared, and that it no longer has."},
                           {"--at", "TIME", "When it takes effect. By default, now."}},
            .run = runApply};
}

Result<int> runLaneExport(const Call& call) {
    if (call.has("--schema"))
        return call.write(json::pretty(lanesFileSchema())).map([] { return exitFine; });
    const Workspace workspace = TRY(call.workspace());
    const Status status = TRY(statusOf(workspace, TRY(statusQueryOf(call, workspace))));
    const Json file = lanesFileOf(status.assessment, call.text("--name"));
    return call.write(call.format() == Format::Json ? json::pretty(file) : yaml::written(file)).map([] {
        return exitFine;
    });
}

Operation laneExportOperation() {
    return {.name = "lane export",
            .summary = "Write lanes as a file for `apply`.",
            .example = "stillgreen lane export --owner data --name data-team > lanes.yaml\nstillgreen lane "
                       "export --schema > lanes.schema.json",
            .parameters = withSelectors(
                {{"--name", "NAME", "Whose lanes these are."},
                 {"--schema", "", "Only print the JSON Schema of such a file, for an editor."}}),
            .run = runLaneExport};
}

} // namespace

Operations fleetOperations() {
    return {applyOperation(), laneExportOperation()};
}

} // namespace stillgreen
