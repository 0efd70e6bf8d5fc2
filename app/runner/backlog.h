#pragma once

#include "app/present/report.h"
#include "app/runner/server.h"

/// The reports that have not reached their ledger or server.
///
/// Each is a file in a spool, with a note beside it. A report is *waiting* if a later try may deliver it. It
/// is *set aside* if it was refused, has no destination or cannot be read, so that a person has to act.
namespace stillgreen {

struct SpoolNote {
    std::string destination; ///< The `Destination::name` of the report's destination. Empty if unknown.
    ServerAddress server;    ///< Each report keeps its own key, since a key may cover only some lanes.
    std::string reason;      ///< Why the report was not delivered.
    bool isSetAside = false;
    bool wasNamed = false; ///< A warning has already said that the report is set aside.
    std::string home;      ///< The `$HOME` of the process that wrote the note.
};

struct SpooledReport {
    std::string file;
    Result<Event> event;
    SpoolNote note;

    bool isSetAside() const { return note.isSetAside || !event; }
    std::string reason() const;
    /// Describes the report, as in `backup: failed at 2026-07-28T02:04:00Z`.
    std::string inWords() const;
};

/// The newest report comes first, so that a lane's present state is the first to be delivered.
using Backlog = std::vector<SpooledReport>;

/// Reads spool files with their notes. Skips the files that have been delivered since they were listed.
[[nodiscard]] Backlog readBacklog(const std::vector<std::string>& files);

/// Reads the undelivered reports for `ledger`, and for every other destination in this user's spools.
[[nodiscard]] Backlog backlogOfUser(const Ledger& ledger);

/// Writes the note beside a spool file, readable only by its owner. A failure is ignored, since the next run
/// still delivers the report.
void writeNote(const std::string& spoolFile, SpoolNote note);

/// Lists the reports, as `waiting` and `setAside` in JSON.
[[nodiscard]] Report report(const Backlog& backlog);

} // namespace stillgreen
