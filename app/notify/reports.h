#pragma once

#include "app/notify/sender.h"
#include "app/present/report.h"

namespace stillgreen::notify {

[[nodiscard]] Report report(const Sender::Progress& progress, const Times& times);

/// The last `count` messages, oldest first. If `channel` is not empty, they are only those to it.
[[nodiscard]] Result<std::vector<LogEntry>> sendingLog(const Ledger& ledger, std::size_t count,
                                                       std::string_view channel = {});
[[nodiscard]] Report report(const std::vector<LogEntry>& log, const Times& times);

} // namespace stillgreen::notify
