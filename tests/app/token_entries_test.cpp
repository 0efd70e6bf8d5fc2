#include "app/config/config_file.h"
#include "app/config/saved_logins.h"
#include "app/config/token_entries.h"
#include "core/base/secrets.h"
#include "tests/support/sandbox.h"
#include "tests/support/scoped_variable.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

/// Points this process at the sandbox's configuration folder.
struct StoredTokens : testing::Test {
    Sandbox box;
    ScopedVariable configHome{"XDG_CONFIG_HOME", box.path(".config")};

    std::string text() const { return box.read(".config/stillgreen/config.yaml"); }
    std::string withoutToken(const std::string& yaml, const std::string& name) const {
        box.configure(yaml);
        const Result<void> revoked = revokeToken(name);
        return revoked ? text() : revoked.error().message;
    }
    std::string faultOf(const std::string& yaml) const {
        box.configure(yaml);
        const Result<LimitedAccess> access = readConfiguration(LimitedAccess::read);
        return access ? "" : access.error().message;
    }
};

TEST_F(StoredTokens, AnAddedTokenIsKeptOnlyAsAHashAndRevokingRestoresTheFile) {
    const std::string before = "# Ours.\ntokens:\n  # Dashboards.\n  grafana: {token: {env: UNSET}} # Read "
                               "only.\n\n# Time.\ntz: UTC\n";
    box.configure(before);
    const TokenEntry entry{"data ci", {Role::Editor, {"etl-*"}, {"007"}}, at("01:00")};
    const std::string token = addToken(entry).value();
    EXPECT_THAT(text(), testing::AllOf(HasSubstr(sha256(token)), Not(HasSubstr(token))));

    const std::vector<TokenEntry> tokens = listTokens().value();
    ASSERT_EQ(tokens.size(), 2U);
    EXPECT_EQ(tokens[0].rights.role, Role::Viewer);
    EXPECT_EQ(tokens[1].name, entry.name);
    EXPECT_EQ(tokens[1].rights.role, Role::Editor);
    EXPECT_EQ(tokens[1].rights.lanes, entry.rights.lanes);
    EXPECT_EQ(tokens[1].rights.tags, entry.rights.tags);
    EXPECT_EQ(tokens[1].until, entry.until);

    for (const char* name : {"data ci", "server", "", "two\nlines"})
        EXPECT_FALSE(addToken({name})) << name;
    EXPECT_THAT(revokeToken("grafan").error().help, HasSubstr(R"(Did you mean "grafana"?)"));
    EXPECT_TRUE(revokeToken("data ci"));
    EXPECT_EQ(text(), before);
}

TEST_F(StoredTokens, TheFirstTokenCreatesTheFileAndAnyNameCanBeRevoked) {
    for (const char* name : {"ci", "ana@example.com", "a: b", "007", "null", "Küm", "it's", "@x \"y\""}) {
        ASSERT_TRUE(addToken({name})) << name;
        EXPECT_EQ(listTokens().value().at(0).name, name);
        ASSERT_TRUE(revokeToken(name)) << text();
        EXPECT_EQ(text(), "tokens:\n");
    }
}

TEST_F(StoredTokens, RevokingRemovesOnlyThatEntryInAnyLayout) {
    EXPECT_EQ(withoutToken("keys:\n  a: {key: k}\ntokens:\n  a:\n    token:\n      env: A\n    role: admin\n "
                           " # B.\n  ba: {token: b}\n",
                           "a"),
              "keys:\n  a: {key: k}\ntokens:\n  # B.\n  ba: {token: b}\n");
    EXPECT_EQ(withoutToken("tokens: {a: {token: {env: A}}, b: {token: b}} # Two.", "a"),
              "tokens: { b: {token: b}} # Two.");
    EXPECT_EQ(withoutToken(R"({"tokens": {"a": {"token": "a"}, "b": {"token": "b"}}})", "b"),
              R"({"tokens": {"a": {"token": "a"}, }})");
    EXPECT_EQ(withoutToken("tokens:\r\n  a: {token: a}\r\ntz: UTC\r\n", "a"), "tokens:\r\ntz: UTC\r\n");
    EXPECT_EQ(withoutToken("tokens:\n  a: {token: a, role: typo}\n", "a"), "tokens:\n");
    EXPECT_THAT(withoutToken("tokens:\n  a: &both {token: a}\n  b: *both\n", "a"),
                HasSubstr("cannot be removed"));
}

TEST_F(StoredTokens, AnEntryThatCouldGrantMoreThanWasMeantIsRefused) {
    const std::string secret = "0123456789abcdef";
    const auto token = [&](const char* more) {
        return faultOf(fmt::format("tokens: {{a: {{token: {}, {}}}}}", secret, more));
    };
    EXPECT_EQ(token("role: admin, lanes: a"), "");
    EXPECT_THAT(token("lanes: []"), HasSubstr("empty"));
    EXPECT_THAT(token("tags: "), HasSubstr("empty"));
    EXPECT_THAT(token("tag: etl"), HasSubstr("tag"));
    EXPECT_THAT(token("role: root"), HasSubstr("root"));
    EXPECT_THAT(token("sha256: 00"), HasSubstr("either"));
    EXPECT_THAT(faultOf("tokens: {a: {sha256: hunter2}}"),
                testing::AllOf(HasSubstr("64 hex"), Not(HasSubstr("hunter2"))));
    EXPECT_THAT(
        faultOf(fmt::format("tokens: {{a: {{sha256: {}}}}}\nproxy: {{header: X, secret: {}, roles: {{}}}}",
                            sha256(secret), secret)),
        HasSubstr("same secret"));
    EXPECT_THAT(faultOf("proxy: {header: X, secret: short, roles: {}}"), HasSubstr("guessed"));
}

TEST_F(StoredTokens, ALoginIsForOneOriginAndItsOwnerAlone) {
    EXPECT_TRUE(saveLogin("https://Green.example/path", "old"));
    EXPECT_TRUE(saveLogin("https://green.example:443", "t0ken\n"));
    EXPECT_EQ(findLogin("https://green.example/v1").value(), "t0ken");
    for (const char* url :
         {"http://green.example", "https://green.example:8443", "https://green.example.org"})
        EXPECT_EQ(findLogin(url).value(), "") << url;
    EXPECT_FALSE(saveLogin("file:///etc", "t0ken"));
    EXPECT_FALSE(saveLogin("https://green.example", "two\nlines"));

    EXPECT_EQ(box.shell("cd .config/stillgreen; stat -c %a logins logins/*; chmod 644 logins/*").out,
              "700\n600\n");
    EXPECT_FALSE(findLogin("https://green.example"));
    EXPECT_TRUE(saveLogin("https://green.example", "new"));
    EXPECT_EQ(findLogin("https://green.example").value(), "new");

    EXPECT_TRUE(forgetLogin("https://green.example").value());
    EXPECT_FALSE(forgetLogin("https://green.example").value());
    EXPECT_EQ(findLogin("https://green.example").value(), "");
}

} // namespace
} // namespace stillgreen
