#pragma once

#include "core/time/instant.h"

#include <string>
#include <vector>

/// Decides how libpq is asked to connect. Left to itself, libpq sends a password to whoever answers, so a
/// server on another machine gets `sslmode=verify-full` unless the user has chosen an `sslmode`.
namespace stillgreen::postgres {

/// One call of libpq's connect function.
struct Attempt {
    std::string keywords;          ///< A connection string. It may hold a password.
    bool addsVerification = false; ///< The `sslmode` in `keywords` is our default, and not the user's choice.
};

/// How to choose among several hosts.
struct HostChoice {
    std::string first;         ///< The host to try first, as `Connection::endpoint` names it.
    bool needsPrimary = false; ///< Skips standbys, unless the user has set `target_session_attrs`.
};

/// The attempts to make, in order, until one succeeds. libpq has one `sslmode` for a whole list of hosts, so
/// a list that mixes this machine with others takes several. Throws a Refusal if `settings` cannot be read.
/// May block, since a service file can name an LDAP server.
[[nodiscard]] std::vector<Attempt> attemptsFor(const std::string& settings, Duration timeout,
                                               const HostChoice& choice);

} // namespace stillgreen::postgres
