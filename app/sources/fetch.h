#pragma once

#include "app/config/config_entry.h"
#include "core/base/deadline.h"
#include "core/json/writer.h"
#include "core/process/child.h"
#include "core/reconcile/fleet.h"
#include "core/time/zone.h"
#include "snapshots/importers/imported_file.h"

#include <set>
#include <stop_token>

/// The tools with which each kind of source queries its system: a program or a web API. A failure throws a
/// Refusal, which the poll catches and records as its failure.
namespace stillgreen::sources {

/// The inputs of one poll, and the answers that the source's fetcher adds.
struct Fetch {
    struct Answer {
        /// Defaults to the source's name. A table with a single job names its lane after this.
        std::string name;
        std::string text;
        std::string format; ///< An importer's name. If empty, the format is detected from the content.
    };

    Instant now;
    Deadline deadline;
    std::stop_token stop;
    std::string authorities;
    std::string cacheFolder; ///< The folder for `keep`. Empty if caching is off.
    /// Returns the cursor: every run that began before it has been seen to its end. It is `distantPast` on a
    /// first poll.
    std::function<Instant()> since;
    /// Reads a lane from the ledger, with its runs from `from` on. The name lacks the source's prefix. Null
    /// if there is no such lane.
    std::function<LanePointer(const std::string& name, Instant from)> storedLane;
    std::string source;  ///< The source's name.
    ReadOptions reading; ///< How the source's answers are read.

    std::vector<Answer> answers;
    bool listsEveryJob = false;      ///< If set, a job that the answers lack has vanished.
    bool mayShowNothing = false;     ///< Unless set, answers with no job or dashboard fail the poll.
    std::optional<Zone> zone;        ///< The zone of times in the answers that have none.
    Instant retryAt = distantPast;   ///< When the server's rate limit ends.
    std::set<std::string> pagesRead; ///< The URLs that `WebApi::get` has been asked for.

    /// What a kind has made into runs itself, since files and rows have no format for an importer to read.
    std::optional<ImportedFile> results;
    bool mayBeginWithNothing = false; ///< Even a first poll may show no job.

    /// Begins `results`, as a complete list of the runs that are new. `kind` must be a literal.
    ImportedFile& beginResults(std::string_view kind);
    /// The job of that name in `results`. With no run, its lane falls due as usual.
    FoundJob& jobOfResults(std::string_view name);
    /// The name of a source's only lane: its key `lane`, or else the source's own name.
    const std::string& ownLane() const { return reading.lane.empty() ? source : reading.lane; }

    /// Returns what `keep` cached under `name`, or an empty string. The cache may be lost at any time.
    std::string recall(std::string_view name) const;
    void keep(std::string_view name, std::string_view text) const;
};

/// Throws the Refusal that fails the poll.
[[noreturn]] void failPoll(std::string message, std::string help = {});

/// Runs `ask`, whose requests concern a single job, and returns its problem if it failed. `secrets` are
/// removed from the problem, so that it can be stored. A rate limit, a timeout or a stop concerns every job,
/// and still fails the poll.
[[nodiscard]] std::optional<Problem> tryForOneJob(const Fetch& fetch, const std::vector<std::string>& secrets,
                                                  const std::function<void()>& ask);

/// A program that a source runs. The source's keys `program` and `env` can change its command and
/// environment.
class Program {
public:
    /// `usual` is the program and any first arguments, unless the entry names another.
    Program(ConfigEntry& settings, std::vector<std::string> usual);

    void setVariable(const std::string& name, std::string value);

    /// Runs the program. Fails the poll unless it exits with 0, whatever it printed.
    process::Finished run(const Fetch& fetch, const std::vector<std::string>& arguments) const;

private:
    process::Command command_;
};

/// A server that is asked over HTTP. Its credentials go to its own origin and to no other.
struct WebApi {
    struct Page {
        int status = 0;
        std::string body;
        std::string next; ///< The URL of the next page, by the `Link` header.
        std::map<std::string, std::string> headers;

        Json json() const;
    };

    std::string root;
    std::vector<std::string> credentials; ///< HTTP headers that carry credentials.
    std::vector<std::string> headers;
    bool asksIfChanged = false; ///< Caches responses, and revalidates them by their ETags.

    /// Sends a GET to `url`, which is absolute or a path below `root`, and follows redirects. Requesting one
    /// URL twice fails the poll, which stops pagination that loops.
    Page get(Fetch& fetch, const std::string& url) const;
    Page post(Fetch& fetch, const std::string& url, const Json& body) const;
    /// Sends a GET, or a POST if there is a `body`. A 404 is returned as an answer, and a URL may be
    /// requested more than once.
    Page ask(Fetch& fetch, const std::string& url, const std::optional<std::string>& body = {}) const;
};

} // namespace stillgreen::sources
