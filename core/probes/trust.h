#pragma once

#include "core/decisions/entries.h"

namespace stillgreen::probes {

/// Signs observations with the user's key. An observation is probed only if it has this key's signature, so
/// that a ledger from anywhere else cannot make us read a file, send a request or start a program.
class Signer {
public:
    /// Uses the key in the configuration folder, which is created when something is first signed.
    Signer() = default;
    /// Uses a random key that lasts only as long as this process, for a ledger in memory.
    [[nodiscard]] static Signer ephemeral();

    [[nodiscard]] static std::string keyFile();

    /// The HMAC of `text`. Approvals are bound with it too, because a plain hash would let a reader test
    /// guesses at what was signed.
    [[nodiscard]] Result<std::string> sign(std::string_view text) const;

    /// Returns `observation` with this key's signature added, unless it has that already.
    [[nodiscard]] Result<Observation> endorsed(Observation observation) const;
    bool trusts(const Observation& observation) const;

private:
    std::string key_;
};

/// The part of an observation that its id is computed from: the definition, the time and the fingerprint.
[[nodiscard]] std::string signedTextOf(const Observation& observation);

} // namespace stillgreen::probes
