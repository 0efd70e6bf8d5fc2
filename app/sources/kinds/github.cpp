#include "app/sources/source.h"
#include "core/base/secrets.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen::sources {
namespace {

/// No URL has a date in it, so that each can be asked for again by its ETag, which costs no quota.
class GitHubFetcher {
public:
    explicit GitHubFetcher(ConfigEntry& settings)
        : api_{settings.url("https://api.github.com"),
               settings.authorization(),
               {"Accept: application/vnd.github+json"},
               true},
          repository_("/repos/" + settings.entry().at("repo").string()) {
        if (split(repository_, "/").size() != 4)
            settings.entry().at("repo").refuse("expected OWNER/NAME");
    }

    void operator()(Fetch& fetch) const {
        Json workflows = Json::array();
        for (std::string url = repository_ + "/actions/workflows?per_page=100"; !url.empty();) {
            const WebApi::Page page = api_.get(fetch, url);
            const Json listed = page.json();
            workflows.insert(workflows.end(), listed.at("workflows").begin(), listed.at("workflows").end());
            url = page.next;
            if (url.empty() && workflows.size() < listed.value("total_count", 0U))
                failPoll("the list of workflows ended before its total");
        }
        addWorkflowFiles(fetch, workflows);
        fetch.answers.push_back(
            {"the list of workflows", json::compact({{"workflows", workflows}}), "github-workflows"});
        addRuns(fetch);
        fetch.listsEveryJob = true;
    }

private:
    /// Only its file has a workflow's schedule. One whose file is not on the default branch has none.
    void addWorkflowFiles(Fetch& fetch, const Json& workflows) const {
        std::size_t asked = 0;
        std::size_t found = 0;
        for (const Json& workflow : workflows) {
            const std::string path = workflow.at("path");
            if (!path.starts_with(".github/workflows/") || workflow.value("state", "") == "deleted")
                continue;
            ++asked;
            const WebApi::Page page =
                api_.find(fetch, fmt::format("{}/contents/{}", repository_, percentEncoded(path)));
            if (page.status == 404)
                continue;
            ++found;
            std::string content = page.json().at("content");
            std::erase(content, '\n');
            std::optional<std::string> text = fromBase64(content);
            if (!text)
                failPoll("the content of " + path + " is not base64");
            if (contains(*text, "schedule"))
                fetch.answers.push_back({path, std::move(*text), "github-workflow"});
        }
        if (asked > 0 && found == 0)
            failPoll("GitHub answered 404 for every workflow's file",
                     "The token needs to read Contents as well as Actions.");
    }

    /// A re-run keeps the date of its first attempt, so the pages go on for a few days past what has been
    /// seen.
    void addRuns(Fetch& fetch) const {
        std::string oldestWanted =
            fetch.since() > distantPast ? formatInstant(fetch.since() - std::chrono::days(3)) : "";
        std::map<std::int64_t, Json> runs;
        bool isWhole = true;
        for (const std::string_view event : {"schedule", "workflow_dispatch"}) {
            std::size_t count = 0;
            for (std::string url = fmt::format("{}/actions/runs?event={}&per_page=100", repository_, event);
                 !url.empty();) {
                const WebApi::Page page = api_.get(fetch, url);
                const Json listed = page.json();
                std::string oldest;
                for (const Json& run : listed.at("workflow_runs")) {
                    oldest = run.at("created_at");
                    ++count;
                    if (event == "schedule" || isWhole || oldest >= oldestWanted)
                        runs.emplace(run.at("id"), run);
                }
                url = oldest < oldestWanted ? "" : page.next;
                // GitHub gives at most 1,000. Older dispatches would then make the list seem to reach further
                // back.
                if (event == "schedule" && url.empty() && count < listed.value("total_count", count)) {
                    isWhole = false;
                    oldestWanted = oldest;
                }
            }
        }
        Json answer{{"workflow_runs", Json::array()}};
        for (auto& [id, run] : runs)
            answer["workflow_runs"].push_back(std::move(run));
        if (isWhole)
            answer["total_count"] = runs.size();
        fetch.answers.push_back({"the list of runs", json::compact(answer), "github-runs"});
    }

    WebApi api_;
    std::string repository_;
};

Fetcher configureGitHub(ConfigEntry& settings) {
    return GitHubFetcher(settings);
}

} // namespace

const SourceKind gitHubKind{"github", "repo token url", configureGitHub};

} // namespace stillgreen::sources
