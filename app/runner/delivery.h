#pragma once

#include "app/runner/destination.h"

/// Gets a report to its destination: at once, else within a few seconds, else from a background process.
namespace stillgreen {

/// The name under which this machine's runs are reported.
[[nodiscard]] std::string hostName();

/// Sets the report's host name, and delivers it together with the destination's backlog. What does not get
/// through is spooled for a background process. A start is tried for under a second. An end is tried for a
/// few seconds, with a longer first timeout if `startGotThrough`.
Destination::Answer deliver(Run report, const Destination& destination, Briefing::Scope wanted,
                            bool startGotThrough, const Warn& warn);

/// Tries for a few seconds to deliver `backlog`, and starts a background process for what is still waiting.
/// Returns the problem that kept any report from being delivered.
[[nodiscard]] Result<void> flushNow(const Destination& destination, const Backlog& backlog, const Warn& warn);

/// The flag of `stillgreen flush` with which the background process is started.
inline constexpr std::string_view backgroundFlag = "--background";

/// Detaches this process, and tries with back-off until no report is waiting for the destination. If the
/// destination already has a background process, this returns at once. No other thread may be running.
[[nodiscard]] Result<void> flushInBackground(const Destination& destination);

} // namespace stillgreen
