#pragma once

#include "core/probes/digest.h"
#include "core/probes/trust.h"

#include <stop_token>

namespace stillgreen::probes {

/// Records observations of sources, and later checks whether the sources still match them.
struct Prober {
    static constexpr std::size_t defaultWorkers = 8;

    Signer signer;
    std::vector<std::string> ownFiles;
    /// Probes that an embedding program adds to the built-in ones. Each call runs on its own thread, which is
    /// abandoned if it overruns its timeout.
    std::map<std::string, Probe> extraProbes;
    SettingsLoader loadSettings = nullptr;
    /// Once it is triggered, no probe is started or waited for, and those that have not answered fail.
    std::stop_token cancelled;

    struct Observed {
        Observation observation;
        std::string bytes; ///< The content that was fingerprinted.
    };

    /// Reads a source for the first time, and returns a signed observation. Fails if the source does not
    /// exist.
    [[nodiscard]] Result<Observed> observe(ProbeDefinition definition, Instant now) const;

    /// The finding for an observation that needs no probe, such as an expired or untrusted one. Empty if the
    /// source has to be read.
    std::optional<Finding> findingUnprobed(const Observation& observation, Instant asOf) const;

    /// Probes the source of each observation, `workers` at a time, and returns the findings in the same
    /// order. It returns by the deadline even if a probe hangs.
    std::vector<Finding> probe(std::span<const Observation* const> observations, Deadline deadline,
                               std::size_t workers) const;
};

/// Makes a finding with the observation's title, and with its summary as the earlier value.
[[nodiscard]] Finding findingAbout(const Observation& observation, FindingReason reason,
                                   std::string detail = {});

/// The finding for an observation whose source somebody else has read, or has failed to read.
[[nodiscard]] Finding findingAfter(const Result<ProbeResult>& probed, const Observation& observation);

/// The built-in probes, by name.
[[nodiscard]] std::map<std::string, Probe> builtInProbes();

} // namespace stillgreen::probes
