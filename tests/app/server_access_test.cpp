#include "app/http/secret_files.h"
#include "core/base/text.h"
#include "tests/support/serve.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

namespace stillgreen {
namespace {

struct ServerAccess : Serve {
    void SetUp() override {
        box.must({"lane", "add", "etl-load"});
        box.must({"lane", "add", "backup", "--tag", "storage"});
        box.must({"lane", "add", "payroll"});
    }
};

TEST_F(ServerAccess, AKeyReportsOnlyForItsLanesOrTagsAndUntilItsEnd) {
    box.configure("keys:\n"
                  "  data: {key: data-0123456789abcdef, lanes: 'etl-*', tags: storage}\n"
                  "  old: {key: old-0123456789abcdef, lanes: '*', until: 2020-01-01T00:00Z}\n");
    start();
    const std::string key = "/ping/data-0123456789abcdef/";
    EXPECT_EQ(curl(key + "etl-load"), "200 OK");
    EXPECT_EQ(curl(key + "etl-new?create=1"), "201 Created");
    EXPECT_EQ(curl(key + "backup"), "200 OK");
    EXPECT_EQ(curl(key + "payroll"), "404 not found");
    EXPECT_EQ(curl(key + "other?create=1"), "404 not found");
    EXPECT_EQ(curl("/ping/old-0123456789abcdef/payroll"), "404 not found");

    box.write("events", eventLine(stillgreen::Run{.lane = "backup", .endedAt = at("01:00")}) + '\n' +
                            eventLine(stillgreen::Run{.lane = "payroll", .endedAt = at("01:00")}));
    EXPECT_THAT(curl(key + "events", "--data-binary @events"), testing::StartsWith("403"));
    EXPECT_EQ(runs(), "3");

    box.configure("");
    EXPECT_TRUE(eventually([&] { return curl(key + "backup") == "404 not found"; }));
}

TEST_F(ServerAccess, ReplacingAKeysFileRevokesTheOldKey) {
    box.configure("keys: {data: {lanes: '*', key: {file: " + box.write("data.key", "old-0123456789abcdef") +
                  "}}}");
    start();
    EXPECT_EQ(curl("/ping/old-0123456789abcdef/backup"), "200 OK");
    box.write("data.key", "new-0123456789abcdef");
    EXPECT_TRUE(eventually([&] { return curl("/ping/new-0123456789abcdef/backup") == "200 OK"; }));
    EXPECT_EQ(curl("/ping/old-0123456789abcdef/backup"), "404 not found");
}

TEST_F(ServerAccess, AKeyOrTokenWhoseFileHasGoneIsRevokedAndTheOthersGoOn) {
    const std::string configuration = fmt::format(
        "keys:\n  gone: {{lanes: '*', key: {{file: {}}}}}\n  kept: {{lanes: '*', key: {{file: {}}}}}\n"
        "tokens: {{grafana: {{token: {{file: {}}}}}}}\n",
        box.write("gone.key", "gone-0123456789abcdef"), box.write("kept.key", "kept-0123456789abcdef"),
        box.write("token", "read-0123456789abcdef"));
    box.configure(configuration);
    start();
    const auto answers = [&] {
        std::string all = curl("/ping/gone-0123456789abcdef/backup").substr(0, 3) + ' ' +
                          curl("/ping/kept-0123456789abcdef/backup").substr(0, 3);
        for (const char* options :
             {"--oauth2-bearer read-0123456789abcdef", "-H 'Authorization: Bearer'", ""})
            all += ' ' + curl("/metrics", options).substr(0, 3);
        return all;
    };
    EXPECT_EQ(answers(), "200 200 200 401 401");

    // The last good configuration stays in force, and must not keep the secrets alive.
    box.configure("keys: [");
    box.shell("rm gone.key; : > token");
    EXPECT_TRUE(eventually([&] { return answers() == "404 200 401 401 401"; })) << answers();
    EXPECT_THAT(server->process().err(), testing::AllOf(HasSubstr(R"(the key "gone" is revoked)"),
                                                        HasSubstr(R"(the token "grafana" is revoked)")));
    box.configure(configuration);
    start();
    EXPECT_EQ(answers(), "404 200 401 401 401");
    EXPECT_THAT(box.must({"doctor"}), HasSubstr("gone.key is gone or empty"));
    box.write("gone.key", "gone-0123456789abcdef");
    EXPECT_EQ(answers(), "200 200 401 401 401");
}

TEST_F(ServerAccess, ThePingKeyAndTheFormerKeysAreRevokedWithTheirFiles) {
    box.environment["URL"] = server.emplace(box).url();
    const auto keyPath = [&] {
        return fmt::format("/ping/{}/backup", trimmed(box.read(".config/stillgreen/ping.key")));
    };
    const std::string former = keyPath();
    box.must({"key", "rotate", "--keep", "1h"});
    const std::string current = keyPath();
    const std::string uuid = box.ask({"lane", "list", "--urls", "--server", "/"}, {"/lanes/0/pingUrl"});
    EXPECT_EQ(curl(uuid), "200 OK");

    box.shell("rm .config/stillgreen/ping.key");
    EXPECT_TRUE(eventually([&] { return curl(current) == "404 not found"; }));
    EXPECT_EQ(curl(uuid), "404 not found");
    EXPECT_EQ(curl(former), "200 OK");
    EXPECT_THAT(server->process().err(), HasSubstr("ping.key is gone"));
    box.shell("rm .config/stillgreen/ping.key.former");
    EXPECT_TRUE(eventually([&] { return curl(former) == "404 not found"; }));
}

TEST(SecretFiles, AFileThatIsBeingReplacedKeepsItsSecret) {
    const Sandbox box;
    web::SecretFiles files([](service::Severity, const std::string&) {});
    const std::string path = box.write("key", "old\n");
    const Deadline graceEnds(replacementGrace);
    EXPECT_EQ(files.textOf(path), "old");
    std::filesystem::remove(path);
    const std::string whileGone = files.textOf(path);
    std::ofstream(path).close();
    const std::string whileEmpty = files.textOf(path);
    EXPECT_TRUE(graceEnds.passed() || (whileGone == "old" && whileEmpty == "old"));
    box.write("key", "new\n");
    EXPECT_EQ(files.textOf(path), "new");
}

TEST_F(ServerAccess, AReadOnlyTokenChangesNothing) {
    box.configure("tokens: {grafana: {token: read-0123456789abcdef}}");
    box.environment["STILLGREEN_TOKEN"] = "full-0123456789abcdef";
    box.must({"report", "payroll", "failed"});
    start({"--allow-write"});
    const std::string reader = "-H 'Authorization: Bearer read-0123456789abcdef' ";
    const std::string run = R"(--json '{"lane":"payroll","outcome":"success"}')";
    const std::string before = box.must({"dump"});
    for (const char* path : {"/v1/status", "/metrics", "/lanes/payroll"})
        EXPECT_EQ(curl(path, reader), "200") << path;
    EXPECT_THAT(box.read("reply"), testing::AllOf(HasSubstr("payroll"), Not(HasSubstr("<form"))));
    EXPECT_THAT(curl("/v1/runs", reader + run), testing::StartsWith("403"));
    EXPECT_THAT(curl("/lanes/payroll/ack", reader + "-X POST"), testing::StartsWith("403"));
    EXPECT_EQ(curl("/ping/read-0123456789abcdef/payroll"), "404 not found");
    EXPECT_EQ(box.must({"dump"}), before);
    EXPECT_THAT(curl("/v1/runs", "-H 'Authorization: Bearer full-0123456789abcdef' " + run),
                testing::StartsWith("20"));
}

TEST_F(ServerAccess, OnceThereIsATokenNobodyAsksWithoutOne) {
    box.configure("tokens: {grafana: {token: read-0123456789abcdef}}");
    start();
    EXPECT_THAT(curl("/v1/status"), testing::StartsWith("401"));

    box.configure("keys: {data: {key: 0123456789/abcdef+, lanes: '*'}}");
    EXPECT_THAT(box.run({"doctor"}).out, HasSubstr("part of a URL"));
    box.configure("tokens: {grafana: {token: hunter2}}");
    EXPECT_THAT(box.run({"doctor"}).out,
                testing::AllOf(HasSubstr("could be guessed"), Not(HasSubstr("hunter2"))));
}

TEST_F(ServerAccess, ARotationKeepsTheOldKeyAndItsUrlsForTheStatedTime) {
    box.environment["URL"] = server.emplace(box).url();
    const auto currentPaths = [&] {
        const std::string url =
            box.ask({"lane", "list", "--urls", "--server", server->url()}, {"/lanes/0/pingUrl"});
        return std::array{url.substr(server->url().size()),
                          "/ping/" + std::string(trimmed(box.read(".config/stillgreen/ping.key"))) +
                              "/backup"};
    };
    const auto answers = [&](const auto& paths) { return curl(paths[0]) + ", " + curl(paths[1]); };
    const auto first = currentPaths();
    box.must({"key", "rotate", "--keep", "1h"});
    const auto second = currentPaths();
    EXPECT_NE(first, second);
    EXPECT_EQ(answers(first), "200 OK, 200 OK");
    EXPECT_EQ(answers(second), "200 OK, 200 OK");

    box.must({"key", "rotate", "--keep", "1s"});
    EXPECT_TRUE(eventually([&] { return answers(second) == "404 not found, 404 not found"; }));
    EXPECT_EQ(answers(first), "404 not found, 404 not found");
    EXPECT_EQ(answers(currentPaths()), "200 OK, 200 OK");
}

TEST_F(ServerAccess, ARotationChangesNothingIfItsLedgerIsMistypedAndSaysIfThereIsNone) {
    server.emplace(box);
    server.reset();
    const std::string key = box.read(".config/stillgreen/ping.key");
    EXPECT_EQ(box.run({"key", "rotate", "--keep", "0s", "--db", "typo.db"}).status, 2);
    EXPECT_EQ(box.read(".config/stillgreen/ping.key"), key);
    box.shell("rm -r .local/share");
    EXPECT_THAT(box.must({"key", "rotate", "--keep", "0s"}),
                HasSubstr("no UUID from Healthchecks was ended"));
}

TEST_F(ServerAccess, RevokingALanesUrlHoldsAtOnceOnEveryServerWhateverItsKey) {
    start();
    Sandbox second;
    second.environment["STILLGREEN_DB"] = box.path(".local/share/stillgreen/ledger.db");
    const harness::Served other(second);
    const auto urlOf = [](const Sandbox& home, const harness::Served& served, const char* lane) {
        return home.ask({"lane", "list", "--lane", lane, "--urls", "--server", served.url()},
                        {"/lanes/0/pingUrl"});
    };
    const auto ping = [&](const std::string& url) { return box.shell("curl -s " + url).out; };
    const std::string payroll = urlOf(box, *server, "payroll");

    std::vector<std::string> revoked;
    for (const auto& [id, nextId] : {std::pair{"backup", "copy"}, {"copy", "backup"}, {"backup", "last"}}) {
        for (const std::string& url : {urlOf(box, *server, id), urlOf(second, other, id)})
            EXPECT_EQ(ping(revoked.emplace_back(url)), "OK");
        const std::string fresh = box.ask({"key", "revoke", id, "--server", server->url()}, {"/pingUrl"});
        for (const std::string& url : revoked)
            EXPECT_EQ(ping(url), "not found");
        box.must({"lane", "rename", id, nextId});
        EXPECT_EQ(urlOf(box, *server, nextId), fresh);
        EXPECT_THAT(box.must({"dump"}), Not(HasSubstr(revoked.back().substr(revoked.back().rfind('/') + 1))));
    }
    EXPECT_EQ(ping(payroll), "OK");
    EXPECT_EQ(curl("/ping/key/last"), "200 OK");
    EXPECT_THAT(box.run({"key", "revoke", "payrol"}).err, HasSubstr(R"(Did you mean "payroll"?)"));

    box.shell("stillgreen dump | stillgreen import - --db copy.db");
    EXPECT_EQ(box.ask({"lane", "list", "--urls", "--db", "copy.db"}, {"/lanes/*/pingUrl"}),
              box.ask({"lane", "list", "--urls"}, {"/lanes/*/pingUrl"}));
}

} // namespace
} // namespace stillgreen
