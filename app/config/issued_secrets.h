#pragma once

#include "app/config/revocations.h"

/// How a ping UUID or a message's link that one machine issued comes to work on every server of the ledger.
///
/// Each machine derives such secrets from keys of its own, and stores their hashes as `IssuedSecret` events.
/// A server checks its own machine's secrets by its keys, and other machines' by those hashes.
namespace stillgreen {

/// This machine's name as an issuer: the id in `server.id`, which is created on first use, and the host name.
[[nodiscard]] std::string ownIssuer();

/// Whether another machine issued `pass` as a link to `lane`, and it has not expired.
[[nodiscard]] Result<bool> isSharedLink(const Ledger& ledger, std::string_view pass, const std::string& lane,
                                        Instant now);

/// The last event of each shared UUID, expired ones too, without those that `key revoke` has ended.
[[nodiscard]] Result<std::vector<IssuedSecret>> sharedUuidsIn(const Ledger& ledger,
                                                              const Revocations& revocations);

/// Stores the hashes of the UUIDs that `key` gives these lanes. Call it before showing them. It stores
/// nothing for `$STILLGREEN_PING_KEY`, so that changing that variable always ends its UUIDs.
[[nodiscard]] Result<void> shareUuids(const Ledger& ledger, const PingKey& key,
                                      std::vector<std::string> lanes);

/// Ends every shared UUID by `until`, whoever issued it. A running server that still has the key restores its
/// own with `updateSharedUuids`, so this lasts only for keys that are replaced or lost.
[[nodiscard]] Result<void> endSharedUuids(const Ledger& ledger, Instant until);

/// Makes each shared UUID that one of a server's `keys` gives last as long as that key. If `mayShorten`, it
/// also ends the UUIDs issued here whose key is gone.
[[nodiscard]] Result<void> updateSharedUuids(const Ledger& ledger, std::span<const PingKey> keys,
                                             bool mayShorten);

} // namespace stillgreen
