#pragma once

#include "app/sources/fetch.h"

#include <nlohmann/json.hpp>

#include <map>

namespace stillgreen::sources {

/// The REST API of Airflow 2 or 3, for the length of one poll. Paths are relative to `/api/v1` or `/api/v2`.
class AirflowApi {
public:
    /// DAGs, runs or tasks keyed by id, so that an entry that appears on two pages counts once.
    struct Entries {
        std::map<std::string, Json> byId;
        bool areAll = true;
    };

    /// Finds the version and logs in, and fails the poll unless the scheduler is alive. `login` is null if
    /// there is no password. `secrets` are kept out of the problems that `problemOf` returns.
    AirflowApi(Fetch& fetch, WebApi api, const Json& login, std::vector<std::string> secrets);

    bool isThird() const { return isThird_; }

    /// The key in `Entries` of a run, or of the run that a task belongs to.
    static std::string runIdOf(const Json& entry);

    Json get(std::string_view path) const;

    /// Follows the pages of the list under `key`, until it ends or `most` entries have been read. `path` has
    /// a query already.
    Entries list(std::string_view path, const char* key, std::size_t most = SIZE_MAX) const;

    /// Runs `ask`, and returns why it failed, or nothing. A rate limit, a timeout and a stop are not the
    /// fault of one request, so they still fail the poll.
    std::optional<Problem> problemOf(const std::function<void()>& ask) const;

    /// Whether the request failed because the server answered with that HTTP status.
    static bool wasAnswered(const Problem& problem, int status);

private:
    Json findHealth();

    Fetch& fetch_;
    WebApi api_;
    std::vector<std::string> secrets_;
    bool isThird_ = true;
};

} // namespace stillgreen::sources
