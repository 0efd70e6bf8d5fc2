#pragma once

#include "app/runner/briefing.h"

/// Posts runs to a server: to `/ping/KEY/events` with a ping key, or as the operation ReportRuns with a
/// token.
namespace stillgreen {

/// How a `stillgreen serve` is reached. Its paths are absolute.
struct ServerAddress {
    std::string url;     ///< Such as `http://host:8377/ping/KEY`, or with no path for the usual ping key.
    std::string urlFile; ///< The file that `url` came from, if it did.
    std::string caFile;  ///< A CA bundle to trust in place of the system's.
    /// If set, `url` is the server's own and holds no key. The user's token is looked up at each post.
    bool usesToken = false;
    bool isInsecure = false; ///< The token may be sent without TLS.
    /// The start of a hash of the `$STILLGREEN_TOKEN` that was meant for this server. Empty if none was set.
    std::string tokenHash;

    /// The server that the user has named, with the token that they have now.
    [[nodiscard]] static ServerAddress withToken(std::string url, std::string caFile, bool isInsecure);

    /// Returns the address to post to, whose `url` is the endpoint's full URL. It reads `urlFile` again, so
    /// that waiting reports use a rotated key. It fails if `$STILLGREEN_TOKEN` now holds another token,
    /// since that one may be another server's.
    [[nodiscard]] Result<ServerAddress> resolved() const;

    /// Whether two URLs differ at most in their keys. One proxy may have several servers behind it.
    bool isSameServerAs(const ServerAddress& other) const;

    bool operator==(const ServerAddress&) const = default;
};

/// Reads a server's URL from a file. Fails if the file is empty.
[[nodiscard]] Result<std::string> readUrlFile(const std::string& file);

struct PostResult {
    /// The JSON that came with the server's confirmation, or why the events were not stored.
    Result<std::string> rest;
    /// The server is there and knows the key or the token, but will not take these events. Any other failure
    /// says nothing about the events, and may be temporary.
    bool isRefused = false;
};

/// Stores all of `events` on the server, or none. `server` has to be resolved. A single run that is refused
/// with its output is sent again without it.
[[nodiscard]] PostResult postEvents(const ServerAddress& server, std::span<const Event> events,
                                    Briefing::Scope wanted, Deadline deadline);

} // namespace stillgreen
