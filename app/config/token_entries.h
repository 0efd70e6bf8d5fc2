#pragma once

#include "app/config/access.h"

/// Adding, listing and removing the `tokens` of config.yaml. A change keeps the rest of the file byte for
/// byte, and a running server takes it up by itself. None of these reads a secret.
namespace stillgreen {

struct TokenEntry {
    std::string name;
    Rights rights;
    Instant until = never;
};

/// Makes a random token, and stores its SHA-256 with `entry`. Returns the token, which is kept nowhere.
[[nodiscard]] Result<std::string> addToken(const TokenEntry& entry);

/// The entries in the file's order, expired ones too.
[[nodiscard]] Result<std::vector<TokenEntry>> listTokens();

/// Removes the entry called `name`. It is a problem if there is none.
[[nodiscard]] Result<void> revokeToken(const std::string& name);

} // namespace stillgreen
