#pragma once

#include "core/net/mcp_client.h"
#include "core/probes/probe.h"

namespace stillgreen::probes {

/// What the user has put under `probes` in config.yaml. It is the only place from which a probe takes a
/// program to start or a credential to send. docs/probes.md gives the format.
struct ProbeSettings {
    /// Reads a secret, or throws a Refusal. It is called only by a probe that needs that secret, so a missing
    /// one stops no other probe.
    using Secret = std::function<std::string()>;

    struct Database {
        Secret connection;
        std::map<std::string, std::string> queries;
    };
    struct Call {
        std::string resource;
        std::string tool;
        std::string arguments; ///< A JSON object, or empty.
    };
    struct Server {
        std::vector<std::string> command;
        std::map<std::string, Secret> environment;
        std::string folder;
        std::map<std::string, Call> calls;
    };
    struct Origin {
        std::map<std::string, Secret> headers;
        std::string authorities; ///< The path of a CA bundle, or empty.
    };

    std::map<std::string, Database> databases;
    std::map<std::string, Server> servers;
    std::map<std::string, Origin> origins;
    std::map<std::string, Secret> urls;
    /// The real paths of the folders that MCP and HTTP callers may read.
    std::vector<std::string> callerRoots;
    std::vector<std::string> callerOrigins;
};

/// Returns the allowed root that contains the real path `path`, for a definition from an MCP or HTTP caller.
/// Throws a Refusal if there is none.
std::string callerRootOf(const std::string& path, const ProbeDefinition& definition,
                         const ProbeSettings& settings);

[[noreturn]] void refuseUnnamed(std::string_view what, const std::string& name,
                                std::span<const std::string_view> known);
[[noreturn]] void refuseCaller(std::string_view what);

template <class Value>
const Value& named(std::string_view what, const std::string& name, const std::map<std::string, Value>& all) {
    if (const auto found = all.find(name); found != all.end())
        return found->second;
    std::vector<std::string_view> known;
    for (const auto& each : all)
        known.emplace_back(each.first);
    refuseUnnamed(what, name, known);
}

} // namespace stillgreen::probes
