#include "core/base/text.h"
#include "evals/harness/served.h"
#include "evals/harness/web_server.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

#include <mutex>

namespace stillgreen {
namespace {

/// Two servers of one ledger, each with a home and keys of its own.
struct ServersWithOwnKeys : testing::Test {
    Sandbox first;
    Sandbox second;
    std::optional<harness::Served> firstServer;
    std::optional<harness::Served> secondServer;

    void SetUp() override {
        second.environment["STILLGREEN_DB"] = first.path(".local/share/stillgreen/ledger.db");
        first.must({"lane", "add", "job"});
        first.must({"lane", "add", "other"});
        firstServer.emplace(first);
        secondServer.emplace(second);
    }

    static std::string pingPathFrom(const Sandbox& home) {
        return home.ask({"lane", "list", "--urls", "--server", "/"}, {"/lanes/0/pingUrl"});
    }
    std::string statusAt(const harness::Served& server, const std::string& path,
                         const char* options = "") const {
        return first
            .shell(fmt::format("curl -so /dev/null -w '%{{http_code}}' {} '{}'", options, server.url(path)))
            .out;
    }
    std::string statuses(const std::string& path) const {
        return statusAt(*firstServer, path) + ' ' + statusAt(*secondServer, path);
    }
};

TEST_F(ServersWithOwnKeys, AUrlThatANarrowTokenListedWorksOnBoth) {
    Sandbox laptop;
    laptop.environment["STILLGREEN_SERVER"] = firstServer->url();
    laptop.environment["STILLGREEN_TOKEN"] =
        trimmed(first.must({"token", "add", "ci", "--role", "editor", "--lane", "job"}));
    Finished listing;
    ASSERT_TRUE(eventually([&] {
        listing = laptop.run({"lane", "list", "--urls", "--json"});
        return contains(listing.out, "pingUrl");
    }));
    EXPECT_EQ(listing.err, "");
    const std::string url = pick(listing.out, {"/lanes/0/pingUrl"});
    EXPECT_EQ(statuses(url.substr(url.find("/ping/"))), "200 200");
}

TEST_F(ServersWithOwnKeys, ALanesUrlWorksOnBothUntilItIsRevoked) {
    const std::string ofFirst = pingPathFrom(first);
    const std::string ofSecond = pingPathFrom(second);
    EXPECT_NE(ofFirst, ofSecond);
    const std::string dump = first.must({"dump"});
    EXPECT_EQ(pingPathFrom(first), ofFirst);
    EXPECT_EQ(first.must({"dump"}), dump);
    EXPECT_THAT(dump, Not(HasSubstr(ofFirst.substr(ofFirst.rfind('/') + 1))));
    EXPECT_EQ(statuses(ofFirst) + ' ' + statuses(ofSecond), "200 200 200 200");

    const std::string fresh = first.ask({"key", "revoke", "job", "--server", "/"}, {"/pingUrl"});
    EXPECT_EQ(statuses(ofFirst) + ' ' + statuses(ofSecond), "404 404 404 404");
    firstServer.reset();
    EXPECT_EQ(statusAt(*secondServer, fresh), "200");
}

TEST_F(ServersWithOwnKeys, AUrlEndsOnBothWithItsKey) {
    const std::string rotated = pingPathFrom(first);
    first.must({"key", "rotate", "--keep", "1h"});
    EXPECT_EQ(statuses(rotated), "200 200");
    first.must({"key", "rotate", "--keep", "0s"});
    EXPECT_TRUE(eventually([&] { return statuses(rotated) == "404 404"; }));

    const std::string removed = pingPathFrom(first);
    EXPECT_EQ(statuses(removed), "200 200");
    firstServer.reset();
    first.shell("rm .config/stillgreen/ping.key");
    firstServer.emplace(first);
    EXPECT_TRUE(eventually([&] { return statuses(removed) == "404 404"; }));
}

TEST_F(ServersWithOwnKeys, ARotationEndsTheUrlsOfAServerThatIsGoneUntilItIsBack) {
    const std::string path = pingPathFrom(second);
    secondServer.reset();
    first.must({"key", "rotate", "--keep", "0s"});
    EXPECT_EQ(statusAt(*firstServer, path), "404");
    secondServer.emplace(second);
    EXPECT_TRUE(eventually([&] { return statuses(path) == "200 200"; }));
}

TEST_F(ServersWithOwnKeys, AKeyFromTheEnvironmentIsNotShared) {
    first.environment["STILLGREEN_PING_KEY"] = "key";
    EXPECT_EQ(statusAt(*secondServer, pingPathFrom(first)), "404");
}

TEST_F(ServersWithOwnKeys, AMessagesLinkOpensItsLaneAloneOnBoth) {
    std::mutex mutex;
    std::string link;
    harness::WebServer receiver;
    receiver.handle("/hook", [&](const harness::WebServer::Request& request) {
        const std::scoped_lock lock(mutex);
        link = pick(request.body, {"/changes/0/link"});
        return harness::WebServer::Page{};
    });
    first.configure(fmt::format("link: http://localhost\nchannels: {{hook: {{kind: webhook, url: "
                                "'{}'}}}}\nroutes: [{{to: hook, wait: 0s}}]",
                                receiver.url("/hook")));
    first.must({"report", "job", "failed"});
    std::string pass;
    ASSERT_TRUE(eventually([&] {
        const std::scoped_lock lock(mutex);
        pass = link.substr(link.find('=') + 1);
        return !pass.empty();
    }));
    EXPECT_EQ(statuses("/lanes/job?pass=" + pass), "200 200");
    EXPECT_EQ(statuses("/lanes/other?pass=" + pass), "401 401");
    EXPECT_EQ(statusAt(*secondServer, "/lanes/job/pause?pass=" + pass, "-d for=1h"), "401");
    EXPECT_EQ(statusAt(*secondServer, "/lanes/job/ack?pass=" + pass, "-d by=ana"), "303");
    EXPECT_THAT(first.must({"dump"}), Not(HasSubstr(pass.substr(pass.find('-') + 1))));
    first.shell("rm .config/stillgreen/link.key");
    EXPECT_EQ(statusAt(*firstServer, "/lanes/job?pass=" + pass), "401");
}

} // namespace
} // namespace stillgreen
