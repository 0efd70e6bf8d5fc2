#pragma once

#include "app/sources/fetch.h"
#include "core/base/text_stream.h"
#include "snapshots/read_options.h"

namespace stillgreen::sources {

/// Asks a system, and adds its answers to the fetch. Reading them is their importers' work.
using Fetcher = std::function<void(Fetch&)>;

/// When to ask, what is new, and what a failure means are not a kind's concern.
struct SourceKind {
    std::string_view name;
    std::string_view keys; ///< Those of its entry beside the common ones, with spaces between them.
    Fetcher (*configure)(ConfigEntry&) = nullptr;
};

/// The `configure` function of a kind whose fetcher is a class that is constructed from the entry.
template <class Class>
Fetcher makeFetcher(ConfigEntry& settings) {
    return Class(settings);
}

// Each is defined in its own file of kinds/.
extern const SourceKind airflowKind, borgKind, commandKind, dbtKind, gitHubKind, gitLabKind, httpKind,
    kubernetesKind, pgCronKind, resticKind, systemdKind;

[[nodiscard]] std::span<const SourceKind* const> allKinds();
[[nodiscard]] std::vector<std::string_view> kindNames();

/// Empty if it is absent. Written out, it is no secret, and stays in a program's errors.
[[nodiscard]] std::string textOrSecret(ConfigEntry& settings, std::string_view key);

/// The entry's key `as`, or empty.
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
    std::string entry; ///< As JSON. It may hold secrets.

    /// Its secrets are not read until it is polled, so that a missing one fails this source alone. Throws a
    /// Refusal.
    [[nodiscard]] static Source read(std::string name, const json::Value& entry);
    [[nodiscard]] static Result<Source> from(std::string name, const Json& entry);

    std::string laneId() const { return "source/" + name; }

    /// Decodes an answer. A kind that takes the key `encoding` refuses invalid bytes. The other kinds read
    /// systems that define their own encoding, where a stray byte in one job's file must not fail the poll.
    [[nodiscard]] TextStream textOf(Input answer) const;

    /// Reads the secrets into `secrets`, and asks. Throws a Refusal that may quote them.
    void fetch(Fetch& fetch, std::vector<std::string>& secrets) const;
};

/// The sources of a parsed config.yaml. Throws a Refusal, also for an unknown top-level key.
[[nodiscard]] std::vector<Source> sourcesIn(const json::Value& root);

} // namespace stillgreen::sources
