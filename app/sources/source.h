#pragma once

#include "app/sources/fetch.h"
#include "core/base/text_stream.h"
#include "core/reconcile/lane.h"
#include "snapshots/read_options.h"

namespace stillgreen::sources {

/// A source is an external system, such as a scheduler or a dashboard, that Stillgreen polls. Its SourceKind
/// only fetches the system's answers (fetch.h and kinds/). The importers decode them, and polling.h decides
/// when to poll and what to store.
///
/// A Fetcher queries one system, and adds the raw answers to the Fetch.
using Fetcher = std::function<void(Fetch&)>;

/// One kind of source, such as `github`. Scheduling, change detection and failures are handled for it.
struct SourceKind {
    std::string_view name;
    std::string_view keys; ///< The kind's own configuration keys, separated by spaces.
    Fetcher (*configure)(ConfigEntry&) = nullptr;
};

/// The `configure` function of a kind whose fetcher is a class that is constructed from the entry.
template <class Class>
Fetcher makeFetcher(ConfigEntry& settings) {
    return Class(settings);
}

// Each kind is defined in its own file of kinds/. These two look at what a job made, and not at a scheduler.
extern const SourceKind fileKind, sqlKind;

// These ask a system that runs or watches jobs.
extern const SourceKind airflowKind, borgKind, commandKind, dbtKind, gitHubKind, gitLabKind, httpKind,
    kubernetesKind, pgCronKind, prefectKind, resticKind, systemdKind, temporalKind, uptimeKumaKind;

[[nodiscard]] std::span<const SourceKind* const> allKinds();
[[nodiscard]] std::vector<std::string_view> kindNames();

/// Reads a key that is either plain text or a reference to a secret. Empty if the key is absent. Plain text
/// is not treated as a secret, so it is not hidden in error messages.
[[nodiscard]] std::string textOrSecret(ConfigEntry& settings, std::string_view key);

/// The format named by the entry's key `as`, or an empty string.
[[nodiscard]] std::string formatNamedIn(const json::Value& entry);

/// An entry under `sources` in config.yaml.
struct Source {
    std::string name;
    SourceKind kind;
    Duration every = std::chrono::minutes(5);
    Duration timeout = std::chrono::minutes(2);
    std::vector<std::string> tags;
    bool retiresVanished = false;
    std::string authorities;
    ReadOptions reading;
    std::string entry; ///< The whole entry as JSON. It may hold secrets.

    /// Decodes an entry. Its secrets are not read until the source is polled, so that a missing one fails
    /// this source alone. Throws a Refusal.
    [[nodiscard]] static Source read(std::string name, const json::Value& entry);
    [[nodiscard]] static Result<Source> from(std::string name, const Json& entry);

    std::string laneId() const { return std::string(sourceLanePrefix) + name; }

    /// Decodes an answer. A kind that takes the key `encoding` refuses invalid bytes. The other kinds read
    /// systems that define their own encoding, where a stray byte in one job's file must not fail the poll.
    [[nodiscard]] TextStream textOf(Input answer) const;

    /// Reads the entry's secrets into `secrets`, and queries the system. Throws a Refusal whose message may
    /// contain them.
    void fetch(Fetch& fetch, std::vector<std::string>& secrets) const;
};

/// Decodes the sources of a parsed config.yaml. Throws a Refusal, also for an unknown top-level key.
[[nodiscard]] std::vector<Source> sourcesIn(const json::Value& root);

} // namespace stillgreen::sources
