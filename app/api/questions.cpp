#include "app/api/operation.h"
#include "app/decisions/commits.h"
#include "app/decisions/facts.h"
#include "app/decisions/reports.h"
#include "app/decisions/staleness.h"
#include "app/lanes/cautions.h"
#include "app/lanes/evidence_chain.h"
#include "app/lanes/status.h"
#include "app/lanes/words.h"
#include "app/records/record_view.h"
#include "app/records/search.h"
#include "core/base/text.h"
#include "core/evidence/record_json.h"
#include "core/json/array.h"

#include <nlohmann/json.hpp>

#include <limits>

namespace stillgreen {
namespace {

using json::Value;
using Type = Parameter::Type;

constexpr auto required = Parameter::Need::Required;
constexpr Parameter asOfParameter{"asOf", Type::Time,
                                  "The instant to judge, in RFC 3339 with a zone, or `now`. By default the "
                                  "evidence's own instant, else now."};
constexpr Parameter recordParameter{"recordId", Type::Text, "A record's id, as search_context gives it.",
                                    required};
constexpr Parameter offlineParameter{"offline", Type::Flag,
                                     "Probe no source. Observations are then unverifiable."};

std::optional<Instant> askedInstant(const Service& service, const Value& arguments) {
    if (arguments.textAt("asOf").empty())
        return service.settings().asOf;
    return arguments.textAt("asOf") == "now" ? clockNow() : arguments.at("asOf").instant();
}

Zone zoneOf(const Service& service) {
    return service.settings().reading.zone.value_or(Zone());
}

Times timesFor(const Workspace& workspace, const Service& service, const Value& arguments) {
    return {workspace.instant(askedInstant(service, arguments), clockNow()), zoneOf(service)};
}

std::size_t limitIn(const Value& arguments) {
    constexpr std::int64_t all = std::numeric_limits<int>::max();
    return std::clamp<std::int64_t>(arguments.maybe("limit", &Value::integer).value_or(all), 1, all);
}

/// When it will next lapse, as seen from `asOf`.
Instant lapseOf(const Record& record, Instant asOf) {
    return record.validUntil >= asOf ? record.validUntil + tick : never;
}

Json dated(Json result, Instant asOf, Instant holdsUntil) {
    result["asOf"] = toJson(asOf);
    result["holdsUntil"] = toJson(unlessNever(holdsUntil));
    return result;
}

Status statusFor(Service& service, const Value& arguments, std::vector<std::string> lanes) {
    return orRefuse(statusOf(service.forLanes(), {askedInstant(service, arguments), clockNow(),
                                                  std::move(lanes), zoneOf(service)}));
}

Json getStatus(Service& service, const Value& arguments) {
    return report(statusFor(
                      service, arguments,
                      arguments.maybe("lanes", [](const Value& lanes) { return lanes.list(&Value::string); })
                          .value_or(std::vector<std::string>())))
        .json();
}

Json explainLane(Service& service, const Value& arguments) {
    const Status status = statusFor(service, arguments, {arguments.at("lane").string()});
    if (status.assessment.lanes.empty())
        arguments.at("lane").refuse({.code = ProblemCode::UnknownLane,
                                     .message = "that lane was retired, or not yet declared, at " +
                                                formatInstant(status.times.asOf)});
    const LaneVerdict& verdict = status.assessment.lanes.front();
    const EvidenceChain chain =
        chainFor(verdict, *orRefuse(orRefuse(service.forLanes().workspace()).records()), status.times);
    const auto linkJson = [](const EvidenceLink& link) -> Json {
        return {{"kind", link.kind},
                {"title", link.title},
                {"detail", link.detail},
                {"recordId", textOrNull(link.recordId)},
                {"url", textOrNull(link.url)}};
    };
    Json result = laneJson(verdict, status.times);
    result.update({{"summary", laneSummary(verdict)},
                   {"cautions", messagesOf(cautionsFor(verdict, status.times))},
                   {"evidence", json::arrayOf(chain.links, linkJson)},
                   {"output", textOrNull(chain.text)}});
    return dated(std::move(result), status.times.asOf, verdict.holdsUntil);
}

Json searchContext(Service& service, const Value& arguments) {
    const SearchIndex index = orRefuse(service.forRecords().searchIndex());
    const SearchQuery query{std::string(arguments.textAt("query")),
                            timesFor(orRefuse(service.forRecords().workspace()), service, arguments),
                            SearchQuery::boundedLimit(arguments.maybe("limit", &Value::integer))};
    const SearchResult result = orRefuse(search(index, query));
    Instant holdsUntil = never;
    for (const SearchResult::Match& match : result.matches)
        holdsUntil = std::min(holdsUntil, lapseOf(*match.hit.record, query.times.asOf));
    return dated(report(result).json(), query.times.asOf, holdsUntil);
}

RecordView viewFor(Service& service, const Value& arguments) {
    const Workspace workspace = orRefuse(service.forRecords().workspace());
    return orRefuse(
        viewRecord(workspace, arguments.at("recordId").text(), timesFor(workspace, service, arguments)));
}

Json aboutRecord(const RecordView& view, const Json& more) {
    Json result{{"recordId", view.record->id}, {"title", view.record->title}};
    result.update(toJson(qualityAt(*view.record, view.times.asOf)));
    result.update(more);
    return dated(std::move(result), view.times.asOf, lapseOf(*view.record, view.times.asOf));
}

Json explainSource(Service& service, const Value& arguments) {
    const RecordView view = viewFor(service, arguments);
    const Source* source = view.record->source(arguments.at("sourceId").text());
    if (source == nullptr) {
        std::vector<std::string> ids;
        std::ranges::transform(view.record->sources, std::back_inserter(ids), &Source::id);
        arguments.at("sourceId")
            .refuse({.code = ProblemCode::NotFound,
                     .message = "the record has no source " + inQuotes(arguments.textAt("sourceId")),
                     .help = ids.empty() ? "It has none." : "It has " + listed(ids) + '.'});
    }
    return aboutRecord(view,
                       {{"source", toJson(*source)}, {"claims", claimsSupportedBy(*source, *view.record)}});
}

Json inspectIngestion(Service& service, const Value& arguments) {
    const RecordView view = viewFor(service, arguments);
    const IngestionReceipt* receipt = view.set->receiptOf(view.record->id);
    return aboutRecord(view, {{"receipt", receipt != nullptr ? toJson(*receipt, *view.record) : Json()}});
}

Json validateRecord(Service& service, const Value& arguments) {
    const Instant asOf = askedInstant(service, arguments).value_or(clockNow());
    // In a document of its own, so that an issue's path is inside the record.
    json::Document document;
    orRefuse(document.parse(arguments.at("record").json()));
    const Result<Record> record = catching([&] { return readRecord(document.root()); });
    Json result{{"id", record ? Json(record->id) : Json()}};
    result.update(toJson(record ? qualityAt(*record, asOf) : qualityOf({.problem = record.error()})));
    return dated(std::move(result), asOf, record ? lapseOf(*record, asOf) : never);
}

Json listLiveFacts(Service& service, const Value& arguments) {
    const std::optional<Instant> asOf = askedInstant(service, arguments);
    return dated(
        report(orRefuse(listFacts(orRefuse(service.forDecisions().workspace()), arguments.textAt("subject"),
                                  arguments.textAt("predicate"), asOf, limitIn(arguments))))
            .json(),
        asOf.value_or(clockNow()), never);
}

CheckOptions checkOptionsFor(const Service& service, const Value& arguments) {
    return {.now = clockNow(),
            .asOf = service.settings().asOf,
            .zone = zoneOf(service),
            .offline = arguments.flagAt("offline")};
}

Json checkStale(Service& service, const Value& arguments) {
    return report(orRefuse(stalenessOf(orRefuse(service.forDecisions().workspace()),
                                       checkOptionsFor(service, arguments),
                                       std::string(arguments.textAt("since")))))
        .json();
}

Json checkFreshness(Service& service, const Value& arguments) {
    const std::vector<std::string> references = arguments.at("references").list(&Value::string);
    if (references.empty())
        arguments.at("references").refuse("expected at least one premise, found an empty list");
    return report(orRefuse(check(orRefuse(service.forDecisions().workspace()), references,
                                 checkOptionsFor(service, arguments))))
        .json();
}

Json getSnapshot(Service& service, const Value& arguments) {
    const Workspace workspace = orRefuse(service.forLanes().workspace());
    return Json::parse(orRefuse(exportSnapshot(workspace, timesFor(workspace, service, arguments).asOf)));
}

Json listCommits(Service& service, const Value& arguments) {
    return report(orRefuse(commitLog(orRefuse(service.forDecisions().workspace()), limitIn(arguments))))
        .json();
}

} // namespace

std::vector<Operation> questions() {
    return {
        {"get_status",
         "GET /v1/status",
         "Is it still green? Call this before saying that jobs are healthy. Go by `standing`: healthy, "
         "attention, or unverified when nothing vouches. `naiveVerdict` is only what the dashboard says. "
         "Lanes come trouble first.",
         {asOfParameter, {"lanes", Type::Texts, "Only these lanes, by their ids."}},
         getStatus},
        {"explain_lane",
         "GET /v1/lanes/{lane}",
         "Why one lane is in its state: its schedule, the run that decides it, and that run's output.",
         {{"lane", Type::Text, "The lane's id, as get_status gives it.", required}, asOfParameter},
         explainLane},
        {"search_context",
         "GET /v1/search",
         "Search records and run receipts by their words. Current ones come first. Do not rely on a match "
         "whose `state` is not valid.",
         {{"query", Type::Text, "The words to look for.", required},
          asOfParameter,
          {"limit", Type::Integer, "How many matches: 5 by default, and at most 20."}},
         searchContext},
        {"explain_source",
         "GET /v1/records/{recordId}/sources/{sourceId}",
         "One source of a record, and the claims that it supports.",
         {recordParameter, {"sourceId", Type::Text, "One of the record's `sourceIds`.", required}},
         explainSource},
        {"inspect_ingestion",
         "GET /v1/records/{recordId}/ingestion",
         "The document that a record came from, with its hash. `receipt` is null if it came from none.",
         {recordParameter},
         inspectIngestion},
        {"validate_record",
         "POST /v1/validations",
         "Check a record for missing sources, unsupported claims and expiry. Nothing is stored.",
         {{"record", Type::Object,
           "With id, title, summary, content, tags, owner, updatedAt, validUntil, sources and claims.",
           required},
          asOfParameter},
         validateRecord},
        {"list_facts",
         "GET /v1/facts",
         "The live facts, oldest first.",
         {{"subject", Type::Text, "Only those about this."},
          {"predicate", Type::Text, "Only this property."},
          {"limit", Type::Integer, "At most this many."},
          asOfParameter},
         listLiveFacts},
        {"check_stale",
         "GET /v1/stale",
         "The decisions that no longer hold or cannot be verified, by impact, with what changed and what to "
         "do.",
         {{"since", Type::Text, "A commit. Only the alerts that began after it."}, offlineParameter},
         checkStale},
        {"check_freshness",
         "GET /v1/freshness",
         "Check some premises, and all that they rest on, just before acting on them. Act only if `state` is "
         "CURRENT.",
         {{"references", Type::Texts,
           "Each is fact:ID, observation:ID, record:ID, lane:ID or decision:LABEL.", required},
          offlineParameter},
         checkFreshness},
        {.name = "get_snapshot",
         .route = "GET /v1/snapshot",
         .description = "A portable snapshot: one answer and the evidence behind it.",
         .parameters = {asOfParameter},
         .perform = getSnapshot,
         .isTool = false},
        {.name = "list_commits",
         .route = "GET /v1/commits",
         .description = "The commits, newest first.",
         .parameters = {{"limit", Type::Integer, "At most this many."}},
         .perform = listCommits,
         .isTool = false},
    };
}

} // namespace stillgreen
