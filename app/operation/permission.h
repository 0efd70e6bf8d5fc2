#pragma once

#include "app/config/role.h"

#include <optional>
#include <set>

namespace stillgreen {

/// A kind of write that `--allow` can grant to a server's own token, or to an agent over MCP.
enum class Grant { Lanes, Facts, Decisions, Observations, Runs, Acks };

constexpr auto namesOf(Grant /*tag*/) {
    return nameList("lanes", "facts", "decisions", "observations", "runs", "acks");
}

/// What a request needs of a server's caller. By default no such caller may make it.
struct Permission {
    std::optional<Role> role;              ///< The least role, for a caller who has one.
    std::optional<std::set<Grant>> grants; ///< All the grants that are needed, for any other caller.
};

} // namespace stillgreen
