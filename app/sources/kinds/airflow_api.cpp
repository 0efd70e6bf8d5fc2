#include "app/sources/kinds/airflow_api.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::sources {
namespace {

constexpr std::size_t airflowPageSize = 100;

std::string idOfAirflowEntry(const Json& entry) {
    if (!entry.contains("task_id"))
        return AirflowApi::runIdOf(entry);
    return fmt::format("{}\n{}\n{}", AirflowApi::runIdOf(entry), json::compact(entry["task_id"]),
                       entry.value("map_index", -1));
}

} // namespace

AirflowApi::AirflowApi(Fetch& fetch, WebApi api, const Json& login, std::vector<std::string> secrets)
    : fetch_(fetch), api_(std::move(api)), secrets_(std::move(secrets)) {
    // The API goes on answering when the scheduler has died.
    if (findHealth().at("status") != "healthy")
        failPoll("Airflow says that its scheduler is not healthy, so it starts no run");
    if (isThird_ && !login.is_null()) {
        const std::string token = api_.post(fetch_, "/auth/token", login).json().at("access_token");
        secrets_.push_back(token);
        api_.credentials = {"Authorization: Bearer " + token};
    }
}

/// Detects Airflow's version, and returns the scheduler's health. Each version answers 404 for the other's
/// path, but a gateway in front of it may answer in any way.
Json AirflowApi::findHealth() {
    Json scheduler;
    const auto ofThird = problemOf([&] { scheduler = get("/monitor/health").at("scheduler"); });
    if (!ofThird)
        return scheduler;
    isThird_ = false;
    const auto ofSecond = problemOf([&] { scheduler = get("/health").at("scheduler"); });
    if (!ofSecond)
        return scheduler;
    throw Refusal(wasAnswered(*ofSecond, 404) ? *ofThird : *ofSecond);
}

std::string AirflowApi::runIdOf(const Json& entry) {
    return entry.at("dag_id").get<std::string>() + '\n' + json::compact(entry.value("dag_run_id", Json()));
}

Json AirflowApi::get(std::string_view path) const {
    return api_.get(fetch_, fmt::format("/api/v{}{}", isThird_ ? 2 : 1, path)).json();
}

AirflowApi::Entries AirflowApi::list(std::string_view path, const char* key, std::size_t most) const {
    Entries entries;
    std::vector<std::string> lastIds;
    std::size_t lastTotal = 0;
    std::size_t leastTotal = SIZE_MAX;
    for (std::size_t offset = 0; offset < most;) {
        const Json page =
            get(fmt::format("{}&limit={}&offset={}", path, std::min(most, airflowPageSize), offset));
        if (!page.contains(key))
            throw Refusal({ProblemCode::UnknownFormat,
                           fmt::format("the answer has no list of {}", key),
                           {},
                           "Check the source's kind and url."});
        const std::size_t total = page.at("total_entries");
        std::vector<std::string> ids;
        for (const Json& entry : page.at(key))
            entries.byId[ids.emplace_back(idOfAirflowEntry(entry))] = entry;
        if (ids.empty() && offset < total)
            failPoll(fmt::format("the list of {} ended before its total", key));
        if (ids == lastIds && total == lastTotal && offset > 0)
            failPoll(fmt::format("the list of {} gives the same page at every offset", key),
                     "Check that no proxy in front of Airflow drops the query or caches the answer.");

        // If entries were deleted since the last page, as many others have moved back to pages already read,
        // so the offset steps back. Otherwise it advances by the number received, since the server may cap
        // the limit.
        const bool hasShrunk = total < lastTotal;
        offset = hasShrunk ? offset - std::min(offset, lastTotal - total) : offset + ids.size();
        lastIds = std::move(ids);
        lastTotal = total;
        leastTotal = std::min(leastTotal, total);
        if (offset < total)
            continue;
        if (entries.byId.size() < leastTotal)
            failPoll(fmt::format("the list of {} changed while it was being read", key));
        return entries;
    }
    entries.areAll = false;
    return entries;
}

std::optional<Problem> AirflowApi::problemOf(const std::function<void()>& ask) const {
    return tryForOneJob(fetch_, secrets_, ask);
}

bool AirflowApi::wasAnswered(const Problem& problem, int status) {
    return contains(problem.message, fmt::format(" answered {} for ", status));
}

} // namespace stillgreen::sources
