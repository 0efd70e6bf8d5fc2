#include "core/base/secrets.h"
#include "core/base/text.h"
#include "tests/support/serve.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

using testing::AllOf;

/// A server with a token for each role, and a sign-in proxy. Each token is its name and then
/// `-0123456789abcdef`.
struct WhoAsks : Serve {
    static std::string tokenOf(const std::string& name) { return name + "-0123456789abcdef"; }
    static std::string bearer(const std::string& name) { return "--oauth2-bearer " + tokenOf(name) + ' '; }
    static std::string proxied(const std::string& user) {
        return fmt::format("-H 'X-Stillgreen-Proxy-Secret: {}' -H 'X-Forwarded-Email: {}' ", tokenOf("proxy"),
                           user);
    }
    static std::string configuration() {
        return fmt::format(R"(
tokens:
  grafana: {{token: grafana-0123456789abcdef}}
  oncall: {{sha256: {}, role: operator}}
  ci: {{token: ci-0123456789abcdef, role: editor}}
  boss: {{token: boss-0123456789abcdef, role: admin}}
  etl: {{token: etl-0123456789abcdef, role: admin, tags: [etl]}}
  old: {{token: old-0123456789abcdef, role: admin, until: 2020-01-01T00:00Z}}
proxy:
  header: X-Forwarded-Email
  secret: proxy-0123456789abcdef
  roles:
    "*@example.com": operator
    intern@example.com: viewer
    "*.ops@example.com": admin
    "*@partner.example": {{role: operator, lanes: 'etl-*'}}
)",
                           sha256(tokenOf("oncall")));
    }

    void SetUp() override {
        box.must({"report", "payroll", "failed"});
        box.configure(configuration());
        start();
    }

    std::string status(const std::string& path, const std::string& options = {}) const {
        return curlAsStranger(path, options).substr(0, 3);
    }
    std::string page(const std::string& path, const std::string& options) const {
        curlAsStranger(path, options);
        return box.read("reply");
    }
    std::string signIn(const std::string& name) const {
        return status("/sign-in", "-c jar -d token=" + tokenOf(name));
    }
    std::string acknowledger() const { return box.ask({"incidents"}, {"/incidents/0/acknowledgedBy"}); }
};

TEST_F(WhoAsks, EachRoleReadsAndAllButAViewerPauseAndResume) {
    for (const auto& [name, role] : {std::pair{"oncall", "operator"}, {"ci", "editor"}, {"boss", "admin"}}) {
        EXPECT_THAT(page("/", bearer(name)), HasSubstr(fmt::format("<b>{}</b> · {}", name, role)));
        EXPECT_EQ(status("/v1/status", bearer(name)) + status("/metrics", bearer(name)), "200200");
        EXPECT_EQ(status("/lanes/payroll/pause", bearer(name) + "-d for=1h"), "303");
        EXPECT_EQ(lane(), "paused false");
        EXPECT_THAT(page("/lanes/payroll", bearer(name)), HasSubstr("Resume"));
        EXPECT_EQ(status("/lanes/payroll/resume", bearer(name) + "-X POST"), "303");
        EXPECT_EQ(lane(), "failed false");
    }
    const std::string before = box.must({"dump"});
    EXPECT_THAT(page("/lanes/payroll", bearer("grafana")),
                AllOf(HasSubstr("<b>grafana</b> · viewer"), Not(HasSubstr("<form"))));
    for (const std::string action : {"ack", "pause", "resume"})
        EXPECT_EQ(status("/lanes/payroll/" + action, bearer("grafana") + "-d for=1h") +
                      status("/lanes/payroll/" + action, "-d for=1h"),
                  "403401");
    EXPECT_EQ(status("/lanes/payroll/pause", bearer("ci") + "-d for=soon"), "400");
    EXPECT_EQ(status("/lanes/typo/pause", bearer("ci") + "-d for=1h"), "404");
    EXPECT_EQ(status("/lanes/payroll/resume", bearer("ci") + "-X POST"), "409");
    EXPECT_EQ(box.must({"dump"}), before);
}

TEST_F(WhoAsks, TheOwnTokenPausesOnlyIfAllowed) {
    box.environment["STILLGREEN_TOKEN"] = tokenOf("own");
    start();
    EXPECT_EQ(status("/lanes/payroll/pause", bearer("own") + "-d for=1h"), "403");
    start({"--allow", "lanes"});
    EXPECT_EQ(status("/lanes/payroll/pause", bearer("own") + "-d for=1h"), "303");
}

TEST_F(WhoAsks, AHashOrAnExpiredTokenOrTheProxysSecretIsNoToken) {
    for (const std::string& token :
         {sha256(tokenOf("oncall")), tokenOf("old"), tokenOf("proxy"), std::string("key")})
        EXPECT_EQ(status("/v1/status", "--oauth2-bearer " + token) + status("/sign-in", "-d token=" + token),
                  "401401");
}

TEST_F(WhoAsks, ANarrowIdentitySeesOnlyItsLanes) {
    box.must({"lane", "add", "etl-load", "--tag", "etl"});
    EXPECT_EQ(signIn("etl"), "303");
    for (const std::string& who : {bearer("etl"), proxied("al@partner.example")}) {
        for (const char* path : {"/", "/tags/etl", "/metrics", "/v1/status"})
            EXPECT_THAT(page(path, who), AllOf(HasSubstr("etl-load"), Not(HasSubstr("payroll")))) << path;
        EXPECT_EQ(status("/lanes/payroll", who) + status("/lanes/payroll/ack", who + "-X POST"), "404404");
    }
    EXPECT_THAT(page("/", "-b jar"), AllOf(HasSubstr("etl-load"), Not(HasSubstr("payroll"))));
}

TEST_F(WhoAsks, ABrowserSignsInWithAFormAndActsUnderItsTokensName) {
    EXPECT_THAT(page("/lanes/payroll", ""), HasSubstr(R"(name="next" value="lanes/payroll")"));
    const auto landing = [&](const std::string& next) {
        return box
            .shell(fmt::format(
                "curl -sL -c jar -o reply -w '%{{url_effective}}' -d token={} -d next={} $URL/sign-in",
                tokenOf("oncall"), next))
            .out;
    };
    EXPECT_EQ(landing("//other.invalid/"), server->url("/"));
    EXPECT_EQ(landing("lanes/payroll"), server->url("/lanes/payroll"));
    EXPECT_THAT(box.read("reply"), AllOf(HasSubstr("Acknowledge"), Not(HasSubstr(R"(name="pass")")),
                                         Not(HasSubstr("Your name"))));
    EXPECT_THAT(box.read("jar"), AllOf(HasSubstr("#HttpOnly_"), Not(HasSubstr("0123456789abcdef"))));
    EXPECT_EQ(status("/v1/status", "-b jar"), "401");

    for (const char* header : {"Origin: http://other.invalid", "Origin: null", "Sec-Fetch-Site: same-site"})
        for (const char* path : {"/lanes/payroll/ack", "/lanes/payroll/pause", "/sign-in", "/sign-out"})
            EXPECT_EQ(status(path, fmt::format("-b jar -d for=1h -H '{}'", header)), "403") << path << header;
    EXPECT_EQ(status("/lanes/payroll/ack", "-b jar -d by=boss -H \"Origin: $URL\""), "303");
    EXPECT_EQ(acknowledger(), "oncall");

    EXPECT_EQ(status("/sign-out", "-b jar -c jar -X POST"), "303");
    EXPECT_EQ(status("/", "-b jar"), "401");
}

TEST_F(WhoAsks, ASignInWorksOnAnyServerWithTheTokenAndEndsWithIt) {
    EXPECT_EQ(signIn("oncall"), "303");
    Sandbox second;
    second.configure(configuration());
    const harness::Served other(second);
    EXPECT_THAT(box.shell("curl -s -b jar " + other.url()).out, HasSubstr("<b>oncall</b>"));

    box.shell(R"(sed -E 's/\t1([0-9]+-)/\t2\1/' jar > extended)");
    EXPECT_NE(box.read("extended"), box.read("jar"));
    EXPECT_EQ(status("/", "-b extended"), "401");

    box.configure("tokens: {}");
    EXPECT_TRUE(eventually([&] { return status("/", "-b jar") == "401"; }));
}

TEST_F(WhoAsks, TheProxysUserGetsTheRoleOfTheMostSpecificPattern) {
    EXPECT_THAT(page("/", proxied("Ana@Example.com")), HasSubstr("<b>Ana@Example.com</b> · operator"));
    EXPECT_THAT(page("/", proxied("intern@example.com")), HasSubstr("</b> · viewer"));
    EXPECT_THAT(page("/", proxied("bo.ops@example.com")), HasSubstr("</b> · admin"));
    EXPECT_THAT(page("/", proxied("<i>@example.com")), Not(HasSubstr("<i>")));
    EXPECT_THAT(page("/", proxied("ana@example.com") + bearer("ci")), HasSubstr("<b>ci</b>"));
    for (const char* path : {"/", "/v1/status", "/metrics"})
        EXPECT_EQ(status(path, proxied("eve@example.com.invalid")), "403") << path;
    EXPECT_EQ(status("/lanes/payroll/ack", proxied("ana@example.com") + "-d by=bo -H 'Host: green.example'"),
              "303");
    EXPECT_EQ(acknowledger(), "ana@example.com");
}

TEST_F(WhoAsks, TheProxysHeadersCountOnlyWithItsSecret) {
    const std::string ana = "-H 'X-Forwarded-Email: ana@example.com' ";
    EXPECT_EQ(status("/", ana), "401");
    EXPECT_EQ(status("/", ana + "-H 'X-Stillgreen-Proxy-Secret: wrong'"), "401");
    EXPECT_EQ(status("/", ana + "-u any:" + tokenOf("proxy")), "200");
    EXPECT_EQ(status("/", ana + proxied("intern@example.com")), "403");

    const std::string secret = fmt::format("-H 'X-Stillgreen-Proxy-Secret: {}' ", tokenOf("proxy"));
    EXPECT_EQ(status("/", secret), "401");
    const auto hostOfPing = [&](const std::string& options, const char* forwardedFor) {
        status("/ping/key/payroll", fmt::format("{} -H 'X-Forwarded-For: {}'", options, forwardedFor));
        return box.shell("stillgreen dump | tail -n 1 | jq -j .host").out;
    };
    EXPECT_EQ(hostOfPing("", "192.0.2.1"), "127.0.0.1");
    EXPECT_EQ(hostOfPing(secret, "192.0.2.1, 192.0.2.2"), "192.0.2.2");
    EXPECT_EQ(hostOfPing(secret + "-H 'X-Forwarded-For: 192.0.2.1'", "192.0.2.3:4711"), "192.0.2.3");
    EXPECT_EQ(hostOfPing(secret, "2001:db8::1"), "2001:db8::1");
    EXPECT_EQ(hostOfPing(secret, "unknown"), "127.0.0.1");
}

TEST_F(WhoAsks, BehindTheProxyTheConnectionLimitIsForEachForwardedAddress) {
    box.write("hold.py", R"(
import http.client, select, sys
held = []
for address in ["192.0.2.1"] * 20 + ["192.0.2.2"] * 130:
    held.append(http.client.HTTPConnection("127.0.0.1", int(sys.argv[1])))
    held[-1].request("GET", "/health", headers={"X-Forwarded-For": address, "X-Stillgreen-Proxy-Secret": "proxy-0123456789abcdef"})
    held[-1].getresponse().read()
dropped, _, _ = select.select([each.sock for each in held], [], [], 20)
print(min(index for index, each in enumerate(held) if each.sock in dropped), end="")
)");
    EXPECT_EQ(box.shell(fmt::format("python3 hold.py {}", server->port())).out, "20");
    EXPECT_TRUE(eventually([&] { return contains(server->process().err(), "all from 192.0.2.2"); }));
}

TEST_F(WhoAsks, AProxyClosesWhatIsOpenWithoutATokenAndIsRevokedWithItsFile) {
    box.configure(
        fmt::format("proxy: {{header: X-Forwarded-Email, secret: {{file: {}}}, roles: {{'*': viewer}}}}",
                    box.write("secret", tokenOf("proxy"))));
    start();
    EXPECT_EQ(status("/metrics") + curl("/metrics"), "401200");
    start({"--no-token"});
    EXPECT_EQ(status("/") + status("/", proxied("ana")), "401200");
    box.shell("rm secret");
    EXPECT_TRUE(eventually([&] { return status("/", proxied("ana")) == "401"; }));
    EXPECT_EQ(status("/", "-H 'X-Forwarded-Email: ana'"), "401");
}

} // namespace
} // namespace stillgreen
