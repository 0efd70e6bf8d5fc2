#include "core/base/text.h"
#include "tests/support/serve.h"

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

} // namespace
} // namespace stillgreen
