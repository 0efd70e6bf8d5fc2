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

} // namespace
} // namespace stillgreen
