#pragma once

#include "core/probes/probe.h"

namespace stillgreen::probes {

/// The part of a probe's result that is stored and compared, as the definition's strategy selects it.
struct Digest {
    /// With the exact strategy, the SHA-256 of a plain file or a response's body.
    std::string fingerprint;
    std::string summary; ///< For people. It quotes only selected values, with secrets redacted.
    std::string lacks;   ///< What is missing: the source, or a selected part of it. Otherwise empty.
    std::string twin;    ///< An equivalent fingerprint, from the weak or strong form of an ETag.
};

/// Computes the digest. Throws a Refusal if the definition has a JSON pointer and the source is not JSON.
[[nodiscard]] Digest digestOf(const ProbeResult& probed, const ProbeDefinition& definition);

} // namespace stillgreen::probes
