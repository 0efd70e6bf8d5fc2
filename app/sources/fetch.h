#pragma once

#include "app/config/config_entry.h"
#include "core/base/deadline.h"
#include "core/json/writer.h"
#include "core/process/child.h"
#include "core/time/zone.h"

#include <set>
#include <stop_token>

/// The means by which a kind of source asks its system. Whatever fails throws a Refusal, which fails the
/// poll.
namespace stillgreen::sources {

/// One poll, from the side of the kind that fetches.
struct Fetch {
    struct Answer {
        std::string name; ///< By default the source's, after which a table of one job is then called.
        std::string text;
        std::string format; ///< An importer's name. If it is empty, it is told from the content.
    };

    Instant now;
    Deadline deadline;
    std::stop_token stop;
    std::string authorities;
    std::string cacheFolder; ///< Empty if nothing may be kept.
    /// Every run that began before this has been seen to its end. It is `distantPast` on a first poll.
    std::function<Instant()> since;

    std::vector<Answer> answers;
    bool listsEveryJob = false;      ///< So that a job which is not among the answers has vanished.
    bool mayShowNothing = false;     ///< Otherwise answers with no job or dashboard in them fail the poll.
    std::optional<Zone> zone;        ///< Of times in the answers that name none.
    Instant retryAt = distantPast;   ///< Until when a rate limit holds.
    std::set<std::string> pagesRead; ///< The URLs that `WebApi::get` has been asked for.

    /// What was kept under that name, or empty. Anything kept may be lost.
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

/// A program of the user's, with the entry's keys `program` and `env`.
class Program {
public:
    /// `usual` is the program and any first arguments, unless the entry names another.
    Program(ConfigEntry& settings, std::vector<std::string> usual);

    void setVariable(const std::string& name, std::string value);

    /// It fails unless the program exits 0, whatever it has printed.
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
    std::vector<std::string> credentials; ///< Each is a header.
    std::vector<std::string> headers;
    bool asksIfChanged = false; ///< Answers are kept, and asked for again by their ETags.

    /// `url` is whole, or a path below the root. It follows redirects. Asking for one URL twice fails the
    /// poll, so that pages which lead in a circle cannot keep it going.
    Page get(Fetch& fetch, const std::string& url) const;
    Page post(Fetch& fetch, const std::string& url, const Json& body) const;
    /// Sends a GET, or a POST if there is a `body`. A 404 is returned as an answer, and a URL may be
    /// requested more than once.
    Page ask(Fetch& fetch, const std::string& url, const std::optional<std::string>& body = {}) const;
};

} // namespace stillgreen::sources
