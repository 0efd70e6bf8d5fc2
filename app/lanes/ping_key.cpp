#include "app/lanes/ping_key.h"

#include "core/base/files.h"
#include "core/base/secrets.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

constexpr const char* keyVariable = "STILLGREEN_PING_KEY";
constexpr const char* keyFile = "ping.key";

} // namespace

Result<PingKey> PingKey::loadOrMake() {
    PingKey key;
    key.key_ = environmentValue(keyVariable);
    if (key.key_.empty())
        key.key_ = TRY(keptSecret(keyFile));
    return key;
}

Result<PingKey> PingKey::load() {
    const std::string file = fmt::format("{}/{}", configurationFolder(), keyFile);
    if (environmentValue(keyVariable).empty() && stampOf(file).empty())
        return fail(ProblemCode::Usage, "the server's ping key is not known here",
                    fmt::format("Set ${} to it, or start `stillgreen serve` as this user, which makes {}.",
                                keyVariable, file));
    return loadOrMake();
}

bool PingKey::matches(std::string_view offered) const {
    return isSameSecret(offered, key_);
}

std::string PingKey::uuidOf(std::string_view lane) const {
    const std::string hex = signatureOf(lane, key_);
    // With the marks of version 4, which is all that some clients accept.
    return fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 3),
                       hex.substr(15, 3), hex.substr(18, 12));
}

std::string PingKey::urlOf(std::string_view lane, std::string_view server) const {
    return fmt::format("{}/ping/{}", server.substr(0, server.find_last_not_of('/') + 1), uuidOf(lane));
}

std::string fingerprintOfUuid(std::string_view uuid) {
    return sha256(asciiLower(uuid));
}

bool isUuid(std::string_view text) {
    return std::ranges::equal(
        text, std::string_view("00000000-0000-0000-0000-000000000000"), [](char found, char shape) {
            return shape == '-' ? found == '-' : contains("0123456789abcdefABCDEF", {&found, 1});
        });
}

} // namespace stillgreen
