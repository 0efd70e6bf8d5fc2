#pragma once

#include "app/notify/settings.h"

/// The reports that config.yaml schedules. Whether one is owed follows from what the channel's log holds, so
/// it is sent once, and late if no sender was running.
namespace stillgreen::notify {

struct OwedReport {
    const ScheduledReport* report = nullptr; ///< Null if the channel has no report to come.
    /// The period ends at a due time. If several due times were missed, it covers them all.
    Span period{never, never};

    bool isDueBy(Instant instant) const { return period.to <= instant; }
};

/// The report that `channel` is owed, or else the next one that will fall due. A channel that has never been
/// written to is owed none.
[[nodiscard]] OwedReport nextReportFor(const std::string& channel, const Settings& settings,
                                       const ChannelLog& log, Instant now);

/// Writes the message. If the figures cannot be had, the message says why, so that it holds up no alert.
[[nodiscard]] Message composeReport(const OwedReport& owed, const Ledger& ledger, const std::string& channel,
                                    Instant now);

} // namespace stillgreen::notify
