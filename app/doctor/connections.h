#pragma once

#include "app/present/page.h"
#include "app/present/times.h"
#include "core/ledger/ledger.h"

#include <nlohmann/json.hpp>

namespace stillgreen {

/// A channel or a source of config.yaml, and how the ledger says that it is doing.
struct ConfiguredConnection {
    enum class Sort { Channel, Source };

    Sort sort = Sort::Channel;
    std::string name;
    std::string kind;
    Json entry; ///< Its keys as they were written. It may hold secrets.
    Piece state;
    std::string detail;
};

constexpr auto namesOf(ConfiguredConnection::Sort /*tag*/) {
    return nameList("channel", "source");
}

/// The channels and then the sources. One whose entry is at fault is listed too, so that it can be mended.
[[nodiscard]] Result<std::vector<ConfiguredConnection>> configuredConnections(const Ledger& ledger,
                                                                              const Times& times);

/// A channel's latest messages or a source's latest polls, newest first.
[[nodiscard]] Result<Page> logOf(const ConfiguredConnection& connection, const Ledger& ledger,
                                 const Times& times);

} // namespace stillgreen
