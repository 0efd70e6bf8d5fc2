#pragma once

#include "app/operation/client.h"

namespace stillgreen {

/// The evidence that a server answers from, followed between requests.
/// Any thread may use it.
class Backend {
public:
    struct Settings {
        Ledger ledger; ///< It takes every write, and every question that `files` cannot answer.
        std::optional<Origin> files;
        ReadOptions reading;
        std::optional<Instant> asOf; ///< For requests that name no instant.
        std::set<Grant> grants;
        /// Real paths that callers may observe, beside those of config.yaml.
        std::vector<std::string> roots;
        /// If `ledger` is a server's, the client that runs the requests which `files` cannot answer.
        const Client* server = nullptr;
        Caller serversCaller; ///< Who that server takes the client for. By default, one who may do anything.
    };

    explicit Backend(Settings settings);

    const Settings& settings() const { return settings_; }
    const Ledger& ledger() const { return settings_.ledger; }

    /// A caller who may do what the server was started to allow. `via` is `mcp` or `rest`.
    Caller callerVia(std::string via) const {
        return {{}, std::move(via), settings_.grants, settings_.roots};
    }
    /// Whether the operation is a tool that was granted, and that any server would run.
    bool offersTool(const Operation& operation) const;

    /// The ledger, and its live view, as they are for callers who are limited to one set of lanes.
    struct View {
        explicit View(Ledger seen, const ReadOptions& reading)
            : ledger(std::move(seen)), follower(ledger, {}, reading) {}

        Ledger ledger;
        Follower follower;
    };

    /// What the caller may see of the ledger. Nothing may be read for a caller but through this.
    [[nodiscard]] Result<View*> viewFor(const Caller& caller);
    /// Runs the caller's request, if they may make it, on what they may see.
    [[nodiscard]] Result<Reply> run(const Caller& caller, const Request& request);
    /// The options of a request that has just come in, before it has set any.
    Options defaultOptions() const;

    /// The files if they hold what an endpoint reads, and otherwise the ledger.
    [[nodiscard]] Result<Follower*> followerFor(Endpoint::Access access);

private:
    Settings settings_;
    View whole_;
    std::mutex narrowing_;
    std::map<LaneScope, View> narrowViews_;
    std::optional<Follower> files_;
};

/// Runs a request through a server's client, for a caller on this machine who keeps to the decisions of
/// `scope`. Any source is read here, within that caller's roots.
[[nodiscard]] Result<Reply> runThrough(const Client& server, Request request, const Caller& caller,
                                       const std::string& scope);

/// The arguments that say what a server's callers may do.
struct GrantFlags {
    std::vector<std::string> kinds; ///< Each has names of grants, with commas between them.
    bool allowsAll = false;
    std::vector<std::string> roots;

    [[nodiscard]] Result<Backend::Settings> settingsFor(Ledger ledger, ReadOptions reading) const;
};

[[nodiscard]] Parameters withGrantFlags(const Accessor<GrantFlags>& flags, Parameters parameters);

} // namespace stillgreen
