#pragma once

#include "core/base/limits.h"
#include "core/base/names.h"
#include "core/time/instant.h"

#include <cstdint>

namespace stillgreen {

/// What of a source is compared. Any may also have a greatest age.
enum class Strategy { Exact, Fingerprint, Version, Ttl, Attestation, Unverifiable };

constexpr auto namesOf(Strategy /*tag*/) {
    return nameList("exact", "fingerprint", "version", "ttl", "attestation", "unverifiable");
}

/// How to read a source again. It holds names from the user's configuration, and never a secret.
struct ProbeDefinition {
    std::string probe;  ///< `file`, `git`, `http`, `postgres`, `mcp`, or one that a program registered.
    std::string target; ///< An absolute path, a URL, or a name in sources.json.

    std::string root; ///< Links are followed only inside it. Of `git`, the working tree.
    std::vector<std::string> ignore;
    bool absent = false; ///< Of `file`: it holds while nothing is at the path.
    std::string ref;     ///< Of `git`: a branch or a tag, to be read in place of the working tree.

    std::string named; ///< A query or a call in sources.json.
    std::string query;
    std::vector<std::string> parameters;
    bool ordered = false;

    std::string resource;
    std::string tool;
    std::string arguments; ///< A JSON object.

    Strategy strategy = Strategy::Exact;
    std::vector<std::string> select; ///< JSON pointers.
    std::string version;             ///< A JSON pointer, or a header.
    std::optional<Duration> maxAge;
    std::string by;
    Instant until = never;

    Duration timeout = std::chrono::seconds(5);
    std::int64_t maxFileBytes = 16 * limits::mebibyte; ///< Also of an answer from a server.
    std::int64_t maxBytes = 64 * limits::mebibyte;
    std::int64_t maxEntries = 10'000;

    /// A caller over MCP or HTTP asked for it, so it may read only what such callers may.
    bool restricted = false;
    std::vector<std::string> grantedRoots; ///< Real paths that its server's `--root` adds to those.

    bool isProbed() const { return strategy != Strategy::Attestation && strategy != Strategy::Unverifiable; }
};

} // namespace stillgreen
