#include "evals/harness/places.h"
#include "retrieval/ranking.h"
#include "tests/retrieval/exhaustive.h"
#include "tests/support/properties.h"
#include "tests/support/values.h"

#include <numeric>

namespace stillgreen::retrieval {
namespace {

/// Few words and few lengths, so that ties are common; and `verbosity` shifts the mean lengths.
std::vector<Record> randomRecords(int count, int verbosity, std::mt19937& random) {
    constexpr auto endings =
        nameList(" ", " ", " ", " ", "opens ", "opening ", " how ", " log-in ", " LogIn ");
    const auto text = [&](int most) {
        std::string words;
        for (auto left = random() % (most + 1); left > 0; --left)
            words += (random() % 2 == 0 ? "W" : "w") + std::to_string(random() % 30 * (random() % 30) / 30) +
                     std::string(endings.at(random() % endings.size()));
        return words;
    };
    std::vector<Record> records;
    for (; count > 0; --count) {
        records.push_back({.id = std::to_string(random()) + '-' + std::to_string(random()),
                           .title = text(2),
                           .summary = text(verbosity / 3),
                           .content = text(verbosity),
                           .tags = {text(verbosity / 8)},
                           .owner = random() % 5 == 0 ? "ann" : "ops",
                           .validUntil = at("00:00") + static_cast<int>(random() % 10) * 1h});
        if (random() % 10 != 0)
            records.back().sources.emplace_back();
        if (random() % 3 == 0) {
            records.back().kind = RecordKind::Page;
            records.back().validUntil = random() % 2 == 0 ? never : records.back().validUntil;
        }
    }
    return records;
}

Records shared(std::vector<Record> records) {
    return std::make_shared<const std::vector<Record>>(std::move(records));
}

bool same(const std::vector<Hit>& left, const std::vector<Hit>& right) {
    const auto key = [](const Hit& hit) { return std::tuple(hit.record->id, hit.score, hit.state); };
    return std::ranges::equal(left, right, {}, key, key);
}

Index storedAndOpened(const Index& index) {
    const harness::Scratch scratch;
    std::vector<Index::Part> parts(index.parts().begin(), index.parts().end());
    for (Index::Part& part : parts) {
        require(part.segment->save(scratch.path("segment")), "a segment can be stored");
        part.segment =
            std::make_shared<const Segment>(std::make_shared<const Archive>(scratch.path("segment")));
    }
    return Index(parts);
}

TEST(RankingProperty, PruningReturnsExactlyWhatScoringEverythingDoes) {
    checkProperty(40, [] {
        std::mt19937 random(anyInt(0, 1'000'000));
        Index index;
        std::vector<Record> all;
        for (int batch = anyInt(1, 3); batch > 0; --batch) {
            const auto records =
                shared(randomRecords(anyOf({0, 3, 300, 1200}), anyOf({0, 2, 12, 60}), random));
            all.insert(all.end(), records->begin(), records->end());
            std::vector<Place> gone;
            index.forEach([&, share = anyOf({0U, 1U, 7U})](const Place& place) {
                if (random() % 10 < share) {
                    gone.push_back(place);
                    all.erase(std::ranges::find(all, place.id(), &Record::id));
                }
            });
            index = gone.empty() ? index.with(records) : index.replacing(gone, *records);
        }
        if (oneIn(2))
            index = storedAndOpened(index);
        for (int round = 0; round < 10; ++round) {
            std::string text;
            for (int terms = anyInt(1, 5); terms > 0; --terms)
                text += " w" + std::to_string(anyInt(0, 30)) +
                        anyOf({"", "opens", "opened", " how", " login", " log in"});
            Request request{orRefuse(Query::parse(text)), at("00:00") + anyInt(0, 10) * 1h,
                            anyOf<std::size_t>({1, 5, 20, 200})};
            request.byScoreAlone = oneIn(5);
            request.ordersRecordsAsPages = oneIn(5);
            if (oneIn(6))
                request.quality = anyOf({QualityState::Valid, QualityState::Degraded, QualityState::Invalid,
                                         QualityState::Unstated});
            if (oneIn(4))
                request.accepts = [](const Record& record) { return record.owner == "ann"; };
            require(same(rank(index, request), rankExhaustively(all, request)), text);
        }
    });
}

TEST(Ranking, IsExactAcrossAFullSegment) {
    std::mt19937 random(seedOr(1));
    const auto records = shared(randomRecords(Segment::maxRecords + 300, 3, random));
    const Index index = Index().with(records);
    const Request request{orRefuse(Query::parse("w0 w27")), at("05:00"), 20};
    EXPECT_EQ(index.parts().size(), 2U);
    EXPECT_TRUE(rank(index, request) == rankExhaustively(*records, request));
}

TEST(Ranking, TheScoreIsTheFormulaAndItsExplanationAddsUp) {
    const auto records = shared({{.id = "a", .title = "disk quota", .content = "disk full now"},
                                 {.id = "b", .title = "other", .content = "text"}});
    const Index index = Index().with(records);
    const Query query = orRefuse(Query::parse("disk absent"));
    const double inTitle = 5 / (0.25 + 0.75 * 2 / 1.5);
    const double tf = inTitle + 1 / (0.25 + 0.75 * 3 / 2);
    const double expected = std::log(2.0) * tf / (1.2 + tf);
    EXPECT_NEAR(rank(index, {query, distantPast, 5}).at(0).score, expected, 1e-12);

    const std::vector<TermScore> parts = explain(index, query, records->front());
    ASSERT_EQ(parts.size(), 1U);
    EXPECT_NEAR(parts[0].scores[0], expected * inTitle / tf, 1e-12);
    EXPECT_NEAR(parts[0].scores[0] + parts[0].scores[3], expected, 1e-12);
}

Record titledPage(std::string id, std::string title, std::string content = {}) {
    return {.id = std::move(id),
            .title = std::move(title),
            .content = std::move(content),
            .validUntil = never,
            .sources = {{}},
            .kind = RecordKind::Page};
}

std::string idsFound(const Index& index, std::string_view query) {
    std::string ids;
    for (const Hit& hit : rank(index, {orRefuse(Query::parse(query)), at("00:00"), 10}))
        ids += (ids.empty() ? "" : " ") + hit.record->id;
    return ids;
}

TEST(Ranking, AnotherFormOfAWordCountsThreeQuartersInAPageAndNotAtAllInARecord) {
    const Index index = Index().with(
        shared({titledPage("a", "backups"), titledPage("b", "backup"), {.id = "c", .title = "backup"}}));
    const std::vector<Hit> hits = rank(index, {orRefuse(Query::parse("backups")), distantPast, 5});
    ASSERT_EQ(hits.size(), 2U);
    const std::vector<TermScore> parts = explain(index, orRefuse(Query::parse("backups")), *hits[0].record);
    ASSERT_EQ(parts.size(), 2U);
    EXPECT_DOUBLE_EQ(parts[0].score, 0.25 * parts[0].idf * 5 / (4 + 5));
    EXPECT_DOUBLE_EQ(parts[1].score, 0.75 * parts[1].idf * 5 / (4 + 5));
    EXPECT_DOUBLE_EQ(hits[1].score, parts[1].score);
}

TEST(Ranking, AQuestionsWordsCountInARecordButNotInAPage) {
    const Index index = Index().with(shared({titledPage("p", "What we do"),
                                             titledPage("q", "Quota"),
                                             titledPage("w", "WHO"),
                                             {.id = "r", .title = "What we do"}}));
    EXPECT_EQ(idsFound(index, "what do we do about the quota"), "q r");
    EXPECT_EQ(idsFound(index, "what do we do"), "p r");
    EXPECT_EQ(idsFound(index, "who raises the quota"), "q");
    EXPECT_EQ(idsFound(index, "WHO quota"), "q w");
}

TEST(Ranking, TheSpellingsOfACompoundFindEachOther) {
    for (const char* title : {"Postmortem", "Post-mortem", "Post mortem", "PostMortem", "post_mortem"})
        for (const char* query : {"postmortem", "post-mortem", "post mortem", "PostMortem"})
            EXPECT_EQ(idsFound(Index().with(shared({titledPage("p", title)})), query), "p") << title << query;

    const Index index =
        Index().with(shared({titledPage("p", "KubeAPIDown", "A rollout, to do by URLs, or a post mortem."),
                             titledPage("q", "todo"),
                             {.id = "r", .title = "KubeAPIDown"}}));
    EXPECT_EQ(idsFound(index, "api"), "p");
    EXPECT_EQ(idsFound(index, "out ls ur to do"), "");
    EXPECT_EQ(respelled(index, orRefuse(Query::parse("postmortem"))), "post mortem");
}

TEST(Ranking, APageIsFoundByItsFilesName) {
    const Index index =
        Index().with(shared({titledPage("ops/quota.html.md.erb", "a"), titledPage("ops/vault/README.md", "b"),
                             titledPage("index.md", "c")}));
    EXPECT_EQ(idsFound(index, "quotas"), "ops/quota.html.md.erb");
    EXPECT_EQ(idsFound(index, "vault"), "ops/vault/README.md");
    EXPECT_EQ(idsFound(index, "ops html md readme index"), "");
}

Record pastReview(Record page) {
    page.validUntil = at("00:00") - 24h;
    return page;
}

TEST(Freshness, AStalePageLeadsOnlyTheCurrentOnesThatDoNotAnswer) {
    const Record old =
        pastReview(titledPage("old", "Restore a volume", "Restore the volume from its snapshot."));
    const auto order = [&](const Record& current, const char* query) {
        return idsFound(
            Index().with(shared({old, current, titledPage("x", "Holidays", "Book leave early.")})), query);
    };
    const Record mention = titledPage("new", "Style", "Restore the default indent.");
    EXPECT_EQ(order(mention, "restore a volume"), "old new");
    EXPECT_EQ(order(mention, "how do I restore"), "old new");
    EXPECT_EQ(order(mention, "restore"), "new old");
    EXPECT_EQ(order(titledPage("new", "Storage", "## How to restore a volume"), "restore volume"), "new old");
    EXPECT_EQ(order(titledPage("new", "Diary", "We had to restore a volume."), "restore volume"), "old new");
    EXPECT_EQ(order(titledPage("new", "Volumes", "Roll one back."), "restore volume"), "old new");
    EXPECT_EQ(order(titledPage("new", "Volume snapshots", "Roll one back."), "volume snapshot lost"),
              "new old");
}

TEST(Freshness, AStaleRecordNeverLeadsUnlessAsked) {
    Record old = pastReview(titledPage("old", "Restore volume"));
    old.kind = RecordKind::Written;
    const Index index = Index().with(shared({old, titledPage("new", "Style", "Restore the indent.")}));
    EXPECT_EQ(idsFound(index, "restore volume"), "new old");
    const Request request{.query = orRefuse(Query::parse("restore volume")),
                          .asOf = at("00:00"),
                          .limit = 1,
                          .ordersRecordsAsPages = true};
    EXPECT_EQ(rank(index, request).at(0).record->id, "old");
}

TEST(RankingProperty, AnExplanationAddsUpToTheScore) {
    std::mt19937 random(seedOr(1));
    const Index index = Index().with(shared(randomRecords(200, 12, random)));
    const Query query = orRefuse(Query::parse("how w1opens LogIn w2"));
    for (const Hit& hit : rank(index, {query, distantPast, 200})) {
        double sum = 0;
        for (const TermScore& part : explain(index, query, *hit.record))
            sum += std::accumulate(part.scores.begin(), part.scores.end(), 0.0);
        EXPECT_NEAR(sum, hit.score, 1e-12);
    }
}

TEST(Index, ManySmallChangesLeaveFewSegments) {
    Index index;
    for (int count = 0; count < 500; ++count)
        index = index.replacing({}, {{.id = std::to_string(count)}});
    EXPECT_EQ(index.totals().records, 500U);
    EXPECT_LE(index.parts().size(), 9U);
}

TEST(Index, AViewIsUnchangedByRecordsAddedLater) {
    const Index first = Index().with(shared({{.id = "a", .title = "disk"}}));
    const Request request{orRefuse(Query::parse("disk")), distantPast, 5};
    const std::vector<Hit> before = rank(first, request);
    const Index second = first.with(shared({{.id = "b", .title = "disk"}}));
    EXPECT_TRUE(rank(first, request) == before);
    EXPECT_EQ(rank(second, request).size(), 2U);
    EXPECT_EQ(second.parts().front().segment, first.parts().front().segment);
}

} // namespace
} // namespace stillgreen::retrieval
