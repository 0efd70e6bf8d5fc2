#include "app/present/report.h"
#include "app/records/search.h"
#include "core/base/text.h"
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
    Page::Table table{{"   Term", "Score", "idf"}};
    table.header.insert(table.header.end(), allNames<Field>.begin(), allNames<Field>.end());
    for (const TermScore& part : parts) {
        table.rows.push_back(
            {"   " + part.term, fmt::format("{:.3f}", part.score), fmt::format("{:.3f}", part.idf)});
        for (std::size_t field = 0; field < retrieval::fieldCount; ++field)
            table.rows.back().emplace_back(
                part.counts[field] > 0 ? fmt::format("{:.3f} ({}×)", part.scores[field], part.counts[field])
                                       : "");
    }
    return table;
}

Page searchPage(const SearchResult& result) {
    Page page;
    int position = 0;
    for (const auto& [hit, title, excerpt, explanation] : result.matches) {
        const Record& record = *hit.record;
        std::vector<std::string> sources;
        for (const Source& source : record.sources)
            sources.push_back(source.label);
        std::vector<Line> lines{
            Line(fmt::format("{}. ", ++position))
                .add(title.text, Tone::Strong)
                .add("  " + record.id, Tone::Muted),
            Line("   ")
                .add(nameOf(hit.state), toneOf(hit.state))
                .add(fmt::format(" · score {:.3g} · owner {} · sources: {}", hit.score, record.owner,
                                 sources.empty() ? "none" : listed(sources)),
                     Tone::Muted),
            marked("   ", excerpt)};
        for (const Issue& issue : qualityAt(record, result.query.times.asOf).issues)
            lines.emplace_back("   " + issue.message, toneOf(hit.state));
        page.paragraph(std::move(lines)).table(explanationTable(explanation));
    }
    if (result.matches.empty())
        page.line(fmt::format("Nothing matches among {}.", counted(result.index.size(), "record")));
    return page.paragraph({result.remarks.begin(), result.remarks.end()});
}

Json termJson(const TermScore& part) {
    Json fields = Json::object();
    for (std::size_t field = 0; field < retrieval::fieldCount; ++field)
        if (part.counts[field] > 0)
            fields[std::string(allNames<Field>.at(field))] = {{"count", part.counts[field]},
                                                              {"score", part.scores[field]}};
    return {{"term", part.term}, {"score", part.score}, {"idf", part.idf}, {"fields", fields}};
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
            {"state", nameOf(match.hit.state)},
            {"issues", json::arrayOf(qualityAt(record, query.times.asOf).issues)},
            {"validUntil", toJson(record.validUntil)},
            {"sourceIds", json::arrayOf(record.sources, [](const Source& source) { return source.id; })},
            {"excerpt", match.excerpt.text},
            {"marks", json::arrayOf(match.excerpt.marks, markJson)}};
        if (query.explain)
            json["explanation"] = json::arrayOf(match.explanation, termJson);
        return json;
    };
    const auto malformedJson = [](const MalformedRecord& record) -> Json {
        return {{"id", record.id}, {"error", toJson(record.problem)}};
    };
    const auto& stale = result.outscoredBy;
    return {{"query", query.text},
            {"asOf", toJson(query.times.asOf)},
            {"limit", query.limit},
            {"matches", json::arrayOf(result.matches, matchJson)},
            {"outscoredBy",
             stale ? Json{{"id", stale->record->id}, {"score", stale->score}, {"state", nameOf(stale->state)}}
                   : Json()},
            {"malformed", json::arrayOf(result.index.set->malformed, malformedJson)},
            {"notes", result.index.set->notes}};
}

} // namespace

Report report(const SearchResult& result) {
    return {[&] { return searchPage(result); }, [&] { return searchJson(result); }};
}

} // namespace stillgreen
