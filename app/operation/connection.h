#pragma once

#include "core/base/deadline.h"
#include "core/base/result.h"
#include "core/net/http_client.h"

namespace stillgreen {

/// How a client reaches a `stillgreen serve`, and with which token. Any thread may use it.
class ServerConnection {
public:
    struct Settings {
        std::string url;
        std::string caFile;      ///< A CA bundle for verifying the server, or empty for the system's.
        bool isInsecure = false; ///< The token may leave this machine without TLS.
        /// If empty: `$STILLGREEN_TOKEN`, else the one that `login` saved for this origin, else the one that
        /// the user's own server made.
        std::string token;
    };

    /// Finds the token, and asks nothing yet. Whatever is wrong shows at the first `post`.
    explicit ServerConnection(Settings settings);

    const std::string& url() const { return settings_.url; }
    const std::string& token() const { return settings_.token; }

    /// The body of the server's answer. Its refusal, or any other answer than its own, is a problem. No
    /// redirect is followed, so the token goes to no other origin.
    [[nodiscard]] Result<std::string> post(std::string_view path, std::string body, Deadline deadline) const;

    /// The two halves of `post`, for a caller that needs the response's status.
    [[nodiscard]] Result<http::Response> send(std::string_view path, std::string body,
                                              Deadline deadline) const;
    [[nodiscard]] Result<std::string> bodyOf(http::Response response) const;

private:
    Result<void> findToken();

    Settings settings_;
    std::string origin_;
    std::string connectTo_; ///< If not empty, the only address that may be given the token.
    Result<void> usable_;
};

/// Refuses a URL that cannot name a server, such as one that holds a password.
[[nodiscard]] Result<void> requireServerUrl(const std::string& url);

} // namespace stillgreen
