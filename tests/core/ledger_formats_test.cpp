#include "app/present/history.h"
#include "tests/support/fleets.h"
#include "tests/support/ledgers.h"

#include <fmt/format.h>

// What a release stored has to open, whole, in every later one.
namespace stillgreen {
namespace {

struct LedgerFormats : OnEachEngine {
    /// Fills the ledger's place with the fixture of a format, and returns the events that it holds.
    std::string loadFormat(int version) const {
        const std::string fixture = harness::sourcePath(fmt::format("tests/fixtures/ledger-v{}", version));
        if (database)
            database->execute(orRefuse(readBytes(fixture + ".sql")));
        else
            box.write("data/ledger.db", orRefuse(readBytes(fixture + ".db")));
        return orRefuse(readBytes(fixture + ".jsonl"));
    }
};

INSTANTIATE_TEST_SUITE_P(, LedgerFormats, testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& engine) { return engine.param; });

TEST(LedgerFileFormats, FormatVersion1OpensWholeAndTakesMore) {
    const Sandbox box;
    const std::string fixture = harness::sourcePath("tests/fixtures/ledger-v1");
    const Ledger old(box.write("old.db", orRefuse(readBytes(fixture + ".db"))));
    const std::string events = orRefuse(readBytes(fixture + ".jsonl"));
    EXPECT_EQ(dumpOf(old), events);
    EXPECT_THAT(orRefuse(old.examine(later())).store.faults, IsEmpty());
    EXPECT_EQ(statusText(Workspace::of(old), at("09:00")), statusText(opened(events), at("09:00")));
    EXPECT_EQ(pick(statusText(Workspace::of(old), at("09:00")), {"/lanes/*/reason"}),
              "failed hung unobserved succeeded paused");

    orRefuse(old.append(
        {stillgreen::Run{.lane = "sync", .id = "s1", .endedAt = at("08:59"), .outcome = Outcome::Failed}},
        later()));
    EXPECT_EQ(pick(statusText(Workspace::of(old), at("09:00")), {"/lanes/*/running"}),
              "false false false false false");
    EXPECT_EQ(orRefuse(old.examine(later())).store.formatVersion, ledgerFormatVersion);
    EXPECT_THAT(dumpOf(old), testing::StartsWith(events));
}

TEST_P(LedgerFormats, FormatVersion2OpensWholeAndTakesMore) {
    const std::string events = loadFormat(2);
    EXPECT_EQ(dumpOf(ledger), events);
    box.environment = {{"STILLGREEN_DB", ledger.location()}};
    box.write(".config/stillgreen/signing.key", "fixture");
    EXPECT_EQ(box.ask({"check", "vouched", "upper"}, {"/references/*/state"}), "CURRENT STALE_REASONING");
    EXPECT_EQ(box.ask({"audit", "--verify"}, {"/ok", "/entries"}), "true 5");
    EXPECT_EQ(orRefuse(ledger.examine(later())).store.formatVersion, ledgerFormatVersion);
    EXPECT_EQ(box.ask({"runs", "--host", "vault"}, {"/runs/*/run"}), "b2");
    EXPECT_THAT(dumpOf(ledger), testing::StartsWith(events));
    EXPECT_THAT(orRefuse(ledger.examine(later())).store.faults, IsEmpty());
}

TEST_P(LedgerFormats, AnOlderFormatCanBeReadWhileItIsReplaced) {
    const std::string events = loadFormat(2);
    std::string last;
    orRefuse(ledger.replaceWith(
        Ledger::inMemory(),
        [&]() -> Result<std::vector<Event>> {
            last = dumpOf(ledger);
            return {};
        },
        ""));
    EXPECT_EQ(last, events);
    EXPECT_EQ(dumpOf(ledger), "");
}

TEST_P(LedgerFormats, FormatVersion3OpensWholeAndTakesMore) {
    const std::string events = loadFormat(3);
    const auto reasons = [&] {
        return pick(statusText(Workspace::of(ledger), at("09:00")), {"/lanes/*/reason"});
    };
    EXPECT_EQ(dumpOf(ledger), events);
    EXPECT_EQ(orRefuse(ledger.examine(later())).store.formatVersion, 3);
    // The healthy lane is a check from Healthchecks, whose retry came from another address.
    EXPECT_EQ(reasons(), "stale_input failed failed vanished succeeded paused");

    // The paused lane is a CronJob that was suspended, so its source can end that pause.
    box.write("job.json",
              R"({"kind":"CronJob","apiVersion":"batch/v1","metadata":{"name":"job","namespace":"n"},)"
              R"("spec":{"schedule":"0 2 * * *"},"status":{"lastSuccessfulTime":"2026-07-28T02:01:00Z"}})");
    box.must({"import", "job.json", "--at", "2026-07-28T08:00Z", "--db", ledger.location()});
    EXPECT_EQ(reasons(), "stale_input failed failed vanished succeeded succeeded");
    EXPECT_EQ(orRefuse(ledger.examine(later())).store.formatVersion, ledgerFormatVersion);
    EXPECT_THAT(dumpOf(ledger), testing::StartsWith(events));
    EXPECT_THAT(orRefuse(ledger.examine(later())).store.faults, IsEmpty());
}

TEST_P(LedgerFormats, FormatVersion4OpensWholeAndTakesMore) {
    const std::string events = loadFormat(4);
    EXPECT_EQ(dumpOf(ledger), events);
    EXPECT_EQ(orRefuse(ledger.examine(later())).store.formatVersion, 4);
    EXPECT_EQ(pick(statusText(Workspace::of(ledger), at("09:00")), {"/lanes/*/reason"}),
              "failed failed vanished unobserved succeeded new");

    // A check is a write, since it adds an entry to the audit.
    box.environment = {{"STILLGREEN_DB", ledger.location()}};
    box.write(".config/stillgreen/signing.key", "fixture");
    EXPECT_EQ(box.ask({"check", "vouched", "lower"}, {"/references/*/state"}), "CURRENT STALE_REASONING");
    EXPECT_EQ(box.ask({"audit", "--verify"}, {"/ok", "/entries"}), "true 6");
    EXPECT_THAT(dumpOf(ledger), testing::StartsWith(events));
    EXPECT_THAT(orRefuse(ledger.examine(later())).store.faults, IsEmpty());
}

TEST(ReleasedEvents, OfEveryKindAreWrittenAgainByteForByte) {
    // An import knows a repeat by its line, so a line that came out otherwise would be stored twice.
    std::set<EventKind> kinds;
    const std::string lines = orRefuse(readBytes(harness::sourcePath("tests/fixtures/ledger-v2.jsonl"))) +
                              orRefuse(readBytes(harness::sourcePath("tests/fixtures/ledger-v3.jsonl"))) +
                              orRefuse(readBytes(harness::sourcePath("tests/fixtures/ledger-v4.jsonl")));
    for (const std::string_view line : split(trimmed(lines), "\n")) {
        json::Document document;
        orRefuse(document.parsePart(line));
        const Event event = readEvent(document.root(), never);
        EXPECT_EQ(eventLine(event), line);
        kinds.insert(kindOf(event));
    }
    EXPECT_EQ(kinds.size(), 36U);
}

TEST(Migrations, BringAnEarlierFormatInPostgresUpToDateInsideAWrite) {
    const harness::Database database;
    database.execute(
        std::string("CREATE SCHEMA stillgreen; SET search_path = stillgreen; CREATE TABLE format AS SELECT 1 "
                    "AS version;") +
        migrations.front().postgres +
        R"(INSERT INTO events VALUES (1, 'lane', 'a', 0, '{"type":"lane","id":"a","at":"1970-01-01T00:00:00Z"}'))");
    const Ledger ledger(database.url());
    EXPECT_EQ(orRefuse(ledger.examine(later())).store.formatVersion, 1);
    orRefuse(ledger.append({Declaration{"b", at("00:00")}}, later()));
    EXPECT_EQ(orRefuse(ledger.examine(later())).store.formatVersion, ledgerFormatVersion);
    EXPECT_THAT(orRefuse(ledger.laneIds()), ElementsAre("a", "b"));
}

} // namespace
} // namespace stillgreen
