#pragma once

#include "core/base/deadline.h"
#include "core/base/result.h"
#include "core/time/instant.h"

#include <stop_token>
#include <string>
#include <vector>

namespace stillgreen::mail {

struct Server {
    std::string url; ///< `smtp://host:587` or `smtps://host:465`.
    std::string user;
    std::string password;
    bool requiresTls = true; ///< If not, none is tried.
    std::string authorities;
};

/// A mail in plain text. Its addresses are bare, as `ops@example.com`, and its ids have no brackets.
struct Letter {
    std::string from;
    std::vector<std::string> to;
    std::string subject; ///< Any text, like the body.
    std::string body;
    Instant date;
    std::string id;
    std::vector<std::string> repliesTo;
};

struct Receipt {
    bool accepted = false;
    int status = 0;    ///< The server's last, or 0.
    std::string cause; ///< If it was not accepted.
};

/// Whether it can stand in a header and an envelope as it is.
[[nodiscard]] bool isAddress(std::string_view text);

/// One recipient that is refused stops it for all.
[[nodiscard]] Receipt send(const Server& server, const Letter& letter, Deadline deadline,
                           std::stop_token stop);

} // namespace stillgreen::mail
