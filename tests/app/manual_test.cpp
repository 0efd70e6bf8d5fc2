#include "core/base/text.h"
#include "evals/harness/receiver.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

#include <filesystem>
#include <ranges>

namespace stillgreen {
namespace {

std::string page(const std::string& path) {
    return orRefuse(readBytes(harness::sourcePath(path)));
}

std::vector<std::string> blocksIn(const std::string& text, const std::string& language) {
    std::vector<std::string> blocks;
    for (const std::string_view part : split(text, "```"))
        if (part.starts_with(language + '\n'))
            blocks.emplace_back(part.substr(language.size()));
    return blocks;
}

/// The first exit status that the line's comment gives, as in `# exits 1, since`. With none it is 0.
int statedStatusOf(std::string_view line) {
    const std::string_view stated = "exits ";
    const std::size_t found = line.find(stated, line.find(" # "));
    return found == std::string_view::npos ? 0 : std::stoi(std::string(line.substr(found + stated.size())));
}

/// Types each line of a page's shell examples, with stand-ins for the reader's own programs and files.
void typeExamplesOf(const std::string& text, std::size_t expectedLines, const Sandbox& box = {}) {
    const std::string justNow = formatInstant(clockNow() - 1min);
    box.write("runs.csv", "job,status,end\nexport,ok," + justNow + '\n');
    box.write("docs/backup.md", "# The backup failed\n");
    box.write("status-page.json", R"({"page": {"name": "Status"}, "status": {"indicator": "none"}})");
    box.write(
        "bin/kubectl",
        R"(echo '{"kind": "List", "items": [{"kind": "CronJob", "metadata": {"name": "a", "namespace": "n"}, "spec": {"schedule": "0 2 * * *"}, )"
        R"("status": {"lastScheduleTime": ")" +
            justNow + R"(", "lastSuccessfulTime": ")" + justNow + R"("}}]}')");
    box.shell("chmod +x bin/kubectl; ln -s /bin/true bin/restic; ln -s /bin/true prune.sh");
    std::size_t lines = 0;
    for (const std::string& block : blocksIn(text, "sh")) {
        for (const std::string_view line : split(trimmed(block), "\n")) {
            // `./dev prove` types those that build and install, and the console and `discover` have their own
            // tests.
            if (line.starts_with("./dev") || line.starts_with("sudo") ||
                line.starts_with("stillgreen open") || line.starts_with("stillgreen discover"))
                continue;
            const Finished finished = box.shell(fmt::format("PATH=$PWD/bin:$PATH; {}", line));
            EXPECT_EQ(finished.status, statedStatusOf(line)) << line << '\n' << finished.err;
            ++lines;
        }
    }
    EXPECT_EQ(lines, expectedLines);
}

TEST(Manual, TheReadmesExamplesWorkAsTyped) {
    harness::Receiver phone("/");
    phone.answerWith(harness::WebServer::Page{R"({"id":"a","event":"message"})"});
    typeExamplesOf(replaced(page("README.md"), "url=https://ntfy.sh", "url=" + phone.root()), 15);
    ASSERT_EQ(phone.accepted().size(), 2U);
    EXPECT_THAT(phone.accepted().back(), HasSubstr("Only a drill."));
    EXPECT_EQ(pick(blocksIn(page("README.md"), "json").at(0),
                   {"/mcpServers/stillgreen/command", "/mcpServers/stillgreen/args/0"}),
              "stillgreen mcp");
}

TEST(Manual, TheExamplesForAgentsWorkAsTyped) {
    Sandbox box;
    box.environment["PYTHONPATH"] = harness::sourcePath("app/python");
    box.write("deploy.env", "staging");
    box.write("readme.py", blocksIn(page("README.md"), "python").at(0));
    box.must({"report", "backup", "success"});
    EXPECT_EQ(box.shell("python3 -B readme.py").out, "deploying with staging\n");
    box.must({"report", "backup", "failed"});
    EXPECT_THAT(box.shell("python3 -B readme.py").err, HasSubstr("Blocked: blocked __main__.deploy"));

    box.configure(blocksIn(page("docs/agents.md"), "yaml").at(0));
    EXPECT_EQ(box.run({"doctor"}).status, 0);
}

TEST(Manual, TheExamplesOfDecisionsAndProbesWorkAsTyped) {
    typeExamplesOf(page("docs/decisions.md"), 5);
    const Sandbox box;
    box.configure(blocksIn(page("docs/probes.md"), "yaml").at(0));
    EXPECT_EQ(box.ask({"observe", "postgres", "biling", "--named", "account"}, {"/error/help"}),
              "Did you mean \"billing\"?");
}

TEST(Manual, TheExamplesOfAFleetAndOfIncidentsWorkAsTyped) {
    Sandbox box;
    box.must({"apply", box.write("lanes.yaml", blocksIn(page("docs/fleet.md"), "yaml").at(0))});
    typeExamplesOf(page("docs/fleet.md"), 4, box);
    box.must({"report", "backup", "failed"});
    typeExamplesOf(page("docs/incidents.md"), 4, box);

    box.environment = {{"WATCHDOG_URL", "http://127.0.0.1:1/"}, {"SLACK_URL", "http://127.0.0.1:1/"}};
    box.configure(replaced(blocksIn(page("docs/incidents.md"), "yaml").at(0), "/etc/stillgreen/pd.key",
                           box.write("pd.key", "key")));
    EXPECT_THAT(box.must({"doctor"}), HasSubstr("2 channels"));
    box.configure(blocksIn(page("docs/polling.md"), "yaml").at(0));
    EXPECT_THAT(box.must({"doctor"}), HasSubstr("4 sources"));
}

TEST(Manual, TheExamplesOfWorkingCalendarsWorkAsTyped) {
    const Sandbox box;
    const std::string manual = page("docs/calendars.md");
    box.must({"apply", box.write("lanes.yaml", blocksIn(manual, "yaml").at(0))});
    EXPECT_THAT(
        manual,
        HasSubstr(box.shell("stillgreen schedule close --after 2026-08-01T00:00Z --count 2 | tail -2").out +
                  "```"));
    box.configure("channels: {mail: {kind: command, run: 'true'}}" + blocksIn(manual, "yaml").at(1));
    EXPECT_THAT(box.run({"doctor"}).out, HasSubstr("1 channel"));
}

TEST(Manual, TheCommandReferenceIsWhatTheCommandsSay) {
    EXPECT_EQ(Sandbox().must({"generate", "markdown"}), page("docs/commands.md")) << "Run ./dev docs";
}

TEST(Manual, TheExampleOfEachReasonIsWhatStatusSays) {
    const std::string manual = page("docs/verdicts.md");
    const std::string events = harness::sourcePath("docs/examples/reasons.jsonl");
    const Sandbox box;
    const std::string status = box.run({"status", events, "--as-of", "2026-07-28T08:00Z", "--json"}).out;
    constexpr int reasons = 14;
    for (int lane = 0; lane < reasons; ++lane) {
        const auto field = [&](const char* key) {
            return pick(status, {fmt::format("/lanes/{}/{}", lane, key)});
        };
        EXPECT_THAT(manual, HasSubstr(fmt::format("| `{}` | {} |", field("reason"), field("id"))));
        EXPECT_THAT(manual, HasSubstr(fmt::format("| {} |\n", field("detail"))));
    }
}

TEST(Manual, EveryLinkLeadsToAFile) {
    std::vector<std::filesystem::path> pages{harness::sourcePath("README.md")};
    for (const auto& entry : std::filesystem::directory_iterator(harness::sourcePath("docs")))
        if (entry.path().extension() == ".md")
            pages.push_back(entry.path());
    for (const auto& path : pages) {
        const std::string text = orRefuse(readBytes(path));
        for (const std::string_view rest : split(text, "](") | std::views::drop(1))
            EXPECT_TRUE(
                rest.starts_with("http") ||
                std::filesystem::exists(path.parent_path() / rest.substr(0, rest.find_first_of("#)"))))
                << path << ": " << rest.substr(0, 40);
    }
}

TEST(Manual, CompletionOffersCommandsThenTheirFlagsAndTheManPageRenders) {
    const Sandbox box;
    box.shell("for what in bash zsh man; do stillgreen generate $what > $what.txt; done");
    const auto inBash = [&](const std::string& typed) {
        return box
            .shell("bash -c '. ./bash.txt; COMP_WORDS=(stillgreen " + typed +
                   "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _stillgreen; echo ${COMPREPLY[*]}'")
            .out;
    };
    EXPECT_EQ(inBash("sta"), "stale stats status\n");
    EXPECT_EQ(inBash("--db x lane re"), "rename resume retire\n");
    EXPECT_EQ(inBash("lane add backup --gr"), "--grace\n");
    EXPECT_EQ(inBash("--db sta"), "\n");
    EXPECT_THAT(
        box.shell(
               R"(zsh -fc '_describe() { print -l -- ${choices%%:*}; }; words=(stillgreen guard --) CURRENT=3 PREFIX=--; . ./zsh.txt')")
            .out,
        HasSubstr("--policy\n"));
    const Finished man = box.shell("groff -k -man -Tutf8 -P-cbou -wall man.txt");
    EXPECT_EQ(man.err, "");
    EXPECT_THAT(man.out, HasSubstr("stillgreen guard lane:backup -- ./prune-old-backups.sh"));
}

} // namespace
} // namespace stillgreen
