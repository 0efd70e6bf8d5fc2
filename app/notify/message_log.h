#pragma once

#include "app/notify/settings.h"
#include "core/ledger/ledger.h"

/// Reads the messages that the ledger has recorded, and the attempts to deliver them.
namespace stillgreen::notify {

/// A message, and each attempt at it.
struct LogEntry {
    Message message;
    std::vector<Delivery> attempts;
};

/// Every message that the ledger has, in order.
[[nodiscard]] Result<void> forEachMessage(const Ledger& ledger, const std::function<void(LogEntry)>& visit);

/// Each channel's log, by the channel's name, built from every message and delivery in the ledger.
[[nodiscard]] Result<std::map<std::string, ChannelLog>> channelLogsIn(const Ledger& ledger);

/// How far back the history is still needed to tell the channels what they have missed: these, and any that
/// the ledger has lately heard of, since another machine may be sending to it.
[[nodiscard]] Result<Instant> untoldSince(const Ledger& ledger, const Settings& settings, Instant now);

/// An incident that closed before this, and was never told, is old news. Evidence may be an hour late.
[[nodiscard]] Instant newsSince(const ChannelLog& log, Instant now);

} // namespace stillgreen::notify
