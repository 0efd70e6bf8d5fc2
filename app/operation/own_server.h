#pragma once

#include "core/base/result.h"

#include <optional>

/// The token that `serve` makes when none is configured, and how its user's commands find it.
///
/// Whoever listens on a loopback port could be another user, or a tunnel to another host. So a server that
/// takes this token notes its socket in the user's state folder, and a command sends the token only to a
/// socket that is noted there and that the kernel lists as the user's own.
namespace stillgreen::own_server {

/// The token's path, `$XDG_CONFIG_HOME/stillgreen/server.token`. The file may not exist.
[[nodiscard]] std::string tokenFile();

/// Creates the token's file, readable only by its owner, unless it exists.
[[nodiscard]] Result<void> makeToken();

/// Notes that `socket`, which listens at `authority`, takes the token. The note lapses with the socket.
[[nodiscard]] Result<void> announce(const std::string& authority, int socket);

struct Access {
    std::string token;
    /// Where the request has to go, as `127.0.0.1:8377`. A name such as `localhost` has other addresses too,
    /// and somebody else may listen there.
    std::string authority;
};

/// The token and the address to use for `url`. Empty unless it leads to this user's running server, and that
/// accepts the token.
[[nodiscard]] std::optional<Access> accessTo(const std::string& url);

} // namespace stillgreen::own_server
