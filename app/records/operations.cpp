#include "app/records/operations.h"

#include "app/records/ingestion.h"
#include "app/records/record_view.h"
#include "app/records/search.h"
#include "app/records/validation.h"
#include "core/base/text.h"
#include "core/evidence/record_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>

namespace stillgreen {
namespace {

using Count = Parameter::Count;
using Type = JsonForm::Type;

Result<int> runSearch(const Call& call) {
    using Bounds = std::numeric_limits<std::int64_t>;
    SearchQuery query{.tags = call.list("--tag"),
                      .owner = call.text("--owner"),
                      .lane = call.text("--lane"),
                      .byScoreAlone = call.has("--by-score"),
                      .explain = call.has("--explain")};
    for (const std::string& words : call.list("QUERY"))
        query.text += (query.text.empty() ? "" : " ") + words;
    query.limit = SearchQuery::boundedLimit(TRY(call.integer("--limit", Bounds::min(), Bounds::max())));
    if (call.has("--quality"))
        query.quality = TRY(call.choice("--quality", QualityState::Valid));

    const Workspace workspace = TRY(call.workspace("--in"));
    query.times = call.timesFor(workspace);
    const SearchIndex index =
        TRY(call.isRemote() ? call.follower()->searchIndex() : searchIndexOf(workspace));
    const SearchResult result = TRY(search(index, query));
    call.remarkAll(index.set->notes);
    for (const MalformedRecord& record : index.set->malformed)
        call.remark("the record " + inQuotes(record.id) + " is malformed: " + describe(record.problem));
    Instant holdsUntil = never;
    for (const SearchResult::Match& match : result.matches)
        holdsUntil = std::min(holdsUntil, lapseOf(*match.hit.record, query.times.asOf));
    return call.answer(report(result).dated(query.times.asOf, holdsUntil));
}

Operation searchOperation() {
    return {
        .name = "search",
        .summary = "Search records and run receipts, with the current ones first.",
        .details =
            "Words match whole, in any case and without their accents. Quotes and operators are plain text.",
        .example = "stillgreen search 'backup retention' --in handbook/\nstillgreen search quota --lane "
                   "weekly-report --explain",
        .parameters = {{"QUERY", "", "The words to look for.", Count::AtLeastOne, {"query"}},
                       recordSource,
                       {"--limit",
                        "N",
                        "How many hits: 5 by default, and at most 20.",
                        Count::Optional,
                        {"limit", Type::Integer}},
                       {"--quality", "STATE", "Only valid, degraded or invalid records."},
                       {"--tag", "TAG", "Only records with this tag. May be repeated.", Count::Any},
                       {"--owner", "NAME", "Only this owner's."},
                       {"--lane", "ID", "Only this lane's receipts, and records tagged with its id."},
                       {"--by-score", "", "Order by score alone, to see what freshness changed."},
                       {"--explain", "", "Give each score by term and field."},
                       asOfKey},
        .run = runSearch,
        .takesText = true,
        .endpoint = {
            "search_context", "GET /v1/search", Endpoint::Access::Records,
            "Search records and run receipts by their words. Current ones come first. Do not rely on a match "
            "whose `state` is not valid."}};
}

Result<int> runShow(const Call& call) {
    const Workspace workspace = TRY(call.workspace("--in"));
    const RecordView view = TRY(viewRecord(workspace, call.text("RECORD"), call.timesFor(workspace)));
    return call.answer(report(view));
}

Operation showOperation() {
    return {.name = "show",
            .summary = "Show a record, the claims that each source supports, and the document it came from.",
            .example = "stillgreen show backup-retention",
            .parameters = {{"RECORD", "", "Its id.", Count::Required}, recordSource},
            .run = runShow};
}

constexpr Parameter recordKey{
    .help = "A record's id, as search_context gives it.", .count = Count::Required, .json = {"recordId"}};

Result<RecordView> recordAskedFor(const Call& call) {
    const Workspace workspace = TRY(call.workspace());
    return viewRecord(workspace, call.text("recordId"), call.timesFor(workspace));
}

Result<int> answerAbout(const RecordView& view, const Json& more, const Call& call) {
    Json result{{"recordId", view.record->id}, {"title", view.record->title}};
    result.update(toJson(qualityAt(*view.record, view.times.asOf)));
    result.update(more);
    return call.answer({.json = [&] { return result; },
                        .asOf = view.times.asOf,
                        .holdsUntil = lapseOf(*view.record, view.times.asOf)});
}

Result<int> runExplainSource(const Call& call) {
    const RecordView view = TRY(recordAskedFor(call));
    if (const Source* source = view.record->source(call.text("sourceId")))
        return answerAbout(
            view, {{"source", toJson(*source)}, {"claims", claimsSupportedBy(*source, *view.record)}}, call);
    std::vector<std::string> ids;
    std::ranges::transform(view.record->sources, std::back_inserter(ids), &Source::id);
    return fail({ProblemCode::NotFound,
                 "the record has no source " + inQuotes(call.text("sourceId")),
                 {.path = "sourceId"},
                 ids.empty() ? "It has none." : "It has " + listed(ids) + '.'});
}

Operation explainSourceOperation() {
    return {.parameters = {recordKey,
                           {.help = "One of the record's `sourceIds`.",
                            .count = Count::Required,
                            .json = {"sourceId", Type::Text}}},
            .run = runExplainSource,
            .endpoint = {"explain_source", "GET /v1/records/{recordId}/sources/{sourceId}",
                         Endpoint::Access::Records,
                         "One source of a record, and the claims that it supports."}};
}

Result<int> runInspectIngestion(const Call& call) {
    const RecordView view = TRY(recordAskedFor(call));
    return answerAbout(view, {{"receipt", receiptJson(*view.record)}}, call);
}

Operation inspectIngestionOperation() {
    return {
        .parameters = {recordKey},
        .run = runInspectIngestion,
        .endpoint = {
            "inspect_ingestion", "GET /v1/records/{recordId}/ingestion", Endpoint::Access::Records,
            "The document that a record came from, with its hash. `receipt` is null if it came from none."}};
}

Result<int> runValidateRecord(const Call& call) {
    const Instant asOf = call.asOf().value_or(call.now());
    json::Document document;
    TRY(document.parse(call.text("record")));
    const Result<Record> record = catching([&] { return readRecord(document.root()); });
    Json result{{"id", record ? Json(record->id) : Json()}};
    result.update(toJson(record ? qualityAt(*record, asOf) : qualityOf({.problem = record.error()})));
    return call.answer({.json = [&] { return result; },
                        .asOf = asOf,
                        .holdsUntil = record ? lapseOf(*record, asOf) : never});
}

Operation validateRecordOperation() {
    return {
        .parameters =
            {{.help =
                  "With id, title, summary, content, tags, owner, updatedAt, validUntil, sources and claims.",
              .count = Count::Required,
              .json = {"record", Type::Object}},
             asOfKey},
        .run = runValidateRecord,
        .endpoint = {
            "validate_record", "POST /v1/validations", Endpoint::Access::Records,
            "Check a record for missing sources, unsupported claims and expiry. Nothing is stored."}};
}

Result<int> runValidate(const Call& call) {
    const Workspace workspace = TRY(call.workspace());
    const auto horizon = TRY(call.duration("--expiring"));
    const Validation validation = TRY(validate(workspace, call.timesFor(workspace).asOf, horizon));
    call.remarkAll(validation.set->notes);
    return call.answer(report(validation), validation.passes()          ? exitFine
                                           : validation.records.empty() ? exitUnverified
                                                                        : exitAttention);
}

Operation validateOperation() {
    return {
        .name = "validate",
        .summary = "Check records for missing sources, unsupported claims and expiry.",
        .details = "Exits 0 if every record is valid, 1 if one is not, and 3 if there are none.",
        .example = "stillgreen validate handbook/ --expiring 30d",
        .parameters = {{"FILE", "",
                        "A folder of Markdown, a file of records, or a snapshot. By default, the ledger."},
                       {"--expiring", "DURATION", "Also list, by owner, what will lapse within this time."}},
        .run = runValidate};
}

Result<int> runIngest(const Call& call) {
    const auto mode = call.has("--check")     ? IngestionRequest::Mode::Check
                      : call.has("--dry-run") ? IngestionRequest::Mode::DryRun
                                              : IngestionRequest::Mode::Store;
    const Ingestion ingestion =
        TRY(ingest(call.ledger(), {call.text("DIR"), call.text("--collection"), mode}, call.reading()));
    call.remarkAll(ingestion.set.notes);
    return call.answer(report(ingestion), mode == IngestionRequest::Mode::Check && ingestion.drifted()
                                              ? exitAttention
                                              : exitFine);
}

Operation ingestOperation() {
    return {.name = "ingest",
            .summary = "Store a folder of Markdown records in the ledger.",
            .details = "It stores only what changed, and retires the records whose files are gone.",
            .example = "stillgreen ingest handbook/\nstillgreen ingest handbook/ --check",
            .parameters = {{"DIR", "", "Markdown files with JSON or YAML front matter, at any depth.",
                            Count::Required},
                           {"--dry-run", "", "Say what would change, and store nothing."},
                           {"--check", "", "The same, but exit 1 if the ledger has drifted from the folder."},
                           {"--collection", "NAME",
                            "Know the folder by this name and not its path, if it moves or has copies."}},
            .run = runIngest};
}

} // namespace

Operations recordOperations() {
    return {
        searchOperation(),         showOperation(),     explainSourceOperation(), inspectIngestionOperation(),
        validateRecordOperation(), validateOperation(), ingestOperation()};
}

} // namespace stillgreen
