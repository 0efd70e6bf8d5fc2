#pragma once

#include "app/present/status.h"
#include "app/workspace/exporting.h"

/// Generated histories of recurring lanes, for use inside a property.
namespace stillgreen {

/// Within the twelve hours that generated events lie in, on a grid so that instants often coincide.
Instant anyMoment();

/// Up to three lanes with every kind of event: changed schedules, pauses, windows, hosts, inputs,
/// overlapping, hung and repeated runs, reports with and without ids, and dashboards.
std::vector<Event> anyEvents();
/// `events`, in which some lanes now have a recurrence, and holidays from a list that changes.
std::vector<Event> withAnyCalendars(std::vector<Event> events);

/// The same lanes, fed by a source whose polls sometimes fail, look at a lane, or cannot read one.
std::vector<Event> anyPolledEvents();

inline constexpr int longHistoryDays = 30;

/// Two nightly lanes over a month, long enough to show a rhythm or to keep skipping.
std::vector<Event> anyLongEvents();

std::string linesOf(const std::vector<Event>& events);

/// All that `status --json` says, but for the name of the source.
std::string statusText(const Workspace& workspace, Instant asOf);

} // namespace stillgreen
