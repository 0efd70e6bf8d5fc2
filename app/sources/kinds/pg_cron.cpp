#include "app/sources/kinds/sql_table.h"
#include "app/sources/source.h"
#include "core/postgres/connection.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen::sources {
namespace {

/// The query is one statement, so that jobs and runs come from one snapshot. The jobs' commands may hold
/// secrets, and are not read. `pg_settings` leaves out what the role may not see, where `current_setting`
/// would fail. Before pg_cron 1.6.3, a run that fails to connect has no times. Such a run is taken unless a
/// run with a higher id began before the cursor.
constexpr const char* pgCronQuery = R"(
SELECT json_build_object(
    'timezone', (SELECT setting FROM pg_settings WHERE name = 'cron.timezone'),
    'logsRuns', NOT EXISTS (SELECT FROM pg_settings WHERE name = 'cron.log_run' AND setting = 'off'),
    'launchesJobs', NOT EXISTS (SELECT FROM pg_settings WHERE name = 'cron.launch_active_jobs' AND setting = 'off'),
    'isStandby', pg_is_in_recovery(),
    'seesAll', NOT row_security_active('cron.job'),
    'job', (SELECT json_agg(j) FROM (SELECT jobid, jobname, username, schedule, active FROM cron.job ORDER BY jobid) j),
    'job_run_details', (SELECT json_agg(r) FROM (
        SELECT runid, jobid, status, return_message, start_time, end_time,
               row_number() OVER (PARTITION BY jobid ORDER BY runid DESC) AS age
        FROM cron.job_run_details WHERE coalesce(end_time, start_time) >= '{0}'
            OR (coalesce(end_time, start_time) IS NULL
                AND runid > (SELECT coalesce(max(runid), 0) FROM cron.job_run_details WHERE start_time < '{0}'))
        ORDER BY runid) r
        WHERE age <= CASE WHEN start_time IS NULL THEN 100 ELSE {1} END))
)";

Fetcher configurePgCron(ConfigEntry& settings) {
    return [url = postgresUrlIn(settings)](Fetch& fetch) {
        std::string query = fmt::format(fmt::runtime(pgCronQuery), "-infinity", 100);
        if (fetch.since() != distantPast)
            query = fmt::format(fmt::runtime(pgCronQuery), formatInstant(fetch.since()), 100'000);
        std::string answer;
        postgres::Connection(url, std::min<Duration>(fetch.deadline.left(), std::chrono::seconds(30)))
            .execute(query, [&](const postgres::Row& row) { answer = row.text(0); });
        const Json tables = WebApi::Page{.body = answer}.json();
        if (tables.at("isStandby") == true)
            failPoll("this server is a standby, on which pg_cron runs nothing");
        if (tables.at("logsRuns") == false)
            failPoll("cron.log_run is off, so pg_cron records no run");
        if (tables.at("launchesJobs") == false)
            failPoll("cron.launch_active_jobs is off, so pg_cron starts no job");
        fetch.listsEveryJob = tables.at("seesAll");
        if (!fetch.listsEveryJob && tables.at("job").is_null())
            failPoll("this role sees no job, since row-level security shows it only its own",
                     "Give it BYPASSRLS.");
        fetch.answers.push_back({"pg_cron's tables", std::move(answer), "pg_cron"});
    };
}

} // namespace

const SourceKind pgCronKind{"pg_cron", "url password", configurePgCron};

} // namespace stillgreen::sources
