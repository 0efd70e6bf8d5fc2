#pragma once

#include "app/config/ping_key.h"
#include "core/ledger/ledger.h"

#include <map>

namespace stillgreen {

/// A ledger's revocations of ping UUIDs, and the UUID that each lane has as a result.
///
/// `key rotate` ends a UUID from Healthchecks with a revocation that has a `from`. `key revoke` stores one
/// with no `from`, which also moves the lane on to its next generation of UUIDs. The generation depends on no
/// key, so a lane's old UUIDs end under every key of every server, whichever key the command knew.
class Revocations {
public:
    /// Reads the ledger's revocations. A ledger that does not exist yet has none.
    [[nodiscard]] static Result<Revocations> in(const Ledger& ledger);

    void add(const Revocation& revocation);

    /// When the UUID with this fingerprint stops working: `never` if it is not revoked, and `distantPast` if
    /// it was revoked at once, so that a server whose clock is behind refuses it too.
    Instant endOf(const std::string& fingerprint) const;
    /// How often `key revoke` has ended the UUIDs of this id of a lane.
    int generationOf(const std::string& lane) const;
    /// The UUID that `key` gives this id of a lane now.
    std::string uuidOf(const std::string& lane, const PingKey& key) const;

private:
    std::map<std::string, Instant> ends_;    ///< By fingerprint.
    std::map<std::string, int> generations_; ///< By a lane's id, as it was stored.
};

/// The aliases that hold the fingerprint of a UUID from Healthchecks, revoked or not.
[[nodiscard]] Result<std::vector<Alias>> healthchecksUuidsIn(const Ledger& ledger);

} // namespace stillgreen
