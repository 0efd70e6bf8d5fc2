#pragma once

#include "app/decisions/operations.h"

/// Checks and observations against a server. Sources are read on the caller's machine, with the caller's key
/// and configuration. What was found is sent with an operation that is private to clients and servers. The
/// server then judges all that its ledger can answer, stores the result, and words the reply.
namespace stillgreen {

/// The operations that store a caller's observations and signatures.
[[nodiscard]] Operations servedObservationOperations();

/// Whether each of `references` is a lane or a fact, so that a server needs no finding to check them.
[[nodiscard]] bool needNoFindings(std::span<const std::string> references);

/// Reads the sources that `references` rest on, or if there are none, those of every decision.
[[nodiscard]] Result<CallerFindings> findingsHere(std::span<const std::string> references,
                                                  const CheckFlags& flags, const Context& context);

/// Makes the private form of an operation, called `id`. It takes the caller's findings, and reads no source
/// even if it is given none.
[[nodiscard]] Operation takingFindings(Operation operation, std::string_view id, Role role,
                                       const Accessor<CheckFlags>& flags);

/// Takes observations that a caller has just made. It refuses one whose id is not that of its content.
[[nodiscard]] Parameter observationsParameter(const Accessor<std::vector<Observation>>& observations);

/// These are `storeObserved` and `storeTrust`, done by the context's server if it has one.
[[nodiscard]] Result<void> keepObservation(const Observation& observation, const std::string& runId,
                                           const Context& context);
[[nodiscard]] Result<void> keepTrust(const Observation& endorsed, const Context& context);

/// The reply of a private operation that has nothing to say.
[[nodiscard]] Reply emptyReply();

} // namespace stillgreen
