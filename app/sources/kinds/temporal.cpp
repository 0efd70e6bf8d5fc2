#include "app/sources/source.h"
#include "core/net/url.h"
#include "snapshots/importers/temporal_executions.h"
#include "snapshots/importers/temporal_schedule.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::sources {
namespace {

struct TemporalNamespace {
    WebApi api;
    std::string path;
    std::vector<std::string> secrets;
};

/// Applies one of the importer's functions to a part of an answer.
template <class Read>
auto readAsImporter(const Json& part, Read read) {
    json::Document document;
    orRefuse(document.parsePart(json::compact(part)));
    return read(document.root());
}

/// One poll of a namespace, through Temporal's HTTP API. The importer says which members it adds to
/// Temporal's own answers.
class TemporalPoll {
public:
    TemporalPoll(Fetch& fetch, const TemporalNamespace& server) : fetch_(fetch), server_(server) {}

    void run() {
        Json schedules = Json::array();
        readPages("/schedules?maximumPageSize=1000", "schedules", noLimit,
                  [&](const Json& schedule) { schedules.push_back(schedule); });
        const bool isWhole = listSharedExecutions();
        for (Json& schedule : schedules) {
            const std::string id = schedule.at("scheduleId");
            if (const auto problem = tryForOneJob(fetch_, server_.secrets, [&] { addDetails(id, schedule); }))
                schedule["details_problem"] = problem->message;
            const auto problem = tryForOneJob(fetch_, server_.secrets, [&] {
                if (!isWhole && !withResult_.contains(id))
                    addExecutions("TemporalScheduledById = " + quoted(id), executionsOfOne);
                lookIntoOpenWorkflows(id);
            });
            if (problem)
                schedule["runs_problem"] = problem->message;
        }
        Json executions = Json::array();
        for (const auto& [workflow, byRun] : executions_)
            for (const auto& [run, execution] : byRun)
                executions.push_back(execution);
        fetch_.answers.push_back({"the schedules and their workflows",
                                  json::compact({{"schedules", schedules}, {"executions", executions}}),
                                  "temporal"});
        fetch_.listsEveryJob = true;
    }

private:
    static constexpr std::size_t noLimit = std::numeric_limits<std::size_t>::max();
    static constexpr std::size_t mostAtFirst = 2000;
    static constexpr std::size_t mostChanged = 10'000;
    static constexpr std::size_t executionsOfOne = 50;

    /// `text` as a string in a query.
    static std::string quoted(std::string_view text) {
        std::string written = "\"";
        for (const char each : text)
            written += each == '"' || each == '\\' ? std::string{'\\', each} : std::string{each};
        return written + '"';
    }

    static bool hasStatus(const Json& execution, std::string_view status) {
        return execution.value("status", Json()) == fmt::format("WORKFLOW_EXECUTION_STATUS_{}", status);
    }

    /// Visits the entries of a list until `most` have been read. Returns whether those were all. Temporal
    /// leaves out a list that is empty.
    bool readPages(const std::string& path, const char* key, std::size_t most,
                   const std::function<void(const Json&)>& visit) const {
        std::string token;
        for (std::size_t read = 0; read < most;) {
            const std::string next = token.empty() ? "" : "&nextPageToken=" + http::pathSegment(token);
            const Json page = server_.api.get(fetch_, fmt::format("{}{}{}", server_.path, path, next)).json();
            if (!page.is_object() ||
                (!page.empty() && !page.contains(key) && !page.contains("nextPageToken")))
                failPoll(fmt::format("the server's answer is not a list of {}", key),
                         "Check the source's url.");
            for (const Json& entry : page.value(key, Json::array())) {
                visit(entry);
                ++read;
            }
            token = page.value("nextPageToken", "");
            if (token.empty())
                return true;
        }
        return false;
    }

    /// Temporal lists the open executions first, and then those that closed last.
    bool addExecutions(const std::string& query, std::size_t most) {
        const std::string path = fmt::format("/workflows?pageSize={}&query={}",
                                             std::min<std::size_t>(most, 1000), http::pathSegment(query));
        return readPages(path, "executions", most, [&](const Json& execution) {
            const std::string workflow = execution.at("execution").at("workflowId");
            const std::string schedule = readAsImporter(execution, importers::scheduleOfExecution);
            executions_[workflow][execution.at("execution").at("runId")] = execution;
            if (hasStatus(execution, "RUNNING") || hasStatus(execution, "CONTINUED_AS_NEW"))
                mayBeOpen_[schedule].insert(workflow);
            else
                withResult_.insert(schedule);
        });
    }

    bool listSharedExecutions() {
        const std::string scheduled = "TemporalScheduledById IS NOT NULL";
        if (fetch_.since() == distantPast)
            return addExecutions(scheduled, mostAtFirst);
        return addExecutions(fmt::format(R"({} AND (ExecutionStatus = "Running" OR CloseTime >= "{}"))",
                                         scheduled, formatInstant(fetch_.since())),
                             mostChanged);
    }

    Json& lastExecutionOf(const std::string& workflow) {
        const auto startOf = [](const auto& each) {
            return parseInstant(each.second.value("startTime", "")).value_or(distantPast);
        };
        return std::ranges::max_element(executions_.at(workflow), {}, startOf)->second;
    }

    /// An execution that continues another need not name the schedule, so it is found by its workflow's id.
    /// One that no worker has taken is listed as running, and only the length of its history tells.
    void lookIntoOpenWorkflows(const std::string& schedule) {
        for (const std::string& workflow : std::exchange(mayBeOpen_[schedule], {})) {
            if (hasStatus(lastExecutionOf(workflow), "CONTINUED_AS_NEW"))
                addExecutions("WorkflowId = " + quoted(workflow), executionsOfOne);
            Json& last = lastExecutionOf(workflow);
            // A worker that finishes a task leaves its build's id.
            const bool wasTaken =
                last.contains(Json::json_pointer("/searchAttributes/indexedFields/BuildIds"));
            if (wasTaken || executions_.at(workflow).size() > 1 || !hasStatus(last, "RUNNING"))
                continue;
            const Json described = describe("/workflows/" + http::pathSegment(workflow));
            const Json info = described.value("workflowExecutionInfo", Json::object());
            if (info.value("execution", Json()) == last.at("execution") && info.contains("historyLength"))
                last["historyLength"] = info.at("historyLength");
        }
    }

    /// An empty object if there is nothing at `path`. The API has no path for an id with a slash in it.
    Json describe(const std::string& path) const {
        const WebApi::Page page = server_.api.ask(fetch_, server_.path + path);
        return page.status == 404 ? Json::object() : page.json();
    }

    /// What the list of schedules leaves out. The workflow's input may hold secrets, and is not taken.
    Json detailsOf(const std::string& id) const {
        const Json described = describe("/schedules/" + http::pathSegment(id));
        Json details;
        for (const char* path :
             {"/schedule/spec", "/schedule/policies/overlapPolicy", "/schedule/state/limitedActions",
              "/schedule/action/startWorkflow/workflowExecutionTimeout", "/info/createTime",
              "/info/updateTime"})
            if (const Json::json_pointer pointer(path); described.contains(pointer))
                details[pointer.back()] = described.at(pointer);
        return details;
    }

    /// Describing a schedule wakes a workflow on the server, so the details are cached. They are asked for
    /// once a day, and whenever the list shows a change or may be hiding one.
    void addDetails(const std::string& id, Json& schedule) const {
        const Json info = schedule.value("info", Json::object());
        const Json spec = info.value("spec", Json::object());
        const Json version{formatInstant(fetch_.now).substr(0, 10), spec, info.value("paused", false),
                           info.value("futureActionTimes", Json()).size()};
        Json kept = Json::parse(fetch_.recall(id), nullptr, false);
        const bool isKept = kept.contains("details") && kept.value("version", Json()) == version;
        if (!isKept || readAsImporter(spec, importers::mayBeAbridged)) {
            kept = {{"version", version}, {"details", detailsOf(id)}};
            fetch_.keep(id, json::compact(kept));
        }
        if (kept.at("details").is_object())
            schedule["details"] = kept.at("details");
    }

    Fetch& fetch_;
    const TemporalNamespace& server_;
    std::map<std::string, std::map<std::string, Json>> executions_; ///< By workflow's id, and then by run's.
    std::map<std::string, std::set<std::string>> mayBeOpen_;        ///< The ids of workflows, by schedule.
    std::set<std::string> withResult_; ///< The schedules that have a finished workflow among the executions.
};

Fetcher configureTemporal(ConfigEntry& settings) {
    TemporalNamespace server{{settings.url(), settings.authorization()}};
    const std::string_view name = settings.entry().textAt("namespace");
    server.path = "/api/v1/namespaces/" + http::pathSegment(name.empty() ? "default" : name);
    server.secrets = settings.secrets;
    return [server](Fetch& fetch) { TemporalPoll(fetch, server).run(); };
}

} // namespace

const SourceKind temporalKind{"temporal", "url namespace token", configureTemporal};

} // namespace stillgreen::sources
