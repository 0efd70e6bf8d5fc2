#include "app/present/phrases.h"
#include "app/present/report.h"
#include "app/present/search.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/evidence/record_json.h"
#include "core/json/array.h"

#include <fmt/core.h>

namespace stillgreen {
namespace {

using retrieval::Excerpt;
using retrieval::Field;
using retrieval::TermScore;

Line marked(Line line, const Excerpt& excerpt) {
    std::size_t done = 0;
    for (const auto& [begin, end] : excerpt.marks) {
        line.add(excerpt.text.substr(done, begin - done))
            .add(excerpt.text.substr(begin, end - begin), Tone::Marked);
        done = end;
    }
    return line.add(excerpt.text.substr(done));
}

Page::Table explanationTable(std::span<const TermScore> parts) {
    Page::Table table{{"   Term", "Score", "idf", "Weight"}};
    table.header.insert(table.header.end(), allNames<Field>.begin(), allNames<Field>.end());
    for (const TermScore& part : parts) {
        table.rows.push_back({"   " + part.term, fmt::format("{:.3f}", part.score),
                              fmt::format("{:.3f}", part.idf), fmt::format("{}", part.weight)});
        for (std::size_t field = 0; field < retrieval::fieldCount; ++field)
            table.rows.back().emplace_back(
                part.counts[field] > 0 ? fmt::format("{:.3f} ({}×)", part.scores[field], part.counts[field])
                                       : "");
    }
    return table;
}

std::string fileOf(const Record& record) {
    if (!record.receipt || !record.folder.starts_with('/'))
        return {};
    // One file that was ingested by itself is its own collection.
    const std::string name = '/' + record.receipt->documentPath;
    return record.folder.ends_with(name) ? record.folder : record.folder + name;
}

std::string factsOf(const retrieval::Hit& hit, const Times& times) {
    const Record& record = *hit.record;
    if (record.isPage()) {
        // The state's own words already say that a page has no review date.
        const bool isUnstated = hit.state == QualityState::Unstated;
        return fmt::format(" · {} · score {:.3g}{}",
                           isUnstated ? ageInWords(record, times) : validityInWords(record, times), hit.score,
                           withPrefix(" · owner ", record.owner));
    }
    return fmt::format(" · score {:.3g} · owner {} · sources: {}", hit.score, record.owner,
                       textOr(listed(transformed(record.sources, &Citation::label)), "none"));
}

Page searchPage(const SearchResult& result) {
    Page page;
    int position = 0;
    for (const auto& [hit, title, excerpt, heading, line, explanation] : result.matches) {
        const Record& record = *hit.record;
        std::vector<Line> lines{
            Line(fmt::format("{}. ", ++position))
                .add(title.text, Tone::Strong)
                .add(sectionSuffix(record, heading))
                .add("  " + placeOf(record, line, result.index.spansFolders), Tone::Muted),
            Line("   ")
                .add(qualityInWords(hit.state), toneOf(hit.state))
                .add(factsOf(hit, result.query.times), Tone::Muted),
            marked("   ", excerpt)};
        if (!record.isPage())
            for (const Issue& issue : qualityAt(record, result.query.times.asOf).issues)
                lines.emplace_back("   " + issue.message, toneOf(hit.state));
        page.paragraph(std::move(lines)).table(explanationTable(explanation));
    }
    page.orIfEmpty(fmt::format("Nothing matches among {}.", counted(result.index.size(), "record")));
    return page.paragraph({result.remarks.begin(), result.remarks.end()});
}

Json termJson(const TermScore& part) {
    Json fields = Json::object();
    for (std::size_t field = 0; field < retrieval::fieldCount; ++field)
        if (part.counts[field] > 0)
            fields[std::string(allNames<Field>.at(field))] = {{"count", part.counts[field]},
                                                              {"score", part.scores[field]}};
    return {{"term", part.term},
            {"score", part.score},
            {"idf", part.idf},
            {"weight", part.weight},
            {"fields", fields}};
}

Json searchJson(const SearchResult& result) {
    const SearchQuery& query = result.query;
    const auto matchJson = [&](const SearchResult::Match& match) {
        const Record& record = *match.hit.record;
        const auto markJson = [](const Excerpt::Mark& mark) { return Json::array({mark.begin, mark.end}); };
        Json json{
            {"id", record.id},
            {"title", record.title},
            {"summary", record.summary},
            {"owner", record.owner},
            {"score", match.hit.score},
            {"sourceIds", json::arrayOf(record.sources, [](const Citation& source) { return source.id; })},
            {"excerpt", match.excerpt.text},
            {"marks", json::arrayOf(match.excerpt.marks, markJson)}};
        json.update(standingJson(record, query.times.asOf));
        json.update(
            {{"heading", textOrNull(match.heading)}, {"line", record.isPage() ? Json(match.line) : Json()}});
        if (query.explain)
            json["explanation"] = json::arrayOf(match.explanation, termJson);
        return json;
    };
    const auto malformedJson = [](const MalformedRecord& record) -> Json {
        return {{"id", record.id}, {"error", toJson(record.problem)}};
    };
    Json outscoredBy;
    if (const auto& hit = result.outscoredBy)
        outscoredBy = {{"id", hit->record->id}, {"score", hit->score}, {"state", nameOf(hit->state)}};
    return {{"query", query.text},
            {"asOf", toJson(query.times.asOf)},
            {"limit", query.limit},
            {"matches", json::arrayOf(result.matches, matchJson)},
            {"suggestion", textOrNull(result.suggestion)},
            {"outscoredBy", std::move(outscoredBy)},
            {"malformed", json::arrayOf(result.index.omissions.malformed, malformedJson)},
            {"notes", result.index.omissions.notes}};
}

} // namespace

std::string placeOf(const Record& record, std::size_t line, bool inFull) {
    const std::string path = inFull && record.isPage() ? textOr(fileOf(record), record.id) : record.id;
    return line > 0 ? fmt::format("{}:{}", path, line) : path;
}

std::string sectionSuffix(const Record& record, const std::string& heading) {
    return heading == record.title ? "" : withPrefix(" › ", heading);
}

Json standingJson(const Record& record, Instant asOf) {
    Json json{{"kind", nameOf(record.kind)}, {"file", textOrNull(fileOf(record))}};
    json.update(toJson(qualityAt(record, asOf)));
    json.update(
        {{"updatedAt", toJson(record.dated())},
         {"ageDays", record.dated() ? Json((asOf - record.updatedAt) / std::chrono::days(1)) : Json()},
         {"validUntil", toJson(record.expiry())}});
    return json;
}

Report report(const SearchResult& result) {
    return {[&] { return searchPage(result); }, [&] { return searchJson(result); }};
}

} // namespace stillgreen
