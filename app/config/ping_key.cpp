#include "app/config/ping_key.h"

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
    key.key_ = fromEnvironment();
    if (key.key_.empty())
        key.key_ = TRY(keptSecret(keyFile));
    return key;
}

Result<PingKey> PingKey::load() {
    const std::string file = path();
    if (fromEnvironment().empty() && stampOf(file).empty())
        return fail(ProblemCode::Usage, "the server's ping key is not known here",
                    fmt::format("Set ${} to it, or start `stillgreen serve` as this user, which makes {}.",
                                keyVariable, file));
    return loadOrMake();
}

std::string PingKey::path() {
    return fmt::format("{}/{}", configurationFolder(), keyFile);
}

std::string PingKey::formerPath() {
    return path() + ".former";
}

std::string PingKey::fromEnvironment() {
    return environmentValue(keyVariable);
}

std::vector<PingKey> PingKey::formerKeysIn(std::string_view text, Instant now) {
    std::vector<PingKey> keys;
    for (const std::string_view line : split(text, "\n")) {
        const std::string_view end = line.substr(0, line.find(' '));
        const Instant until{Duration(parseInteger(end).value_or(0))};
        if (const std::string_view key = trimmed(line.substr(end.size())); now < until && !key.empty())
            keys.emplace_back(std::string(key), until);
    }
    return keys;
}

Result<void> PingKey::requireKept() {
    if (!fromEnvironment().empty())
        return fail(ProblemCode::Usage,
                    fmt::format("the ping key comes from ${}, and is not kept here", keyVariable),
                    "Change it where it is set. Put the old one under `keys` in config.yaml, with `lanes: "
                    "'*'` and `until`. `stillgreen key revoke LANE` ends a lane's UUID from Healthchecks.");
    TRY(load());
    return {};
}

Result<PingKey> PingKey::rotate(Instant until, Instant now) {
    TRY(requireKept());
    std::vector<PingKey> former;
    if (!stampOf(formerPath()).empty())
        former = formerKeysIn(TRY(readInput(formerPath())).text, now);
    former.push_back(TRY(load()));
    std::string lines;
    for (const PingKey& key : former)
        if (until > now)
            lines += fmt::format("{} {}\n", std::min(until, key.until_).time_since_epoch().count(), key.key_);
    // The former keys are written first, so that the current key never stops working early. That file is
    // never empty, since a server would take it for half written and keep its old keys a moment longer.
    TRY(replaceFile(formerPath(), lines.empty() ? "\n" : lines, Readers::OwnerOnly));
    PingKey key(randomHex(24));
    TRY(replaceFile(path(), key.key_ + '\n', Readers::OwnerOnly));
    return key;
}

bool PingKey::matches(std::string_view offered) const {
    return isSameSecret(offered, key_);
}

std::string PingKey::uuidOf(std::string_view lane, int generation) const {
    // The generation goes into the key, since a lane's id can hold any text.
    const std::string hex =
        signatureOf(lane, generation == 0 ? key_ : fmt::format("{}\n{}", key_, generation));
    // The UUID is formatted as version 4, since some clients accept no other.
    return fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 3),
                       hex.substr(15, 3), hex.substr(18, 12));
}

std::string pingUrl(std::string_view server, std::string_view uuid) {
    if (server.empty())
        return fmt::format("http://{}/ping/{}", defaultListenAddress, uuid);
    return fmt::format("{}/ping/{}", server.substr(0, server.find_last_not_of('/') + 1), uuid);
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
