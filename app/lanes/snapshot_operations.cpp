#include "app/lanes/comparison.h"
#include "app/lanes/operations.h"
#include "app/workspace/exporting.h"
#include "core/base/text.h"
#include "snapshots/diagnostic/reader.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

Report verificationReport(const Snapshot& snapshot) {
    const Scenario& scenario = snapshot.scenario();
    const std::size_t records = snapshot.records()->records.size();
    const auto historyFrom = snapshot.hasHistory() ? std::optional(snapshot.fleet()->horizon) : std::nullopt;
    return {[&, records, historyFrom] {
                Page page;
                page.line(Line("Verified", Tone::Good)
                              .add(fmt::format(
                                  ": the stored answer for {} follows from {}, {} and {}.",
                                  formatInstant(scenario.asOf), counted(scenario.lanes.size(), "lane"),
                                  counted(scenario.receipts.size(), "receipt"), counted(records, "record"))));
                if (historyFrom)
                    page.line(fmt::format("Its history, from {}, gives the same answer.",
                                          formatInstant(*historyFrom)));
                return page;
            },
            [&, records, historyFrom]() -> Json {
                return {{"verified", true},
                        {"format", snapshotFormat},
                        {"asOf", toJson(scenario.asOf)},
                        {"laneCount", scenario.lanes.size()},
                        {"receiptCount", scenario.receipts.size()},
                        {"recordCount", records},
                        {"historyFrom", toJson(historyFrom)}};
            }};
}

struct VerifySnapshot {
    std::string file;
};

Result<Snapshot> verifySnapshot(const VerifySnapshot& request, const Context& context) {
    return readSnapshotFile(TRY(TextStream::open(request.file, context.reading().encoding)),
                            context.reading());
}

Operation verifyOperation() {
    return {.name = "verify",
            .summary = "Check that a snapshot's stored answer follows from its evidence.",
            .details =
                "Exits 0 if it does, whatever that answer is, and 2 with the first fault if it does not.",
            .example = "stillgreen verify snapshot.json",
            .parameters = {{&VerifySnapshot::file,
                            "FILE",
                            "",
                            "A snapshot; `-` is standard input.",
                            {},
                            Presence::Required}},
            .run = answeredBy(verifySnapshot,
                              [](const Snapshot& snapshot) { return Reply{verificationReport(snapshot)}; }),
            .reach = {Place::Anywhere}};
}

struct ExportSnapshot {
    std::vector<std::string> files;
    LaneSelector selector;
    std::optional<Instant> from;
    bool noOutput = false;
    std::string scenario;
    std::string records;
};

Result<LaneSelection> selectForExport(const ExportSnapshot& request, const Context& context) {
    if (request.scenario.empty() && request.records.empty())
        return selectFrom(request.selector, context, request.files);
    if (request.scenario.empty() || request.records.empty() || !request.files.empty())
        return fail(ProblemCode::Usage, "--scenario and --records go together, and take the place of FILE",
                    "See `stillgreen export --help`.");
    const Input scenario = TRY(readInput(request.scenario, context.reading().encoding));
    const Input records = TRY(readInput(request.records, context.reading().encoding));
    Snapshot snapshot = TRY(assembleSnapshot(scenario, records, context.reading().assumedZone()));
    return selectIn(Workspace::of(std::move(snapshot), scenario.name), request.selector, context);
}

Result<SnapshotExport> prepareExport(const ExportSnapshot& request, const Context& context) {
    const LaneSelection selection = TRY(selectForExport(request, context));
    return SnapshotExport::of(selection.workspace,
                              {selection.asOf(), selection.query.lanes, request.from, !request.noOutput});
}

/// A snapshot can be too large to hold, so it is made as it is written.
Reply showSnapshot(const SnapshotExport& snapshot) {
    return {
        {.document = [&](const Sink& sink) { return snapshot.writeTo(sink); }}, exitFine, snapshot.notes()};
}

Operation exportOperation() {
    return {
        .name = "export",
        .summary = "Write a snapshot: one answer and the evidence behind it.",
        .example = "stillgreen export -o now.json\n"
                   "stillgreen export --tag etl --from 2026-07-21T00:00Z --no-output -o week.json\n"
                   "stillgreen export snapshot.json --as-of 2026-07-28T18:00:00Z -o evening.json\n"
                   "stillgreen export --scenario scenario.json --records records.json",
        .parameters = withReadingFlags(withSelectors(
            &ExportSnapshot::selector,
            {evidenceFiles(&ExportSnapshot::files),
             {&Options::output, "-o,--output", "FILE",
              "Replace this file, whole or not at all. By default, standard output."},
             {&ExportSnapshot::from,
              "--from",
              "TIME",
              "When its history begins. By default, 24 hours earlier.",
              {"from"}},
             {&ExportSnapshot::noOutput,
              "--no-output",
              "",
              "Leave out jobs' output and summaries, and people's notes.",
              {"noOutput"}},
             {&ExportSnapshot::scenario, "--scenario", "FILE",
              "Build the snapshot from this scenario and --records."},
             {&ExportSnapshot::records, "--records", "FILE", "The list of records that the scenario cites."},
             asOfKey()})),
        .run = answeredBy(prepareExport, showSnapshot),
        .reach = onServer(Role::Viewer),
        .endpoint = {"get_snapshot", "GET /v1/snapshot", Endpoint::Access::Lanes,
                     "A portable snapshot: one answer and the evidence behind it.", false}};
}

struct CompareSnapshots {
    std::string before;
    std::string after;
};

Result<Comparison> compareSnapshots(const CompareSnapshots& request, const Context& context) {
    const Workspace before = TRY(context.workspaceAt(request.before));
    const Workspace after = TRY(context.workspaceAt(request.after));
    return compare(before, statusQueryOf(context), after, statusQueryOf(context));
}

Reply showComparison(const Comparison& comparison) {
    return {report(comparison), exitAttentionIf(comparison.differs())};
}

Operation diffOperation() {
    return {
        .name = "diff",
        .summary = "Show what changed between two snapshots.",
        .details = "Each is judged at its own instant, unless --as-of is given. Like diff(1), it exits 1 "
                   "if they differ.",
        .example = "stillgreen diff morning.json evening.json",
        .parameters = {{&CompareSnapshots::before, "A", "", "The earlier snapshot.", {}, Presence::Required},
                       {&CompareSnapshots::after, "B", "", "The later one.", {}, Presence::Required}},
        .run = answeredBy(compareSnapshots, showComparison),
        .reach = {Place::Anywhere}};
}

} // namespace

Operations snapshotOperations() {
    return {verifyOperation(), exportOperation(), diffOperation()};
}

} // namespace stillgreen
