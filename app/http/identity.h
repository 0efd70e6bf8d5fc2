#pragma once

#include "app/config/role.h"
#include "core/base/result.h"

#include <optional>
#include <string>
#include <vector>

namespace stillgreen::web {

/// Who sent a request.
struct Identity {
    /// The name of the token or of the proxy's user. Empty for a request that needed no token.
    std::string name;
    /// Empty for the server's own token and for `--no-token`, which may do what `--allow` grants.
    std::optional<Role> role;
    /// If either list has items, only the lanes that match one of these globs or have one of these tags.
    std::vector<std::string> lanes;
    std::vector<std::string> tags;

    bool isNarrow() const { return !lanes.empty() || !tags.empty(); }
};

/// Why a request has no identity.
struct Denial {
    unsigned status = 401; ///< 401 if it has no valid credential, and 403 if its user has no role.
    Problem problem;
};

using Authentication = tl::expected<Identity, Denial>;

} // namespace stillgreen::web
