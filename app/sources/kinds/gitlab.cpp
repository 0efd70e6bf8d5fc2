#include "app/sources/source.h"
#include "core/net/url.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen::sources {
namespace {

/// Every page, unless `isEnough` says so of one.
Json gitLabList(Fetch& fetch, const WebApi& api, const std::string& url,
                const std::function<bool(const Json&)>& isEnough) {
    Json all = Json::array();
    for (std::string number = "1"; !number.empty();) {
        WebApi::Page page =
            api.get(fetch, fmt::format("{}per_page=100&page={}", url, http::pathSegment(number)));
        const Json listed = page.json();
        if (!listed.is_array())
            failPoll("the server's answer is not a list");
        all.insert(all.end(), listed.begin(), listed.end());
        number = listed.empty() || isEnough(listed) ? "" : page.headers["x-next-page"];
    }
    return all;
}

/// Only lists are asked for, since a single schedule comes with its variables' secrets.
Fetcher configureGitLab(ConfigEntry& settings) {
    WebApi api{settings.url("https://gitlab.com")};
    if (settings.entry().has("token"))
        api.credentials = {"PRIVATE-TOKEN: " + settings.secret("token")};
    const std::string path =
        fmt::format("{}/projects/{}/pipeline_schedules", contains(api.root, "/api/v4") ? "" : "/api/v4",
                    http::pathSegment(settings.entry().at("project").text()));
    return [api, path](Fetch& fetch) {
        const Instant since = fetch.since() > distantPast ? fetch.since() : fetch.now;
        // An older server ignores `sort` and begins with the oldest, so all of its pages are needed.
        const auto reachesBack = [&](const Json& page) {
            return page.front().at("id") > page.back().at("id") &&
                   orRefuse(parseInstant(page.back().at("created_at").get<std::string>())) < since;
        };
        Json schedules = gitLabList(fetch, api, path + '?', [](const Json&) { return false; });
        for (Json& schedule : schedules)
            schedule["pipelines"] = gitLabList(
                fetch, api,
                fmt::format("{}/{}/pipelines?sort=desc&", path, schedule.at("id").get<std::int64_t>()),
                reachesBack);
        fetch.answers.push_back({"the list of schedules", json::compact(schedules), "gitlab"});
        fetch.listsEveryJob = true;
    };
}

} // namespace

const SourceKind gitLabKind{"gitlab", "project token url", configureGitLab};

} // namespace stillgreen::sources
