#pragma once

#include "core/probes/probe.h"

namespace stillgreen::probes {

/// What a definition's strategy keeps of what a probe read.
struct Digest {
    std::string fingerprint; ///< Of a plain file or body compared exactly, its SHA-256.
    std::string summary;     ///< It quotes only values that were selected, and no secret among them.
    std::string lacks;       ///< What should have been there and was not: the source, or a part of it.
    std::string twin;        ///< Another fingerprint that means the same, if there is one.
};

/// Throws a Refusal if a pointer has no JSON to look into.
[[nodiscard]] Digest digestOf(const ProbeResult& probed, const ProbeDefinition& definition);

} // namespace stillgreen::probes
