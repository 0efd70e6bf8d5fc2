#include "core/base/files.h"
#include "core/base/limits.h"
#include "core/ledger/ledger.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

/// Each stated limit from just under and just over, with the real command under a cap on memory and time.
struct Limits : testing::Test {
    Sandbox box;

    /// The error's code, or `accepted`. `input` is a shell command that writes the input.
    std::string outcome(const std::string& input, const std::string& arguments) const {
        // A sanitizer maps far more than it uses.
        const char* cap =
            environmentValue("ASAN_OPTIONS").empty() ? "prlimit --data=2000000000 --cpu=30" : "";
        const Finished finished = box.shell(fmt::format(
            R"sh(repeat() {{ yes "$1" | tr -d '\n' | head -c "$2"; }}; ({}) | {} stillgreen --json {})sh",
            input, cap, arguments));
        EXPECT_LE(finished.status, 3) << finished.err;
        return finished.status == 2
                   ? pick(finished.out, {"/error/code"}) +
                         (finished.out.find("enough memory") != std::string::npos ? " of memory" : "")
                   : "accepted";
    }

    /// `$n` stands for the size in both.
    std::string around(std::size_t limit, const std::string& input, const std::string& arguments) {
        std::string outcomes;
        for (const std::size_t size : {limit, limit + 1}) {
            box.environment["n"] = std::to_string(size);
            outcomes += (outcomes.empty() ? "" : ", then ") + outcome(input, arguments);
        }
        return outcomes;
    }
};

TEST_F(Limits, AFile) {
    const std::string event = R"({"type":"lane","id":"a"})";
    EXPECT_EQ(around(limits::fileBytes, "(echo '" + event + "'; yes \"$(repeat ' ' 60000)\") | head -c $n",
                     "status -"),
              "accepted, then limit");
}

TEST_F(Limits, TheAnswerOfACommandThatEndsAtOnce) {
    // Seeking makes the output that long in no time.
    box.configure(fmt::format(
        "sources: {{big: {{kind: command, run: 'dd bs=1 count=0 seek={} status=none of=/dev/stdout'}}}}",
        limits::answerBytes + 1));
    const Finished finished = box.run({"sync"});
    EXPECT_THAT(finished.out + finished.err, HasSubstr("has printed over 256 MiB"));
}

TEST_F(Limits, ANameThatIsNotUtf8) {
    const std::string latin = "caf\xE9";
    box.must({"report", "tea", "success"});
    for (const Sandbox::Arguments& command : {Sandbox::Arguments{"report", latin, "failed"},
                                              {"lane", "add", latin},
                                              {"lane", "rename", "tea", latin},
                                              {"lane", "add", "milk", "--tag", latin},
                                              {"report", "tea", "failed", "--host", latin}})
        EXPECT_EQ(box.ask(command, {"/error/message"}), "\"caf\uFFFD\" is not UTF-8") << command.front();
    box.must({"report", "tea", "failed", "--summary", latin});
    EXPECT_EQ(
        box.run({"status", box.write(latin + ".csv", "job,status,end\na,failed,2026-07-28T08:00Z\n")}).status,
        1);

    const Ledger ledger(box.path("other.db"));
    EXPECT_THAT(
        problemOf(ledger.append({stillgreen::Run{.lane = latin, .endedAt = at("08:00")}}, at("09:00")))
            .message,
        HasSubstr("is not UTF-8"));
    orRefuse(
        ledger.append({stillgreen::Run{.lane = "a", .id = latin, .startedAt = at("08:00")}}, at("09:00")));
    orRefuse(ledger.append({stillgreen::Run{.lane = "a", .id = latin, .endedAt = at("08:01")}}, at("09:00")));
    EXPECT_EQ(box.ask({"doctor", "--db", ledger.path()}, {"/runs"}), "1");
}

TEST_F(Limits, NestingAndText) {
    EXPECT_EQ(
        around(
            limits::nesting,
            R"(printf '{"status":{"indicator":"none"},"page":{"name":"p"},"x":'; repeat [ $((n - 1)); printf 1; repeat ] $((n - 1)); echo })",
            "status -"),
        "accepted, then limit");
    EXPECT_EQ(around(limits::textBytes,
                     R"(printf '{"type":"lane","id":"a","label":"'; repeat x $n; echo '"}')", "import -"),
              "accepted, then limit");
}

TEST_F(Limits, AQueryALabelAndADuration) {
    EXPECT_EQ(around(limits::queryTerms, "true", "search $(seq -f 'w%g' $n) --in " + samplePath("fleet")),
              "accepted, then limit");
    box.write("config", "");
    EXPECT_EQ(around(limits::labelBytes, "true", "decide $(repeat x $n) why --on file:config"),
              "accepted, then limit");
    EXPECT_EQ(around(36'525, "true", "lane add a --grace ${n}d"), "accepted, then limit");
}

TEST_F(Limits, ARowAndAWorkflow) {
    EXPECT_EQ(around(limits::columns,
                     "printf job,status,end; repeat , $((n - 3)); echo; echo a,ok,2026-07-28T08:00Z",
                     "status - --as csv"),
              "accepted, then limit");
    EXPECT_EQ(
        around(
            limits::frontMatterBytes,
            R"((printf 'name: a\non:\n  schedule:\n    - cron: "0 2 * * *"\njobs: {}\n'; yes '# a comment') | head -c $n)",
            "status -"),
        "accepted, then limit");
}

TEST_F(Limits, FrontMatterAndItsAliases) {
    const std::string validate = "validate docs";
    box.write(
        "docs/bomb.md", "---\na: &a [x, x, x, x, x, x, x, x]\n" + [] {
            std::string levels;
            for (char level = 'b'; level <= 'p'; ++level)
                levels += fmt::format("{0}: &{0} [*{1}, *{1}, *{1}, *{1}, *{1}, *{1}]\n", level,
                                      static_cast<char>(level - 1));
            return levels;
        }() + "---\n");
    EXPECT_EQ(outcome("true", "ingest docs"), "limit");
    for (const std::size_t size : {limits::frontMatterBytes - 128, limits::frontMatterBytes + 1}) {
        box.write("docs/bomb.md", "---\nid: " + std::string(size, 'x') + "\n---\n");
        EXPECT_EQ(outcome("true", "ingest docs"), size > limits::frontMatterBytes ? "limit" : "schema");
    }
}

TEST_F(Limits, AProtocolMessage) {
    for (const std::size_t size : {limits::messageBytes, limits::messageBytes + 1}) {
        std::string ping = R"({"jsonrpc":"2.0","id":1,"method":"ping"})";
        ping.resize(size, ' ');
        EXPECT_THAT(box.run({"mcp"}, ping + '\n').out,
                    HasSubstr(size > limits::messageBytes ? "larger than 16 MiB" : R"("result":{})"));
    }
}

} // namespace
} // namespace stillgreen
