#include "app/present/job_output.h"
#include "tests/support/values.h"

namespace stillgreen {
namespace {

TEST(JobOutput, FollowsColoursAcrossLines) {
    const std::vector<StyledText> pieces =
        styledTextOf("a\x1b[1;91mb\nc\x1b[22;38;5;200;48;2;1;2;3md\x1b[me");
    ASSERT_EQ(pieces.size(), 4U);
    EXPECT_TRUE(pieces[1] == (StyledText{"b\nc", {.foreground = TextStyle::Colour{9}, .bold = true}}));
    EXPECT_TRUE(pieces[2].style == (TextStyle{TextStyle::Colour{200}, TextStyle::Colour{.rgb = 0x010203}}));
    EXPECT_TRUE(pieces[3] == StyledText{"e"});
}

TEST(JobOutput, DropsOtherSequencesAndSpellsOutControlCodes) {
    EXPECT_EQ(plainTextOf("\x1b[2K\x1b]0;title\a\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\\x1b(B\tok\b"),
              "link\tok\\x08");
    EXPECT_EQ(plainTextOf("10%\r100%\r\ndone\r\n"), "100%\ndone\n");
    EXPECT_EQ(plainTextOf("cut \x1b[38;5\nnext \x1b"), "cut \nnext ");
    EXPECT_EQ(plainTextOf("\x1b\xC3\xA9\x1b[38m\x1b[48;2;1m."), "é.");
}

TEST(JobOutput, ADiffIgnoresColours) {
    std::string text;
    for (const auto& [kind, line] : diffOfOutputs("a\n\x1b[32mb\x1b[0m\nc\n", "b\nd\nc"))
        text.append(1, " -+"[static_cast<int>(kind)]).append(line);
    EXPECT_EQ(text, "-a b+d c");
    EXPECT_THAT(diffOfOutputs("", ""), IsEmpty());
}

TEST(JobOutput, ADiffIgnoresTimestampsAndNothingElse) {
    const auto isSame = [](const std::string& before, const std::string& after) {
        const std::vector<DiffLine> lines = diffOfOutputs(before, after);
        return lines.size() == 1 && lines.front().text == after;
    };
    EXPECT_TRUE(isSame("2026-07-27T02:00:01.120Z start", "2026-07-28T02:00:09Z start"));
    EXPECT_TRUE(isSame("[2026-07-27 02:00:01,120] INFO a", "[2026-07-28 02:03:01,007] INFO a"));
    EXPECT_TRUE(isSame("2026/07/31 23:59:59 ok", "2026/08/01 00:00:01 ok"));
    EXPECT_TRUE(isSame("Jul 31 02:00:01 db cron: a", "Aug  1 02:00:02 db cron: a"));
    EXPECT_TRUE(isSame("Mon Jul 27 02:00:01 UTC 2026", "Tue Jul 28 02:00:01 UTC 2026"));
    EXPECT_TRUE(isSame("[27/Jul/2026:02:00:01 +0200] GET", "[28/Jul/2026:02:00:02 +0200] GET"));
    EXPECT_TRUE(isSame("I0727 02:00:01.000001 a", "I0728 02:00:01.500000 a"));
    EXPECT_TRUE(isSame("1785117601.25 wrote 20260727T020001Z", "1785204001.5 wrote 20260728T020001Z"));
    EXPECT_FALSE(isSame("02:00:01 rows=1200", "02:00:02 rows=0"));
    EXPECT_FALSE(isSame("wrote 1785117601 bytes", "wrote 1000000000 bytes"));
    EXPECT_FALSE(isSame("to 10.0.0.12:5432", "to 10.0.0.13:5433"));
    EXPECT_FALSE(isSame("I0727 02:00:01.000001 a", "E0727 02:00:01.000001 a"));
}

} // namespace
} // namespace stillgreen
