#include "tests/support/properties.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

struct Handbooks : testing::Test {
    Sandbox box;

    std::string found(const std::string& query, const Sandbox::Arguments& pointers,
                      Sandbox::Arguments more = {"--in", "docs"}) const {
        more.insert(more.begin(), {"search", query, "--as-of", "2026-06-15T00:00Z", "--limit", "20"});
        return box.ask(more, pointers);
    }

    /// The values at `keys` of the one hit in a folder of one page.
    std::string readOf(const std::string& text, Sandbox::Arguments keys) const {
        box.write("docs/the-name.md", text + "\nQuota.\n");
        for (std::string& key : keys)
            key.insert(0, "/matches/0/");
        return found("quota", keys);
    }

    /// `commit DATE` commits all that has changed.
    void inGit(const std::string& script) const {
        const Finished done =
            box.shell("set -e; commit() { git add -A; git -c user.name=t -c user.email=t@example.com commit "
                      "-q -m x --date \"$1T00:00:00Z\"; }; " +
                      script);
        ASSERT_EQ(done.status, 0) << done.err;
    }
};

TEST_F(Handbooks, AHitShowsItsSectionItsLineItsWordsAndItsAge) {
    box.write("docs/run/backup.md",
              "---\nowner: storage\ndate: 2026-01-10\n---\n\n# Nightly backup\n\nAt two.\n\n"
              "## When the vault is full\n\nRaise the **quota**.\n");
    EXPECT_EQ(box.run({"search", "quotas", "--in", "docs", "--as-of", "2026-06-15T00:00Z"}).out,
              "1. Nightly backup › When the vault is full  run/backup.md:10\n"
              "   no review date · updated 5 months ago · score 0.0432 · owner storage\n"
              "   Raise the [quota].\n");
    for (const char* section : {"When the vault is full", "when-the-vault-is-full", "12"})
        EXPECT_EQ(
            box.ask({"show", "run/backup.md", "--in", "docs", "--section", section}, {"/sectionContent"}),
            "## When the vault is full\n\nRaise the **quota**.");
    EXPECT_THAT(box.run({"show", "run/backup.md", "--in", "docs", "--section", "x"}).err,
                HasSubstr("\"Nightly backup\""));
    EXPECT_EQ(found("qouta vault2000000", {"/matches", "/suggestion"}), "[] quota vault2000000");
    EXPECT_EQ(found("zzzzzz", {"/suggestion"}), "null");
}

TEST_F(Handbooks, FrontMatterIsReadAsEachGeneratorWritesIt) {
    const Sandbox::Arguments keys{"title", "owner", "summary", "updatedAt", "validUntil", "state"};
    EXPECT_EQ(readOf("", keys), "the-name  Quota. null null unstated");
    EXPECT_EQ(readOf("+++\nTitle = 'T'\nauthors = ['a', 'b']\nlastmod = 2026-02-03T10:00:00+01:00\ndate = "
                     "2020-01-01\n+++",
                     keys),
              "T a and b Quota. 2026-02-03T09:00:00Z null unstated");
    EXPECT_EQ(readOf("{\n\"title\": \"T\", \"description\": \"D\", \"validUntil\": \"2026-06-15\"\n}", keys),
              "T  D null 2026-06-15T23:59:59.999Z valid");
    EXPECT_EQ(readOf("---\nid: intro\nowner_slack: '#ops'\nlast_reviewed_on: 2025-08-31\nreview_in: 6 "
                     "months\n---\n# H",
                     keys),
              "H #ops Quota. 2025-08-31T00:00:00Z 2026-02-28T00:00:00Z degraded");
    for (const char* date :
         {"ms.date: 03/04/2025", "date: 2025-03-04 01:00:00 +0100", "last_updated: March 4, 2025",
          "last_update: {date: 2025-03-04}", "lastmod: soon\ndate: 2025-03-04 00:00"})
        EXPECT_EQ(readOf(fmt::format("---\n{}\n---", date), {"updatedAt"}), "2025-03-04T00:00:00Z") << date;
    for (const char* text :
         {"---\nstatus: Superseded by 7\nvalidUntil: 2099-01-01\n---",
          "# 3. Queue\n## Status\nDeprecated\n## Context", "# Queue\n\n* **Status:** superseded\n"})
        EXPECT_EQ(readOf(text, {"state", "issues/0/path"}), "degraded status") << text;
}

TEST_F(Handbooks, ValidateListsByOwnerWhatIsPastReview) {
    box.write("docs/a.md", "---\nowner: web\nvalidUntil: 2020-01-01\n---\nx");
    box.write("docs/b.md", "---\nowner: data\nstatus: deprecated\n---\nx");
    box.write("docs/c.md", "x");
    EXPECT_EQ(box.ask({"validate", "docs", "--pages"}, {"/pastReview/*/owner", "/records/*/state"}),
              "data web degraded degraded unstated");
    EXPECT_EQ(box.run({"validate", "docs", "--pages"}).status, 1);
    EXPECT_EQ(box.run({"validate", "docs/c.md", "--pages"}).status, 0);
    EXPECT_EQ(box.run({"validate", "docs/c.md", "--pages", "--valid-for", "365d"}).status, 1);
    EXPECT_EQ(box.ask({"validate", "docs"}, {"/records/*/state"}), "invalid invalid");
    for (const char* command : {"validate", "ingest"})
        EXPECT_THAT(box.run({command, "docs"}).err, HasSubstr("--pages"));
}

TEST_F(Handbooks, APageIsAsOldAsItsLastCommitAndNeverAsItsFile) {
    const auto dates = [&](const char* folder) {
        return found("quota", {"/matches/*/updatedAt"}, {"--in", folder});
    };
    inGit("git init -q -b main r; cd r; mkdir docs; for n in a b 'c ü'; do echo \"# $((i += 1)) quota\" > "
          "\"docs/$n.md\"; done; commit 2020-01-01; "
          "echo >> docs/b.md; commit 2021-01-01; echo '# 4 quota' > docs/d.md");
    EXPECT_EQ(dates("r/docs"), "2020-01-01T00:00:00Z 2021-01-01T00:00:00Z 2020-01-01T00:00:00Z null");
    inGit("cd r; mkdir docs/moved; git mv docs/a.md docs/moved; commit 2022-01-01");
    EXPECT_EQ(dates("r/docs"),
              "2020-01-01T00:00:00Z 2021-01-01T00:00:00Z 2020-01-01T00:00:00Z 2022-01-01T00:00:00Z");
    inGit("git clone -q --depth 2 file://$PWD/r shallow");
    EXPECT_EQ(dates("shallow/docs"), "null null null 2022-01-01T00:00:00Z");
    inGit("git -C shallow fetch -q --unshallow");
    EXPECT_EQ(dates("shallow/docs"), dates("r/docs"));
    inGit("git -C r reset -q --soft HEAD~2");
    EXPECT_EQ(dates("r/docs"), "null 2020-01-01T00:00:00Z 2020-01-01T00:00:00Z null");
}

TEST_F(Handbooks, IgnoresWhatGitDoes) {
    inGit("git init -q r; cd r; mkdir -p docs/a/b docs/b/a; for d in . a b a/b b/a; do for n in a x ax; do "
          "echo quota > docs/$d/$n.md; done; done");
    checkProperty(40, [&] {
        for (const char* folder : {"r", "r/docs", "r/docs/a"}) {
            std::string rules;
            for (int count = anyInt(0, 3); count > 0; --count)
                rules += fmt::format(
                    "{}{}{}", anyOf({"", "", "!", "/", "**/", "a/", "b/**/", "#", "docs/"}),
                    anyOf({"a", "b/", "x.md", "a*", "*x.md", "[ab].md", "?.md", "a/**", "*/a.md", "\\x.md"}),
                    anyOf({"\n", "\r\n", "  \n"}));
            box.write(folder + std::string("/.gitignore"), rules);
        }
        require(
            box.shell("cd r/docs; git ls-files -o --exclude-standard '*.md' | LC_ALL=C sort | xargs").out ==
                box.ask({"validate", "r/docs", "--pages"}, {"/records/*/id"}) + '\n',
            box.shell("tail r/.gitignore r/docs/.gitignore r/docs/a/.gitignore").out);
    });
    box.shell("rm -rf r/.git; echo '/[ab]*' > r/docs/.gitignore");
    EXPECT_EQ(found("quota", {"/matches/*/id"}, {"--in", "r/docs"}), "x.md");
}

TEST_F(Handbooks, ABadFileCostsOnlyItself) {
    box.write("docs/good.md", "Quota.");
    box.write("docs/broken.md", "---\ntitle: a: b\n---\nQuota.");
    box.write("docs/open.md", "+++\ntitle = \nQuota.");
    box.write("docs/latin.md", "Quota f\xFCr Z\xFCrich und M\xFCnchen.");
    box.write("docs/binary.md", std::string("\x89PNG quota\n\0\0", 13));
    box.write("docs/record.md", "---\nid: r\nclaims: [\n---\nQuota.");
    box.write("outside/secret.md", "Quota.");
    box.write("alone.md", "Quota.");
    box.shell("cd docs; ln -s . loop; ln -s self.md self.md; ln -s ../outside out; ln -s ../alone.md "
              "alone.md; mkfifo pipe.md");
    EXPECT_EQ(box.ask({"validate", "docs", "--pages"}, {"/records/*/id"}),
              "broken.md good.md open.md record.md");
    for (int twice = 0; twice < 2; ++twice) {
        EXPECT_EQ(found("zurich", {"/matches", "/malformed/*/id"}), "[] record.md");
        for (const char* name : {"broken.md", "open.md", "latin.md", "binary.md", "loop", "self.md",
                                 "out/secret.md", "alone.md", "pipe.md"})
            EXPECT_THAT(found("quota", {"/notes"}), HasSubstr(name + std::string(": ")));
    }
}

TEST_F(Handbooks, APageThatIsNotUtf8IsNamedAndSkippedButARecordStopsTheIngestion) {
    box.write("docs/good.md", "Quota.");
    box.write("docs/latin.md", "Quota\nin Z\xFCrich.");
    EXPECT_THAT(
        found("quota", {"/matches/*/id", "/notes/0"}),
        testing::MatchesRegex("good.md latin.md: skipped: line 2:5: .*not UTF-8.*--encoding windows-1252.*"));
    EXPECT_EQ(found("zurich", {"/matches/*/id"}, {"--in", "docs", "--encoding", "windows-1252"}), "latin.md");
    box.must({"ingest", "docs", "--pages", "--encoding", "windows-1252"});
    EXPECT_EQ(box.ask({"ingest", "docs", "--pages"}, {"/updated", "/retired"}), "[] []");

    box.write("docs/record.md", "---\nid: r\nclaims: []\n---\nZ\xFCrich.");
    EXPECT_THAT(
        box.ask({"ingest", "docs", "--pages"}, {"/error/details/0/where/file", "/error/details/0/message"}),
        HasSubstr("docs/record.md the file is not UTF-8"));
}

TEST_F(Handbooks, ADecisionOnAPageInANamedEncodingHoldsUntilThePageChanges) {
    box.write("docs/latin.md", "Quota in Z\xFCrich.");
    box.must({"ingest", "docs", "--pages", "--encoding", "windows-1252"});
    box.must({"decide", "d", "x", "--on", "record:latin.md"});
    EXPECT_EQ(box.ask({"check", "d"}, {"/state"}), "CURRENT");
    box.write("docs/latin.md", "Quota in Z\xE4rich.");
    EXPECT_EQ(box.ask({"check", "d"}, {"/causes/*/reason"}), "error");
}

TEST_F(Handbooks, TheLedgerKeepsPagesWholeAndLosesNone) {
    box.write("docs/index.md", "---\nstatus: deprecated\n---\n\n# One\nQuota.");
    box.write("docs/empty.md", "");
    box.write("other/index.md", "---\ndate: 2020-01-01\n---\nQuota, quota.");
    box.must({"ingest", "docs", "--pages"});
    box.must({"ingest", "other", "--pages"});
    const Sandbox::Arguments keys{"/matches/*/id", "/matches/*/state", "/matches/*/line"};
    EXPECT_EQ(found("quota", keys, {}), "other/index.md index.md unstated degraded 4 5");
    EXPECT_EQ(found("quota", {"/matches/*/state"}, {"--valid-for", "1d"}), "degraded degraded");
    box.shell("stillgreen dump | stillgreen import - --db copy.db");
    EXPECT_EQ(found("quota", keys, {"--db", "copy.db"}), found("quota", keys, {}));
    EXPECT_EQ(box.run({"ingest", "other", "--pages", "--check"}).status, 0);

    box.write("docs/index.md", std::string(9, '\0'));
    box.run({"ingest", "docs"});
    EXPECT_EQ(box.ask({"ingest", "docs", "--pages"}, {"/retired"}), "[]");
    box.shell("rm docs/index.md");
    EXPECT_EQ(box.ask({"ingest", "docs", "--pages"}, {"/retired/*"}), "index.md");
    EXPECT_EQ(found("quota", {"/matches/*/id"}, {}), "other/index.md");
}

TEST_F(Handbooks, ThoseOfTheConfigurationAreSearchedWithTheLedgerOrWithNone) {
    box.write("docs/index.md", "# A\nQuota.");
    box.write("wiki/index.md", "# B\nQuota.");
    box.configure("handbooks: [~/docs, {path: ../../wiki, validFor: 30d}, /nowhere]");
    EXPECT_EQ(found("quota", {"/matches/*/state"}, {}), "unstated degraded");
    EXPECT_THAT(found("quota", {"/notes"}, {}), HasSubstr("/nowhere"));
    EXPECT_EQ(found("quota", {"/error/code"}, {"--db", "typo.db"}), "no_ledger");
    EXPECT_EQ(box.ask({"show", "wiki/index.md"}, {"/record/title"}), "B");
    EXPECT_THAT(box.run({"decide", "d", "x", "--on", "page:index.md"}).err,
                testing::AllOf(HasSubstr("docs/index.md"), HasSubstr("wiki/index.md")));
    box.must({"decide", "d", "x", "--on", "page:docs/index.md", "--db", "decided.db"});
    box.must({"ingest", "docs", "--pages"});
    box.run({"run", "job", "--", "echo", "quotas"});
    EXPECT_EQ(box.ask({"search", "quota"}, {"/matches/*/kind"}), "page run page");
    EXPECT_EQ(box.run({"notify"}).err.find("handbooks"), std::string::npos);
}

TEST_F(Handbooks, WithNoLedgerAMissingHandbookIsNamed) {
    box.configure("handbooks: [~/dcos]");
    const auto refused = box.run({"search", "quota"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_NE(refused.err.find("dcos"), std::string::npos) << refused.err;
}

TEST_F(Handbooks, APageIsAPremise) {
    box.write("docs/policy.md", "Keep 90 days.");
    box.write("docs/old.md", "---\nstatus: superseded\n---\nKeep 30 days.");
    box.configure("handbooks: [~/docs]");
    box.must({"decide", "prune", "Prune at 90 days.", "--on", "page:policy.md"});
    EXPECT_EQ(box.ask({"decide", "early", "x", "--on", "old.md"}, {"/error/code"}), "premise_not_current");
    EXPECT_EQ(box.ask({"validate", "--pages"}, {"/records/*/id"}), "policy.md");
    const auto stateWith = [&](const char* text) {
        box.write("docs/policy.md", text);
        return box.run({"check", "prune"}).status;
    };
    EXPECT_EQ(stateWith("---\nlast_reviewed_on: 2026-01-01\n---\nKeep 90 days."), 0);
    EXPECT_EQ(stateWith("---\nvalidUntil: 2020-01-01\n---\nKeep 90 days."), 1);
    EXPECT_EQ(stateWith("---\nstatus: deprecated\n---\nKeep 90 days."), 1);
    EXPECT_EQ(stateWith("Keep 60 days."), 1);
}

TEST_F(Handbooks, APageThatLosesItsExpiryIsNoLongerKnownToBeCurrent) {
    const auto stateWith = [&](const std::string& dates) {
        box.write("docs/policy.md", "---\ntags: [a]\n" + dates + "\n---\nKeep 90 days.");
        return box.run({"check", "page:policy.md"}).status;
    };
    stateWith("date: " + ago(48h));
    box.must({"ingest", "docs", "--pages", "--valid-for", "30d"});
    EXPECT_EQ(box.run({"check", "page:policy.md"}).status, 0);
    EXPECT_EQ(stateWith(""), 3);
    EXPECT_EQ(stateWith("date: " + ago(1h)), 0);
    EXPECT_EQ(stateWith("date: 2020-01-01"), 1);

    stateWith("date: 2020-01-01\nvalidUntil: 2999-01-01");
    box.must({"ingest", "docs", "--pages", "--valid-for", "30d"});
    EXPECT_EQ(stateWith("date: 2020-01-01\nvalidUntil: 2998-01-01"), 0);
    EXPECT_EQ(stateWith("date: 2020-01-01"), 3);
}

TEST_F(Handbooks, APageWhoseExpiryCannotBeReadIsStale) {
    box.write("docs/policy.md", "---\nvalidUntil: 31 Smarch 2020\n---\nKeep 90 days.");
    EXPECT_EQ(box.ask({"validate", "docs", "--pages"}, {"/records/*/state"}), "degraded");
}

TEST_F(Handbooks, ALaneInTroubleIsOfferedWhatToRead) {
    box.write("docs/run/backup.md",
              "---\nlast_reviewed_on: 2025-01-10\nreview_in: 6 months\n---\n# Backup\nAt two.");
    box.write("docs/vault.md", "# The vault\nBig.\n## Quota exceeded\nRaise it.");
    box.write("docs/holidays.md", "# Holidays");
    box.configure("handbooks: [~/docs]");
    const auto fail = [&](const char* at, const char* summary) {
        box.must({"report", "backup", "failed", "--at", at, "--summary", summary});
    };
    box.must({"report", "backup", "success", "--at", "2026-01-31T00:00Z"});
    fail("2026-02-01T00:00Z", "vault quota exceeded at 91 GB");
    box.must({"note", "backup", "Pruned the old ones.", "--as-of", "2026-02-01T01:00Z"});
    box.must({"report", "backup", "success", "--at", "2026-02-28T00:00Z"});
    fail("2026-03-01T00:00Z", "connection refused");
    box.must({"report", "backup", "success", "--at", "2026-03-02T00:00Z"});
    fail("2026-04-01T00:00Z", "vault quota exceeded at 104 GB");
    box.must({"lane", "set", "backup", "--runbook", "https://example.com/docs/run/backup.md#top", "--as-of",
              "2026-04-01T00:00Z"});

    const Sandbox::Arguments show{"lane", "show", "backup", "--as-of", "2026-04-01T01:00Z"};
    EXPECT_EQ(box.ask(show, {"/runbook/state", "/runbook/ageDays", "/pages/*/heading", "/lastTime/openedAt",
                             "/lastTime/notes/*/note"}),
              "degraded 446 Quota exceeded 2026-02-01T00:00:00Z Pruned the old ones.");
    EXPECT_THAT(box.must(show),
                HasSubstr("careful, it is stale: past review since 10 Jul 2025 · updated 14 months ago"));

    box.must({"report", "backup", "success"});
    box.write("alone.md", "---\nvalidUntil: 2099-01-01\n---\nx");
    box.must({"lane", "set", "backup", "--runbook", "~/alone.md"});
    EXPECT_EQ(box.ask({"lane", "show", "backup"}, {"/runbook/state", "/pages", "/lastTime"}),
              "valid [] null");
    box.shell("rm alone.md");
    EXPECT_EQ(box.ask({"lane", "show", "backup"}, {"/runbook/missing"}), "true");
}

TEST_F(Handbooks, APageWhoseDateIsSetBackExpiresUnderItsHandbooksValidity) {
    box.write("docs/p.md", "---\ndate: 2026-01-01\n---\nText.");
    box.configure("handbooks: [{path: ~/docs, validFor: 20000d}]");
    box.must({"decide", "d", "x", "--on", "page:p.md"});
    box.must({"check", "d"});
    box.write("docs/p.md", "---\ndate: 1971-01-01\n---\nText.");
    EXPECT_EQ(box.ask({"check", "d"}, {"/causes/*/reason"}), "expired");
}

} // namespace
} // namespace stillgreen
