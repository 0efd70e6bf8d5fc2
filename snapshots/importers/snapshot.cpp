#include "snapshots/importers/snapshot.h"

#include "snapshots/diagnostic/reader.h"
#include "snapshots/importers/importer.h"

namespace stillgreen::importers {
namespace {

/// An event cannot say that its record has errors, but it can vouch for nothing.
Instant lastValidInstant(const Record& record, Instant observedAt) {
    const Validity validity = validityOf(record);
    return validity.hasErrors ? observedAt - tick : validity.until;
}

void read(const json::Value& root, ImportedFile& imported) {
    addSnapshot(orRefuse(verify(orRefuse(readSnapshot(root)))), imported);
}

} // namespace

void addSnapshot(const Snapshot& verified, ImportedFile& imported) {
    const Scenario& scenario = verified.scenario();
    const std::vector<Record>& records = verified.records()->records;
    imported.capturedAt = scenario.asOf;
    imported.knowsCapture = true;
    for (const DueLane& lane : scenario.lanes)
        imported.job(lane.id).settings = {.label = lane.label, .schedule = Schedule::once(lane.dueAt)};

    for (std::size_t index = 0; index < scenario.receipts.size(); ++index) {
        const Scenario::Receipt& receipt = scenario.receipts[index];
        const Record& record = records[verified.binding().receipts[index]];
        if (receipt.observedAt > scenario.asOf) {
            imported.leaveOut("receipt", "it is later than the snapshot's own instant", record.id);
            continue;
        }
        imported.job(receipt.laneId)
            .secondHand.push_back(
                imported.checked({.id = formatInstant(receipt.observedAt),
                                  .endedAt = receipt.observedAt,
                                  .outcome = receipt.outcome,
                                  .validUntil = lastValidInstant(record, receipt.observedAt),
                                  .url = record.sources.empty() ? "" : record.sources.front().url,
                                  .summary = record.summary,
                                  .output = record.content}));
    }
    const Record& summary = records[verified.binding().summary];
    imported.events.emplace_back(Dashboard{summary.title,
                                           scenario.summary.verdict,
                                           scenario.summary.observedAt,
                                           {lastValidInstant(summary, scenario.summary.observedAt)}});
}

const Importer snapshot{"snapshot", "a snapshot", looksLikeSnapshot, read};

} // namespace stillgreen::importers
