#include "app/operation/ingestion.h"

#include "app/present/phrases.h"
#include "app/workspace/search_index.h"
#include "core/base/text.h"
#include "core/evidence/record_json.h"
#include "core/json/array.h"
#include "snapshots/documents/folder.h"

#include <fmt/core.h>

#include <map>

namespace stillgreen {
namespace {

using Mode = IngestionRequest::Mode;

using Stored = std::map<std::string, RecordVersion>;

Result<Stored> storedRecords(const Ledger& ledger, Mode mode) {
    Stored byId;
    for (const RecordVersion& version :
         TRY(mode == Mode::Check ? ledger.records() : emptyIfAbsent(ledger.records())))
        byId.emplace(version.id, version);
    return byId;
}

/// Gives a page an id that no other collection uses. A page's id is its path, and paths such as index.md
/// occur in many folders, so a path that is taken gets the collection's name before it. The ids of a folder
/// that no longer exists count as free.
void giveFreeId(Record& page, const std::string& collection, const Stored& stored) {
    const auto isOurs = [&](const std::string& id) {
        return stored.contains(id) && stored.at(id).collection == collection;
    };
    const auto isFree = [&](const std::string& id) {
        const auto other = stored.find(id);
        if (other == stored.end())
            return true;
        const RecordVersion& holder = other->second;
        return holder.content->isPage() && holder.collection.starts_with('/') &&
               stampOf(holder.collection).empty();
    };
    const std::array ids{page.id, fmt::format("{}/{}", collection.substr(collection.rfind('/') + 1), page.id),
                         fmt::format("{}/{}", collection, page.id)};
    const auto* ours = std::ranges::find_if(ids, isOurs);
    page.id = ours != ids.end() ? *ours : *std::find_if(ids.begin(), ids.end() - 1, isFree);
    page.sources = {sourceOfPage(page.id, page.updatedAt)};
}

/// Whether a stored record that the folder did not yield was deleted. It was not if its file was unreadable,
/// or if it is a page and pages were not read.
bool isGone(const Record& record, const DocumentFolder& folder, const ReadOptions& options) {
    return (options.readsPages || !record.isPage()) &&
           std::ranges::none_of(folder.unread, [&](const std::string& path) {
               return isWithin(record.receipt->documentPath, path);
           });
}

Page ingestionPage(const Ingestion& ingestion) {
    Page::Table changes;
    for (const auto& [verb, ids] : {std::pair{"added", &ingestion.added},
                                    {"updated", &ingestion.updated},
                                    {"retired", &ingestion.retired}})
        for (const std::string& id : *ids)
            changes.rows.push_back({ingestion.stored ? verb : std::string("to be ") + verb, id});
    std::string_view outcome = "The ledger differs from the folder. Nothing was stored.";
    if (!ingestion.drifted())
        outcome = "The ledger has them all already.";
    else if (ingestion.stored)
        outcome = "The ledger now matches the folder.";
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
    const std::string pagesHint = folder.pagesPassedOver > 0 ? mentionOfPages(folder.pagesPassedOver) : "";
    if (!folder.problems.empty())
        return fail({.code = folder.problems.front().code,
                     .message = fmt::format("{} stopped the ingestion, and nothing was stored",
                                            counted(folder.problems.size(), "problem")),
                     .where = {.file = request.folder},
                     .help = pagesHint,
                     .details = folder.problems});

    const std::string collection = textOr(request.collection, realPath(request.folder));
    auto stored = TRY(storedRecords(ledger, request.mode));
    Ingestion ingestion{std::move(folder.set), request.mode == Mode::Store};
    for (Record& record : ingestion.set.records)
        if (record.isPage())
            giveFreeId(record, collection, stored);
    std::vector<Event> events;
    for (const Record& record : ingestion.set.records) {
        const auto old = stored.extract(record.id);
        const bool same = old && *old.mapped().content == record;
        if (!old)
            ingestion.added.push_back(record.id);
        else if (!same)
            ingestion.updated.push_back(record.id);
        if (old && old.mapped().collection != collection)
            ingestion.set.notes.push_back(fmt::format("the record {} was last ingested from {}",
                                                      inQuotes(record.id), old.mapped().collection));
        else if (same)
            continue;
        events.emplace_back(
            RecordVersion{record.id, options.now, collection, std::make_shared<const Record>(record)});
    }
    for (const auto& [id, version] : stored) {
        if (version.collection == collection && isGone(*version.content, folder, options)) {
            ingestion.retired.push_back(id);
            events.emplace_back(RecordVersion{id, options.now, collection});
        }
    }

    if (ingestion.set.records.empty() && ingestion.retired.empty()) {
        Problem problem{ProblemCode::UnknownFormat,
                        "there is no Markdown file with front matter here",
                        {.file = request.folder},
                        "A document begins with a record's keys between two lines of ---."};
        if (options.readsPages) {
            problem.message = "there is no Markdown file here that can be read";
            problem.help = listed(ingestion.set.notes);
        }
        problem.help = textOr(pagesHint, problem.help);
        return fail(std::move(problem));
    }
    if (ingestion.stored && !events.empty())
        TRY(ledger.append(std::move(events), options.now));
    return ingestion;
}

Result<std::optional<RecordVersion>> versionOfHandbookPage(const Ledger& ledger, const std::string& reference,
                                                           Instant now) {
    std::vector<std::string> files;
    std::optional<Record> page = Indexer::once({}, [&](Indexer& indexer) {
        const SearchIndex handbooks = indexer.handbooks();
        files.clear();
        for (const Record* each : handbooks.documentsCalled(reference))
            files.push_back(fmt::format("{}/{}", each->folder, each->receipt->documentPath));
        const Record* found = handbooks.findDocument(reference);
        return found != nullptr && found->isPage() ? std::optional(*found) : std::nullopt;
    });
    if (files.size() > 1)
        return fail(ProblemCode::Usage,
                    fmt::format("{} could mean {}", inQuotes(reference), listed(files, "or")),
                    "Write the one that you mean in full.");
    if (!page)
        return std::nullopt;
    const std::string collection = std::exchange(page->folder, {});
    giveFreeId(*page, collection, TRY(storedRecords(ledger, Mode::Store)));
    return RecordVersion{page->id, now, collection, std::make_shared<const Record>(*page)};
}

Report report(const Ingestion& ingestion) {
    return {[&] { return ingestionPage(ingestion); }, [&] { return ingestionJson(ingestion); }};
}

} // namespace stillgreen
