#include "app/records/ingestion.h"

#include "core/base/text.h"
#include "core/evidence/record_json.h"
#include "core/json/array.h"
#include "snapshots/documents/folder.h"

#include <fmt/core.h>

#include <map>

namespace stillgreen {
namespace {

using Mode = IngestionRequest::Mode;

Result<std::map<std::string, RecordVersion>> storedRecords(const Ledger& ledger, Mode mode) {
    Result<std::vector<RecordVersion>> versions = ledger.records();
    if (!versions && (mode == Mode::Check || versions.error().code != ProblemCode::NoLedger))
        return fail(versions.error());
    std::map<std::string, RecordVersion> byId;
    for (const RecordVersion& version : versions.value_or(std::vector<RecordVersion>()))
        byId.emplace(version.id, version);
    return byId;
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
            {"receipts", json::arrayOf(set.records, receiptJson)},
            {"added", ingestion.added},
            {"updated", ingestion.updated},
            {"retired", ingestion.retired},
            {"dryRun", !ingestion.stored},
            {"notes", set.notes}};
}

} // namespace

Result<Ingestion> ingest(const Ledger& ledger, const IngestionRequest& request, const ReadOptions& options) {
    DocumentFolder folder = TRY(readDocuments(request.folder, options));
    if (!folder.problems.empty())
        return fail({.code = folder.problems.front().code,
                     .message = fmt::format("{} stopped the ingestion, and nothing was stored",
                                            counted(folder.problems.size(), "problem")),
                     .where = {.file = request.folder},
                     .details = folder.problems});

    const std::string collection = request.collection.empty() ? realPath(request.folder) : request.collection;
    auto stored = TRY(storedRecords(ledger, request.mode));
    Ingestion ingestion{std::move(folder.set), request.mode == Mode::Store};
    std::vector<Event> events;
    for (const Record& record : ingestion.set.records) {
        const auto old = stored.extract(record.id);
        const bool same = old && *old.mapped().content == record;
        if (!same)
            (old ? ingestion.updated : ingestion.added).push_back(record.id);
        if (old && old.mapped().collection != collection)
            ingestion.set.notes.push_back(fmt::format("the record {} was last ingested from {}",
                                                      inQuotes(record.id), old.mapped().collection));
        else if (same)
            continue;
        events.emplace_back(
            RecordVersion{record.id, options.now, collection, std::make_shared<const Record>(record)});
    }
    for (const auto& [id, version] : stored) {
        if (version.collection == collection) {
            ingestion.retired.push_back(id);
            events.emplace_back(RecordVersion{id, options.now, collection});
        }
    }

    if (ingestion.set.records.empty() && ingestion.retired.empty())
        return fail({ProblemCode::UnknownFormat,
                     "there is no Markdown file with front matter here",
                     {.file = request.folder},
                     "A document begins with a record's keys between two lines of ---."});
    if (ingestion.stored && !events.empty())
        TRY(ledger.append(std::move(events), options.now));
    return ingestion;
}

Report report(const Ingestion& ingestion) {
    return {[&] { return ingestionPage(ingestion); }, [&] { return ingestionJson(ingestion); }};
}

} // namespace stillgreen
