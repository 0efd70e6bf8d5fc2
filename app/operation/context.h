#pragma once

#include "app/operation/permission.h"
#include "app/operation/request.h"
#include "app/present/times.h"
#include "app/workspace/follower.h"

#include <stop_token>

namespace stillgreen {

class Client;

/// Who is asking, and what they may do. By default it is this machine's user, who may do anything.
struct Caller {
    std::string name; ///< It is stored with each of their changes. Empty if it is not known.
    std::string via;  ///< `mcp` or `rest`, which is stored with a run that an agent reports. Otherwise empty.
    std::optional<std::set<Grant>> grants; ///< If set, the caller may make only these kinds of write.
    /// If set, the caller may probe only these folders, and what config.yaml allows a server's callers.
    std::optional<std::vector<std::string>> roots;
    std::optional<Role> role; ///< If set, it decides what the caller may do, and `grants` does not.
    LaneScope lanes;          ///< If it names any lanes or tags, the caller sees and changes only those.
    /// Whether other users of the machine can read the arguments, as they can a command line.
    bool hasVisibleArguments = false;
    /// Shows the page and asks the question. Empty if there is nobody to ask.
    std::function<bool(const Page&, std::string_view question)> confirm;
    /// Is triggered when the caller cancels the request. Probes then stop, and their findings are not stored.
    std::stop_token cancelled;

    bool isNarrow() const { return !lanes.lanes.empty() || !lanes.tags.empty(); }
    /// Whether the caller has a role, and it is a lower one than `least`.
    bool isBelow(Role least) const { return role && *role < least; }
};

/// All that an operation is given beside its arguments: who asks, the clock, and the evidence.
struct Context {
    Caller caller;
    Options options;
    Ledger ledger;
    Follower* follower = nullptr; ///< A server's live view of what the operation reads. Otherwise null.
    const Client* server =
        nullptr; ///< If `ledger` is a server's, the client for that server. Otherwise null.

    Instant now() const { return options.now(); }
    Zone zone() const { return options.zone(); }
    const ReadOptions& reading() const { return options.reading; }

    /// When something that is being recorded happened: `at`, else the instant asked about, else now.
    Instant happenedAt(std::optional<Instant> at) const { return at.value_or(options.asOf.value_or(now())); }
    /// The instant at which `workspace` is to be judged, and the zone to speak in.
    Times timesFor(const Workspace& workspace) const {
        return {workspace.instant(options.asOf, now()), zone()};
    }

    /// What a server follows; else `files`; else the ledger. If `lanes` names a single lane, that becomes the
    /// name of a single table that has no column for one.
    [[nodiscard]] Result<Workspace> workspace(const std::vector<std::string>& files = {},
                                              const std::vector<std::string>& lanes = {}) const;
    /// The same for one file, whose name may be empty.
    [[nodiscard]] Result<Workspace> workspaceAt(const std::string& file,
                                                const std::vector<std::string>& lanes = {}) const;

    /// The ledger inside `scope`, if that is not empty. A caller cannot leave the scope of its server.
    [[nodiscard]] Result<Ledger> ledgerIn(const std::string& scope) const;

    /// Gives `work` a server's indexer, or one for this request alone. `work` may be run twice, so it must
    /// have no effect but its result.
    template <class Work>
    [[nodiscard]] auto withIndexer(const Work& work) const -> std::invoke_result_t<Work, Indexer&> {
        return follower != nullptr ? work(follower->indexer()) : Indexer::once(readingForJudgement(), work);
    }

private:
    ReadOptions readingForJudgement() const;
};

} // namespace stillgreen
