#pragma once

#include "core/base/deadline.h"
#include "core/base/result.h"
#include "core/time/instant.h"

#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace stillgreen::mail {

struct Server {
    std::string url; ///< `smtp://host:587` or `smtps://host:465`.
    std::string user;
    std::string password;
    bool requiresTls = true; ///< If false, the connection is not upgraded with STARTTLS.
    std::string authorities;
};

/// The result of sending a mail to one recipient.
struct Receipt {
    std::string recipient;
    bool accepted = false;
    int status = 0;    ///< The SMTP reply code, or 0 if the server gave none.
    std::string cause; ///< Why the mail was not accepted.
    /// True if the server will never accept this mail for this recipient. A wrong password or a full mailbox
    /// can be fixed, so neither is final.
    bool isFinal = false;
};

/// A mail. Its addresses have no display name, as in `ops@example.com`, and its message ids have
/// no angle brackets.
struct Letter {
    std::string from;
    std::vector<std::string> to;
    std::string subject; ///< May hold any Unicode text.
    /// Returns the body. It is called once the server has said which recipients it rejects.
    std::function<std::string(std::span<const Receipt> turnedDown)> body;
    Instant date;
    std::string id;
    std::vector<std::string> repliesTo;
    std::string html; ///< If it is not empty, it goes beside the plain body as an alternative.
};

/// Whether `text` is a mail address that can go into a header and an SMTP envelope without quoting.
[[nodiscard]] bool isAddress(std::string_view text);

/// Sends the mail to `recipients`, which may be a subset of `letter.to`, and returns a receipt for each, in
/// the same order. A rejected recipient does not keep the mail from the others.
[[nodiscard]] std::vector<Receipt> send(const Server& server, const Letter& letter,
                                        const std::vector<std::string>& recipients, Deadline deadline,
                                        const std::stop_token& stop);

} // namespace stillgreen::mail
