#include "tests/ui/console.h"

namespace stillgreen::ui {
namespace {

TEST_F(Console, AnyFolderOfMarkdownIsSearchedAndAPageOpensAtItsSection) {
    box.write("docs/a.md", "# Backup\n\nAt two.\n\n## Vault\n\nRaise the quota.\n");
    box.write("docs/b.md", "---\nstatus: deprecated\n---\n# Quota\n");
    open(box.path("docs"));
    find("Search pages, records and run receipts").setFocus();
    type("quotas");
    EXPECT_EQ(keysIn("Matches"), "a.md b.md");
    EXPECT_THAT(textIn(find("Record")),
                testing::AllOf(HasSubstr("no review date · undated"), HasSubstr("a.md:5")));
    click("No review date");
    EXPECT_EQ(keysIn("Matches"), "a.md");
}

TEST_F(Console, TheInspectorWarnsOfAStaleRunbook) {
    box.write("docs/backup.md", "---\ndate: 2020-01-01\nreview_in: 1 year\n---\nAt two.");
    openLedger("stillgreen ingest docs --pages; stillgreen lane add backup --every 1d --runbook backup.md; "
               "stillgreen report backup failed");
    EXPECT_THAT(textIn(find("What to read")),
                HasSubstr("careful, it is stale: past review since 1 Jan 2021"));
}

} // namespace
} // namespace stillgreen::ui
