#pragma once

#include "core/base/result.h"
#include "core/time/instant.h"

namespace stillgreen {

/// Where `serve` listens unless it is told otherwise.
inline constexpr std::string_view defaultListenAddress = "127.0.0.1:8377";

/// The secret with which a job reports, and can do nothing else.
class PingKey {
public:
    /// Loads the key from `$STILLGREEN_PING_KEY`, or else from the configuration folder.
    [[nodiscard]] static Result<PingKey> load();
    /// Like `load`, but creates a missing key. Only a server may call this, since it would refuse anybody
    /// else's key.
    [[nodiscard]] static Result<PingKey> loadOrMake();

    explicit PingKey(std::string text = {}, Instant until = never) : key_(std::move(text)), until_(until) {}

    /// The value of `$STILLGREEN_PING_KEY`, or empty. While it is set, the key files are ignored.
    [[nodiscard]] static std::string fromEnvironment();
    /// Parses the file at `formerPath`, and returns the replaced keys that still work at `now`.
    [[nodiscard]] static std::vector<PingKey> formerKeysIn(std::string_view text, Instant now);
    /// Refuses unless the key is in the configuration folder, where `rotate` can replace it.
    [[nodiscard]] static Result<void> requireKept();
    /// Stores a new key. The current one goes on working until `until`. No earlier key works longer.
    [[nodiscard]] static Result<PingKey> rotate(Instant until, Instant now);
    [[nodiscard]] static std::string path();
    /// The file of former keys. Each line has the expiry, in milliseconds since 1970, a space and the key.
    [[nodiscard]] static std::string formerPath();

    Instant until() const { return until_; }
    const std::string& text() const { return key_; }
    bool matches(std::string_view offered) const;
    /// Derives a UUID that lets a job report for this lane alone, and does not reveal the key.
    /// `Revocations::uuidOf` knows the lane's present generation.
    std::string uuidOf(std::string_view lane, int generation) const;

private:
    std::string key_;
    Instant until_;
};

/// A lane's ping URL. `server` is a URL such as `http://host:8377`, or empty for the default address.
[[nodiscard]] std::string pingUrl(std::string_view server, std::string_view uuid);

/// The hash that a ledger stores in place of a ping UUID.
[[nodiscard]] std::string fingerprintOfUuid(std::string_view uuid);

/// Whether `text` is a hyphenated UUID, in upper or lower case.
[[nodiscard]] bool isUuid(std::string_view text);

} // namespace stillgreen
