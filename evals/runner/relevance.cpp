#include "evals/runner/relevance.h"

#include "app/present/search.h"
#include "core/base/text.h"
#include "core/ledger/sqlite.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <xapian.h>

#include <cmath>

// The baselines get the same text without its markup, the same fields and weights, the same stop words in a
// query, and an English stemmer. So they differ from us only in how they rank.
namespace stillgreen::evals {
namespace {

using Ranker = std::function<std::vector<std::string>(const std::string& query)>;

constexpr std::size_t depth = 10;

Ranker ownRanker(const SearchIndex& index, Instant asOf, bool byScoreAlone) {
    return [=](const std::string& query) {
        std::vector<std::string> ids;
        for (const SearchResult::Match& match :
             orRefuse(search(index,
                             {.text = query, .times = {asOf}, .limit = depth, .byScoreAlone = byScoreAlone}))
                 .matches)
            ids.push_back(match.hit.record->id);
        return ids;
    };
}

std::string joinedWords(const std::string& text, std::string_view between) {
    const retrieval::Query query = orRefuse(retrieval::Query::parse(text));
    std::vector<std::string> kept;
    for (const retrieval::Query::Word& word : query.words)
        if (query.terms[word.term].inProse > 0)
            kept.push_back(query.terms[word.term].text);
    return fmt::to_string(fmt::join(kept, between));
}

Ranker fts5Ranker(std::span<const Record> pages) {
    const auto db = std::make_shared<sqlite::Connection>("", sqlite::Connection::Mode::Memory, Duration());
    db->execute(
        "CREATE VIRTUAL TABLE pages USING fts5(title, tags, summary, content, file, id UNINDEXED, tokenize "
        "= 'porter unicode61')");
    for (const Record& page : pages) {
        retrieval::PerField<std::string> texts;
        retrieval::forEachText(
            page, [&](std::size_t field, std::string_view text) { texts.at(field).append(text) += ' '; });
        db->run("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?)", texts[0], texts[1], texts[2], texts[3],
                texts[5], page.id);
    }
    return [db](const std::string& query) {
        const std::string match = joinedWords(query, " OR ");
        std::vector<std::string> ids;
        for (sqlite::Rows rows = db->query(
                 "SELECT id FROM pages WHERE pages MATCH ? ORDER BY bm25(pages, 5, 4, 3, 1, 5) LIMIT ?",
                 match, std::int64_t{depth});
             rows.next();)
            ids.emplace_back(rows.text(0));
        return ids;
    };
}

Ranker xapianRanker(std::span<const Record> pages) {
    Xapian::WritableDatabase database("", Xapian::DB_BACKEND_INMEMORY);
    Xapian::TermGenerator generator;
    generator.set_stemmer(Xapian::Stem("english"));
    for (const Record& page : pages) {
        Xapian::Document document;
        document.set_data(page.id);
        generator.set_document(document);
        retrieval::forEachText(page, [&](std::size_t field, std::string_view text) {
            generator.index_text(std::string(text),
                                 static_cast<Xapian::termcount>(retrieval::fieldWeights.at(field)));
        });
        database.add_document(document);
    }
    return [database](const std::string& query) {
        Xapian::QueryParser parser;
        parser.set_stemmer(Xapian::Stem("english"));
        Xapian::Enquire enquire(database);
        enquire.set_weighting_scheme(Xapian::BM25Weight(retrieval::proseK1, 0, 1, retrieval::b, 0.5));
        enquire.set_query(parser.parse_query(joinedWords(query, " "), 0));
        const Xapian::MSet hits = enquire.get_mset(0, depth);
        std::vector<std::string> ids;
        for (auto hit = hits.begin(); hit != hits.end(); ++hit)
            ids.push_back(hit.get_document().get_data());
        return ids;
    };
}

double discountedGain(const std::vector<int>& grades) {
    double sum = 0;
    for (std::size_t position = 0; position < std::min(grades.size(), depth); ++position)
        sum += (std::exp2(grades[position]) - 1) / std::log2(position + 2);
    return sum;
}

std::vector<Line> scoresOf(const char* name, const Ranker& ranker, const Json& labels) {
    const std::set<std::string> stale = labels.at("stale");
    double sum = 0;
    int bestFirst = 0;
    int staleFirst = 0;
    for (const Json& query : labels.at("queries")) {
        const std::vector<std::string> ids = ranker(query.at("query"));
        std::vector<int> given;
        for (const std::string& id : ids)
            given.push_back(query.at("grades").value(id, 0));
        std::vector<int> ideal(query.at("grades").begin(), query.at("grades").end());
        std::ranges::sort(ideal, std::ranges::greater{});
        sum += discountedGain(given) / discountedGain(ideal);
        bestFirst += !ids.empty() && given.front() == ideal.front() ? 1 : 0;
        staleFirst += !ids.empty() && stale.contains(ids.front()) && given.front() < ideal.front() ? 1 : 0;
    }
    const std::size_t count = labels.at("queries").size();
    return {name, fmt::format("{:.3f}", sum / static_cast<double>(count)),
            fmt::format("{} of {}", bestFirst, count), fmt::format("{} of {}", staleFirst, count)};
}

} // namespace

Page::Table relevanceOf(const std::string& folder) {
    // The first line has the instant and the stale pages, and each of the others a query.
    const std::string text = orRefuse(readBytes(folder + "/queries.jsonl"));
    const std::vector<std::string_view> lines = split(trimmed(text), "\n");
    Json labels = Json::parse(lines.front());
    for (const std::string_view line : std::span(lines).subspan(1))
        labels["queries"].push_back(Json::parse(line));
    const Instant asOf = orRefuse(parseInstant(labels.at("asOf").get<std::string>()));
    const Workspace handbook = orRefuse(Workspace::ofFiles(std::array{folder + "/handbook"}, {}));
    const auto pages = orRefuse(handbook.records());
    const SearchIndex index = orRefuse(searchIndexOf(handbook));
    return {{"Ranker", "nDCG@10", "A best page first", "A stale page wrongly first"},
            {scoresOf("Stillgreen", ownRanker(index, asOf, false), labels),
             scoresOf("Stillgreen, by score alone", ownRanker(index, asOf, true), labels),
             scoresOf("FTS5", fts5Ranker(pages->records), labels),
             scoresOf("Xapian", xapianRanker(pages->records), labels)}};
}

} // namespace stillgreen::evals
