#include "app/workspace/ingestion.h"
#include "app/workspace/record_view.h"
#include "app/workspace/reports/report.h"
#include "core/base/text.h"
#include "core/evidence/record_json.h"
#include "core/json/array.h"

#include <fmt/core.h>

namespace stillgreen {
namespace {

Page recordPage(const RecordView& view) {
    const Record& record = *view.record;
    const Quality quality = qualityAt(record, view.times.asOf);
    Page::Table facts{.rows = {{"Id", record.id},
                               {"Quality", Line(nameOf(quality.state), toneOf(quality.state))
                                               .add(" as of " + view.times.full(view.times.asOf))},
                               {"Valid until", view.times.full(record.validUntil)},
                               {"Updated", view.times.full(record.updatedAt)},
                               {"Owner", record.owner},
                               {"Tags", record.tags.empty() ? "none" : listed(record.tags)}}};
    if (const IngestionReceipt* receipt = view.set->receiptOf(record.id)) {
        facts.rows.push_back({"Document", fmt::format("{} ({})", receipt->documentPath,
                                                      counted(receipt->byteLength, "byte"))});
        facts.rows.push_back({"SHA-256", receipt->contentSha256});
    }
    std::vector<std::string> issues;
    for (const Issue& issue : quality.issues)
        issues.push_back(fmt::format("{} ({})", issue.message, issue.path));

    const auto content = split(record.content, "\n");
    Page page;
    page.heading(record.title)
        .line(record.summary)
        .table(std::move(facts))
        .bullets("Issues", std::move(issues))
        .paragraph({content.begin(), content.end()});
    for (const Source& source : record.sources) {
        std::vector<Line> lines{
            {fmt::format("  {}, observed {}", source.url, view.times.full(source.observedAt)), Tone::Muted}};
        for (const std::string& claim : claimsSupportedBy(source, record))
            lines.emplace_back("  supports: " + claim);
        if (lines.size() == 1)
            lines.emplace_back("  supports no claim", Tone::Muted);
        page.heading(fmt::format("Source: {} ({})", source.label, source.id)).paragraph(std::move(lines));
    }
    return page;
}

Json recordJson(const RecordView& view) {
    const Record& record = *view.record;
    const Quality quality = qualityAt(record, view.times.asOf);
    const IngestionReceipt* receipt = view.set->receiptOf(record.id);
    const auto sourceJson = [&](const Source& source) {
        Json json = toJson(source);
        json["claims"] = claimsSupportedBy(source, record);
        return json;
    };
    return {{"id", record.id},
            {"asOf", toJson(view.times.asOf)},
            {"state", nameOf(quality.state)},
            {"issues", json::arrayOf(quality.issues)},
            {"record", toJson(record)},
            {"sources", json::arrayOf(record.sources, sourceJson)},
            {"receipt", receipt != nullptr ? toJson(*receipt, record) : Json()}};
}

Page ingestionPage(const Ingestion& ingestion) {
    Page::Table changes;
    for (const auto& [verb, ids] : {std::pair{"added", &ingestion.added},
                                    {"updated", &ingestion.updated},
                                    {"retired", &ingestion.retired}})
        for (const std::string& id : *ids)
            changes.rows.push_back({ingestion.stored ? verb : std::string("to be ") + verb, id});
    const std::string_view outcome = !ingestion.drifted() ? "The ledger has them all already."
                                     : ingestion.stored
                                         ? "The ledger now matches the folder."
                                         : "The ledger differs from the folder. Nothing was stored.";
    return Page()
        .table(std::move(changes))
        .line(fmt::format("Read {}. {}", counted(ingestion.set.records.size(), "record"), outcome));
}

Json ingestionJson(const Ingestion& ingestion) {
    const RecordSet& set = ingestion.set;
    return {{"records", json::arrayOf(set.records)},
            {"receipts",
             json::arrayOf(set.records,
                           [&](const Record& record) { return toJson(*set.receiptOf(record.id), record); })},
            {"added", ingestion.added},
            {"updated", ingestion.updated},
            {"retired", ingestion.retired},
            {"dryRun", !ingestion.stored},
            {"notes", set.notes}};
}

} // namespace

Report report(const RecordView& view) {
    return {[&] { return recordPage(view); }, [&] { return recordJson(view); }};
}

Report report(const Ingestion& ingestion) {
    return {[&] { return ingestionPage(ingestion); }, [&] { return ingestionJson(ingestion); }};
}

} // namespace stillgreen
