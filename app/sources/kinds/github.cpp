#include "app/sources/source.h"
#include "core/base/secrets.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::sources {
namespace {

/// The runs that one poll has fetched, each of them once.
struct GitHubRuns {
    std::map<std::int64_t, Json> byId;
    /// By workflow: when the newest scheduled run that has a result was created.
    std::map<std::int64_t, Instant> newestResults;

    /// Returns when the run was created, or `never` if it does not say.
    Instant add(const Json& run) {
        byId.insert_or_assign(run.at("id").get<std::int64_t>(), run);
        const auto textAt = [&](const char* key) {
            return run.contains(key) && run.at(key).is_string() ? run.at(key).get<std::string>() : "";
        };
        const Instant created = parseInstant(textAt("created_at")).value_or(never);
        const bool isResult =
            textAt("status") == "completed" && !isOneOf(textAt("conclusion"), "skipped neutral");
        if (isResult && textAt("event") == "schedule" && created < never) {
            const std::int64_t workflow = run.at("workflow_id");
            newestResults[workflow] = std::max(newestResultOf(workflow), created);
        }
        return created;
    }

    Instant newestResultOf(std::int64_t workflow) const {
        return newestResults.contains(workflow) ? newestResults.at(workflow) : distantPast;
    }
};

/// Fetches a repository's workflows and runs. No URL contains a date, so that each can be revalidated by its
/// ETag, which costs no quota.
///
/// A workflow whose own file or runs cannot be fetched gets the member `unreadable`, which the importer of
/// the list of workflows takes for the cause.
class GitHubFetcher {
public:
    explicit GitHubFetcher(ConfigEntry& settings)
        : api_{settings.url("https://api.github.com"),
               settings.authorization(),
               {"Accept: application/vnd.github+json"},
               true},
          repository_("/repos/" + settings.entry().at("repo").string()), secrets_(settings.secrets),
          takesAll_(settings.entry().maybe("all", &json::Value::writtenBoolean).value_or(false)) {
        if (split(repository_, "/").size() != 4)
            settings.entry().at("repo").refuse("expected OWNER/NAME");
    }

    void operator()(Fetch& fetch) const {
        Json workflows = listWorkflows(fetch);
        const std::vector<Json*> scheduled = addWorkflowFiles(fetch, workflows);
        const std::string runs = json::compact(listRuns(fetch, scheduled));
        fetch.answers.push_back(
            {"the list of workflows", json::compact({{"workflows", workflows}}), "github-workflows"});
        fetch.answers.push_back({"the list of runs", runs, "github-runs"});
        fetch.listsEveryJob = true;
    }

private:
    /// Lists the repository's workflows. Deleted ones are left out, so that their lanes vanish.
    Json listWorkflows(Fetch& fetch) const {
        Json workflows = Json::array();
        std::size_t count = 0;
        for (std::string url = repository_ + "/actions/workflows?per_page=100"; !url.empty();) {
            const WebApi::Page page = api_.get(fetch, url);
            const Json listed = page.json();
            count += listed.at("workflows").size();
            for (const Json& workflow : listed.at("workflows"))
                if (workflow.value("state", Json()) != "deleted")
                    workflows.push_back(workflow);
            url = page.next;
            if (url.empty() && count < listed.value("total_count", 0U))
                failPoll("the list of workflows ended before its total");
        }
        return workflows;
    }

    /// Returns a file's text, or nothing if the default branch has no such file.
    std::optional<std::string> fileAt(Fetch& fetch, const std::string& path) const {
        const WebApi::Page page =
            api_.ask(fetch, fmt::format("{}/contents/{}", repository_, percentEncoded(path)));
        if (page.status == 404)
            return std::nullopt;
        const Json file = page.json();
        if (file.value("encoding", "base64") != "base64")
            failPoll(fmt::format("GitHub did not send the content of {}, as for a file over 1 MB", path));
        std::string content = file.at("content");
        std::erase(content, '\n');
        std::optional<std::string> text = fromBase64(content);
        if (!text)
            failPoll("the content of " + path + " is not base64");
        return text;
    }

    /// Adds each workflow's file to the answers, since only the file has the schedule. A workflow whose file
    /// is not on the default branch has no schedule. Returns the workflows that may have one.
    std::vector<Json*> addWorkflowFiles(Fetch& fetch, Json& workflows) const {
        std::vector<Json*> scheduled;
        std::vector<std::string> causes;
        std::size_t asked = 0;
        std::size_t found = 0;
        for (Json& workflow : workflows) {
            const std::string path = workflow.at("path");
            if (!path.starts_with(".github/workflows/"))
                continue;
            ++asked;
            std::optional<std::string> text;
            if (const auto cause = tryForOneJob(fetch, secrets_, [&] { text = fileAt(fetch, path); }))
                workflow["unreadable"] = causes.emplace_back(cause->message);
            if (!text)
                continue;
            ++found;
            const bool mayHaveSchedule = contains(*text, "schedule");
            if (mayHaveSchedule)
                scheduled.push_back(&workflow);
            // Under `all` every file makes a lane, but the runs of a push are never fetched.
            if (mayHaveSchedule || (!takesAll_ && !text->empty()))
                fetch.answers.push_back({path, std::move(*text), "github-workflow"});
        }
        constexpr const char* help = "The token needs to read Contents as well as Actions.";
        if (asked > 0 && found == 0 && causes.empty())
            failPoll("GitHub answered 404 for every workflow's file", help);
        if (asked > 1 && causes.size() == asked)
            failPoll("no workflow's file could be fetched: " + causes.front(), help);
        return scheduled;
    }

    /// Reads a list of runs, newest first, until it reaches back to before what `wantedFrom` says. Returns
    /// how far back it reached, which is `distantPast` if it was read whole.
    Instant readRuns(Fetch& fetch, std::string url, GitHubRuns& runs,
                     const std::function<Instant()>& wantedFrom) const {
        Instant reach = never;
        std::size_t count = 0;
        std::size_t total = 0;
        while (!url.empty() && reach > wantedFrom()) {
            const WebApi::Page page = api_.get(fetch, url);
            const Json listed = page.json();
            for (const Json& run : listed.at("workflow_runs"))
                reach = std::min(reach, runs.add(run));
            count += listed.at("workflow_runs").size();
            total = std::max(total, listed.value("total_count", count));
            url = listed.at("workflow_runs").empty() ? "" : page.next;
        }
        return url.empty() && count >= total ? distantPast : reach;
    }

    /// Fetches recent runs from the repository's lists. These do not always reach a workflow's newest result,
    /// since GitHub ends a list after 1,000 runs, and a re-run keeps the place of its first attempt. Then the
    /// workflow's own lists are read too.
    Json listRuns(Fetch& fetch, const std::vector<Json*>& scheduled) const {
        const Instant since = std::max<Instant>(fetch.since() - std::chrono::days(3), distantPast);
        GitHubRuns runs;
        for (const std::string_view event : {"schedule", "workflow_dispatch"}) {
            const std::string list = fmt::format("runs?event={}&per_page=100", event);
            const Instant reach =
                readRuns(fetch, fmt::format("{}/actions/{}", repository_, list), runs, [&] { return since; });
            for (Json* workflow : scheduled) {
                const std::int64_t id = workflow->at("id");
                if (reach <= runs.newestResultOf(id))
                    continue;
                const auto cause = tryForOneJob(fetch, secrets_, [&] {
                    readRuns(fetch, fmt::format("{}/actions/workflows/{}/{}", repository_, id, list), runs,
                             [&] { return std::max(since, runs.newestResultOf(id)); });
                });
                if (cause)
                    (*workflow)["unreadable"] = cause->message;
            }
        }
        // The total says that the answer is whole: a scheduled workflow with no run in it has none.
        Json answer{{"total_count", runs.byId.size()}, {"workflow_runs", Json::array()}};
        for (auto& [id, run] : runs.byId)
            answer["workflow_runs"].push_back(std::move(run));
        return answer;
    }

    WebApi api_;
    std::string repository_;
    std::vector<std::string> secrets_;
    bool takesAll_;
};

} // namespace

const SourceKind gitHubKind{"github", "repo token url", makeFetcher<GitHubFetcher>};

} // namespace stillgreen::sources
