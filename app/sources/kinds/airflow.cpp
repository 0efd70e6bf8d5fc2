#include "app/sources/kinds/airflow_tasks.h"
#include "app/sources/source.h"
#include "core/net/url.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace stillgreen::sources {
namespace {

/// One poll of Airflow 2 or 3. What cannot be fetched of one DAG is put on that DAG, as `runs_problem` or
/// `zone_problem`, for the importer to read.
class AirflowPoll {
public:
    AirflowPoll(Fetch& fetch, AirflowApi api, bool readsTasks)
        : fetch_(fetch), api_(std::move(api)), readsTasks_(readsTasks), halfTime_(fetch.deadline.left() / 2) {
    }

    void run() {
        // By default a DAG whose file is gone is left out.
        const char* filter = api_.isThird() ? "exclude_stale" : "only_active";
        AirflowApi::Entries dags = api_.list(fmt::format("/dags?{}=false&order_by=dag_id", filter), "dags");
        if (dags.byId.empty())
            failPoll("Airflow lists no DAG", "It leaves out those that this user may not read.");
        listSharedRuns();
        for (auto& [key, dag] : dags.byId)
            addOwnRuns(dag);
        const Json tasks = readsTasks_ ? failedTasksIn(api_, runs_) : Json::array();
        for (auto& [key, dag] : dags.byId)
            addZone(dag);
        fetch_.keep(readDagsNote, fmt::format("{}\n", fmt::join(readNow_, "\n")));
        fetch_.answers.push_back(
            {"the list of DAGs", json::compact({{"dags", listOf(dags.byId)}}), "airflow"});
        fetch_.answers.push_back({"the list of runs",
                                  json::compact({{"dag_runs", listOf(runs_)}, {"next_cursor", ""}}),
                                  "airflow"});
        if (!tasks.empty())
            fetch_.answers.push_back(
                {"the list of failed tasks", json::compact({{"task_instances", tasks}}), "airflow"});
        fetch_.listsEveryJob = true;
    }

private:
    /// A whole history may have millions of runs, so the list of all DAGs' runs is read only this far.
    static constexpr std::size_t mostAtFirst = 2000;
    static constexpr std::size_t mostChanged = 10'000;
    static constexpr std::size_t runsOfOneDag = 5;
    /// The cache key of the list of DAGs whose history has been read. It cannot clash with a DAG's id, which
    /// has no space.
    static constexpr std::string_view readDagsNote = "read DAGs";

    static Json listOf(const std::map<std::string, Json>& entries) {
        Json list = Json::array();
        for (const auto& [key, entry] : entries)
            list.push_back(entry);
        return list;
    }

    bool isFirst() const { return fetch_.since() == distantPast; }

    void addShared(std::string_view filter, std::size_t most) {
        auto [runs, areAll] =
            api_.list(fmt::format("/dags/~/dagRuns?order_by=-id{}", filter), "dag_runs", most);
        sharedIsWhole_ = sharedIsWhole_ && areAll;
        for (auto& [key, run] : runs) {
            const std::string dag = run.at("dag_id");
            const Json state = run.value("state", Json());
            inShared_.insert(dag);
            if (state != "queued" && state != "running" && run.value("run_type", Json()) != "backfill")
                withResult_.insert(dag);
            runs_[key] = std::move(run);
        }
    }

    /// Reads the shared list, which has the runs of all DAGs: the newest on a first poll, and afterwards
    /// those that have changed.
    void listSharedRuns() {
        if (isFirst())
            return addShared("", mostAtFirst);
        if (const std::string kept = fetch_.recall(readDagsNote); !kept.empty())
            for (const std::string_view id : split(kept, "\n"))
                readBefore_.emplace(id);
        const std::string since = http::pathSegment(formatInstant(fetch_.since()));
        const auto problem = api_.problemOf([&] { addShared("&updated_at_gte=" + since, mostChanged); });
        if (!problem)
            return;
        // Airflow refuses that filter before 2.6.
        if (api_.isThird() || !AirflowApi::wasAnswered(*problem, 400))
            throw Refusal(*problem);
        addShared("&start_date_gte=" + since, mostChanged);
        addShared("&end_date_gte=" + since, mostChanged);
    }

    /// Whether the DAG's last result may be neither in the shared list nor in the ledger. A DAG that has
    /// newly become visible has a past that no list of changed runs shows.
    bool mayLackLastResult(const std::string& id) const {
        const bool isNewlyListed = !readBefore_.empty() && !readBefore_.contains(id);
        return !withResult_.contains(id) && (!sharedIsWhole_ || isNewlyListed);
    }

    /// Fetches the runs of one DAG that were due most recently. It sorts by due time, because the highest ids
    /// may all belong to a backfill of old dates.
    Json latestRuns(const std::string& id, std::size_t count) const {
        const char* order = api_.isThird() ? "run_after" : "execution_date";
        const std::string path = fmt::format("/dags/{}/dagRuns?order_by=-{}", http::pathSegment(id), order);
        return api_.list(path, "dag_runs", count).byId;
    }

    /// The runs that show whether Airflow paused a DAG for its failures. They are cached until one of them
    /// changes.
    Json runsBeforePause(const std::string& id, std::size_t failures) const {
        const std::string name = "runs of " + id;
        Json runs = Json::parse(isFirst() || !sharedIsWhole_ ? "" : fetch_.recall(name), nullptr, false);
        if (runs.is_object())
            return runs;
        runs = latestRuns(id, failures + runsOfOneDag);
        // A run's configuration may hold secrets.
        for (Json& run : runs)
            run.erase("conf");
        fetch_.keep(name, json::compact(runs));
        return runs;
    }

    void addOwnRuns(Json& dag) {
        const std::string id = dag.at("dag_id");
        const Json limit = dag.value("max_consecutive_failed_dag_runs", Json());
        const std::size_t failures = limit.is_number_unsigned() ? limit.get<std::size_t>() : 0;
        if (inShared_.contains(id) && !fetch_.recall("runs of " + id).empty())
            fetch_.keep("runs of " + id, "");

        Json own = Json::object();
        const auto problem = api_.problemOf([&] {
            if (failures > 0 && dag.value("is_paused", Json()) == true)
                own = runsBeforePause(id, std::min(failures, mostAtFirst));
            else if (mayLackLastResult(id))
                own = latestRuns(id, runsOfOneDag);
        });
        for (const auto& each : own.items())
            runs_[each.key()] = each.value();
        if (problem)
            dag["runs_problem"] = problem->message;
        else
            readNow_.insert(id);
    }

    /// The zone that a DAG's details name, or empty.
    std::string askForZone(const std::string& id) const {
        const Json zone =
            api_.get(fmt::format("/dags/{}/details", http::pathSegment(id))).value("timezone", Json());
        return zone.is_null() ? "" : zone.get<std::string>();
    }

    /// Adds the DAG's time zone. Only its details have that, so they are asked for once a day, or when its
    /// schedule changes. The zone of an earlier day serves while they fail, or while the poll is short of
    /// time.
    void addZone(Json& dag) const {
        const Json schedule = dag.value("timetable_summary", dag.value("schedule_interval", Json()));
        if (schedule.is_null())
            return;
        const std::string id = dag.at("dag_id");
        const std::string today = formatInstant(fetch_.now).substr(0, 10);
        const std::string version = fmt::format(" {}\n", json::compact(schedule));
        const std::string kept = fetch_.recall(id);
        const bool isKept = kept.size() > today.size() && kept.substr(today.size()).starts_with(version);
        std::string zone = isKept ? kept.substr(today.size() + version.size()) : "";

        if (!isKept || (!kept.starts_with(today) && fetch_.deadline.left() > halfTime_)) {
            const auto problem = api_.problemOf([&] { zone = askForZone(id); });
            // A DAG whose file is gone may have no details any more, but its runs are still expected.
            const bool isStale =
                dag.value("is_stale", Json()) == true || dag.value("is_active", Json()) == false;
            if (!problem || (isStale && AirflowApi::wasAnswered(*problem, 404)))
                fetch_.keep(id, today + version + zone);
            else if (!isKept)
                dag["zone_problem"] = problem->message;
        }
        // Airflow 3 gives the server's default zone for every DAG, so its UTC must not override the source's
        // tz.
        if (!zone.empty() && !(api_.isThird() && zone == "UTC"))
            dag["timezone"] = zone;
    }

    Fetch& fetch_;
    AirflowApi api_;
    bool readsTasks_;
    Duration halfTime_;
    std::map<std::string, Json> runs_;
    bool sharedIsWhole_ = true;
    std::set<std::string> inShared_;   ///< The DAGs that have a run in the shared list.
    std::set<std::string> withResult_; ///< The DAGs with a finished run in that list, backfills apart.
    std::set<std::string>
        readBefore_; ///< The DAGs whose history earlier polls read. Empty if that is not known.
    std::set<std::string> readNow_; ///< The DAGs whose history this poll or an earlier one has read.
};

Fetcher configureAirflow(ConfigEntry& settings) {
    const WebApi api{settings.url(), settings.authorization()};
    Json login;
    if (settings.entry().has("password"))
        login = {{"username", settings.entry().at("user").string()},
                 {"password", settings.secret("password")}};
    const bool readsTasks =
        !settings.entry().maybe("ignoreFailedTasks", &json::Value::writtenBoolean).value_or(false);
    return [api, login, readsTasks, secrets = settings.secrets](Fetch& fetch) {
        AirflowPoll(fetch, AirflowApi(fetch, api, login, secrets), readsTasks).run();
    };
}

} // namespace

const SourceKind airflowKind{"airflow", "url user password token ignoreFailedTasks", configureAirflow};

} // namespace stillgreen::sources
