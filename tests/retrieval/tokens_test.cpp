#include "retrieval/excerpt.h"
#include "retrieval/tokens.h"
#include "tests/support/values.h"

#include <ranges>

namespace stillgreen::retrieval {
namespace {

std::string termsOf(std::string_view text) {
    std::string terms;
    tokenise(text, [&](const Token& token) { terms.append(terms.empty() ? "" : " ").append(token.term); });
    return terms;
}

std::string marked(std::string_view text, std::string_view query) {
    Excerpt excerpt = excerptOf({.summary = std::string(text)}, orRefuse(Query::parse(query)));
    for (const Excerpt::Mark& mark : std::views::reverse(excerpt.marks))
        excerpt.text.insert(mark.end, "]").insert(mark.begin, "[");
    return excerpt.text;
}

TEST(Tokens, AreRunsOfLettersAndDigitsWithoutStopWords) {
    EXPECT_EQ(termsOf("The roll-out of S3_v2: A plan, IT OR It?"), "roll out s3 v2 plan it or");
    EXPECT_EQ(termsOf("the—plan’s ＴＨＥ ｔｈｅ thé"), "plan s the the");
}

TEST(Tokens, FoldCaseWidthAndAccents) {
    EXPECT_EQ(termsOf("Zürich Zu\u0308rich ZÜRICH"), "zurich zurich zurich");
    EXPECT_EQ(termsOf("Straße ﬁle ２４ back\u00ADup İstanbul Łódź"), "strasse file 24 backup istanbul lodz");
    EXPECT_EQ(termsOf("ΟΔΌΣ οδός Ёлка"), "οδοσ οδοσ елка");
}

TEST(Tokens, KeepTheMarksOfOtherScripts) {
    EXPECT_EQ(termsOf("कुल कल"), "कुल कल");
    EXPECT_NE(termsOf("バス"), termsOf("ハス"));
}

TEST(Tokens, PairChineseJapaneseAndKorean) {
    EXPECT_EQ(termsOf("DB失敗した。雨 백업실패"), "db 失敗 敗し した 雨 백업 업실 실패");
    EXPECT_EQ(termsOf("ﾊﾞｯｸ"), termsOf("バック"));
    EXPECT_EQ(termsOf("\u1107\u1162\u11A8\u110B\u1165\u11B8"), "백업");
}

TEST(Tokens, SurviveBytesThatAreNotText) {
    EXPECT_EQ(termsOf("disk\xFF\xC3 full"), "disk full");
}

TEST(Query, IsRefusedJustPastItsLimit) {
    std::string text;
    for (int term = 0; term < 256; ++term)
        text += " t0 t" + std::to_string(term);
    EXPECT_EQ(orRefuse(Query::parse(text)).words.size(), 256U);
    EXPECT_EQ(problemOf(Query::parse(text + " more")).code, ProblemCode::Limit);
}

TEST(Excerpt, MarksTheWordsAsTheyWereWritten) {
    EXPECT_EQ(marked("Out of Zürich,\nrollout", "zurich out"), "[Out] of [Zürich], rollout");
    EXPECT_EQ(marked("バックアップ失敗です", "アップ失敗"), "バック[アップ失敗]です");
}

TEST(Excerpt, IsThePassageWithTheMostTerms) {
    std::string filler;
    for (int word = 0; word < 50; ++word)
        filler += "fïller ";
    const std::string excerpt = marked("disk " + filler + "disk quota " + filler, "disk quota");
    EXPECT_THAT(excerpt, testing::AllOf(testing::StartsWith("…fïller"), HasSubstr("[disk] [quota]"),
                                        testing::EndsWith("…")));
    EXPECT_LT(excerpt.size(), 200U);
}

} // namespace
} // namespace stillgreen::retrieval
