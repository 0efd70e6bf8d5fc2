#pragma once

#include "app/present/status.h"

/// Discovery finds this machine's scheduled jobs without any configuration. A Survey lists each place that
/// was searched (crontabs, systemd timers), judges the jobs found there in an in-memory ledger, and suggests
/// sources to add. Surveying writes nothing and makes no network request. user_crontab.h then edits the
/// user's crontab so that its jobs report.
namespace stillgreen::discovery {

/// One place that was searched for jobs, such as a crontab.
struct Place {
    std::string name;
    std::size_t jobs = 0;
    std::string remark;
    bool isUnread = false;      ///< The place could not be read in full. `remark` says why.
    bool hasUnseenJobs = false; ///< The place has jobs whose outcomes cannot be seen.
    /// Crontab lines that hide their exit status, each with its fix.
    std::vector<std::string> warnings;
    bool isPolled = false; ///< Its jobs are timers, which `--adopt` has polled.

    [[nodiscard]] static Place unread(std::string name, const Problem& problem);
    [[nodiscard]] bool barsGreen() const { return isUnread || hasUnseenJobs; }
};

/// A source that could be added.
struct Candidate {
    std::string name;
    std::string entry;   ///< The config.yaml entry as JSON, for a source that was polled.
    std::string command; ///< The command that adds the source, for one that was not polled.
};

struct Survey {
    std::vector<Place> places;
    std::optional<Status> status; ///< The verdicts of the jobs found. Empty if there are none.
    std::size_t cronJobs = 0;     ///< How many jobs the crontabs have.
    std::vector<Candidate> timers;
    std::vector<Candidate> elsewhere;

    /// The overall result. It is never healthy while any job's outcome could not be seen.
    Standing standing() const;
};

/// Surveys this machine. `root` is prefixed to the paths under /etc, /run and /var.
[[nodiscard]] Result<Survey> surveyMachine(const std::string& root, const ReadOptions& options);

[[nodiscard]] Report report(const Survey& survey);

} // namespace stillgreen::discovery
