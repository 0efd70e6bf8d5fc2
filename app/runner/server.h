#pragma once

#include "app/runner/briefing.h"

/// The client's side of `POST /ping/KEY/events`.
namespace stillgreen {

/// How a `stillgreen serve` is reached. Its paths are absolute.
struct ServerAddress {
    std::string url;     ///< Such as `http://host:8377/ping/KEY`, or with no path for the usual ping key.
    std::string urlFile; ///< The file that `url` came from, if it did.
    std::string caFile;  ///< A CA bundle to trust in place of the system's.

    /// Returns the address to post to, whose `url` is the endpoint's full URL. It reads `urlFile` again, so
    /// that waiting reports use a rotated key.
    [[nodiscard]] Result<ServerAddress> resolved() const;

    /// Whether two URLs differ at most in their keys. One proxy may have several servers behind it.
    bool isSameServerAs(const ServerAddress& other) const;

    bool operator==(const ServerAddress&) const = default;
};

/// Reads a server's URL from a file. Fails if the file is empty.
[[nodiscard]] Result<std::string> readUrlFile(const std::string& file);

struct PostResult {
    Result<std::string> rest; ///< The response body after `OK`, or why the events were not stored.
    /// The server is there and knows the key, but will not take these events. Any other failure says nothing
    /// about the events, and may be temporary.
    bool isRefused = false;
};

/// Stores all of `events` on the server, or none. `server` has to be resolved. A single run that is refused
/// with its output is sent again without it.
[[nodiscard]] PostResult postEvents(const ServerAddress& server, std::span<const Event> events,
                                    Briefing::Scope wanted, Deadline deadline);

} // namespace stillgreen
