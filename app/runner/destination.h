#pragma once

#include "app/runner/backlog.h"

namespace stillgreen {

/// Receives a line of warning for the job's owner.
using Warn = std::function<void(std::string_view)>;

/// What a command line, or Python's `monitor`, says about the destination. A flag that was given with no
/// value holds an empty string.
struct DestinationFlags {
    std::optional<std::string> to;
    std::optional<std::string> toFile;
    std::optional<std::string> db;
    std::optional<std::string> server;
    std::string caFile;
    bool isInsecure = false;
};

/// Where runs are reported: a ledger, a server, or a place that is not known because of a mistake. Making one
/// never fails. Whatever is wrong with it shows on delivery, so that the job still runs.
class Destination {
public:
    struct Answer {
        /// Hints for the job's owner, or why the report was not stored.
        Result<std::vector<std::string>> hints;
        std::optional<Briefing> briefing; ///< Empty if no briefing was wanted or available.
        bool isRefused = false;           ///< Trying again would not help.
    };

    /// Chooses the destination: a flag comes first, then `$STILLGREEN_TO`, then `$STILLGREEN_SERVER`, then
    /// `ledger`. A flag with no value falls back on its own variable, and never on the usual ledger, which
    /// nobody may be reading. If `ledger` is a server's, it stands for that server, with the user's token.
    [[nodiscard]] static Destination chosen(const DestinationFlags& flags, const Ledger& ledger,
                                            const Warn& warn);
    [[nodiscard]] static Destination of(const Ledger& ledger);
    [[nodiscard]] static Destination of(const ServerAddress& server);

    /// Identifies the destination, and contains no secret. Empty if the destination is not known.
    const std::string& name() const { return name_; }
    const Spool& spool() const { return spool_; }
    bool isServer() const { return !ledger_ && !mistake_; }
    /// Why the destination is not known.
    const std::optional<Problem>& mistake() const { return mistake_; }
    /// The environment variables that make another process choose this destination.
    std::map<std::string, std::string> variables() const;
    /// Whether that process also needs `--insecure`.
    bool isInsecure() const { return server_.isInsecure; }
    /// The spool files that this destination may deliver beside its own: the reports that had no destination,
    /// and those for the same server under another token.
    std::vector<std::string> strayFiles() const;

    /// Stores the report.
    [[nodiscard]] Answer deliver(const Run& report, Briefing::Scope wanted, Duration timeout) const;

    /// Spools a report that got `answer`, set aside if it was refused. Returns its file.
    [[nodiscard]] Result<std::string> keep(const Run& report, const Answer& answer) const;

    /// Delivers spooled reports and removes their files. A server is sent each report under the key that it
    /// was made with, and then under this destination's. One that is refused is set aside, and holds up no
    /// other. Returns a problem that left some waiting.
    [[nodiscard]] Result<void> flush(const Backlog& backlog, Deadline deadline) const;

    /// Sets whether the ledger's connection stays open between reports. A job may run for hours, and a
    /// database has only so many connections.
    void keepConnection(bool keep) const;

private:
    Destination() = default;
    [[nodiscard]] static Destination unknown(Problem mistake, ServerAddress server = {});

    std::string name_;
    Spool spool_;
    std::optional<Ledger> ledger_;
    ServerAddress server_;
    std::optional<Problem> mistake_;
};

/// The most bytes that one post to `/ping/KEY/events` may hold.
inline constexpr std::size_t maxEventBytes = std::size_t{1} << 20U;

} // namespace stillgreen
