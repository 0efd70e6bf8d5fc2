#pragma once

#include "app/operation/client.h"

namespace stillgreen {

/// Runs requests on a `stillgreen serve`, in one round trip each. Its token is `$STILLGREEN_TOKEN`, or the
/// one that the user's own server made. Anything but the server's own answer is a problem, and never green.
class ServerClient final : public Client {
public:
    /// `caFile` is a CA bundle for verifying the server, or empty for the system's.
    ServerClient(std::string url, std::string caFile) : url_(std::move(url)), caFile_(std::move(caFile)) {}

    Result<Reply> run(const Request& request) const override;

private:
    std::string url_;
    std::string caFile_;
};

} // namespace stillgreen
