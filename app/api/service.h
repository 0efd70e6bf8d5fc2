#pragma once

#include "app/records/search.h"
#include "app/workspace/origin.h"

#include <mutex>

namespace stillgreen {

/// The evidence that a server answers from, kept open between requests and read again when it has
/// changed. Any thread may use it. Its functions throw a Refusal.
class Service {
public:
    struct Settings {
        Ledger ledger; ///< It takes every write, and every question that `files` cannot answer.
        std::optional<Origin> files;
        ReadOptions reading;
        std::optional<Instant> asOf; ///< For requests that name no instant.
        bool allowsWrites = false;
    };

    explicit Service(Settings settings) : settings_(std::move(settings)) {}

    const Settings& settings() const { return settings_; }
    const Ledger& ledger() const { return settings_.ledger; }

    Workspace forRecords();
    Workspace forLanes();
    Workspace forDecisions();
    /// Indexed again only if its evidence has changed.
    SearchIndex index();

private:
    Workspace openFiles();

    Settings settings_;
    std::mutex opening_;
    std::optional<std::pair<std::string, Workspace>> opened_; ///< With its revision.
    std::mutex indexing_;
    std::optional<std::pair<std::string, SearchIndex>> indexed_;
};

} // namespace stillgreen
