#include "app/sources/source.h"
#include "core/net/url.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen::sources {
namespace {

constexpr std::size_t gitLabPageSize = 100;

/// Fetches a project's pipeline schedules. Only lists are requested, since the response for a single schedule
/// includes its variables' secrets.
///
/// The importer gets each schedule with these members added: `pipelines`; `owner.access_level` if it is
/// inactive; and `unreadable`, with the cause, if either could not be fetched.
class GitLabFetcher {
public:
    explicit GitLabFetcher(ConfigEntry& settings) : api_{settings.url("https://gitlab.com")} {
        if (settings.entry().has("token"))
            api_.credentials = {"PRIVATE-TOKEN: " + settings.secret("token")};
        project_ = fmt::format("{}/projects/{}", contains(api_.root, "/api/v4") ? "" : "/api/v4",
                               http::pathSegment(settings.entry().at("project").text()));
        secrets_ = settings.secrets;
    }

    void operator()(Fetch& fetch) const {
        const Instant since = fetch.since() > distantPast ? fetch.since() : fetch.now;
        Json schedules = list(fetch, project_ + "/pipeline_schedules?", [](const Json&) { return false; });
        for (Json& schedule : schedules) {
            const auto cause = tryForOneJob(fetch, secrets_, [&] {
                schedule["pipelines"] = pipelinesOf(fetch, schedule.at("id"), since);
                if (schedule.value("active", Json()) == false &&
                    schedule.value("owner", Json()).contains("id"))
                    addAccessLevel(fetch, schedule["owner"]);
            });
            if (cause)
                schedule["unreadable"] = cause->message;
        }
        fetch.answers.push_back({"the list of schedules", json::compact(schedules), "gitlab"});
        fetch.listsEveryJob = true;
    }

private:
    /// Reads a paged list without duplicates. Stops after the first page for which `isEnough` is true.
    Json list(Fetch& fetch, const std::string& url, const std::function<bool(const Json&)>& isEnough) const {
        Json all = Json::array();
        std::set<std::int64_t> ids;
        for (std::size_t number = 1;; ++number) {
            const WebApi::Page page =
                api_.get(fetch, fmt::format("{}per_page={}&page={}", url, gitLabPageSize, number));
            const Json listed = page.json();
            if (!listed.is_array())
                failPoll("the server's answer is not a list");
            const std::size_t before = all.size();
            for (const Json& entry : listed)
                if (ids.insert(entry.at("id").get<std::int64_t>()).second)
                    all.push_back(entry);
            if (listed.empty() || isEnough(listed))
                return all;

            // The header is empty on the last page. Where a proxy has removed it, a full page may go on.
            const auto next = page.headers.find("x-next-page");
            const bool saysMore = next != page.headers.end() ? !next->second.empty() : !page.next.empty();
            const bool mayHaveMore = next == page.headers.end() && listed.size() >= gitLabPageSize;
            if (saysMore && all.size() == before)
                failPoll(
                    fmt::format("the pages of {} repeat one that has been read", http::hostIn(api_.root)));
            if ((!saysMore && !mayHaveMore) || all.size() == before)
                return all;
        }
    }

    /// Reads a schedule's pipelines back to `since`. An older server ignores `sort` and begins with the
    /// oldest, so all of its pages are needed.
    Json pipelinesOf(Fetch& fetch, std::int64_t schedule, Instant since) const {
        const auto reachesBack = [&](const Json& page) {
            const bool isNewestFirst = page.front().at("id") > page.back().at("id");
            return isNewestFirst &&
                   orRefuse(parseInstant(page.back().at("created_at").get<std::string>())) < since;
        };
        return list(fetch, fmt::format("{}/pipeline_schedules/{}/pipelines?sort=desc&", project_, schedule),
                    reachesBack);
    }

    /// Adds the owner's role in the project as `access_level`, or 0 for a non-member. GitLab does not say who
    /// disabled a schedule, so the role is used to infer whether it did so because the owner lost access.
    void addAccessLevel(Fetch& fetch, Json& owner) const {
        const WebApi::Page page =
            api_.ask(fetch, fmt::format("{}/members/all/{}", project_, owner.at("id").get<std::int64_t>()));
        if (page.status == 404)
            owner["access_level"] = 0;
        else if (const Json member = page.json(); member.contains("access_level"))
            owner["access_level"] = member.at("access_level");
    }

    WebApi api_;
    std::string project_;
    std::vector<std::string> secrets_;
};

} // namespace

const SourceKind gitLabKind{"gitlab", "project token url", makeFetcher<GitLabFetcher>};

} // namespace stillgreen::sources
