#pragma once

#include "core/decisions/entries.h"

namespace stillgreen::probes {

/// The user's key. An observation is probed only if it bears this key's signature, so that a ledger
/// from anywhere else cannot make us read a file, send a request or start a program.
class Signer {
public:
    /// The key in the configuration folder, which is made when something is first signed.
    Signer() = default;
    /// A key that ends with this process, for a ledger that does too.
    [[nodiscard]] static Signer ephemeral();

    [[nodiscard]] static std::string keyFile();

    /// Also for binding an approval: unlike a plain hash, it lets nobody guess at what was signed.
    [[nodiscard]] Result<std::string> sign(std::string_view text) const;

    /// `observation` with our signature among its own.
    [[nodiscard]] Result<Observation> endorsed(Observation observation) const;
    bool trusts(const Observation& observation) const;

private:
    std::string key_;
};

/// All that an observation says, apart from its id and who trusts it.
[[nodiscard]] std::string signedTextOf(const Observation& observation);

} // namespace stillgreen::probes
