#include "core/base/redaction.h"

#include <gtest/gtest.h>

namespace stillgreen {
namespace {

TEST(Redaction, RemovesSecretsByTheShapeOfTheirNames) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"API_TOKEN=abc123 next", "API_TOKEN=[redacted] next"},
        {"db password: two words\nok", "db password: [redacted]\nok"},
        {R"({"secretKey": "a\"b", "n": 1})", R"({"secretKey": "[redacted]", "n": 1})"},
        {"tool --api-key abc --verbose", "tool --api-key [redacted] --verbose"},
        {"> Authorization: Basic dXNlcg==", "> Authorization: [redacted]"},
        {"sent Bearer abc.def ok", "sent Bearer [redacted] ok"},
        {"postgres://ann:p@ss@db.example.com/x?sslkey=k&a=b",
         "postgres://[redacted]@db.example.com/x?sslkey=[redacted]&a=b"},
        {"-----BEGIN EC PRIVATE KEY-----\nAAAA\n-----END EC PRIVATE KEY-----",
         "-----BEGIN EC PRIVATE KEY-----\n[redacted]\n-----END EC PRIVATE KEY-----"},
        {"KeyError: 'region'", "KeyError: 'region'"},
        {"java.security.InvalidKeyException: too short", "java.security.InvalidKeyException: too short"},
        {"dial keycloak:8443: refused", "dial keycloak:8443: refused"},
        {"https://token-service:8443/x is down", "https://token-service:8443/x is down"},
        {"password:1234", "password:[redacted]"},
        {"API_KEY= LANG=C run", "API_KEY= LANG=C run"},
        {"password= hunter", "password= [redacted]"},
        {"the token expired; mail ann@example.com", "the token expired; mail ann@example.com"}};
    for (const auto& [text, expected] : cases) {
        EXPECT_EQ(redacted(text), expected);
        EXPECT_EQ(redacted(expected), expected);
    }
}

} // namespace
} // namespace stillgreen
