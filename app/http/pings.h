#pragma once

#include "app/http/current_lanes.h"
#include "app/http/exchange.h"
#include "app/http/keyring.h"
#include "app/http/uuid_index.h"
#include "core/ledger/group_writer.h"
#include "core/ledger/listening.h"

namespace stillgreen::web {

/// Healthchecks' ping protocol, and the run events of `stillgreen run --to`. Any thread may use it.
class Pings {
public:
    Pings(const Ledger& ledger, const Keyring& keyring, Listening& listening)
        : ledger_(ledger), keyring_(keyring), listening_(listening), writer_(ledger), current_(ledger),
          uuids_(ledger, keyring) {}

    /// Whether the path begins with /ping, or with a UUID or a key as on Healthchecks' hosted service.
    [[nodiscard]] bool isPing(const Request& head) const;
    /// Whether the request posts run events. Web pages may send pings, but not these.
    [[nodiscard]] bool isEvents(const Request& head) const;
    [[nodiscard]] Admission admit(const Request& head) const;
    /// The keywords to search a ping's body for. Empty if the ping will be refused. It may block on the
    /// ledger.
    [[nodiscard]] std::optional<std::vector<std::string>> keywordsFor(const Request& head);
    /// Stores the ping. It replies 200 or 201 only once the event is durable.
    [[nodiscard]] Reply answer(const Request& request);

private:
    /// The lane and the action that a ping's URL names.
    struct Target {
        std::optional<Reply> refusal;
        std::string lane;
        std::string action;
        bool isNew = false; ///< The ping creates the lane.
    };

    Result<Target> targetOf(const Request& head);
    Result<Reply> takeEvents(const Request& request);
    Result<Reply> takePing(const Request& request);
    Result<bool> hasLane(const std::string& lane);

    Ledger ledger_;
    const Keyring& keyring_;
    Listening& listening_;
    GroupWriter writer_;
    CurrentLanes current_;
    UuidIndex uuids_;

    /// A cache of the lane ids that exist. An id is never removed, so only a miss has to ask the ledger.
    std::mutex remembering_;
    std::set<std::string> lanes_;
};

} // namespace stillgreen::web
