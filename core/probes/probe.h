#pragma once

#include "core/base/deadline.h"
#include "core/base/result.h"
#include "core/decisions/probe_definition.h"

#include <functional>
#include <map>

namespace stillgreen::probes {

/// A probe reads a source, such as a file, a URL or a query, so that a decision can rest on it. It never
/// writes, it compares content and not modification times, and it throws a Refusal whenever it cannot tell.

struct ProbeSettings;

/// Loads the user's current settings, so that an edit takes effect at once. It throws a Refusal on failure,
/// and any thread may call it. A probe that needs no settings does not call it.
using SettingsLoader = ProbeSettings (*)();

struct Request {
    ProbeDefinition definition;
    Deadline deadline;
    /// The real paths of files that a check itself changes, such as the ledger. Folder listings omit them.
    std::vector<std::string> ownFiles;
    SettingsLoader loadSettings = nullptr;
};

/// What a probe read.
struct ProbeResult {
    std::string bytes;   ///< The content, which `--print` writes and `--select` picks from.
    std::string frame;   ///< Metadata that also counts as a change, such as a status or the execute bit.
    std::string summary; ///< A description for people that quotes no content, such as `3 rows`.
    std::map<std::string, std::string> headers;
    bool gone = false; ///< The source is known not to exist.
};

using Probe = std::function<ProbeResult(const Request&)>;

// The built-in probes. `probeFile` is in tree_walk.cpp, and each of the others has a file of its own.
[[nodiscard]] ProbeResult probeFile(const Request& request);
[[nodiscard]] ProbeResult probeGit(const Request& request);
[[nodiscard]] ProbeResult probeHttp(const Request& request);
[[nodiscard]] ProbeResult probeMcp(const Request& request);
[[nodiscard]] ProbeResult probePostgres(const Request& request);

/// The top of the Git working tree that holds `path`. Throws a Refusal.
[[nodiscard]] std::string workingTreeOf(const std::string& path);

[[noreturn]] inline void giveUp(std::string message, std::string help = {},
                                ProblemCode code = ProblemCode::Probe) {
    throw Refusal({.code = code, .message = std::move(message), .help = std::move(help)});
}

} // namespace stillgreen::probes
