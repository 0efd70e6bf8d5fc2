#include "tests/support/sandbox.h"

#include <fmt/format.h>

// What a listing shows, and what it leaves unknown.
namespace stillgreen {
namespace {

/// Every file is captured, and judged, at noon on the 28th.
struct Coverage : testing::Test {
    Sandbox box;
    int ledgers = 0;

    /// The standing, then each lane's id, then their reasons. A ledger has to agree with the files.
    std::string judged(const Sandbox::Arguments& files) {
        const std::string noon = "2026-07-28T12:00Z";
        const std::string ledger = fmt::format("{}.db", ++ledgers);
        const auto with = [&](Sandbox::Arguments arguments) {
            arguments.insert(arguments.end(), files.begin(), files.end());
            arguments.insert(arguments.end(), {"--at", noon, "--db", ledger});
            return arguments;
        };
        const Sandbox::Arguments answer{"/standing", "/lanes/*/id", "/lanes/*/reason"};
        last = box.run(with({"status", "--as-of", noon, "--json"})).out;
        box.must(with({"import"}));
        const std::string dump = box.must({"dump", "--db", ledger});
        box.must(with({"import"}));
        EXPECT_EQ(box.must({"dump", "--db", ledger}), dump) << "importing again changes nothing";
        EXPECT_EQ(box.ask({"status", "--as-of", noon, "--db", ledger}, answer), pick(last, answer));
        return pick(last, answer);
    }

    std::string last;
};

std::string dag(std::string_view id, std::string_view schedule, std::string_view more = {}) {
    return fmt::format(R"({{"dag_id":"{}","timetable_summary":"{}"{}}})", id, schedule, more);
}

std::string dagRun(std::string_view id, std::string_view time) {
    return fmt::format(
        R"({{"dag_id":"{0}","dag_run_id":"{1}","state":"success","run_after":"2026-07-{1}Z","start_date":"2026-07-{1}Z"}})",
        id, time);
}

std::string page(std::string_view key, int total, const std::vector<std::string>& entries) {
    return fmt::format(R"({{"{}":[{}],"total_entries":{}}})", key, fmt::join(entries, ","), total);
}

TEST_F(Coverage, AJobWithNoRunIsMissedOnlyWhereTheListingWouldShowOne) {
    box.write("dags",
              page("dags", 3,
                   {dag("busy", "0 * * * *"), dag("dead", "0 2 * * *"),
                    dag("later", "0 2 * * *", R"(,"next_dagrun_run_after":"2026-07-29T02:00:00Z")")}));
    const std::vector runs{dagRun("busy", "28T11:00"), dagRun("busy", "28T10:00")};
    box.write("whole", page("dag_runs", 2, runs));
    box.write("first", page("dag_runs", 3, runs));
    box.write("second", page("dag_runs", 3, {dagRun("busy", "28T09:00")}));
    box.write("far", page("dag_runs", 9, {runs[0], dagRun("busy", "28T01:00")}));
    EXPECT_EQ(judged({"dags", "whole"}), "attention dead busy later missed succeeded new");
    EXPECT_EQ(judged({"dags", "first", "second"}), "attention dead busy later missed succeeded new");
    EXPECT_EQ(judged({"dags", "far"}), "attention dead later busy missed missed succeeded");
    EXPECT_EQ(judged({"dags", "first"}), "attention dead later busy unobserved unobserved succeeded");
    EXPECT_THAT(last, testing::AllOf(HasSubstr("truncated"), HasSubstr("fetch every page")));
}

TEST_F(Coverage, SchedulesAndAHistoryThatAreImportedApartAgreeInEitherOrder) {
    box.write("dags",
              page("dags", 3,
                   {dag("busy", "0 * * * *"), dag("dead", "0 2 * * *"),
                    dag("later", "0 2 * * *", R"(,"next_dagrun_run_after":"2026-08-20T02:00:00Z")")}));
    box.write("runs", page("dag_runs", 2, {dagRun("busy", "28T11:00"), dagRun("busy", "28T10:00")}));
    for (const auto& [first, second] : {std::pair{"dags", "runs"}, {"runs", "dags"}}) {
        const auto importing = [&, ledger = first + std::string(".db")](const char* file, const char* time) {
            box.must({"import", file, "--at", time, "--db", ledger});
            return box.ask({"status", "--lane", "[dl]*", "--as-of", time, "--db", ledger},
                           {"/lanes/*/id", "/lanes/*/reason"});
        };
        importing(first, "2026-07-28T12:00Z");
        EXPECT_EQ(importing(second, "2026-07-28T12:01Z"), "dead later missed new") << first;
        EXPECT_EQ(importing("runs", "2026-07-31T12:00Z"), "dead later missed new") << first;
    }
}

TEST_F(Coverage, ACutListOfJobsIsNeverHealthyAndAPageOfOldRunsBlamesNobody) {
    box.write("some", page("dags", 40, {dag("etl", "0 2 * * *")}));
    box.write("all", page("dags", 1, {dag("etl", "0 2 * * *")}));
    box.write("newest", page("dag_runs", 30, {dagRun("etl", "28T02:00"), dagRun("etl", "27T02:00")}));
    box.write("oldest", page("dag_runs", 30, {dagRun("etl", "01T02:00"), dagRun("etl", "02T02:00")}));
    EXPECT_EQ(judged({"all", "newest"}), "healthy etl succeeded");
    EXPECT_EQ(judged({"all", "oldest"}), "attention etl unobserved");
    EXPECT_EQ(judged({"some", "newest"}), "unverified etl succeeded");

    box.must({"import", "all", "newest", "--at", "2026-07-28T13:00Z", "--db", "3.db"});
    EXPECT_EQ(box.ask({"status", "--as-of", "2026-07-28T13:00Z", "--db", "3.db"}, {"/standing"}), "healthy");
}

TEST_F(Coverage, ADagsTimetableIsFollowedOrDoubtedAndNeverDropped) {
    box.write("dags", page("dags", 4,
                           {dag("asset", "Asset or 0 2 * * *, 0 9 * * *"), dag("odd", "workdays"),
                            dag("stale", "0 2 */10 * 2", R"(,"is_stale":true)"), dag("west", "0 2 * * *")}));
    box.write("runs",
              page("dag_runs", 5,
                   {dagRun("asset", "28T02:00"), dagRun("odd", "28T02:00"), dagRun("stale", "21T02:00"),
                    dagRun("west", "27T11:00"), dagRun("west", "26T11:00")}));
    EXPECT_EQ(judged({"dags", "runs"}), "attention asset stale west odd missed missed unobserved succeeded");
    EXPECT_THAT(last, testing::AllOf(HasSubstr("unknown_schedule"), HasSubstr("set the lane's `tz`")));
}

std::string cronJobInYaml(std::string_view name, std::string_view created, std::string_view status) {
    return fmt::format(
        "---\napiVersion: batch/v1\nkind: CronJob\nmetadata: {{name: {}, creationTimestamp: '2026-07-{}Z'}}\n"
        "spec: {{schedule: 0 2 * * *, suspend: false, startingDeadlineSeconds: 60}}\nstatus: {{{}}}\n",
        name, created, status);
}

TEST_F(Coverage, ACronJobAnswersForJobsThatAreGone) {
    const std::string began = "lastScheduleTime: '2026-07-28T02:00:00Z'";
    box.write("all.yaml",
              cronJobInYaml("a", "01T00:00", began + ", lastSuccessfulTime: '2026-07-27T02:05:00Z'") +
                  cronJobInYaml("b", "01T00:00", began + ", active: [{uid: u}]") +
                  cronJobInYaml("c", "01T00:00", "") + cronJobInYaml("d", "28T03:00", ""));
    EXPECT_EQ(judged({"all.yaml"}),
              "attention default/a default/b default/c default/d failed hung missed new");

    box.write("old.yaml", replaced(cronJobInYaml("a", "01T00:00", began), "batch/v1", "batch/v1beta1"));
    EXPECT_EQ(judged({"old.yaml"}), "attention default/a unobserved");

    box.write("later.yaml",
              cronJobInYaml("b", "01T00:00", began + ", lastSuccessfulTime: '2026-07-28T12:30:00Z'"));
    box.must({"import", "later.yaml", "--at", "2026-07-28T13:00Z", "--db", "1.db"});
    EXPECT_EQ(box.ask({"status", "--lane", "default/b", "--as-of", "2026-07-28T13:00Z", "--db", "1.db"},
                      {"/lanes/0/reason", "/lanes/0/running"}),
              "succeeded false");
}

TEST_F(Coverage, YamlThatExpandsWithoutBoundIsRefused) {
    EXPECT_EQ(
        box.ask({"status", box.write("loop.yaml", "apiVersion: v1\nitems: &a [*a]\n")}, {"/error/code"}),
        "limit");
}

std::string workflowRun(std::string_view event, std::string_view branch, std::string_view conclusion,
                        std::string_view time) {
    return fmt::format(
        R"({{"workflowName":"Sync","event":"{}","headBranch":"{}","conclusion":"{}","createdAt":"2026-07-{}Z"}})",
        event, branch, conclusion, time);
}

TEST_F(Coverage, AWorkflowIsMendedOnlyOnItsOwnBranchAndNeverByANamesake) {
    const std::string workflow = "name: Sync\non:\n  schedule:\n    - cron: '0 2 * * *'\n";
    box.write("a.yml", workflow);
    box.write("b.yml", workflow);
    const std::string failure = workflowRun("schedule", "trunk", "failure", "27T02:00");
    box.write("topic", failure + workflowRun("workflow_dispatch", "topic", "success", "28T09:00"));
    box.write("trunk",
              '[' + failure + ',' + workflowRun("workflow_dispatch", "trunk", "success", "28T09:00") + ']');
    EXPECT_EQ(judged({"a.yml", "topic"}), "attention Sync missed");
    EXPECT_EQ(judged({"a.yml", "trunk"}), "healthy Sync succeeded");
    EXPECT_THAT(last, HasSubstr("ran_by_hand"));
    EXPECT_EQ(judged({"a.yml", "b.yml", "trunk"}),
              "attention Sync Sync (.github/workflows/b.yml) unobserved unobserved");

    box.write("zones.yml", workflow + "    - {cron: '0 19 * * *', timezone: Asia/Tokyo}\n");
    EXPECT_EQ(judged({"zones.yml", "trunk"}), "attention Sync missed");

    const auto listed = [&](std::string_view state) {
        return box.write(
            "list",
            fmt::format(R"({{"workflows":[{{"id":1,"name":"Sync","path":"a.yml","state":"{}"}}]}})", state));
    };
    EXPECT_EQ(judged({"a.yml", "trunk", listed("disabled_inactivity")}), "attention Sync missed");
    EXPECT_EQ(judged({"a.yml", "trunk", listed("disabled_manually")}), "unverified Sync paused");
}

std::string logged(std::string_view time, std::string_view key, std::string_view unit, std::string_view id,
                   std::string_view message) {
    return fmt::format(
        R"({{"__REALTIME_TIMESTAMP":"{}000","{}":"{}.service","MESSAGE_ID":"{}","MESSAGE":"{}"}})"
        "\n",
        at(time).time_since_epoch().count(), key, unit, id, message);
}

TEST_F(Coverage, AServiceIsHungOnlyIfItsEndWouldHaveBeenLogged) {
    constexpr std::string_view done = "39f53479d3a045ac8e11786248231fbf";
    const std::string fine = logged("01:00", "UNIT", "fine", done, "Finished");
    box.write("job@02:00.timer", "[Timer]\nOnCalendar=%i UTC\nUnit=%p.service\n");
    box.write("system", logged("02:00", "UNIT", "job", done, "Started"));
    box.write("user", logged("02:00", "USER_UNIT", "job", done, "Started"));
    box.write("daemon", fine + logged("02:00", "UNIT", "web", "be02cf6855d2428ba40df7e9d022f03d", "Failed"));
    EXPECT_EQ(judged({"job@02:00.timer", "system"}), "attention job.service hung");
    EXPECT_EQ(judged({"job@02:00.timer", "user"}), "attention job.service unobserved");
    EXPECT_EQ(judged({"daemon"}), "unverified fine.service succeeded");
}

TEST_F(Coverage, ACrontabsAgeAndOddLinesMakeNothingOwed) {
    box.write("etc/cron.d/jobs",
              "0 2 31 2 * root /bin/a\n0 3 * * Fri-Sun root /bin/b\n~ 4 * * 2~4 root /bin/c\n");
    box.write("etc/cron.d/jobs.dpkg-dist", "0 2 * * * root /bin/d\n");
    box.write("etc/cron.d/notes", "# Nothing yet.\n");
    const Finished finished =
        box.shell("touch -d 2020-01-01 etc/cron.d/*; stillgreen status --json etc/cron.d/*");
    EXPECT_EQ(pick(finished.out, {"/standing", "/lanes/*/reason"}), "unverified new new new");
    EXPECT_THAT(box.run({"status", "-"}, "0 2 * * * alice /bin/a\n").err, HasSubstr("--as system-crontab"));
    EXPECT_EQ(box.run({"status", "-"}, "0 2 * * * python3 /opt/a.py\n").status, 3);
}

TEST_F(Coverage, ATableIsReadByItsSchedulersCodesAndAsOneJobOnlyIfItCanBe) {
    box.write("agent.csv", "name,step_id,run_status,run_date,run_time,run_duration\n"
                           "a,0,1,20260728,500,130\na,1,0,20260728,90000,1\nb,0.0,0.0,20260728.0,0,5\n");
    EXPECT_EQ(judged({"agent.csv", "--tz", "UTC"}), "attention b a failed succeeded");
    EXPECT_THAT(last, HasSubstr("2026-07-28T00:06:30Z"));
    box.write("tasks.csv",
              "TaskName,Status,Last Run Time,Last Result,Start Time\n"
              "a,Ready,7/28/2026 2:00:00 AM,0,2:00:00 AM\nb,Ready,11/30/1999 12:00:00 AM,267011,N/A\n");
    EXPECT_EQ(judged({"tasks.csv", "--tz", "UTC"}), "healthy a succeeded");

    box.write("one.csv", "end,status,rows\n2026-07-27T02:00Z,failed,0\n2026-07-28T02:00Z,ok,7\n");
    EXPECT_EQ(judged({"one.csv"}), "healthy one succeeded");
    EXPECT_EQ(judged({"one.csv", "--lane", "sync"}), "healthy sync succeeded");
    box.write("two.csv", "end,status,Aufgabe\n2026-07-27T02:00Z,failed,a\n2026-07-28T02:00Z,ok,b\n");
    EXPECT_THAT(box.run({"status", "two.csv"}).err, HasSubstr("--column lane="));
}

} // namespace
} // namespace stillgreen
