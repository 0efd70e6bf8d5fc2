#include "app/api/table.h"
#include "core/base/folders.h"
#include "core/base/text.h"
#include "evals/harness/served.h"
#include "tests/support/polled_box.h"

#include <fmt/format.h>

#include <regex>

namespace stillgreen {
namespace {

// Each row is a line for the shell, after `stillgreen`. `$AT` is an instant in the sample `fleet`.

/// Each of these is run in text, JSON and Markdown, on the server's ledger and through the server.
constexpr std::array readingCommandLines{
    "status --as-of $AT",
    "status --as-of $AT --problems --tag etl --tz Asia/Tokyo",
    "status --as-of $AT --lane nonesuch",
    "status --as-of 2020-01-01T00:00Z",
    "status runs.jsonl --as-of $AT",
    "status nonesuch.json",
    "history --as-of $AT --lane 'd*' --from 2026-07-27T00:00Z",
    "history --from $AT --to 2026-07-01T00:00Z",
    "dashboards --as-of $AT --tag site",
    "lane pair weekly-report Gatus/nonesuch",
    "watch --lane nonesuch",
    "lane list --as-of $AT --owner Web",
    "lane show docs-build --as-of $AT",
    "lane show doc-build",
    "lane graph --as-of $AT",
    "lane export --tag etl --name data --as-of $AT",
    "lane export --schema",
    "schedule db-backup --after $AT --count 2",
    "schedule --cron '30 2 * * *' --before $AT",
    "schedule --cron '0 0 31 2 *'",
    "runs docs-build --as-of $AT --limit 3",
    "runs --outcome failed --from 2026-07-25T00:00 --tz Europe/Berlin --as-of $AT",
    "runs --page nonsense",
    "output docs-build --as-of $AT",
    "output docs-build --run nonesuch",
    "stats --as-of $AT --tag site",
    "activity",
    "incidents --open --as-of $AT",
    "incidents --tag nonesuch --as-of $AT",
    "handover --as-of $AT",
    "notify --log",
    "export --as-of $AT --lane docs-build",
    "export --as-of $AT --lane docs-build -o out.json && cat out.json",
    "export --scenario runs.jsonl",
    "search backup --as-of $AT --explain --limit 3",
    "search wombat --as-of $AT",
    "search wombat --as-of $AT --valid-for 1d",
    "search wombat --as-of $AT --in pages",
    "show backup-retention --as-of $AT",
    "show feeding.md --as-of $AT --valid-for 1d",
    "show feeding.md --section nonesuch",
    "show nonesuch",
    "validate --as-of $AT --expiring 30d",
    "validate --as-of $AT --pages --valid-for 1d",
    "fact list --as-of $AT",
    "log --limit 2",
    "changes --as-of $AT",
    "changes HEAD~9",
    "approve",
    "audit",
    "audit --run-id none",
    "audit --verify",
    "audit --verify --head 0000",
    "source list --as-of $AT",
    "discover --root pages",
    "apply lanes.yaml --dry-run",
    "import runs.jsonl --dry-run",
    "ingest pages --pages --dry-run",
    "dump",
};

constexpr std::array commandLinesInOtherFormats{
    "status --as-of $AT --format csv",
    "history --as-of $AT --lane docs-build --format csv",
    "incidents --as-of $AT --format csv",
    "runs db-backup --as-of $AT --format csv",
    "stats --as-of $AT --format csv",
    "activity --format csv",
    "lane graph --as-of $AT --format dot",
    "lane graph --as-of $AT --format mermaid",
    "lane list --format csv",
};

/// These are run in order, on a twin of the server's ledger and through the server.
constexpr std::array writingCommandLines{
    "lane add new --cron '0 2 * * *' --grace 30m --tag a --tag b --require 'rows > 1' --at $AT",
    "lane add new --cron '0 2 * * *' --grace 30m --tag a --tag b --require 'rows > 1' --at $AT",
    "lane add new --every 1h --at $AT",
    "lane add other --calendar daily --tz Europe/Berlin --hosts each --may-skip --maintenance '0 1 * * WED "
    "for 4h' --at $AT",
    "lane add bad --cron nonsense",
    "lane add bad --needs nonesuch",
    "lane set new --grace 1h --add-tag c --at 2026-07-28T09:11Z",
    "lane set new --grace 10m --at 2026-07-28T09:12Z",
    "lane set --tag etl --set-owner data --unset grace --at $AT",
    "lane set new",
    "lane pause db-backup --for 2d --note 'New disks.' --at $AT",
    "lane pause nonesuch",
    "lane resume db-backup --at 2026-07-28T09:20Z",
    "lane retire newsletter --note Ended --at $AT",
    "lane retire log-rotation --host web-1 --at $AT",
    "lane rename other another",
    "lane rename new db-backup",
    "report new failed --at $AT --exit-code 3 --metric rows=1.5 --summary 'No \"vault\" — é'",
    "report unheard-of success --at $AT --exit-code 0",
    "report --dashboard board healthy --valid-for 1h --at $AT",
    "report new fine",
    "report new success --at 2999-01-01T00:00Z",
    "ack docs-build --note Mine --for 4h --at $AT",
    "ack cost-report --at $AT",
    "note docs-build 'It is the disk.' --at $AT",
    "unack cost-report --at $AT",
    "unack log-rotation --at $AT",
    "apply lanes.yaml --at $AT",
    "apply lanes.yaml --at $AT",
    "apply - --prune --at 2026-07-28T09:30Z < fewer.yaml",
    "apply runs.jsonl",
    "import runs.jsonl",
    "import runs.jsonl",
    "import undated.jsonl",
    "import undated.jsonl",
    "import cronjob.yaml --at $AT",
    "import cronjob.yaml --at 2026-07-28T09:30Z",
    "import damaged.jsonl",
    "import damaged.jsonl --skip-bad --at $AT",
    "import nonesuch.csv",
    "ingest pages --pages --collection more",
    "ingest pages --pages --collection more --check",
    "ingest nonesuch",
    "fact add orders-db version 15 --confidence 0.9",
    "fact retract nonesuch",
    "commit -m Handover > out && sed -E 's/[0-9a-f]{16}/ID/' out",
    "retire retire-the-wiki",
    "retire nonesuch",
    "approve nonesuch",
    "key revoke nonesuch",
    "status --as-of 2026-07-28T10:00Z",
    "lane export --as-of 2026-07-28T10:00Z",
};

/// Their own tests compare them, since they start programs or probe files. `whoami` has to differ.
constexpr std::string_view commandsComparedElsewhere = "check stale decide observe trust guard hook whoami";

/// `host` has the server and its ledger, and `laptop` has only a URL and a token.
struct BothClients : testing::Test {
    PolledBox host;
    PolledBox laptop;
    std::optional<harness::Served> server;

    void SetUp() override {
        fill(host);
        writeFiles(laptop);
        // With the name that the command line stores, a change has the same author by either road.
        laptop.environment["STILLGREEN_TOKEN"] =
            trimmed(host.must({"token", "add", userName(), "--role", "admin"}));
        laptop.environment["STILLGREEN_SERVER"] = server.emplace(host).url();
    }

    static void writeFiles(PolledBox& home) {
        home.environment["AT"] = "2026-07-28T09:10:00Z";
        home.environment["TZ"] = "America/New_York";
        home.provide("crontab", "true");
        home.write("lanes.yaml",
                   "name: ops\nlanes: {one: {every: 1h}, two: {cron: '0 2 * * *', needs: [one]}}");
        home.write("fewer.yaml", "name: ops\nlanes: {one: {every: 2h}}");
        const std::string run =
            R"({"type":"run","lane":"one","endedAt":"2026-07-28T09:00Z","outcome":"failed"})";
        home.write("runs.jsonl", run + '\n');
        home.write("damaged.jsonl", run + "\n{\"type\":\"run\"}\n");
        home.write("undated.jsonl", R"({"type":"lane","id":"undated","every":"1h"})");
        home.write("cronjob.yaml", "apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: sweep, namespace: "
                                   "ops}\nspec: {schedule: '0 3 * * *'}\n");
        home.write("pages/feeding.md",
                   "---\ntitle: Feeding\ndate: 2026-07-01\n---\n# Feeding\nThe wombat eats at dusk.\n");
        home.shell("touch -d $AT *.* pages/*");
    }

    static void fill(PolledBox& home) {
        writeFiles(home);
        home.must({"import", samplePath("fleet")});
        home.must({"ingest", "pages", "--pages", "--collection", "pages"});
        home.must({"lane", "pause", "vuln-scan", "--at", "2026-07-28T09:00Z"});
    }

    /// What a command prints and its exit status, without what differs between two runs: the home and
    /// the clock.
    static std::string outcomeIn(const Sandbox& home, const std::string& line) {
        static const std::regex clock(R"((?!2026-0)20\d\d-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?)");
        static const std::regex homes(R"(stillgreen-scratch-\w+)");
        const Finished finished = home.shell("stillgreen " + line);
        const std::string text =
            fmt::format("status {}\nout {}\nerr {}", finished.status, finished.out, finished.err);
        return std::regex_replace(std::regex_replace(text, homes, "HOME"), clock, "NOW");
    }

    void expectSame(const Sandbox& direct, const std::string& line) const {
        EXPECT_EQ(outcomeIn(direct, line), outcomeIn(laptop, line)) << line;
    }

    void expectSameWrites(const std::string& format) const {
        PolledBox twin;
        fill(twin);
        for (const char* line : writingCommandLines)
            expectSame(twin, format + ' ' + line);
        EXPECT_FALSE(laptop.has(".local/share/stillgreen"));
    }
};

TEST(BothClientsTable, HasEveryCommandThatCanUseAServer) {
    for (const Operation& operation : operations()) {
        const Place place = operation.reach.place;
        if (operation.name.empty() || place == Place::Host || place == Place::Anywhere ||
            isOneOf(operation.name, commandsComparedElsewhere))
            continue;
        const auto runsIt = [&](std::string line) {
            return (line += ' ').starts_with(std::string(operation.name) + ' ');
        };
        EXPECT_TRUE(std::ranges::any_of(readingCommandLines, runsIt) ||
                    std::ranges::any_of(writingCommandLines, runsIt))
            << operation.name;
    }
}

TEST_F(BothClients, ReadTheSameInText) {
    for (const char* line : readingCommandLines)
        expectSame(host, line);
}

TEST_F(BothClients, ReadTheSameInJson) {
    for (const std::string line : readingCommandLines)
        expectSame(host, "--json " + line);
}

TEST_F(BothClients, ReadTheSameInTheOtherFormats) {
    for (const std::string line : readingCommandLines)
        expectSame(host, "--format markdown " + line);
    for (const char* line : commandLinesInOtherFormats)
        expectSame(host, line);
}

TEST_F(BothClients, WriteTheSameInText) {
    expectSameWrites("");
}

TEST_F(BothClients, WriteTheSameInJson) {
    expectSameWrites("--json");
}

} // namespace
} // namespace stillgreen
