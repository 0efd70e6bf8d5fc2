#include "tests/support/sandbox.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

struct Decisions : testing::Test {
    Sandbox box;

    std::string fact(const std::string& subject, const std::string& object) const {
        return "fact:" + box.ask({"fact", "add", subject, "is", object}, {"/id"});
    }
    std::string alerts() const { return box.ask({"stale"}, {"/alerts/*/label"}); }
};

TEST_F(Decisions, AValueThatChangesWithNoRetractionIsStaleUntilItComesBack) {
    box.must({"decide", "prune", "Backups are good", "--on", fact("backup", "ok")});
    box.must({"commit", "-m", "a decision together with its fact"});
    EXPECT_EQ(box.run({"stale"}).status, 0);
    fact("backup", "failed");
    EXPECT_EQ(box.ask({"stale"}, {"/alerts/0/state", "/alerts/0/causes/0/reason",
                                  "/alerts/0/causes/0/oldValue", "/alerts/0/causes/0/newValue"}),
              "STALE_REASONING replaced ok failed");
    EXPECT_EQ(box.run({"stale"}).status, 1);
    fact("backup", "ok");
    EXPECT_EQ(alerts(), "");
}

TEST_F(Decisions, SinceGoesByTheOrderOfEntriesWithinTheCommitsMillisecond) {
    box.must({"decide", "early", "x", "--on", fact("a", "1")});
    box.must({"decide", "late", "x", "--on", fact("b", "1")});
    fact("a", "2");
    box.must({"commit", "-m", "first"});
    fact("b", "2");
    box.shell(
        R"(stillgreen dump | grep -v '"type":"audit"' | sed 's/"at":"[^"]*"/"at":"2026-01-01T00:00:00Z"/' > tied.jsonl)");
    box.must({"import", "tied.jsonl", "--db", "tied.db"});
    EXPECT_EQ(box.ask({"stale", "--since", "HEAD", "--db", "tied.db"}, {"/alerts/*/label", "/earlier"}),
              "late 1");
}

TEST_F(Decisions, AnAlertSurvivesAnUnrelatedCommitAndSinceKeepsOnlyLaterOnes) {
    box.must({"decide", "early", "x", "--on", fact("a", "1")});
    box.must({"decide", "late", "x", "--on", fact("b", "1")});
    fact("a", "2");
    const std::string first = box.ask({"commit", "-m", "first"}, {"/id"});
    box.must({"fact", "retract", fact("b", "1").substr(5, 6)});
    fact("unrelated", "1");
    EXPECT_EQ(box.ask({"changes"}, {"/removed/facts/*/subject", "/added/facts/*/subject"}), "b unrelated");
    box.must({"commit", "-m", "second"});
    EXPECT_EQ(alerts(), "early late");
    EXPECT_EQ(box.ask({"stale", "--since", first}, {"/alerts/*/label"}), "late");
    EXPECT_EQ(box.ask({"log"}, {"/commits/*/message", "/commits/0/parent"}), "second first " + first);
    EXPECT_EQ(box.ask({"changes", "HEAD", "HEAD~1"}, {"/added/facts/*/subject"}), "b");
    EXPECT_EQ(box.ask({"commit", "-m", "third"}, {"/error/code"}), "nothing_found");
}

TEST_F(Decisions, AlsoKeepsTheOtherValues) {
    fact("region", "eu");
    box.must({"fact", "add", "region", "is", "us", "--also"});
    EXPECT_EQ(box.ask({"fact", "list"}, {"/facts/*/object"}), "eu us");
    fact("region", "eu");
    EXPECT_EQ(box.ask({"fact", "list"}, {"/facts/*/object"}), "eu");
}

TEST_F(Decisions, WhatRestsOnAReplacedOrRetiredDecisionIsStale) {
    const std::string base = fact("a", "1");
    box.must({"decide", "lower", "first", "--on", base});
    box.must({"decide", "upper", "x", "--on", "lower"});
    EXPECT_EQ(box.ask({"decide", "lower", "first", "--on", base}, {"/stored"}), "false");
    EXPECT_EQ(box.ask({"decide", "lower", "x", "--on", "upper"}, {"/error/code"}), "usage");
    box.must({"decide", "lower", "second", "--on", base});
    EXPECT_EQ(box.ask({"check", "upper"}, {"/state", "/causes/0/oldValue", "/causes/0/newValue"}),
              "STALE_REASONING first second");
    box.must({"retire", "upper"});
    EXPECT_EQ(alerts(), "");
    EXPECT_EQ(box.ask({"check", "decision:upper"}, {"/causes/0/reason"}), "retired");
}

TEST_F(Decisions, RefusesWhatCannotBeAFactOrAPremise) {
    for (const char* confidence : {"NaN", "inf", "high"})
        EXPECT_THAT(box.run({"fact", "add", "a", "b", "c", "--confidence", confidence}).err,
                    HasSubstr("--confidence: expected a number"));
    for (const char* confidence : {"7", "-0.1"})
        EXPECT_THAT(box.run({"fact", "add", "a", "b", "c", "--confidence", confidence}).err,
                    HasSubstr("confidence from 0 to 1"));
    EXPECT_FALSE(box.has(".local"));
    box.must({"fact", "add", "a|b", "c", "d"});
    EXPECT_EQ(box.ask({"fact", "add", "a", "b|c", "d"}, {"/error/code"}), "duplicate_id");
    const std::string old = fact("a", "1");
    fact("a", "2");
    box.write("config", "x");
    EXPECT_EQ(box.ask({"decide", "d", "x"}, {"/error/code"}), "usage");
    EXPECT_EQ(box.ask({"decide", "d", "x", "--on", "lane:nowhere"}, {"/error/code"}), "unknown_premise");
    EXPECT_EQ(box.ask({"decide", "d", "x", "--on", "file:config", "--on", old}, {"/error/code"}),
              "premise_not_current");
    EXPECT_EQ(box.ask({"decide", "d", "x", "--on", "file:config", "--as-of", "now"}, {"/error/code"}),
              "usage");
    EXPECT_THAT(box.run({"dump"}).out, Not(HasSubstr("observation")));
}

TEST_F(Decisions, AMistypedLedgerPathIsNeverAllClear) {
    for (const char* command : {"stale", "check x", "guard x -- touch ran", "log", "changes", "audit",
                                "fact list", "commit -m x", "retire x", "approve x", "trust x"})
        EXPECT_EQ(box.shell(std::string("stillgreen --db typo.db ") + command).status, 2) << command;
    EXPECT_FALSE(box.has("typo.db") || box.has("ran"));
}

TEST_F(Decisions, ALaneHoldsOnlyWhileItIsHealthy) {
    box.must({"lane", "add", "backup", "--every", "1d"});
    EXPECT_EQ(box.run({"check", "lane:backup"}).status, 3);
    box.must({"report", "backup", "success"});
    box.must({"decide", "prune", "x", "--on", "backup"});
    const std::string failedAt = box.ask({"report", "backup", "failed"}, {"/event/endedAt"});
    box.must({"report", "backup", "failed"});
    EXPECT_EQ(box.ask({"check", "lane:backup"}, {"/state", "/causes/0/changedAt"}),
              "STALE_SOURCE " + failedAt);
    box.must({"report", "backup", "success"});
    EXPECT_EQ(alerts(), "");
    box.must({"lane", "retire", "backup"});
    EXPECT_EQ(alerts(), "prune");
}

TEST_F(Decisions, ARecordHoldsWhileItIsValidAndSaysTheSame) {
    const auto ingest = [&](const std::string& until, const std::string& content) {
        box.write("docs/policy.md",
                  "---\nid: policy\ntitle: Policy\nsummary: " + content +
                      "\ntags: []\nowner: Ops\nupdatedAt: 2026-01-01T00:00:00Z\nvalidUntil: " + until +
                      "-01-01T00:00:00Z\nsources: [{id: s, label: S, url: 'https://example.com', observedAt: "
                      "'2026-01-01T00:00:00Z'}]\nclaims: []\n---\nText.\n");
        box.must({"ingest", "docs"});
        return box.ask({"check", "decision:d"}, {"/state", "/causes/*/reason", "/causes/*/oldValue"});
    };
    ingest("2090", "Thirty days.");
    box.must({"decide", "d", "x", "--on", "record:policy"});
    EXPECT_EQ(ingest("2091", "Thirty days."), "CURRENT");
    EXPECT_EQ(box.ask({"check", "d", "--as-of", "2092-01-01T00:00Z"}, {"/causes/*/reason"}), "expired");
    const auto reasonAfter = [&](const std::string& script) {
        box.shell(script);
        return box.ask({"check", "d"}, {"/causes/*/reason"});
    };
    EXPECT_EQ(reasonAfter("sed -i s/2091/2093/ docs/policy.md"), "");
    EXPECT_EQ(reasonAfter("sed -i s/2093-01/2026-02/ docs/policy.md"), "expired");
    EXPECT_EQ(reasonAfter("sed -i 's/2026-02/2093-01/; s/^sources:.*/sources: []/' docs/policy.md"),
              "invalid");
    EXPECT_EQ(reasonAfter("sed -i s/Thirty/Ten/ docs/policy.md"), "differs");
    EXPECT_EQ(reasonAfter("rm docs/policy.md"), "gone");
    EXPECT_EQ(reasonAfter("rmdir docs"), "error");
    EXPECT_EQ(ingest("2091", "Seven days."), "STALE_REASONING differs Thirty days.");
}

TEST_F(Decisions, OfflineObservationsAreUnverifiableAndSayWhenTheyWereLastChecked) {
    box.write("config", "1");
    box.must({"decide", "d", "x", "--on", "file:config"});
    box.write("config", "2");
    const std::string noticed = box.ask({"stale"}, {"/alerts/0/causes/0/changedAt"});
    EXPECT_EQ(box.ask({"stale"}, {"/alerts/0/causes/0/changedAt"}), noticed);
    const Finished offline = box.run({"stale", "--offline"});
    EXPECT_EQ(offline.status, 3);
    EXPECT_THAT(offline.out, testing::ContainsRegex("last checked at .*, and was changed"));
}

TEST_F(Decisions, UsersTextStaysTextInMarkdownAndDot) {
    box.must({"decide", "a\"]; evil [\\", "<b>|x", "--on", fact("s", "&amp;")});
    fact("s", "2");
    EXPECT_THAT(box.run({"stale", "--format", "dot"}).out,
                testing::AllOf(HasSubstr(R"(label="a\"]; evil [\\\nSTALE)"), HasSubstr("&amp;amp; → 2"),
                               HasSubstr("n1 -> n0;")));
    EXPECT_THAT(box.run({"stale", "--format", "markdown"}).out, HasSubstr(R"(&lt;b&gt;\|x)"));
}

TEST_F(Decisions, ADumpCarriesEverythingOnceAndItsAuditOnlyIntoAnEmptyChain) {
    box.write("config", "1");
    box.must({"decide", "d", "x", "--on", "file:config", "--on", fact("a", "ok")});
    box.must({"commit", "-m", "m"});
    fact("a", "failed");
    fact("a", "ok");
    box.must({"guard", "d", "--", "true"});
    const std::string dump = box.run({"dump"}).out;
    box.write("dump", dump);
    box.must({"import", "dump", "--db", "copy.db"});
    EXPECT_EQ(box.ask({"import", "dump", "--db", "copy.db"}, {"/stored"}), "0");
    EXPECT_EQ(box.run({"dump", "--db", "copy.db"}).out, dump);
    EXPECT_EQ(box.run({"stale", "--db", "copy.db"}).status, 0);

    box.must({"observe", "file", "config", "--db", "other.db"});
    box.must({"fact", "add", "a", "is", "newer", "--db", "other.db"});
    EXPECT_THAT(box.run({"import", "dump", "--db", "other.db"}).out, HasSubstr("of another audit"));
    EXPECT_EQ(box.ask({"audit", "--verify", "--db", "other.db"}, {"/ok", "/entries"}), "true 1");
    EXPECT_EQ(box.ask({"fact", "list", "--db", "other.db"}, {"/facts/*/object"}), "newer");
}

TEST_F(Decisions, ReadsFoghornsDatabaseAndItsExportAlike) {
    const std::string ok = fact("backup", "ok").substr(5);
    const std::string failed = fact("backup", "failed").substr(5);
    box.environment = {{"OK", ok}, {"FAILED", failed}};
    box.shell(
        R"sh(sqlite3 world.db "CREATE TABLE facts (id, subject, predicate, object, confidence, recorded_at); CREATE TABLE decisions (id, label, content, recorded_at);
        CREATE TABLE decision_facts (decision_id, fact_id); CREATE TABLE commits (id, message, parent_id, timestamp); CREATE TABLE commit_facts (commit_id, fact_id); CREATE TABLE commit_decisions (commit_id, decision_id);
        INSERT INTO facts VALUES ('$OK', 'backup', 'is', 'ok', 0.5, 1700000001.5), ('$FAILED', 'backup', 'is', 'failed', 1, 1700000011.5);
        INSERT INTO decisions VALUES ('d1', 'prune', 'p', 1700000002), ('d2', 'shrink', 's', 1700000003); INSERT INTO decision_facts VALUES ('d1', '$OK'), ('d2', 'd1');
        INSERT INTO commits VALUES ('c2', 'night', 'c1', 1700000020), ('c1', 'evening', NULL, 1700000010); INSERT INTO commit_facts VALUES ('c1', '$OK'), ('c2', '$FAILED');
        INSERT INTO commit_decisions VALUES ('c1', 'd1'), ('c1', 'd2'), ('c2', 'd1'), ('c2', 'd2')")sh");
    box.write("export.json", fmt::format(R"({{"foghorn_export_version": 1,
        "facts": [{{"id": "{0}", "subject": "backup", "predicate": "is", "object": "ok", "confidence": 0.5, "recorded_at": 1700000001.5}}, {{"id": "{1}", "subject": "backup", "predicate": "is", "object": "failed", "confidence": 1, "recorded_at": 1700000011.5}}],
        "decisions": [{{"id": "d1", "label": "prune", "content": "p", "fact_ids": ["{0}"], "recorded_at": 1700000002}}, {{"id": "d2", "label": "shrink", "content": "s", "fact_ids": ["d1"], "recorded_at": 1700000003}}],
        "commits": [{{"id": "c2", "message": "night", "parent_id": "c1", "timestamp": 1700000020, "fact_ids": ["{1}"], "decision_ids": ["d1", "d2"]}},
                    {{"id": "c1", "message": "evening", "parent_id": null, "timestamp": 1700000010, "fact_ids": ["{0}"], "decision_ids": ["d1", "d2"]}}]}})",
                                         ok, failed));
    box.must({"import", "world.db", "--db", "new.db"});
    EXPECT_EQ(box.ask({"import", "export.json", "--db", "new.db"}, {"/stored"}), "0");
    EXPECT_EQ(box.ask({"stale", "--db", "new.db"},
                      {"/alerts/*/label", "/alerts/1/impact", "/alerts/1/causes/0/newValue"}),
              "prune shrink 0.5 failed");
    EXPECT_EQ(box.ask({"stale", "world.db"}, {"/alerts/*/label"}), "prune shrink");
}

TEST_F(Decisions, TheDemosTellTheirStoriesAndLeaveNothingBehind) {
    EXPECT_EQ(box.ask({"demo", "guard"}, {"/steps/*/exitStatus"}), "0 0 0 75 75 0");
    EXPECT_EQ(box.ask({"demo", "decisions"}, {"/steps/*/exitStatus"}), "0 0 0 0 1");
    EXPECT_EQ(box.shell("ls -A").out, "");
}

TEST_F(Decisions, ADamagedFactIsNamedAndNothingIsCalledCurrent) {
    box.must({"decide", "prune", "Backups are good", "--on", fact("backup", "ok")});
    ASSERT_EQ(box.shell("sqlite3 .local/share/stillgreen/ledger.db \"UPDATE events SET body = '{' WHERE body "
                        "->> 'type' = 'fact'\"")
                  .status,
              0);
    const Finished stale = box.run({"stale"});
    EXPECT_EQ(stale.status, 2);
    EXPECT_THAT(stale.err, HasSubstr("event 1 of the ledger cannot be read"));
}

TEST_F(Decisions, ThisSlotTakesNoEarlierSuccessWhileARunIsOwed) {
    box.must({"lane", "add", "export", "--cron", "0 2 * * *", "--tz", "UTC", "--at", "2026-07-26T12:00Z"});
    box.must({"report", "export", "success", "--at", "2026-07-27T02:05Z"});
    const auto status = [&](const std::string& flags) {
        return box.shell("stillgreen check lane:export " + flags).status;
    };
    EXPECT_EQ(status("--as-of 2026-07-28T01:59Z --this-slot"), 0);
    EXPECT_EQ(status("--as-of 2026-07-28T02:01Z"), 0);
    EXPECT_EQ(status("--as-of 2026-07-28T02:01Z --this-slot"), 3);
    box.must({"report", "export", "success", "--at", "2026-07-28T02:05Z"});
    EXPECT_EQ(status("--as-of 2026-07-28T02:06Z --this-slot"), 0);
}

TEST_F(Decisions, ARefIsNotVouchedForByANewerDecisionUnderItsLabel) {
    const std::string mine =
        box.ask({"decide", "deploy@eu", "staging", "--on", fact("target", "staging")}, {"/ref"});
    EXPECT_EQ(box.run({"guard", mine, "--", "true"}).status, 0);
    box.must({"decide", "deploy@eu", "production", "--on", fact("target", "production")});
    EXPECT_EQ(box.run({"guard", "decision:deploy@eu", "--", "true"}).status, 0);
    EXPECT_EQ(box.ask({"guard", mine, "--", "true"}, {"/allowed", "/causes/0/reason"}), "false replaced");
}

TEST_F(Decisions, StaleNeverSaysCurrentOfNothingOrOfWhatSinceHides) {
    const std::string premise = fact("a", "1");
    EXPECT_EQ(box.ask({"stale"}, {"/state", "/decisions"}), "UNVERIFIABLE 0");
    box.must({"decide", "d", "x", "--on", premise});
    fact("a", "2");
    box.must({"commit", "-m", "m"});
    EXPECT_EQ(box.ask({"stale", "--since", "HEAD"}, {"/state", "/earlier"}), "STALE_REASONING 1");
    EXPECT_EQ(box.run({"stale", "--since", "HEAD"}).status, 0);
}

} // namespace
} // namespace stillgreen
