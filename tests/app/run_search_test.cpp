#include "tests/support/sandbox.h"

namespace stillgreen {
namespace {

struct RunSearch : testing::Test {
    Sandbox box;

    void importEvents(const std::string& lines) const {
        box.must({"import", box.write("events.jsonl", lines)});
    }

    std::string firstHit(const std::string& query, Sandbox::Arguments keys) const {
        for (std::string& key : keys)
            key.insert(0, "/matches/0/");
        return box.ask({"search", query}, keys);
    }
};

TEST_F(RunSearch, AWordInColourIsFoundAndItsCodesAreNot) {
    importEvents(
        R"({"type":"run","lane":"dump","endedAt":"2026-01-01T00:00Z","outcome":"failed",)"
        R"("summary":"\u001b[1mquota\u001b[0m","output":"10%\r\u001b[31mFA\u001b[1mTAL\u001b[0m: no room"})");
    EXPECT_EQ(firstHit("fatal", {"excerpt", "summary"}), "FATAL: no room quota");
    EXPECT_EQ(box.ask({"search", "0m 31mfa"}, {"/matches"}), "[]");

    box.write("docs/room.md", "# Dumps\n\n```\n\x1b[31mFATAL\x1b[0m\n```\n");
    box.must({"ingest", "docs", "--pages"});
    EXPECT_EQ(box.ask({"lane", "show", "dump"}, {"/pages/*/id"}), "room.md");
    EXPECT_EQ(firstHit("fatal", {"id", "excerpt"}), "room.md FATAL");
}

TEST_F(RunSearch, ARunBelongsToItsLanesOwner) {
    importEvents(
        R"({"type":"run","lane":"dump","endedAt":"2026-01-01T00:00Z","outcome":"failed","host":"db1"})");
    EXPECT_EQ(firstHit("dump", {"owner"}), "dump");
    box.must({"lane", "set", "dump", "--owner", "storage"});
    EXPECT_EQ(box.ask({"search", "dump", "--owner", "storage"}, {"/matches/*/owner"}), "storage");
    EXPECT_THAT(box.must({"search", "dump"}), HasSubstr("Run of dump on db1"));
}

TEST_F(RunSearch, ANoteOnAnIncidentIsFoundOnceItIsWritten) {
    importEvents(R"({"type":"run","lane":"dump","endedAt":"2026-01-01T00:00Z","outcome":"failed"})");
    EXPECT_EQ(box.ask({"search", "remount"}, {"/matches"}), "[]");
    importEvents(
        R"({"type":"note","lane":"dump","at":"2026-01-01T01:00Z","by":"ops","note":"Remounted the share."})");
    EXPECT_EQ(firstHit("remount", {"id", "kind", "state", "validUntil", "excerpt"}),
              "dump@2026-01-01T01:00:00Z#note note unstated null Remounted the share.");
    EXPECT_EQ(box.ask({"search", "remount", "--lane", "dump"}, {"/matches/*/kind"}), "note");
    EXPECT_EQ(box.ask({"search", "remount", "--as-of", "2026-01-01T00:30Z"}, {"/matches"}), "[]");
    EXPECT_THAT(box.must({"show", "dump@2026-01-01T01:00:00Z#note"}), HasSubstr("Note by ops"));
}

} // namespace
} // namespace stillgreen
