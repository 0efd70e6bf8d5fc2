#include "app/present/status.h"
#include "app/workspace/exporting.h"
#include "snapshots/evidence_file.h"
#include "snapshots/importers/importer.h"
#include "snapshots/importers/joining.h"
#include "tests/support/properties.h"
#include "tests/support/values.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

// One property for every importer: damaging a healthy input never leaves it healthy, and one job's damage
// does not cost the others their verdicts.
namespace stillgreen::damage {
namespace {

enum class Damage { None, UnknownStatus, UnknownSchedule, UnknownZone, NullTime, BadTime, MissingPage };
using enum Damage;

/// A job that has run at 02:00 on the last few days. Damage to a run is done to its newest.
struct NightlyJob {
    std::string name;
    int number = 0;
    Damage damage = None;
    std::string junk;

    std::string cron() const { return damage == UnknownSchedule ? "0 2 * * " + junk : "0 2 * * *"; }
    std::string zone() const { return damage == UnknownZone ? "Mars/" + junk : "UTC"; }
};

struct NightlyRun {
    const NightlyJob* job = nullptr;
    int daysAgo = 0;

    bool has(Damage damage) const { return daysAgo == 0 && job->damage == damage; }
    int id() const { return job->number * 100 + 50 - daysAgo; }
    Instant began() const { return at("02:00") - std::chrono::days(daysAgo); }
    std::string start() const { return formatInstant(began()); }
    std::string status(const char* good) const { return has(UnknownStatus) ? job->junk : good; }
    Json end() const {
        if (has(NullTime))
            return nullptr;
        return has(BadTime) ? job->junk : formatInstant(began() + 5min);
    }
};

struct Nightly {
    std::vector<NightlyJob> jobs;
    int days = 1;
    bool lacksPage = false;

    Json eachJob(const std::function<Json(const NightlyJob&)>& write) const {
        Json list = Json::array();
        std::ranges::transform(jobs, std::back_inserter(list), write);
        return list;
    }

    /// Newest first, of one job or of all.
    Json eachRun(const std::function<Json(const NightlyRun&)>& write,
                 const NightlyJob* only = nullptr) const {
        Json list = Json::array();
        for (int daysAgo = 0; daysAgo < days; ++daysAgo)
            for (const NightlyJob& job : jobs)
                if (only == nullptr || only == &job)
                    list.push_back(write({&job, daysAgo}));
        return list;
    }

    std::size_t totalJobs() const { return jobs.size() + (lacksPage ? 1 : 0); }
};

using Files = std::vector<Input>;

Input jsonFile(const Json& json) {
    return {"answer.json", json.dump()};
}

Input linesFile(std::string name, const Json& lines) {
    std::string text;
    for (const Json& line : lines)
        text += (line.is_string() ? line.get<std::string>() : line.dump()) + '\n';
    return {std::move(name), std::move(text)};
}

Files airflow(const Nightly& nightly) {
    const Json runs = nightly.eachRun([](const NightlyRun& run) -> Json {
        return {{"dag_id", run.job->name},  {"dag_run_id", run.start()}, {"state", run.status("success")},
                {"run_after", run.start()}, {"start_date", run.start()}, {"end_date", run.end()}};
    });
    const Json dags = nightly.eachJob([](const NightlyJob& job) -> Json {
        return {{"dag_id", job.name}, {"timetable_summary", job.cron()}, {"timezone", job.zone()}};
    });
    return {jsonFile({{"dags", dags}, {"total_entries", nightly.totalJobs()}}),
            jsonFile({{"dag_runs", runs}, {"total_entries", runs.size()}})};
}

Files gitHub(const Nightly& nightly) {
    const auto pathOf = [](const NightlyJob& job) { return ".github/workflows/" + job.name + ".yml"; };
    const Json runs = nightly.eachRun([&](const NightlyRun& run) -> Json {
        return {{"id", run.id()},
                {"workflow_id", run.job->number},
                {"name", run.job->name},
                {"path", pathOf(*run.job)},
                {"event", "schedule"},
                {"status", "completed"},
                {"created_at", run.start()},
                {"conclusion", run.status("success")},
                {"run_started_at", run.start()},
                {"updated_at", run.end()}};
    });
    const Json workflows = nightly.eachJob([&](const NightlyJob& job) -> Json {
        return {{"id", job.number}, {"name", job.name}, {"path", pathOf(job)}, {"state", "active"}};
    });
    Files files{jsonFile({{"total_count", runs.size()}, {"workflow_runs", runs}}),
                jsonFile({{"total_count", nightly.totalJobs()}, {"workflows", workflows}})};
    for (const NightlyJob& job : nightly.jobs)
        files.push_back(
            {pathOf(job), fmt::format("name: {}\non:\n  schedule:\n    - cron: '{}'\n      timezone: {}\n",
                                      job.name, job.cron(), job.zone())});
    return files;
}

Files gitLab(const Nightly& nightly) {
    const auto pipeline = [](const NightlyRun& run) -> Json {
        return {{"id", run.id()},
                {"status", run.status("success")},
                {"created_at", run.start()},
                {"updated_at", run.end()}};
    };
    return {jsonFile(nightly.eachJob([&](const NightlyJob& job) -> Json {
        return {{"id", job.number},   {"description", job.name},
                {"cron", job.cron()}, {"cron_timezone", job.zone()},
                {"active", true},     {"pipelines", nightly.eachRun(pipeline, &job)}};
    }))};
}

Files kubernetes(const Nightly& nightly) {
    Json items = nightly.eachJob([](const NightlyJob& job) -> Json {
        return {{"kind", "CronJob"},
                {"metadata", {{"name", job.name}, {"creationTimestamp", "2026-01-01T00:00:00Z"}}},
                {"spec", {{"schedule", job.cron()}, {"timeZone", job.zone()}}},
                {"status", Json::object()}};
    });
    const Json jobs = nightly.eachRun([](const NightlyRun& run) -> Json {
        const Json owner{{"kind", "CronJob"}, {"name", run.job->name}};
        const Json condition{
            {"type", run.status("Complete")}, {"status", "True"}, {"lastTransitionTime", run.end()}};
        return {{"kind", "Job"},
                {"metadata",
                 {{"name", fmt::format("{}-x{}", run.job->name, run.id())},
                  {"ownerReferences", Json::array({owner})}}},
                {"status",
                 {{"startTime", run.start()},
                  {"completionTime", run.end()},
                  {"conditions", Json::array({condition})}}}};
    });
    items.insert(items.end(), jobs.begin(), jobs.end());
    return {jsonFile({{"apiVersion", "v1"},
                      {"kind", "List"},
                      {"metadata", {{"continue", nightly.lacksPage ? "more" : ""}}},
                      {"items", items}})};
}

Files pgCron(const Nightly& nightly) {
    const Json jobs = nightly.eachJob([](const NightlyJob& job) -> Json {
        return {{"jobid", job.number}, {"jobname", job.name}, {"schedule", job.cron()}, {"active", true}};
    });
    const Json runs = nightly.eachRun([](const NightlyRun& run) -> Json {
        return {{"jobid", run.job->number},
                {"runid", run.id()},
                {"status", run.status("succeeded")},
                {"start_time", run.start()},
                {"end_time", run.end()}};
    });
    return {jsonFile({{"job", jobs}, {"job_run_details", runs}, {"timezone", "UTC"}})};
}

Files prefect(const Nightly& nightly) {
    const Json deployments = nightly.eachJob([](const NightlyJob& job) -> Json {
        const Json schedule{{"active", true}, {"schedule", {{"cron", job.cron()}, {"timezone", job.zone()}}}};
        return {{"id", std::to_string(job.number)},
                {"name", job.name},
                {"flow_id", "f"},
                {"schedules", Json::array({schedule})}};
    });
    const Json runs = nightly.eachRun([](const NightlyRun& run) -> Json {
        return {{"id", std::to_string(run.id())},
                {"flow_id", "f"},
                {"deployment_id", std::to_string(run.job->number)},
                {"auto_scheduled", true},
                {"state_type", run.status("COMPLETED")},
                {"expected_start_time", run.start()},
                {"start_time", run.start()},
                {"end_time", run.end()}};
    });
    return {jsonFile({{"results", deployments}, {"count", nightly.totalJobs()}}),
            jsonFile({{"results", runs}, {"count", runs.size()}})};
}

Files temporal(const Nightly& nightly) {
    const auto range = [](const Json& start, int end) {
        return Json::array({{{"start", start}, {"end", end}}});
    };
    const Json schedules = nightly.eachJob([&](const NightlyJob& job) -> Json {
        const Json calendar{
            {"second", range(0, 0)},
            {"minute", range(0, 0)},
            {"hour", range(2, 2)},
            {"dayOfMonth", range(1, 31)},
            {"month", range(1, 12)},
            {"dayOfWeek", range(job.damage == UnknownSchedule ? Json(job.junk) : Json(0), 6)}};
        return {{"scheduleId", job.name},
                {"info",
                 {{"spec", {{"structuredCalendar", Json::array({calendar})}, {"timezoneName", job.zone()}}},
                  {"futureActionTimes", Json::array({formatInstant(at("02:00") + 24h)})}}}};
    });
    const Json executions = nightly.eachRun([](const NightlyRun& run) -> Json {
        const Json attributes{{"TemporalScheduledById", run.job->name},
                              {"TemporalScheduledStartTime", run.start()}};
        return {{"execution", {{"workflowId", run.job->name + '-' + run.start()}}},
                {"status", run.status("WORKFLOW_EXECUTION_STATUS_COMPLETED")},
                {"startTime", run.start()},
                {"closeTime", run.end()},
                {"searchAttributes", {{"indexedFields", attributes}}}};
    });
    return {jsonFile({{"schedules", schedules}, {"nextPageToken", nightly.lacksPage ? "more" : ""}}),
            jsonFile({{"executions", executions}})};
}

Files systemd(const Nightly& nightly) {
    const auto entry = [](const NightlyRun& run, const char* id, const char* text, const Json& time) -> Json {
        const Result<Instant> instant = parseInstant(time.is_string() ? time.get<std::string>() : "");
        return {{"__REALTIME_TIMESTAMP",
                 instant ? Json(std::to_string(instant->time_since_epoch().count() * 1000)) : time},
                {"_PID", "1"},
                {"UNIT", run.job->name + ".service"},
                {"INVOCATION_ID", std::to_string(run.id())},
                {"MESSAGE_ID", id},
                {"MESSAGE", text}};
    };
    Json journal = Json::array();
    for (int daysAgo = nightly.days - 1; daysAgo >= 0; --daysAgo) {
        for (const NightlyJob& job : nightly.jobs) {
            const NightlyRun run{&job, daysAgo};
            journal.push_back(entry(run, "7d4958e842da4a758f6c1cdc7b36dcc5", "Starting it...", run.start()));
            journal.push_back(
                run.has(UnknownStatus)
                    ? entry(run, "be02cf6855d2428ba40df7e9d022f03d", "It went oddly.", run.end())
                    : entry(run, "39f53479d3a045ac8e11786248231fbf", "Finished it.", run.end()));
            journal.back()["JOB_RESULT"] = run.status("done");
        }
    }
    Files files{linesFile("journal.json", journal)};
    for (const NightlyJob& job : nightly.jobs)
        files.push_back(
            {job.name + ".timer", fmt::format("[Timer]\nOnCalendar=*-*-{} 02:00 {}\n",
                                              job.damage == UnknownSchedule ? job.junk : "*", job.zone())});
    return files;
}

Files restic(const Nightly& nightly) {
    return {jsonFile(nightly.eachRun([](const NightlyRun& run) -> Json {
        return {{"id", fmt::format("{:08}", run.id())},
                {"tree", "0"},
                {"hostname", "h"},
                {"paths", Json::array({'/' + run.job->name})},
                {"time", run.end()}};
    }))};
}

Files borg(const Nightly& nightly) {
    const Json archives = nightly.eachRun([](const NightlyRun& run) -> Json {
        return {{"id", fmt::format("{:08}", run.id())},
                {"name", run.job->name + '-' + run.start()},
                {"start", run.end()}};
    });
    return {jsonFile({{"repository", {{"location", "/backups"}}}, {"archives", archives}})};
}

Files dbt(const Nightly& nightly) {
    Files files;
    for (const NightlyJob& job : nightly.jobs) {
        const NightlyRun run{&job};
        const Json result{{"unique_id", "model.shop." + job.name}, {"status", run.status("success")}};
        files.push_back(
            jsonFile({{"metadata",
                       {{"dbt_schema_version", "https://schemas.getdbt.com/dbt/run-results/v6.json"},
                        {"generated_at", run.end()},
                        {"invocation_id", std::to_string(run.id())}}},
                      {"args", {{"which", "run"}, {"select", Json::array({job.name})}}},
                      {"elapsed_time", 300},
                      {"results", Json::array({result})}}));
    }
    return files;
}

Input runEvents(const Nightly& nightly) {
    return linesFile("runs.jsonl", nightly.eachRun([](const NightlyRun& run) -> Json {
        return {{"type", "run"},
                {"lane", run.job->name},
                {"outcome", run.status("success")},
                {"endedAt", run.end()}};
    }));
}

Files events(const Nightly& nightly) {
    return {runEvents(nightly), linesFile("lanes.jsonl", nightly.eachJob([](const NightlyJob& job) -> Json {
                return {{"type", "lane"}, {"id", job.name}, {"cron", job.cron()}, {"tz", job.zone()}};
            }))};
}

template <bool hasUsers>
Files crontab(const Nightly& nightly) {
    return {runEvents(nightly), linesFile(hasUsers ? "/etc/cron.d/jobs" : "jobs.crontab",
                                          nightly.eachJob([](const NightlyJob& job) -> Json {
                                              return fmt::format("CRON_TZ={}\n{} {}stillgreen run {} -- true",
                                                                 job.zone(), job.cron(),
                                                                 hasUsers ? "root " : "", job.name);
                                          }))};
}

Files table(const Nightly& nightly) {
    Json rows = nightly.eachRun([](const NightlyRun& run) -> Json {
        return fmt::format("{},{},{}", run.job->name, run.status("success"),
                           run.has(NullTime) ? "" : run.end().get<std::string>());
    });
    rows.insert(rows.begin(), "job,status,end");
    return {linesFile("runs.csv", rows)};
}

Files runList(const Nightly& nightly) {
    const Json lanes = nightly.eachJob([](const NightlyJob& job) -> Json {
        return {{"id", job.name}, {"label", job.name}, {"dueAt", formatInstant(at("02:00"))}};
    });
    const Json runs = nightly.eachRun([](const NightlyRun& run) -> Json {
        return {{"schema_version", "run-record/v1"},
                {"run_id", std::to_string(run.id())},
                {"ended_at", run.end()},
                {"task", {{"lane", run.job->name}}},
                {"result", {{"state", run.status("complete")}}}};
    });
    const std::string noon = formatInstant(at("12:00"));
    return {jsonFile({{"format", "context-layer-trajectory-adapter/v1"},
                      {"asOf", noon},
                      {"validityHours", 24},
                      {"summary", {{"verdict", "healthy"}, {"observedAt", noon}, {"validUntil", noon}}},
                      {"lanes", lanes},
                      {"runs", runs}})};
}

Files snapshot(const Nightly& nightly) {
    Nightly whole = nightly;
    for (NightlyJob& job : whole.jobs)
        job.damage = None;
    Json file = Json::parse(orRefuse(exportSnapshot(opened(runEvents(whole).text), {at("12:00")})));
    for (const NightlyJob& job : nightly.jobs)
        for (Json& receipt : file.at("scenario").at("receipts"))
            if (job.damage == UnknownStatus && receipt.at("laneId") == job.name)
                receipt["outcome"] = job.junk;
    return {jsonFile(file)};
}

Files statuspage(const Nightly& nightly) {
    const Json components = nightly.eachJob([](const NightlyJob& job) -> Json {
        return {{"status", NightlyRun{&job}.status("operational")}};
    });
    return {jsonFile({{"status", {{"indicator", "none"}}}, {"components", components}})};
}

Files healthchecks(const Nightly& nightly) {
    return {jsonFile({{"checks", nightly.eachJob([](const NightlyJob& job) -> Json {
                           return {{"status", NightlyRun{&job}.status("up")}};
                       })}})};
}

Files gatus(const Nightly& nightly) {
    return {jsonFile(nightly.eachJob([](const NightlyJob& job) -> Json {
        const Json result{{"success", job.damage == UnknownStatus ? Json(job.junk) : Json(true)}};
        return {{"key", job.name}, {"results", Json::array({result})}};
    }))};
}

Files uptimeKuma(const Nightly& nightly) {
    Json heartbeats = Json::object();
    for (const Json& each : nightly.eachJob([](const NightlyJob& job) -> Json {
             return {{"status", job.damage == UnknownStatus ? Json(job.junk) : Json(1)}};
         }))
        heartbeats[std::to_string(heartbeats.size() + 1)] = Json::array({each});
    return {jsonFile({{"heartbeatList", heartbeats}})};
}

Files prometheus(const Nightly& nightly) {
    const Json series = nightly.eachJob([](const NightlyJob& job) -> Json {
        return {{"metric", {{"job", job.name}}},
                {"value", Json::array({1785239400, NightlyRun{&job}.status("1")})}};
    });
    Json answer{{"status", "success"}, {"data", {{"resultType", "vector"}, {"result", series}}}};
    if (nightly.lacksPage)
        answer["warnings"] = Json::array({"a store did not answer"});
    return {jsonFile(answer)};
}

struct Specimen {
    /// What damage to one job may cost.
    enum class Cost { ThatJob, TheWholeInput };

    const char* name;
    Files (*write)(const Nightly&);
    std::vector<Damage> damages;
    /// A table, events and dashboards have rows that are refused if they cannot be read.
    Cost cost = Cost::ThatJob;
};

std::ostream& operator<<(std::ostream& stream, const Specimen& specimen) {
    return stream << specimen.name;
}

const std::vector<Specimen>& specimens() {
    constexpr auto refusal = Specimen::Cost::TheWholeInput;
    static const std::vector<Specimen> all{
        {"Airflow", airflow, {UnknownStatus, UnknownSchedule, UnknownZone, NullTime, BadTime, MissingPage}},
        {"GitHub", gitHub, {UnknownStatus, UnknownSchedule, UnknownZone, NullTime, BadTime, MissingPage}},
        {"GitLab", gitLab, {UnknownStatus, UnknownSchedule, UnknownZone, NullTime, BadTime}},
        {"Kubernetes",
         kubernetes,
         {UnknownStatus, UnknownSchedule, UnknownZone, NullTime, BadTime, MissingPage}},
        {"PgCron", pgCron, {UnknownStatus, UnknownSchedule, NullTime, BadTime}},
        {"Prefect", prefect, {UnknownStatus, UnknownSchedule, UnknownZone, NullTime, BadTime, MissingPage}},
        {"Temporal", temporal, {UnknownStatus, UnknownSchedule, UnknownZone, NullTime, BadTime, MissingPage}},
        {"Systemd", systemd, {UnknownStatus, UnknownSchedule, UnknownZone, NullTime, BadTime}},
        {"Restic", restic, {NullTime, BadTime}},
        {"Borg", borg, {NullTime, BadTime}},
        {"Dbt", dbt, {UnknownStatus, NullTime, BadTime}},
        {"Crontab", crontab<false>, {UnknownSchedule, UnknownZone}},
        {"SystemCrontab", crontab<true>, {UnknownSchedule, UnknownZone}},
        {"RunList", runList, {UnknownStatus, NullTime, BadTime}},
        {"Events", events, {UnknownStatus, UnknownSchedule, UnknownZone, NullTime, BadTime}, refusal},
        {"Table", table, {UnknownStatus, NullTime, BadTime}, refusal},
        {"Snapshot", snapshot, {UnknownStatus}, refusal},
        {"Statuspage", statuspage, {UnknownStatus}, refusal},
        {"Healthchecks", healthchecks, {UnknownStatus}, refusal},
        {"Gatus", gatus, {UnknownStatus}, refusal},
        {"UptimeKuma", uptimeKuma, {UnknownStatus}, refusal},
        {"Prometheus", prometheus, {UnknownStatus, MissingPage}, refusal}};
    return all;
}

Result<std::vector<ImportedFile>> read(Files files, bool skipsBad) {
    const ReadOptions options{.now = at("12:00"), .capturedAt = at("12:00"), .skipBad = skipsBad};
    std::vector<ImportedFile> read;
    for (Input& file : files)
        read.push_back(TRY(readImportedFile(TextStream(std::move(file)), options)));
    return read;
}

Result<Assessment> judged(Files files, bool skipsBad, Instant asOf = at("12:00")) {
    importers::Joined joined = TRY(importers::join(TRY(read(std::move(files), skipsBad))));
    return assess(std::make_shared<const Fleet>(TRY(fleetFrom(std::move(joined.events)))), asOf);
}

/// An input with no lanes is a dashboard, which gives only the naive answer.
bool isGreen(const Assessment& answer) {
    if (answer.lanes.empty())
        return answer.dashboard != nullptr && answer.naive == Verdict::Healthy;
    return answer.standing == Standing::Healthy;
}

Nightly anyNightly() {
    Nightly nightly{.days = anyInt(1, 4)};
    for (const char* name : {"apples", "pears", "plums", "quinces"})
        if (nightly.jobs.size() < 2 || oneIn(2))
            nightly.jobs.push_back({name, static_cast<int>(nightly.jobs.size()) + 1});
    shuffle(nightly.jobs);
    return nightly;
}

template <class Item>
Item& anyItemOf(std::span<Item> items) {
    return items[anyInt(0, static_cast<int>(items.size()) - 1)];
}

std::string textOf(const Files& files) {
    std::string text;
    for (const Input& file : files)
        text += fmt::format("\n{}:\n{}", file.name, file.text);
    return text;
}

struct DamagedInput : testing::TestWithParam<Specimen> {};

INSTANTIATE_TEST_SUITE_P(, DamagedInput, testing::ValuesIn(specimens()),
                         [](const auto& specimen) { return specimen.param.name; });

TEST_P(DamagedInput, IsNeverHealthyAndCostsOnlyItsOwnJob) {
    const Specimen& specimen = GetParam();
    checkProperty(60, [&] {
        Nightly nightly = anyNightly();
        require(isGreen(orRefuse(judged(specimen.write(nightly), false))),
                "it is healthy before the damage" + textOf(specimen.write(nightly)));

        const Damage damage = anyItemOf(std::span(specimen.damages));
        NightlyJob& victim = anyItemOf(std::span(nightly.jobs));
        victim.damage = damage;
        victim.junk = anyOf({"weird", "n_a", "x9", "okayish"});
        nightly.lacksPage = damage == MissingPage;
        const Files files = specimen.write(nightly);
        const Result<Assessment> answer = judged(files, oneIn(2));
        require(!answer || !isGreen(*answer), "it is not healthy after it" + textOf(files));
        if (damage == UnknownZone || damage == BadTime) {
            const Result<Assessment> earlier = judged(files, true, at("11:00"));
            require(!earlier || !isGreen(*earlier), "nor just before its capture" + textOf(files));
        }
        if (specimen.cost == Specimen::Cost::TheWholeInput)
            return;
        require(answer.has_value(), (answer ? "" : describe(answer.error())) + textOf(files));
        for (const NightlyJob& job : nightly.jobs)
            require(&job == &victim || std::ranges::any_of(answer->lanes,
                                                           [&](const LaneVerdict& verdict) {
                                                               return contains(verdict.lane->id(),
                                                                               job.name) &&
                                                                      verdict.reason == Reason::Succeeded;
                                                           }),
                    job.name + " keeps its verdict" + textOf(files));
    });
}

TEST(DamagedInputs, AreTriedOnEveryImporterOfLanesOrDashboards) {
    std::set<std::string_view> tried{importers::foghorn.name};
    for (const Specimen& specimen : specimens())
        for (const ImportedFile& file : orRefuse(read(specimen.write({{{"apples", 1}}}), false)))
            tried.insert(file.reading.format);
    EXPECT_THAT(tried, testing::UnorderedElementsAreArray(formatNames()));
}

} // namespace
} // namespace stillgreen::damage
