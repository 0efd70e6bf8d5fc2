#include "evals/harness/database.h"
#include "evals/harness/sockets.h"
#include "evals/harness/web_server.h"
#include "tests/support/node.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

struct Probes : testing::Test {
    Sandbox box;
    std::string id;

    void observe(Sandbox::Arguments arguments) {
        arguments.insert(arguments.begin(), {"observe", "--json"});
        id = pick(box.must(std::move(arguments)), {"/id"});
    }

    /// Why the last observation holds or not, after a shell script.
    std::string after(const std::string& script = {}) {
        const Finished finished = box.shell("set -e; " + script);
        EXPECT_EQ(finished.status, 0) << finished.err;
        return box.ask({"check", id}, {"/premises/0/reason"});
    }

    std::string refusal(Sandbox::Arguments arguments) const {
        arguments.insert(arguments.begin(), "observe");
        return box.ask(std::move(arguments), {"/error/code", "/error/message"});
    }
};

TEST_F(Probes, ATouchedFileIsUnchangedAndNewBytesUnderTheOldSizeAndTimeAreNot) {
    box.write("file", std::string("a\0\xff", 3));
    EXPECT_EQ(box.run({"observe", "file", "file", "--print"}).out, box.read("file"));
    observe({"file", "file"});
    EXPECT_EQ(after("touch -d 2001-01-01 file"), "holds");
    EXPECT_EQ(box.shell("cd / && stillgreen check " + id).status, 0);
    EXPECT_EQ(after("chmod +x file"), "differs");
    EXPECT_EQ(after("chmod -x file; printf abc > file; touch -d 2001-01-01 file"), "differs");
    EXPECT_EQ(after("rm file"), "gone");
    EXPECT_EQ(after("mkfifo file"), "gone");
    EXPECT_THAT(refusal({"file", "typo"}), HasSubstr("not_found"));
}

TEST_F(Probes, AFolderCoversNamesKindsAndContentButNotWhatIsIgnored) {
    box.shell("mkdir -p d/sub d/cache; echo 1 > d/sub/a; mkfifo d/pipe; ln -s .. d/sub/up");
    observe({"file", "d", "--ignore", "*.log", "--ignore", "cache/"});
    EXPECT_EQ(after("echo x > d/sub/x.log; echo x > d/cache/x"), "holds");
    EXPECT_EQ(after("mv d/sub/a d/sub/b"), "differs");
    EXPECT_EQ(after("mv d/sub/b d/sub/a; mkdir d/empty"), "differs");
    EXPECT_EQ(after("rmdir d/empty"), "holds");
}

TEST_F(Probes, ALargeFolderIsListedInOrderWithEachFilesOwnHash) {
    const Finished listed = box.shell(R"(mkdir d && cd d
        for n in $(seq 100 160); do yes $n | head -c ${n}000 > $n; done
        sha256sum * | sed 's/^/file /; s/  / /')");
    EXPECT_EQ(box.must({"observe", "file", "d", "--print"}), listed.out);
}

TEST_F(Probes, SeesAnEditBehindALinkAndWillNotFollowOneOutOfItsRoot) {
    box.shell("mkdir d; echo 1 > target; cp target twin; ln -s ../target d/link");
    for (const char* path : {"d/link", "d"}) {
        observe({"file", path});
        EXPECT_EQ(after("echo 2 > target"), "differs");
        EXPECT_EQ(after("echo 1 > target; ln -sf ../twin d/link"), "differs");
        EXPECT_EQ(after("ln -sf /etc/passwd d/link"), "error");
        EXPECT_EQ(after("ln -sf ../target d/link"), "holds");
    }
    EXPECT_THAT(refusal({"file", "d", "--root", "d"}), HasSubstr("outside the root"));
}

TEST_F(Probes, AFolderThatHoldsTheLedgerAndTheKeyIsNotChangedByThem) {
    observe({"file", "."});
    EXPECT_EQ(after(), "holds");
    EXPECT_EQ(after("stillgreen fact add a b c"), "holds");
    EXPECT_EQ(after("touch .local/share/stillgreen/other"), "differs");
}

TEST_F(Probes, EachLimitHoldsExactly) {
    box.shell("mkdir d; printf 12345 > d/a; printf 12345 > d/b; truncate -s 16M large");
    for (const auto& [flag, most] :
         {std::pair{"--max-file-bytes", 5}, {"--max-bytes", 10}, {"--max-entries", 2}}) {
        EXPECT_THAT(refusal({"file", "d", flag, std::to_string(most - 1)}), HasSubstr("limit"));
        observe({"file", "d", flag, std::to_string(most)});
    }
    observe({"file", "large"});
    EXPECT_EQ(after("echo >> large"), "error");
}

TEST_F(Probes, EachStrategyComparesWhatItSays) {
    box.write("quote.json", R"({"price": {"net": 5, "unit": "EUR"}, "revision": 1, "at": 1})");
    observe({"file", "quote.json", "--select", "/price"});
    EXPECT_EQ(after(R"(echo '{"at": 2, "revision": 1, "price": {"unit": "EUR", "net": 5}}' > quote.json)"),
              "holds");
    observe({"file", "quote.json", "--version", "/revision"});
    EXPECT_EQ(after(R"(echo '{"revision": 1}' > quote.json)"), "holds");
    EXPECT_EQ(after(R"(echo '{"revision": 2}' > quote.json)"), "differs");
    EXPECT_EQ(box.ask({"check", id}, {"/causes/0/oldValue", "/causes/0/newValue"}),
              "/revision = 1 /revision = 2");
    EXPECT_EQ(after("echo '{}' > quote.json"), "gone");
    EXPECT_EQ(after("echo '{' > quote.json"), "error");

    observe({"file", "quote.json", "--max-age", "1h"});
    EXPECT_EQ(after("echo more >> quote.json"), "differs");
    observe({"file", "quote.json", "--max-age", "1ms"});
    EXPECT_EQ(after(), "expired");
    observe({"file", "absent", "--by", "Legal", "--until", "2090-01-01T00:00Z"});
    EXPECT_EQ(after(), "holds");
    EXPECT_EQ(box.ask({"check", id, "--as-of", "2090-01-01T00:01Z"}, {"/causes/0/reason"}), "expired");
    EXPECT_EQ(after("stillgreen retire observation:" + id), "retracted");
    observe({"file", "absent", "--strategy", "unverifiable"});
    EXPECT_EQ(after("stillgreen decide d x --on " + id), "declared_unverifiable");
    EXPECT_THAT(refusal({"file", "quote.json", "--strategy", "ttl"}), HasSubstr("takes --max-age"));
    EXPECT_THAT(refusal({"file", "quote.json", "--by", "Legal"}), HasSubstr("--by and --until"));
}

TEST_F(Probes, GitComparesTheWorkingTreesBytesAndRunsNoFilter) {
    box.write(".gitconfig", "[user]\nname = T\nemail = t@example.com\n");
    box.shell("git init -q r; cd r; mkdir fw; echo 1 > fw/rules; echo '*.tmp' > .gitignore; git add .; git "
              "commit -qm a; echo 2 > fw/rules");
    observe({"git", "r/fw"});
    EXPECT_EQ(after("cd r; echo x > README; git add README; git commit -qm b; echo x > fw/x.tmp"), "holds");
    EXPECT_EQ(after("echo 3 > r/fw/rules"), "differs");
    EXPECT_EQ(after("echo 2 > r/fw/rules; touch r/fw/new"), "differs");
    EXPECT_EQ(after("cd r; rm fw/new; git update-index --assume-unchanged fw/rules; echo 4 > fw/rules"),
              "differs");
    observe({"git", "r"});
    EXPECT_EQ(after("cd r; git commit -q --allow-empty -m c"), "differs");
    box.shell("cd r; git config filter.x.clean 'touch ~/filtered'; echo '* filter=x' > .gitattributes");
    observe({"git", "r"});
    EXPECT_EQ(after("echo junk > r/.git/index"), "error");
    EXPECT_FALSE(box.has("filtered"));
}

TEST_F(Probes, HttpComparesTheBodyTheStatusAndTheFinalUrl) {
    harness::WebServer web;
    const auto serving = [&](harness::WebServer::Page page) {
        web.put("/page", std::move(page));
        return after();
    };
    web.put("/page", {"one", 200, {{"ETag", "1"}}});
    web.put("/twin", {"one"});
    observe({"http", web.url("/page")});
    EXPECT_EQ(serving({"one", 200, {{"ETag", "2"}}}), "holds");
    EXPECT_EQ(serving({box.shell("printf one | gzip").out, 200, {{"Content-Encoding", "gzip"}}}), "holds");
    EXPECT_EQ(serving({"two", 200, {{"ETag", "1"}}}), "differs");
    EXPECT_EQ(serving({"one", 203}), "differs");
    EXPECT_EQ(serving({"", 302, {{"Location", "/twin"}}}), "differs");
    EXPECT_EQ(serving({"", 302, {{"Location", "/page"}}}), "error");
    EXPECT_EQ(serving({"", 302, {{"Location", "file://" + box.write("local", "one")}}}), "error");
    for (const unsigned status : {404, 410, 304, 401, 503})
        EXPECT_EQ(serving({"", status}), status == 404 || status == 410 ? "gone" : "error");
    web.put("/page", {"one", 200, {{"ETag", "1"}}});
    observe({"http", web.url("/page"), "--version", "etag"});
    EXPECT_EQ(serving({"two", 200, {{"ETag", "1"}}}), "holds");
    EXPECT_EQ(serving({"one", 200, {{"ETag", "2"}}}), "differs");

    const harness::Listener silent;
    EXPECT_THAT(refusal({"http", fmt::format("http://127.0.0.1:{}/", silent.port()), "--timeout", "100ms"}),
                testing::ContainsRegex("timed out|no answer"));
}

TEST_F(Probes, HttpsChecksTheCertificateAndHeadersStayWithTheirOrigin) {
    harness::makeCertificate(box);
    harness::WebServer secure(&box);
    harness::WebServer other;
    secure.put("/a", {"", 302, {{"Location", other.url("/b")}}});
    other.put("/b", {"b"});
    EXPECT_THAT(refusal({"http", secure.url("/a")}), HasSubstr("certificate"));
    EXPECT_THAT(refusal({"http", secure.url("/a?api_key=hunter")}), HasSubstr("carry a secret"));
    box.configureProbes(fmt::format(
        R"({{"http": {{"urls": {{"quote": "{0}/a?api_key=hunter"}}, "origins": {{"{0}": {{"caFile": "~/cert.pem", "headers": {{"Authorization": "hunter"}}}}}}}}}})",
        secure.url()));
    observe({"http", "quote"});
    EXPECT_THAT(secure.takeRequests(), ElementsAre("GET /a hunter"));
    EXPECT_THAT(other.takeRequests(), ElementsAre("GET /b"));
    EXPECT_EQ(after(), "holds");
    box.configureProbes(R"({"http": {"urls": {"quote": "hunter}}})");
    EXPECT_EQ(after(), "error");
    EXPECT_THAT(box.shell("stillgreen guard " + id + " -- true; stillgreen dump").out,
                Not(HasSubstr("hunter")));
}

TEST_F(Probes, PostgresComparesRowsByPositionAndOnlyReads) {
    harness::Database database;
    box.configureProbes(fmt::format(
        R"({{"postgres": {{"db": {{"connection": "{}", "queries": {{"all": "SELECT a FROM t;"}}}}}}}})",
        database.url()));
    const auto following = [&](const std::string& sql) {
        database.execute(sql);
        return after();
    };
    database.execute(
        "CREATE TABLE t (a int, b text); INSERT INTO t VALUES (1, NULL), (2, 'x'); CREATE SEQUENCE s");
    observe({"postgres", "db", "--query", "SELECT b AS same, a AS same FROM t WHERE a < $1", "--param", "9"});
    EXPECT_EQ(following("UPDATE t SET b = NULL WHERE a = 1; INSERT INTO t VALUES (10, 'y')"), "holds");
    EXPECT_EQ(following("UPDATE t SET b = '' WHERE a = 1"), "differs");
    observe({"postgres", "db", "--named", "all", "--ordered"});
    EXPECT_EQ(following("UPDATE t SET b = 'z' WHERE a = 2"), "differs");
    for (const char* sql :
         {"DELETE FROM t", "SELECT 1; DELETE FROM t", "WITH d AS (DELETE FROM t RETURNING 1) SELECT * FROM d",
          "SELECT nextval('s')", "SELECT pg_sleep(60)"})
        EXPECT_THAT(refusal({"postgres", "db", "--query", sql, "--timeout", "500ms"}),
                    testing::StartsWith("probe"))
            << sql;
    EXPECT_EQ(database.execute("SELECT count(*) FROM t"), "3");
    database.crash();
    EXPECT_EQ(after(), "error");
}

struct McpProbe : Probes {
    void readsTheOfficialServer(const std::string& generation) {
        box.configureProbes(fmt::format(R"({{"mcp": {{"docs": {{"command": ["{}", "{}", "{}"]}}}}}})",
                                        nodeOfAtLeast(18), harness::sourcePath("tests/node/policy_server.js"),
                                        generation));
        for (const auto& [flag, name] : {std::pair{"--resource", "policy://refunds"}, {"--tool", "lookup"}}) {
            box.write("policy.txt", "30 days");
            observe({"mcp", "docs", flag, name, "--timeout", "25s"});
            EXPECT_EQ(after(), "holds");
            EXPECT_EQ(after("echo 7 days > policy.txt"), "differs");
        }
        EXPECT_THAT(refusal({"mcp", "docs", "--tool", "erase", "--timeout", "25s"}),
                    HasSubstr("not marked read-only"));
        EXPECT_THAT(refusal({"mcp", "docs", "--resource", "policy://none", "--timeout", "25s"}),
                    HasSubstr("not_found"));
        EXPECT_FALSE(box.has("erased"));
    }
};

TEST_F(McpProbe, ShakesHandsWithAnOlderServer) {
    REQUIRE_NODE(18)
    readsTheOfficialServer("handshake");
}

TEST_F(McpProbe, SpeaksTheStatelessRevision) {
    REQUIRE_NODE(20)
    readsTheOfficialServer("stateless");
}

TEST_F(McpProbe, StartsAgainAServerThatExitsAndStopsOneThatNeverAnswers) {
    box.write("touchy.sh", R"(read -r line; case $line in *discover*) exit 1;; esac
        echo 'starting up'; echo '{"jsonrpc":"2.0","id":2,"result":{}}'; read -r line; read -r line
        echo '{"jsonrpc":"2.0","id":"p","method":"ping"}'; read -r line; echo "$line" > pong
        echo '{"jsonrpc":"2.0","id":3,"result":{"contents":[]}}')");
    box.configureProbes(
        R"({"mcp": {"touchy": {"command": "sh", "args": ["touchy.sh"]}, "mute": {"command": ["sh", "-c", "echo $$ > pid; exec sleep 100"]}}})");
    observe({"mcp", "touchy", "--resource", "a://b"});
    EXPECT_EQ(pick(box.read("pong"), {"/id", "/result"}), "p {}");
    EXPECT_THAT(refusal({"mcp", "mute", "--resource", "a://b", "--timeout", "500ms"}),
                testing::StartsWith("probe"));
    EXPECT_TRUE(
        eventually([&] { return box.shell("grep -qs sleeping /proc/$(cat pid)/status").status != 0; }));
}

TEST_F(McpProbe, SeesAChangeInTheLastDigitOfALongNumber) {
    box.write("count", "12345678901234567890123");
    box.write("server.sh", R"(read -r l; echo '{"jsonrpc":"2.0","id":1,"result":{}}'; read -r l
        echo '{"jsonrpc":"2.0","id":2,"result":{"contents":[{"count":'$(cat count)'}]}}')");
    box.configureProbes(R"({"mcp": {"docs": {"command": ["sh", "server.sh"]}}})");
    observe({"mcp", "docs", "--resource", "a://b"});
    EXPECT_EQ(after(), "holds");
    EXPECT_EQ(after("echo 12345678901234567890124 > count"), "differs");
}

TEST_F(McpProbe, SelectsFromWhatAResultWraps) {
    box.write("server.sh",
              R"(read -r l; echo '{"jsonrpc":"2.0","id":1,"result":{}}'; read -r l; cat result)");
    box.configureProbes(R"({"mcp": {"docs": {"command": ["sh", "server.sh"]}}})");
    const std::string text = R"("{\"limit\": 5, \"at\": 7}")";
    for (const auto& [result, pointer] : std::vector<std::pair<std::string, std::string>>{
             {R"({"contents": [{"text": )" + text + "}]}", "/contents/0/text/limit"},
             {R"({"contents": [{"text": )" + text + "}]}", "/limit"},
             {R"({"content": [{"type": "text", "text": )" + text + "}]}", "/limit"},
             {R"({"structuredContent": {"limit": 5, "at": 7, "wei": 25000000000000000000}})", "/limit"}}) {
        box.write("result", R"({"jsonrpc":"2.0","id":2,"result":)" + result + "}\n");
        observe({"mcp", "docs", "--resource", "a://b", "--select", pointer});
        EXPECT_EQ(after("sed -i 's/: 7/: 8/' result"), "holds") << result;
        EXPECT_EQ(after("sed -i 's/: 5/: 6/' result"), "differs") << result;
    }
}

TEST_F(Probes, AStrangersLedgerRunsNoProgramRequestOrQueryUntilItIsTrusted) {
    harness::WebServer web;
    harness::Database database;
    web.put("/a", {"a"});
    box.write(
        "server.sh",
        R"(touch ~/started; read -r l; echo '{"jsonrpc":"2.0","id":1,"result":{}}'; read -r l; echo '{"jsonrpc":"2.0","id":2,"result":{}}')");
    box.configureProbes(fmt::format(
        R"({{"postgres": {{"db": "{}"}}, "mcp": {{"docs": {{"command": ["sh", "server.sh"]}}}}}})",
        database.url()));
    for (const Sandbox::Arguments& source : {Sandbox::Arguments{"mcp", "docs", "--resource", "a://b"},
                                             {"postgres", "db", "--query", "SELECT 1"},
                                             {"http", web.url("/a")}}) {
        observe(source);
        box.must({"decide", source.front(), "x", "--on", id});
    }
    // The same names are configured here, so only the signature tells that it was somebody else.
    box.shell("rm started .config/stillgreen/signing.key; stillgreen dump > theirs.jsonl; stillgreen observe "
              "file server.sh");
    web.takeRequests();
    database.crash();
    EXPECT_EQ(box.ask({"stale"}, {"/alerts/*/causes/0/reason"}), "untrusted untrusted untrusted");
    EXPECT_EQ(box.run({"stale", "theirs.jsonl"}).status, 3);
    EXPECT_EQ(box.run({"guard", "mcp", "http", "postgres", "--", "true"}).status, 75);
    EXPECT_EQ(box.run({"trust", id, "--dry-run"}).status, 1);
    EXPECT_THAT(web.takeRequests(), IsEmpty());
    EXPECT_FALSE(box.has("started"));

    EXPECT_THAT(box.must({"trust", id}), HasSubstr(web.url("/a")));
    EXPECT_EQ(after(), "holds");
    EXPECT_EQ(after("sqlite3 .local/share/stillgreen/ledger.db \"UPDATE events SET body = replace(body, "
                    "'/a', '/b')\""),
              "untrusted");
}

TEST_F(Probes, ASelectedNumberIsComparedToItsLastDigit) {
    box.write("a.json", R"({"note":"\"1.00000000000000000001","n":0.12345678901234567890123,"m":1.50})");
    observe({"file", "a.json", "--select", "/n", "--select", "/m"});
    EXPECT_EQ(after("sed -i s/1.50/1.5/ a.json"), "holds");
    EXPECT_EQ(after("sed -i s/90123/90124/ a.json"), "differs");
}

TEST_F(Probes, ANumberOfAnySizeCanBeSelectedAndStopsNoOtherFromBeing) {
    const std::string huge = '1' + std::string(400, '0');
    for (const auto& [number, next] :
         std::map<std::string, std::string>{{"25000000000000000000", "25000000000000000001"},
                                            {"18446744073709551615", "18446744073709551616"},
                                            {"-10000000000000000000", "10000000000000000000"},
                                            {huge, huge + '0'},
                                            {"1e400", "1e401"}}) {
        for (const auto& [pointer, reason] : {std::pair{"/wei", "differs"}, {"/state", "holds"}}) {
            box.write("a.json", fmt::format(R"({{"wei": {}, "state": "open"}})", number));
            observe({"file", "a.json", "--select", pointer});
            EXPECT_EQ(after(), "holds") << number;
            box.write("a.json", fmt::format(R"({{"wei": {}, "state": "open"}})", next));
            EXPECT_EQ(after(), reason) << number;
        }
    }
    box.write("a.json", R"({"wei": 0025000000000000000000.1.2, "state": "open"})");
    EXPECT_THAT(refusal({"file", "a.json", "--select", "/state"}), HasSubstr("not JSON"));
}

TEST_F(Probes, APointerGoesOnIntoTextThatHoldsJson) {
    box.write("a.json",
              R"({"body": "{\"a/b\": [25000000000000000000], \"at\": 1}", "word": "plain", "deep": ")" +
                  std::string(100'000, '[') + std::string(100'000, ']') + "\"}");
    for (const char* pointer : {"/word/0", "/deep/0", "/body/a~1b/0/0", "/body/none"})
        EXPECT_THAT(refusal({"file", "a.json", "--select", pointer}), HasSubstr("not_found")) << pointer;
    observe({"file", "a.json", "--select", "/body/a~1b/0"});
    EXPECT_EQ(after("sed -i 's/: 1}/: 2}/' a.json"), "holds");
    EXPECT_EQ(after("sed -i 's/000]/001]/' a.json"), "differs");
    EXPECT_EQ(after("sed -i 's/001]/001/' a.json"), "gone");
}

TEST_F(Probes, AWeakEtagIsTheSameVersion) {
    harness::WebServer web;
    web.put("/page", {"one", 200, {{"ETag", R"("1")"}}});
    observe({"http", web.url("/page"), "--version", "ETag"});
    web.put("/page", {"one", 200, {{"ETag", R"(W/"1")"}}});
    EXPECT_EQ(after(), "holds");
    web.put("/page", {"one", 200, {{"ETag", R"(W/"2")"}}});
    EXPECT_EQ(after(), "differs");
}

TEST_F(Probes, GitIgnoresJustWhatGitIgnoresWhateverItsIndex) {
    box.write(".gitconfig", "[user]\nname = T\nemail = t@example.com\n[protocol \"file\"]\nallow = always\n");
    box.shell(
        "git init -q lib; (cd lib; echo 1 > a.tmp; echo '*.o' > .gitignore; git add .; git commit -qm a); "
        "git init -q r; cd r; git submodule -q add ../lib; mkdir sub far; echo 1 > far/a; echo '*.tmp' > "
        ".gitignore; "
        "echo '!keep.tmp' > sub/.gitignore; git add .; git commit -qm a; echo 1 > sub/keep.tmp");
    observe({"git", "r"});
    EXPECT_EQ(after("touch r/lib/x.o r/sub/x.tmp; git -C r update-index --split-index"), "holds");
    EXPECT_EQ(after("echo 2 > r/lib/a.tmp"), "differs");
    EXPECT_EQ(after("echo 1 > r/lib/a.tmp; echo 2 > r/sub/keep.tmp"), "differs");
    box.shell("cd r; git update-index --no-split-index; git sparse-checkout set --sparse-index sub lib");
    observe({"git", "r"});
    EXPECT_EQ(after(), "holds");
    EXPECT_EQ(after("echo 3 > r/sub/keep.tmp"), "differs");
}

} // namespace
} // namespace stillgreen
