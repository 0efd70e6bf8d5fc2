#include "core/evidence/record_json.h"

#include "core/base/id_index.h"
#include "core/base/text.h"
#include "core/json/array.h"

#include <fmt/core.h>

namespace stillgreen {
namespace {

using json::Value;

std::string readUrl(const Value& value) {
    const std::string_view url = value.text();
    if (!isAbsoluteUrl(url))
        value.refuse(fmt::format("expected an absolute URL, found {}", inQuotes(url)),
                     "Begin it with a scheme, such as https: or file:.");
    return std::string(url);
}

std::string readHash(const Value& value) {
    const std::string_view hash = value.text();
    if (hash.size() != 64 || hash.find_first_not_of("0123456789abcdef") != std::string_view::npos)
        value.refuse(fmt::format("expected 64 lower-case hex digits, found {}", inQuotes(hash)),
                     "Give the SHA-256 as sha256sum prints it, or leave the key out.");
    return std::string(hash);
}

Citation readCitation(const Value& value) {
    value.allowKeys({"id", "label", "url", "observedAt", "contentHash"});
    const auto hash = value.find("contentHash");
    return {value.at("id").string(), value.at("label").string(), readUrl(value.at("url")),
            value.at("observedAt").instant(), hash ? readHash(*hash) : std::string()};
}

Assertion readAssertion(const Value& value) {
    if (value.at("kind").indexIn(nameList("summary", "receipt")) == 0) {
        value.allowKeys({"kind", "observedAt", "verdict", "lanes"});
        return SummaryAssertion{value.at("observedAt").instant(), value.at("verdict").choice<Verdict>(),
                                readDueLanes(value.at("lanes"))};
    }
    value.allowKeys({"kind", "laneId", "observedAt", "outcome"});
    return ReceiptAssertion{value.at("laneId").string(), value.at("observedAt").instant(),
                            readReceiptOutcome(value.at("outcome"))};
}

Claim readClaim(const Value& value) {
    value.allowKeys({"text", "sourceIds", "operational"});
    Claim claim{value.at("text").string(), value.at("sourceIds").list(&Value::string)};
    if (const auto operational = value.find("operational"))
        claim.operational = readAssertion(*operational);
    return claim;
}

Issue readIssue(const Value& value) {
    value.allowKeys({"code", "severity", "message", "path"});
    return {value.at("code").choice<IssueCode>(), value.at("severity").choice<Severity>(),
            value.at("message").string(), value.at("path").string()};
}

Json assertionJson(const Assertion& assertion) {
    if (const auto* summary = std::get_if<SummaryAssertion>(&assertion))
        return {{"kind", "summary"},
                {"observedAt", toJson(summary->observedAt)},
                {"verdict", nameOf(summary->verdict)},
                {"lanes", json::arrayOf(summary->lanes)}};
    const auto& receipt = std::get<ReceiptAssertion>(assertion);
    return {{"kind", "receipt"},
            {"laneId", receipt.laneId},
            {"observedAt", toJson(receipt.observedAt)},
            {"outcome", nameOf(receipt.outcome)}};
}

Json claimJson(const Claim& claim) {
    Json object{{"text", claim.text}, {"sourceIds", claim.sourceIds}};
    if (claim.operational)
        object["operational"] = assertionJson(*claim.operational);
    return object;
}

} // namespace

Record readRecord(const Value& value) {
    value.allowKeys({"id", "title", "summary", "content", "tags", "owner", "updatedAt", "validUntil",
                     "sources", "claims"});
    Record record{.id = value.at("id").string(),
                  .title = value.at("title").string(),
                  .summary = value.at("summary").string(),
                  .content = value.at("content").string(),
                  .tags = value.at("tags").list(&Value::string),
                  .owner = value.at("owner").string(),
                  .updatedAt = value.at("updatedAt").instant(),
                  .validUntil = value.at("validUntil").instant(),
                  .sources = value.at("sources").list(readCitation),
                  .claims = value.at("claims").list(readClaim)};
    if (record.sources.size() > 1) {
        if (const auto twice = IdIndex(record.sources, &Citation::id).duplicate()) {
            Problem problem = duplicateIdProblem(*twice, "sources", "id");
            problem.code = ProblemCode::Schema;
            value.refuse(std::move(problem));
        }
    }
    return record;
}

Record readPage(const Value& value) {
    value.allowKeys({"id", "title", "summary", "content", "tags", "owner", "updatedAt", "validUntil",
                     "sources", "claims", "firstLine", "status"});
    const auto instantAt = [&](std::string_view key, Instant otherwise) {
        return value.at(key).is(json::Kind::Null) ? otherwise : value.at(key).instant();
    };
    const auto textAt = [&](std::string_view key) { return std::string(value.at(key).textOrEmpty()); };
    Record page{.id = value.at("id").string(),
                .title = value.at("title").string(),
                .summary = textAt("summary"),
                .content = textAt("content"),
                .tags = value.at("tags").list(&Value::string),
                .owner = textAt("owner"),
                .updatedAt = instantAt("updatedAt", distantPast),
                .validUntil = instantAt("validUntil", never),
                .kind = RecordKind::Page,
                .page = {static_cast<std::uint32_t>(value.at("firstLine").integer()), textAt("status")}};
    page.sources = {sourceOfPage(page.id, page.updatedAt)};
    return page;
}

Quality readQuality(const Value& value) {
    value.allowKeys({"state", "issues"});
    // A snapshot holds no page, so nothing in it is unstated.
    const auto state =
        static_cast<QualityState>(value.at("state").indexIn(std::span(allNames<QualityState>).first(3)));
    return {state, value.at("issues").list(readIssue)};
}

IngestionReceipt readIngestionReceipt(const Value& value) {
    value.allowKeys(
        {"recordId", "documentPath", "contentSha256", "byteLength", "declaredSourceIds", "recordUpdatedAt"});
    return {value.at("documentPath").string(), readHash(value.at("contentSha256")),
            static_cast<std::size_t>(value.at("byteLength").integer())};
}

std::vector<DueLane> readDueLanes(const Value& value) {
    if (value.size() == 0)
        value.refuse("expected at least one lane, found none", "Declare the lanes that are expected to run.");
    return value.list([](const Value& lane) {
        lane.allowKeys({"id", "label", "dueAt"});
        return DueLane{lane.at("id").string(), lane.at("label").string(), lane.at("dueAt").instant()};
    });
}

Outcome readReceiptOutcome(const Value& value) {
    return static_cast<Outcome>(value.indexIn(std::span(allNames<Outcome>).first(3)));
}

Json toJson(const Record& record) {
    Json object{{"id", record.id},
                {"title", record.title},
                {"summary", record.summary},
                {"content", record.content},
                {"tags", record.tags},
                {"owner", record.owner},
                {"updatedAt", toJson(record.updatedAt)},
                {"validUntil", toJson(record.validUntil)},
                {"sources", json::arrayOf(record.sources)},
                {"claims", json::arrayOf(record.claims, claimJson)}};
    if (record.isPage())
        object.update({{"updatedAt", toJson(record.dated())},
                       {"validUntil", toJson(unlessNever(record.validUntil))},
                       {"firstLine", record.page.firstLine},
                       {"status", record.page.status}});
    return object;
}

Json toJson(const Citation& source) {
    const bool isUndatedPage = source.id == "file" && source.observedAt <= distantPast;
    Json object{{"id", source.id},
                {"label", source.label},
                {"url", source.url},
                {"observedAt", isUndatedPage ? Json() : toJson(source.observedAt)}};
    if (!source.contentHash.empty())
        object["contentHash"] = source.contentHash;
    return object;
}

Json toJson(const DueLane& lane) {
    return {{"id", lane.id}, {"label", lane.label}, {"dueAt", toJson(lane.dueAt)}};
}

Json toJson(const Issue& issue) {
    return {{"code", nameOf(issue.code)},
            {"severity", nameOf(issue.severity)},
            {"message", issue.message},
            {"path", issue.path}};
}

Json toJson(const Quality& quality) {
    return {{"state", nameOf(quality.state)}, {"issues", json::arrayOf(quality.issues)}};
}

Json receiptJson(const Record& record) {
    if (!record.receipt)
        return nullptr;
    const IngestionReceipt& receipt = *record.receipt;
    return {{"recordId", record.id},
            {"documentPath", receipt.documentPath},
            {"contentSha256", receipt.contentSha256},
            {"byteLength", receipt.byteLength},
            {"declaredSourceIds",
             json::arrayOf(record.sources, [](const Citation& source) { return source.id; })},
            {"recordUpdatedAt", toJson(record.dated())}};
}

} // namespace stillgreen
