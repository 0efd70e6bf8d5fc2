#include "app/http/sign_in.h"
#include "app/notify/settings.h"
#include "core/base/text.h"
#include "evals/harness/web_server.h"
#include "tests/support/serve.h"

#include <fmt/format.h>

#include <csignal>

#include <unistd.h>

namespace stillgreen {
namespace {

struct ServerToken : Serve {
    void SetUp() override { box.run({"run", "payroll", "--", "sh", "-c", "echo salaries; false"}); }

    std::string stranger(const std::string& path, const std::string& options = {}) const {
        return curlAsStranger(path, options).substr(0, 3);
    }
    std::string signInPath(Instant now = clockNow()) const {
        return web::sign_in::link("", server->madeToken(), now);
    }
    /// What `status` sends to a server that is not ours.
    std::vector<std::string> sentTo(harness::WebServer& other) const {
        box.run({"status", "--server", other.url()});
        return other.takeRequests();
    }
};

TEST_F(ServerToken, IsMadeOnceForItsOwnerAloneAndGuardsAllButPingsAndHealth) {
    start({"--allow-write"});
    const std::string token = server->madeToken();
    EXPECT_EQ(box.shell("stat -c %a .config/stillgreen/server.token").out, "600\n");
    EXPECT_EQ(server->process().out() + server->process().err(), "Listening on " + server->url() + '\n');
    for (const char* path : {"/", "/lanes/payroll", "/badge.svg", "/v1/status", "/v1/lanes/payroll/output"}) {
        EXPECT_EQ(stranger(path), "401") << path;
        EXPECT_EQ(curl(path), "200") << path;
    }
    for (const char* path : {"/health", "/ping/key/payroll", "/metrics"})
        EXPECT_EQ(stranger(path), "200") << path;
    EXPECT_EQ(curl("/v1/runs", R"(-d '{"lane":"payroll","outcome":"success"}')"), "200");
    start();
    EXPECT_EQ(server->madeToken(), token);
}

TEST_F(ServerToken, AMessagesLinkNeedsNone) {
    box.configure("linkKey: key");
    start();
    const std::string pass = notify::Links("", "key").passFor("payroll", clockNow());
    EXPECT_EQ(stranger("/lanes/payroll?pass=" + pass), "200");
    EXPECT_THAT(box.read("reply"), HasSubstr("salaries"));
    EXPECT_EQ(stranger("/lanes/payroll/ack", "-d by=x -d pass=" + pass), "303");
}

TEST_F(ServerToken, MetricsNeedItIfForwardedOrBesideAnotherToken) {
    start({"--host", "green.example"});
    for (const char* header : {"X-Forwarded-For: 192.0.2.1", "X-Forwarded-Proto: https", "Forwarded: for=x",
                               "X-Real-IP: 192.0.2.1", "Via: 1.1 proxy", "Host: green.example"}) {
        EXPECT_EQ(stranger("/metrics", fmt::format("-H '{}'", header)), "401") << header;
        EXPECT_EQ(curl("/metrics", fmt::format("-H '{}'", header)), "200") << header;
    }
    box.configure("tokens: {grafana: {token: read-0123456789abcdef}}");
    EXPECT_TRUE(eventually([&] { return stranger("/metrics") == "401"; }));
    start();
    EXPECT_EQ(curl("/metrics"), "200");
}

TEST_F(ServerToken, AConfiguredOneTakesItsPlaceAndRemovingThatOpensNothing) {
    box.configure("tokens: {grafana: {token: read-0123456789abcdef}}");
    start();
    EXPECT_EQ(server->madeToken(), "");
    box.configure("tokens: {}");
    EXPECT_TRUE(
        eventually([&] { return stranger("/v1/status", "--oauth2-bearer read-0123456789abcdef") == "401"; }));
    EXPECT_EQ(stranger("/v1/status") + stranger("/metrics") + stranger("/"), "401401401");

    start();
    box.environment["STILLGREEN_TOKEN"] = "chosen";
    start();
    EXPECT_EQ(curl("/v1/status") + stranger("/metrics"), "401401");
    EXPECT_EQ(stranger("/v1/status", "--oauth2-bearer chosen"), "200");
}

TEST_F(ServerToken, NoTokenServesAnybodyOnLoopback) {
    start({"--no-token"});
    EXPECT_EQ(server->madeToken(), "");
    EXPECT_EQ(stranger("/v1/status") + stranger("/lanes/payroll"), "200200");
}

TEST_F(ServerToken, IsRevokedWithItsFileAndSoAreItsCookieAndLink) {
    start();
    const std::string old = server->madeToken();
    EXPECT_EQ(stranger(signInPath(), "-L -c jar"), "200");
    box.shell("rm .config/stillgreen/server.token");
    EXPECT_TRUE(eventually([&] { return curl("/v1/status") == "401"; }));
    EXPECT_EQ(stranger("/", "-b jar") + stranger(signInPath(), "-L -c other") + stranger("/metrics") +
                  stranger("/v1/status", "-H 'Authorization: Bearer'") + stranger("/ping/key/payroll"),
              "401401401401200");
    EXPECT_THAT(server->process().err(), HasSubstr("server.token is gone"));
    start();
    EXPECT_EQ(curl("/v1/status") + stranger("/v1/status", "--oauth2-bearer " + old), "200401");
}

TEST_F(ServerToken, OnATerminalALinkSignsABrowserInToThePagesAlone) {
    harness::Launch launch = box.launch({});
    launch.arguments = {"script", "-qfc", "exec stillgreen serve --listen 0", "/dev/null"};
    harness::Process terminal(std::move(launch));
    ASSERT_TRUE(
        eventually([&] { return contains(terminal.out(), "sign-in") && terminal.out().ends_with('\n'); }));
    const std::string link(words(terminal.out()).back());
    const std::string url = box.environment["URL"] = link.substr(0, link.find("/?"));

    EXPECT_EQ(box.shell("curl -sL -c jar -o reply -w '%{http_code} %{url_effective}' " + link).out,
              "200 " + url + '/');
    EXPECT_THAT(box.read("jar"), HasSubstr("#HttpOnly_"));
    EXPECT_THAT(terminal.out() + box.read("jar"),
                Not(HasSubstr(std::string(trimmed(box.read(".config/stillgreen/server.token"))))));
    EXPECT_EQ(stranger("/lanes/payroll", "-b jar") + stranger("/v1/status", "-b jar"), "200401");
    EXPECT_EQ(stranger("/lanes/payroll/ack", "-b jar -d by=x -H 'Origin: http://127.0.0.1:1'"), "403");
    EXPECT_EQ(stranger("/lanes/payroll/ack", "-b jar -d by=x"), "303");
    terminal.signal(SIGTERM);
    terminal.wait();
}

TEST_F(ServerToken, AnOldOrForgedLinkSignsNobodyIn) {
    start();
    for (const std::string& path : {signInPath(clockNow() - 25h), web::sign_in::link("", "other", clockNow()),
                                    std::string("/?sign-in=")})
        EXPECT_EQ(stranger(path, "-L -c jar"), "401") << path;
}

TEST_F(ServerToken, ACookieIsOfNoUseToAnotherUser) {
    if (::geteuid() != 0)
        GTEST_SKIP() << "Only root can act as another user.";
    start();
    EXPECT_EQ(stranger(signInPath(), "-L -c jar"), "200");
    const std::string curl =
        R"sh(curl -so /dev/null -w '%{http_code}' -b "$(awk '/stillgreen/ {print $6 "=" $7}' jar)" $URL)sh";
    EXPECT_EQ(box.shell(curl + "; setpriv --reuid 65534 " + curl).out, "200401");
}

TEST_F(ServerToken, ItsUsersCommandsFindItAndSendItNowhereElse) {
    start();
    harness::WebServer other;
    for (const char* host : {"127.0.0.1", "localhost"})
        EXPECT_EQ(box.run({"status", "--server", fmt::format("http://{}:{}", host, server->port())}).status,
                  1);
    EXPECT_THAT(sentTo(other), ElementsAre("POST /v1/requests"));

    // A server of ours was once at that address.
    box.write(".local/state/stillgreen/sockets/" + other.url().substr(std::string_view("http://").size()),
              box.read(fmt::format(".local/state/stillgreen/sockets/127.0.0.1:{}", server->port())));
    EXPECT_THAT(sentTo(other), ElementsAre("POST /v1/requests"));
    EXPECT_THAT(Sandbox().run({"status", "--server", server->url()}).err, HasSubstr("Set STILLGREEN_TOKEN"));
}

TEST_F(ServerToken, GoesThroughNoProxy) {
    start();
    harness::WebServer proxy;
    box.environment["http_proxy"] = proxy.url();
    EXPECT_EQ(box.run({"status", "--server", server->url()}).status, 1);
    EXPECT_THAT(proxy.takeRequests(), testing::IsEmpty());
}

} // namespace
} // namespace stillgreen
