#include "app/sources/source.h"
#include "core/net/url.h"
#include "snapshots/importers/prefect_schedule.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::sources {
namespace {

struct PrefectServer {
    WebApi api;
    std::vector<std::string> secrets;
    bool ignoresTasks = false;
};

/// One poll of Prefect 3. The importer says which members it adds to Prefect's own answers.
class PrefectPoll {
public:
    PrefectPoll(Fetch& fetch, const PrefectServer& server) : fetch_(fetch), server_(server) {}

    void run() {
        ById deployments = listWhole("deployments");
        const ById flows = listWhole("flows");
        listSharedRuns();
        for (auto& each : deployments) {
            Json& deployment = each.second;
            if (const auto flow = flows.find(deployment.at("flow_id").get<std::string>());
                flow != flows.end())
                deployment["flow_name"] = flow->second.at("name");
            if (const auto problem = tryForOneJob(fetch_, server_.secrets, [&] { addOwnRuns(deployment); }))
                deployment["runs_problem"] = problem->message;
        }
        if (!server_.ignoresTasks)
            addTasks();
        addAnswer("the list of deployments", "deployments", deployments);
        addAnswer("the list of runs", "flow_runs", runs_);
        fetch_.listsEveryJob = true;
    }

private:
    using ById = std::map<std::string, Json>;

    /// What has been fetched of one deployment's runs.
    struct Fetched {
        std::size_t results = 0;
        Instant lastStart = distantPast;
    };

    static constexpr std::size_t mostAtFirst = 2000;
    static constexpr std::size_t mostChanged = 10'000;
    static constexpr std::size_t runsOfOneDeployment = 5;
    static constexpr std::size_t idsInOneRequest = 200;

    static Json among(Json values) { return {{"any_", std::move(values)}}; }

    bool isFirst() const { return fetch_.since() == distantPast; }

    void addAnswer(std::string name, std::string_view key, const ById& byId) {
        Json list = Json::array();
        for (const auto& [id, entry] : byId)
            list.push_back(entry);
        fetch_.answers.push_back(
            {std::move(name), json::compact({{key, list}, {"count", list.size()}}), "prefect"});
    }

    /// Asks for one page. A server refuses a limit above its own, so none is sent.
    Json page(std::string_view resource, const Json& request) const {
        return server_.api.post(fetch_, fmt::format("/{}/paginate", resource), request).json();
    }

    /// The first few entries that match.
    Json firstOf(std::string_view resource, Json filter, std::string_view sort, std::size_t count) const {
        Json list =
            server_.api
                .post(fetch_, fmt::format("/{}/filter", resource),
                      {{resource, std::move(filter)}, {"sort", sort}, {"limit", std::min(count, pageSize_)}})
                .json();
        if (!list.is_array())
            failPoll("the server's answer is not a list");
        return list;
    }

    /// Reads every page into `byId`. Returns whether that gave as many entries as each page said there were.
    bool readPages(std::string_view resource, Json request, ById& byId) {
        std::set<std::size_t> counts;
        for (std::size_t number = 1;; ++number) {
            request["page"] = number;
            const Json answer = page(resource, request);
            pageSize_ = answer.at("limit");
            counts.insert(answer.at("count").get<std::size_t>());
            const std::size_t before = byId.size();
            for (const Json& entry : answer.at("results"))
                byId[entry.at("id").get<std::string>()] = entry;
            if (number >= answer.at("pages").get<std::size_t>() || byId.size() == before)
                return counts == std::set{byId.size()};
        }
    }

    /// Pages are numbered, so an entry that comes or goes meanwhile can hide another, which would vanish.
    ById listWhole(std::string_view resource) {
        for (int attempt = 0; attempt < 3; ++attempt)
            if (ById byId; readPages(resource, {{"sort", "CREATED_DESC"}}, byId))
                return byId;
        failPoll(fmt::format("the pages of Prefect's {} do not add up to their count", resource));
    }

    void addRun(const Json& run) {
        const std::string id = run.at("id");
        Fetched& fetched = fetched_[run.at("deployment_id")];
        const Json type = run.value("state_type", Json());
        const bool isResult =
            type == "COMPLETED" || type == "FAILED" || type == "CRASHED" || type == "CANCELLED";
        // Each result may cost a request for its tasks, so a first poll keeps only the newest.
        if (isResult && isFirst() && fetched.results >= runsOfOneDeployment)
            return;
        if (isResult && !runs_.contains(id))
            ++fetched.results;
        if (const Json start = run.value("start_time", Json()); start.is_string())
            fetched.lastStart =
                std::max(fetched.lastStart, parseInstant(start.get<std::string>()).value_or(distantPast));
        runs_[id] = run;
    }

    /// Reads the matching runs of all deployments, the latest due first. Many runs share a due time, and have
    /// no order among themselves, so each page begins at the last due time of the one before.
    void addShared(Json filter, std::size_t most) {
        filter["deployment_id"] = {{"is_null_", false}};
        for (std::size_t read = 0; read < most;) {
            const Json answer =
                page("flow_runs", {{"flow_runs", filter}, {"sort", "EXPECTED_START_TIME_DESC"}});
            const Json& results = answer.at("results");
            for (const Json& run : results)
                addRun(run);
            if (results.size() >= answer.at("count").get<std::size_t>())
                return;
            Json& bound = filter["expected_start_time"]["before_"];
            if (results.empty() || bound == results.back().at("expected_start_time"))
                break;
            bound = results.back().at("expected_start_time");
            read += results.size();
        }
        sharedIsWhole_ = false;
    }

    /// Prefect cannot list the runs that have changed, so later polls ask for those that have fallen due,
    /// started or ended.
    void listSharedRuns() {
        const std::string now = formatInstant(fetch_.now);
        if (isFirst())
            return addShared({{"expected_start_time", {{"before_", now}}}}, mostAtFirst);
        const std::string since = formatInstant(fetch_.since());
        addShared({{"expected_start_time", {{"after_", since}, {"before_", now}}}}, mostChanged);
        addShared({{"start_time", {{"after_", since}, {"before_", now}}}}, mostChanged);
        addShared({{"end_time", {{"after_", since}}}}, mostChanged);
    }

    void addOwnRuns(const Json& deployment) {
        const std::string id = deployment.at("id");
        const auto inStates = [&](Json types) -> Json {
            return {{"deployment_id", among(Json::array({id}))},
                    {"state", {{"type", among(std::move(types))}}}};
        };
        const Fetched& fetched = fetched_[id];
        if (!sharedIsWhole_ && fetched.results == 0) {
            const Json begun = inStates({"COMPLETED", "FAILED", "CRASHED", "CANCELLED", "RUNNING", "PAUSED"});
            for (const Json& run : firstOf("flow_runs", begun, "START_TIME_DESC", runsOfOneDeployment))
                addRun(run);
        }

        // The next run shows whether a deployment that has never run is new, and when any is due.
        const bool mayBeNew =
            isFirst() && fetched.results == 0 && !deployment.value("schedules", Json()).empty();
        if (!mayBeNew && !importers::needsNextPrefectRun(json::compact(deployment)))
            return;
        Json waiting = inStates(Json::array({"SCHEDULED", "PENDING"}));
        waiting["tags"] = {{"all_", Json::array({"auto-scheduled"})}};
        waiting["start_time"] = {{"is_null_", true}};
        if (const Instant from = std::max(fetched.lastStart, fetch_.since()); from > distantPast)
            waiting["expected_start_time"] = {{"after_", formatInstant(from + tick)}};
        for (const Json& run : firstOf("flow_runs", waiting, "EXPECTED_START_TIME_ASC", 1))
            addRun(run);
    }

    /// The runs among `ids` that have a task in that state.
    std::vector<std::string> havingTask(const std::vector<std::string>& ids, const Json& state) {
        std::vector<std::string> found;
        for (std::size_t first = 0; first < ids.size(); first += idsInOneRequest) {
            const auto some = std::span(ids).subspan(first, std::min(idsInOneRequest, ids.size() - first));
            ById byId;
            // A task that is recorded meanwhile is found by the next poll.
            readPages("flow_runs",
                      {{"flow_runs", {{"id", among(std::vector(some.begin(), some.end()))}}},
                       {"task_runs", {{"state", state}}},
                       {"sort", "ID_DESC"}},
                      byId);
            for (const auto& [id, run] : byId)
                found.push_back(id);
        }
        return found;
    }

    /// A flow is completed even if one of its tasks failed, or none of them ran.
    void addTasks() {
        std::vector<std::string> completed;
        for (const auto& [id, run] : runs_)
            if (run.value("state_type", Json()) == "COMPLETED")
                completed.push_back(id);
        const auto named = [](const char* name) -> Json { return {{"name", among(Json::array({name}))}}; };

        Json broken = named("RolledBack");
        broken.update({{"operator", "or_"}, {"type", among(Json::array({"FAILED", "CRASHED"}))}});
        for (const std::string& id : havingTask(completed, broken))
            runs_.at(id)["task_runs"] =
                firstOf("task_runs", {{"flow_run_id", among(Json::array({id}))}, {"state", broken}},
                        "EXPECTED_START_TIME_DESC", 1);

        const std::vector<std::string> cached = havingTask(completed, named("Cached"));
        for (const std::string& id : cached)
            runs_.at(id)["all_tasks_cached"] = true;
        for (const std::string& id : havingTask(cached, named("Completed")))
            runs_.at(id)["all_tasks_cached"] = false;
    }

    Fetch& fetch_;
    const PrefectServer& server_;
    std::size_t pageSize_ = 1; ///< The server's limit, once a page has told it.
    ById runs_;
    std::map<std::string, Fetched> fetched_;
    bool sharedIsWhole_ = true;
};

Fetcher configurePrefect(ConfigEntry& settings) {
    PrefectServer server{{settings.url(), settings.authorization()}};
    std::string& root = server.api.root;
    if (!contains(http::pathOf(root), "/api"))
        root = root.substr(0, root.find_last_not_of('/') + 1) + "/api";
    server.secrets = settings.secrets;
    server.ignoresTasks = settings.entry().maybe("ignoreTasks", &json::Value::writtenBoolean).value_or(false);
    return [server](Fetch& fetch) { PrefectPoll(fetch, server).run(); };
}

} // namespace

const SourceKind prefectKind{"prefect", "url user password token ignoreTasks", configurePrefect};

} // namespace stillgreen::sources
