#include "app/sources/source.h"
#include "core/net/url.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

namespace stillgreen::sources {
namespace {

/// One poll of Airflow 2 or 3.
class AirflowPoll {
public:
    /// `login` is null if there is no password.
    AirflowPoll(Fetch& fetch, WebApi api, const Json& login) : fetch_(fetch), api_(std::move(api)) {
        const WebApi anonymous{api_.root};
        WebApi::Page health = anonymous.find(fetch_, "/api/v2/monitor/health");
        isThird_ = health.status != 404;
        if (!isThird_)
            health = api_.get(fetch_, "/api/v1/health");
        // The API goes on answering when the scheduler has died.
        if (health.json().at("scheduler").at("status") != "healthy")
            failPoll("Airflow says that its scheduler is not healthy, so it starts no run");
        if (isThird_ && !login.is_null())
            api_.credentials = {
                "Authorization: Bearer " +
                anonymous.post(fetch_, "/auth/token", login).json().at("access_token").get<std::string>()};
    }

    void run() {
        // By default a DAG whose file is gone is left out.
        auto [dags, hasAll] = list(isThird_ ? "/dags?exclude_stale=false&order_by=dag_id"
                                            : "/dags?only_active=false&order_by=dag_id",
                                   "dags");
        std::set<std::string> ids;
        for (Json& dag : dags) {
            ids.insert(dag.at("dag_id"));
            addZone(dag);
        }
        if (dags.empty())
            failPoll("Airflow lists no DAG", "It leaves out those that this user may not read.");
        if (!hasAll || ids.size() < dags.size())
            failPoll("the list of DAGs changed while it was being read");
        const Json runs = fetch_.since() > distantPast
                              ? list("/dags/~/dagRuns?order_by=id&updated_at_gte=" +
                                         http::pathSegment(formatInstant(fetch_.since())),
                                     "dag_runs")
                                    .first
                              : newestRuns(std::move(ids));
        fetch_.answers.push_back({"the list of DAGs", json::compact({{"dags", dags}}), "airflow"});
        fetch_.answers.push_back(
            {"the list of runs", json::compact({{"dag_runs", runs}, {"next_cursor", ""}}), "airflow"});
        fetch_.listsEveryJob = true;
    }

private:
    std::string below(std::string_view path) const {
        return fmt::format("/api/v{}{}", isThird_ ? 2 : 1, path);
    }

    /// The entries, and whether they are all. A page may be smaller than was asked for.
    std::pair<Json, bool> list(const std::string& path, const char* key, std::size_t most = SIZE_MAX) const {
        Json all = Json::array();
        for (std::size_t total = 1; all.size() < total;) {
            const Json page =
                api_.get(fetch_, below(fmt::format("{}&limit={}&offset={}", path,
                                                   std::min<std::size_t>(most, 100), all.size())))
                    .json();
            total = page.at("total_entries");
            all.insert(all.end(), page.at(key).begin(), page.at(key).end());
            if (all.size() < total && page.at(key).empty())
                failPoll(fmt::format("the list of {} ended before its total", key));
            if (all.size() < total && all.size() >= most)
                return {std::move(all), false};
        }
        return {std::move(all), true};
    }

    /// A whole history may have millions, so a first poll takes the newest, and then those of each DAG that
    /// had none among them.
    Json newestRuns(std::set<std::string> dags) const {
        auto [runs, hasAll] = list("/dags/~/dagRuns?order_by=-id", "dag_runs", 2000);
        for (const Json& run : runs)
            dags.erase(run.at("dag_id").get<std::string>());
        for (const std::string& dag : hasAll ? std::set<std::string>() : dags)
            for (const Json& run :
                 list(fmt::format("/dags/{}/dagRuns?order_by=-id", http::pathSegment(dag)), "dag_runs", 5)
                     .first)
                runs.push_back(run);
        return runs;
    }

    /// Only a DAG's details have its zone, so they are asked for once a day, or when its schedule changes.
    void addZone(Json& dag) const {
        const std::string id = dag.at("dag_id");
        const std::string version = fmt::format(
            "{} {}\n", formatInstant(fetch_.now).substr(0, 10),
            json::compact(dag.value(isThird_ ? "timetable_summary" : "schedule_interval", Json())));
        std::string kept = fetch_.recall(id);
        if (!kept.starts_with(version)) {
            const WebApi::Page page =
                api_.find(fetch_, below(fmt::format("/dags/{}/details", http::pathSegment(id))));
            const Json zone = page.status == 404 ? Json() : page.json().value("timezone", Json());
            kept = version + (zone.is_string() ? zone.get<std::string>() : "");
            fetch_.keep(id, kept);
        }
        // Airflow 3.1 says UTC of a DAG in any zone, so that is left for its due times to bear out.
        if (kept.size() > version.size() && !(isThird_ && kept == version + "UTC"))
            dag["timezone"] = kept.substr(version.size());
    }

    Fetch& fetch_;
    WebApi api_;
    bool isThird_ = false;
};

Fetcher configureAirflow(ConfigEntry& settings) {
    const WebApi api{settings.url(), settings.authorization()};
    const Json login = settings.entry().has("password")
                           ? Json{{"username", settings.entry().at("user").string()},
                                  {"password", settings.secret("password")}}
                           : Json();
    return [api, login](Fetch& fetch) { AirflowPoll(fetch, api, login).run(); };
}

} // namespace

const SourceKind airflowKind{"airflow", "url user password token", configureAirflow};

} // namespace stillgreen::sources
