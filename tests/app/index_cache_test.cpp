#include "core/events/event_kinds.h"
#include "tests/support/properties.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

#include <filesystem>
#include <list>
#include <thread>

namespace stillgreen {
namespace {

struct CachedIndex : testing::Test {
    Sandbox box;

    std::string answer(const std::string& source, const std::string& environment = "") const {
        const Finished done = box.shell(
            fmt::format("{} stillgreen search 'disk quotas' {} --json --limit 20 --as-of 2026-06-15T00:00Z",
                        environment, source));
        return done.out + done.err;
    }
    std::string uncached(const std::string& source) const { return answer(source, "STILLGREEN_CACHE_MIB=0"); }

    std::vector<std::string> cachedFiles() const {
        const std::string list = box.shell("find .cache -type f | sort").out;
        const std::vector<std::string_view> names = words(list);
        return {names.begin(), names.end()};
    }

    static std::string record(const std::string& id, const std::string& title) {
        return fmt::format(
            R"({{"id":"{}","title":"{}","summary":"s","tags":[],"owner":"o","updatedAt":"2026-01-01T00:00Z",)"
            R"("validUntil":"2027-01-01T00:00Z","sources":[],"claims":[])",
            id, title);
    }

    void writePages(const std::string& folder, int count) const {
        for (int number = 0; number < count; ++number)
            box.write(fmt::format("{}/{}.md", folder, number),
                      fmt::format("# Disk {0}\nQuota {0}. {1:x>{2}}", number, "", 900 + number));
    }

    /// Until then a file's stamp vouches for nothing, and every search reads it.
    static void letSettle() { std::this_thread::sleep_for(50ms); }
};

TEST_F(CachedIndex, AnswersAsAFreshOneAfterAnyEdits) {
    checkProperty(8, [&] {
        box.shell("rm -rf docs; mkdir docs");
        for (int step = 0; step < 12; ++step) {
            for (int edits = anyInt(1, 3); edits > 0; --edits) {
                const std::string path = fmt::format("docs/{}{}.md", anyOf({"", "a/", "a-"}), anyInt(0, 2));
                const std::string title = anyOf({"disk", "disk quota", "quotas quotas", "other"});
                box.write(path,
                          anyOf<std::string>({"# " + title,
                                              "---\n" + record(anyOf({"r", "0.md"}), title) + "}\n---\nText",
                                              "---\na: b: c\n---\n" + title, "---\nclaims: 1\n---\nx"}));
                if (oneIn(4))
                    std::filesystem::remove(box.path(path));
            }
            if (oneIn(5))
                box.write("docs/.gitignore", anyOf({"", "a/", "1.md"}));
            if (!oneIn(4))
                letSettle();
            require(answer("--in docs") == uncached("--in docs"), box.shell("grep -r '' docs").out);
        }
    });
}

TEST_F(CachedIndex, AnUnchangedSourceIsNotIndexedAgainAndOneEditCostsOnePage) {
    writePages("docs", 40);
    box.write("r.json", '[' + record("r", "disk") + R"(,"content":"x"}])");
    box.must({"ingest", "docs", "--pages"});
    box.must({"report", "disk", "success", "--at", "2026-01-01T00:00Z"});
    letSettle();
    const auto stateAfterSearching = [&] {
        for (const char* source : {"--in docs", "--in r.json", ""})
            EXPECT_EQ(answer(source), uncached(source));
        return box.shell("find .cache -type f -printf '%i %p\n' | sort").out;
    };
    const std::string state = stateAfterSearching();
    EXPECT_EQ(stateAfterSearching(), state);
    EXPECT_EQ(box.shell("find .cache -perm /077").out, "");

    const std::vector<std::string> before = cachedFiles();
    box.write("docs/7.md", "Disk");
    stateAfterSearching();
    EXPECT_THAT(cachedFiles(),
                testing::AllOf(testing::IsSupersetOf(before), testing::SizeIs(before.size() + 1)));
}

TEST_F(CachedIndex, SeesAnEditThatKeepsTheSizeAndTheModificationTime) {
    box.write("docs/a.md", "# disk");
    box.write("r.json", '[' + record("r", "disk") + R"(,"content":"x"}])");
    for (const auto& [source, file] : {std::pair{"docs", "docs/a.md"}, {"r.json", "r.json"}}) {
        letSettle();
        EXPECT_NE(box.ask({"search", "disk", "--in", source}, {"/matches"}), "[]");
        box.shell(fmt::format("cp -p {0} old; sed s/disk/tape/ old > {0}; touch -r old {0}", file));
        EXPECT_EQ(box.ask({"search", "disk", "--in", source}, {"/matches"}), "[]");
    }
}

TEST_F(CachedIndex, NoDamageChangesAnAnswer) {
    writePages("docs", 30);
    letSettle();
    checkProperty(60, [&] {
        box.write("docs/0.md", fmt::format("Disk {}", anyInt(0, 1)));
        answer("--in docs");
        const std::vector<std::string> files = cachedFiles();
        const auto anyFile = [&] { return files[anyInt(0, static_cast<int>(files.size()) - 1)]; };
        const std::string file = anyFile();
        std::string bytes = box.read(file);
        const std::size_t offset = anyInt(0, static_cast<int>(bytes.size()) - 1);
        switch (anyInt(0, 4)) {
        case 0: bytes[offset] = static_cast<char>(~bytes[offset]); break;
        case 1: bytes.resize(offset); break;
        case 2: bytes.resize(8 + offset / 4104 * 4104); break;
        case 3: bytes = box.read(anyFile()); break;
        default: std::fill(bytes.begin() + static_cast<std::ptrdiff_t>(offset), bytes.end(), '\0');
        }
        box.write(file, bytes);
        require(answer("--in docs") == uncached("--in docs"), file);
    });
}

TEST_F(CachedIndex, OneThatCannotBeWrittenOrIsBeingWrittenChangesNoAnswer) {
    writePages("docs", 300);
    const std::string expected = uncached("--in docs");
    box.write("file", "");
    EXPECT_EQ(answer("--in docs", "XDG_CACHE_HOME=$PWD/file"), expected);
    EXPECT_EQ(answer("--in docs", "XDG_CACHE_HOME=/proc"), expected);
    for (int round = 0; round < 3; ++round) {
        box.shell("touch docs/1*.md");
        std::list<harness::Process> searches;
        while (searches.size() < 6)
            searches.emplace_back(box.launch({"search", "disk quotas", "--in", "docs", "--json", "--limit",
                                              "20", "--as-of", "2026-06-15T00:00Z"}));
        for (harness::Process& search : searches)
            EXPECT_EQ(search.finish().out, expected);
    }
}

TEST_F(CachedIndex, ForgetsWhatWasUsedLongestAgoToKeepWithinItsBound) {
    for (const char* folder : {"a", "b", "c", "d"}) {
        writePages(folder, 130);
        answer(std::string("--in ") + folder, "STILLGREEN_CACHE_MIB=1");
        std::uintmax_t bytes = 0;
        for (const std::string& file : cachedFiles())
            bytes += std::filesystem::file_size(box.path(file));
        EXPECT_THAT(bytes, testing::AllOf(testing::Gt(200'000U), testing::Le(1U << 20U)));
    }
    EXPECT_EQ(box.shell("grep -rlF \"$(pwd -P)/a\" .cache").out, "");
}

TEST_F(CachedIndex, IsKeptByAnotherCopyOfTheProgram) {
    writePages("docs", 3);
    letSettle();
    const std::string expected = answer("--in docs");
    const std::vector<std::string> files = cachedFiles();
    ASSERT_EQ(box.shell("mkdir other && cp \"$(command -v stillgreen)\" other/").status, 0);
    EXPECT_EQ(answer("--in docs", "PATH=$PWD/other"), expected);
    EXPECT_EQ(cachedFiles(), files);
}

TEST_F(CachedIndex, RunsThatWereMovedToTheCacheWhileItWasBuiltAreFound) {
    std::string runs;
    for (Instant end = at("2026-01-01T00:00Z"); end <= at("2026-04-01T00:00Z"); end += 1h)
        runs +=
            eventLine(stillgreen::Run{.lane = "disk", .endedAt = end, .outcome = Outcome::Success}) + '\n';
    box.must({"import", box.write("runs.jsonl", runs), "--db", "l.db"});
    const std::string expected = uncached("--db l.db");
    EXPECT_THAT(expected, HasSubstr("disk@2026-"));
    EXPECT_EQ(answer("--db l.db"), expected);
    const std::vector<std::string> files = cachedFiles();
    EXPECT_EQ(answer("--db l.db"), expected);
    EXPECT_EQ(cachedFiles(), files);
}

TEST_F(CachedIndex, ASearchAfterANewRunDoesNotReadTheOldOnes) {
    std::string runs;
    for (Instant end = at("2026-01-01T00:00Z"); end <= at("2026-03-01T00:00Z"); end += 6h)
        runs +=
            eventLine(stillgreen::Run{.lane = "disk", .endedAt = end, .outcome = Outcome::Success}) + '\n';
    box.must({"import", box.write("runs.jsonl", runs), "--db", "l.db"});
    answer("--db l.db");
    box.must({"report", "disk", "failed", "--at", "2026-03-02T00:00Z", "--db", "l.db"});
    const std::string expected = uncached("--db l.db");
    ASSERT_EQ(box.shell("sqlite3 l.db \"$(sqlite3 l.db \"SELECT 'DROP TRIGGER ' || name || ';' FROM "
                        "sqlite_master WHERE type = 'trigger'\")"
                        " UPDATE events SET body = 'damaged' WHERE body LIKE '%2026-01-15%'\"")
                  .status,
              0);
    EXPECT_THAT(uncached("--db l.db"), HasSubstr("\"storage\""));
    EXPECT_EQ(answer("--db l.db"), expected);
}

} // namespace
} // namespace stillgreen
