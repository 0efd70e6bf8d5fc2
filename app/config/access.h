#pragma once

#include "app/config/role.h"
#include "core/json/reader.h"

/// The `keys`, `tokens` and `proxy` sections of config.yaml. docs/servers.md gives their format.
namespace stillgreen {

/// The name under which changes made with a server's own token are recorded. No other token may have it.
inline constexpr std::string_view ownTokenName = "server";

/// What a token or a proxy's user may do, and to which lanes.
struct Rights {
    Role role = Role::Viewer;
    /// If either list has items, only the lanes that match one of these globs or have one of these tags.
    std::vector<std::string> lanes;
    std::vector<std::string> tags;

    /// Reads an entry's `role`, `lanes` and `tags`. Throws a Refusal.
    [[nodiscard]] static Rights read(const json::Value& entry);
};

/// A key, a token, or the proxy's secret.
struct LimitedSecret {
    std::string name;
    std::string title; ///< How messages name the entry, such as `the key "data"`.
    bool isKey = false;
    /// The secret when the configuration was read. Empty if its file was gone or empty, which revokes it.
    std::string secret;
    std::string file;   ///< The secret's file, or empty. A server uses the file's current content.
    std::string sha256; ///< For a token that is configured by its hash alone, that hash.
    Instant until = never;
    Rights rights; ///< A key has lanes or tags, and its role means nothing.

    /// Why `text` cannot be this entry's secret. Empty if it can.
    std::string_view faultOf(std::string_view text) const;
};

/// A reverse proxy that signs people in, and passes their names on in a header.
struct SignInProxy {
    std::string header; ///< The header's name, in lower case.
    LimitedSecret secret;
    std::vector<std::pair<std::string, Rights>> roles; ///< By a glob on the user's name, in lower case.

    /// The rights under the most specific pattern that `user` matches, ignoring case. Null if none does.
    const Rights* rightsOf(std::string_view user) const;
};

struct LimitedAccess {
    std::vector<LimitedSecret> keys; ///< A key can only report runs, for some lanes.
    std::vector<LimitedSecret> tokens;
    std::optional<SignInProxy> proxy;

    /// Reads the three sections from the root of config.yaml. Throws a Refusal that quotes no secret.
    [[nodiscard]] static LimitedAccess read(const json::Value& root);
    /// A line for each entry that had no secret when the configuration was read.
    std::vector<std::string> revoked() const;
};

/// Throws a Refusal unless `entry` is a valid member of `tokens`. It reads no secret.
void validateTokenEntry(std::string_view name, const json::Value& entry);

} // namespace stillgreen
