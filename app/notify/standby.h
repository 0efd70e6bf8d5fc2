#pragma once

#include "app/notify/settings.h"
#include "core/ledger/leases.h"

/// Finds out which processes are ready to send to a channel. Each long-running sender shows that it is by
/// holding a standby lease of its own.
namespace stillgreen::notify {

/// A new, unique name of a standby lease for each channel.
[[nodiscard]] std::set<std::string> standbyLeasesFor(const Settings& settings);

/// The channels for which fewer than two processes are ready. If the ledger cannot say, that is all of them.
[[nodiscard]] std::vector<std::string> channelsWithoutStandby(const Ledger& ledger, const Settings& settings);

} // namespace stillgreen::notify
