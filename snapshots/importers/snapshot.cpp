#include "snapshots/importers/snapshot.h"

#include "core/base/id_index.h"
#include "snapshots/diagnostic/reader.h"
#include "snapshots/importers/importer.h"

namespace stillgreen::importers {
namespace {

/// The `validUntil` for evidence that becomes an event. An event cannot say that its record has errors, so
/// such evidence is made to expire before it was observed.
Instant lastValidInstant(Validity validity, Instant observedAt) {
    return validity.hasErrors ? observedAt - tick : validity.until;
}

/// Converts a receipt to a run that carries its record's text and validity.
Run standalone(const Run& receipt, const Record& record) {
    return {.id = formatInstant(*receipt.endedAt),
            .endedAt = receipt.endedAt,
            .outcome = receipt.outcome,
            .validUntil = lastValidInstant(validityOf(record), *receipt.endedAt),
            .url = record.sources.empty() ? "" : record.sources.front().url,
            .summary = record.summary,
            .output = record.content};
}

void readSnapshotAsRuns(const json::Value& root, ImportedFile& imported) {
    addSnapshot(orRefuse(verify(orRefuse(readSnapshot(root)))), imported);
}

} // namespace

void addSnapshot(const Snapshot& verified, ImportedFile& imported) {
    const Instant asOf = verified.scenario().asOf;
    const std::vector<Record>& records = verified.records()->records;
    const IdIndex recordIds(records, &Record::id);
    imported.capturedAt = asOf;
    imported.knowsCapture = true;
    if (verified.hasHistory())
        imported.note("Only its receipts are read here. Open it by itself for each lane's exact reason.");
    if (!verified.scenarioFleet()->incompleteInputs.empty())
        imported.warning = "some evidence was missing at the time of export";
    for (const LanePointer& lane : verified.scenarioFleet()->lanes) {
        FoundJob& job = imported.job(lane->id());
        job.settings = lane->settingsAt(asOf);
        for (const Run& receipt : lane->runs()) {
            if (receipt.endedAt > asOf)
                imported.leaveOut(Exclusion::ReceiptAfterSnapshot, receipt.recordId);
            else
                job.secondHand.push_back(
                    imported.checked(standalone(receipt, records[*recordIds.find(receipt.recordId)])));
        }
    }
    for (const Dashboard& dashboard : verified.scenarioFleet()->dashboards)
        imported.events.emplace_back(Dashboard{dashboard.name,
                                               dashboard.verdict,
                                               dashboard.observedAt,
                                               {lastValidInstant(dashboard.validity, dashboard.observedAt)}});
}

const Importer snapshot{"snapshot", "a snapshot", looksLikeSnapshot, readSnapshotAsRuns};

} // namespace stillgreen::importers
