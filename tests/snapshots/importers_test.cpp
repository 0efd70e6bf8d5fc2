#include "tests/support/sandbox.h"

#include <fmt/format.h>

#include <ranges>

namespace stillgreen {
namespace {

/// Other systems' files, through the command, with and without a ledger.
struct Importers : testing::Test {
    Sandbox box;

    /// Each lane with its reason, which must be the same from the files as from a ledger that has
    /// imported them one by one, backwards, and twice.
    std::string judged(const Sandbox::Arguments& files, const std::string& time,
                       const Sandbox::Arguments& flags = {}) {
        const std::string instant = formatInstant(at(time));
        const auto with = [&](Sandbox::Arguments arguments) {
            arguments.insert(arguments.end(), {"--at", instant, "--as-of", instant});
            arguments.insert(arguments.end(), flags.begin(), flags.end());
            return arguments;
        };
        Sandbox::Arguments status = files;
        status.insert(status.begin(), "status");
        std::string direct = box.ask(with(status), {"/lanes/*/id", "/lanes/*/reason"});

        const std::string ledger = std::to_string(++ledgers) + ".db";
        std::string dump;
        for (int round = 0; round < 2; ++round) {
            dump = box.run({"dump", "--db", ledger}).out;
            for (const std::string& file : std::views::reverse(files))
                box.run(with({"import", file, "--db", ledger}));
        }
        EXPECT_EQ(box.run({"dump", "--db", ledger}).out, dump) << "importing again changes nothing";
        EXPECT_EQ(box.ask({"status", "--as-of", instant, "--db", ledger}, {"/lanes/*/id", "/lanes/*/reason"}),
                  direct);
        return direct;
    }

    std::string verdictOf(const std::string& text) const {
        return box.ask({"status", box.write("board.json", text)}, {"/dashboard/verdict"});
    }

    std::string refusalOf(const std::string& text) const {
        return box.ask({"import", box.write("bad", text)}, {"/error/code", "/error/message"});
    }

    int ledgers = 0;
};

std::string ghRun(int id, std::string_view name, std::string_view event, std::string_view conclusion,
                  std::string_view created, std::string_view started, std::string_view updated) {
    return fmt::format(
        R"({{"databaseId":{0},"workflowName":"{1}","event":"{2}","status":"{3}","conclusion":"{4}","createdAt":"{5}","startedAt":"{6}","updatedAt":"{7}","url":"https://github.com/acme/shop/actions/runs/{0}"}})",
        id, name, event, conclusion.empty() ? "in_progress" : "completed", conclusion,
        formatInstant(at(created)), formatInstant(at(started)), formatInstant(at(updated)));
}

constexpr const char* nightly =
    "name: Nightly\n'on':\n  push:\n  schedule:\n    - cron: '0 2 * * *' # at night\n";

TEST_F(Importers, AWorkflowAndItsRunsLandOnOneLaneAndAPushVouchesForNothing) {
    box.write(".github/workflows/nightly.yml", nightly);
    box.write(".github/workflows/ci.yml", "name: CI\non: [push]\n");
    box.write("runs.json", '[' + ghRun(3, "Nightly", "push", "success", "08:00", "08:00", "08:05") + ',' +
                               ghRun(2, "CI", "push", "failure", "07:00", "07:00", "07:05") + ',' +
                               ghRun(1, "Nightly", "schedule", "cancelled", "02:20", "02:20", "02:30") + ']');
    const Sandbox::Arguments files{"runs.json", ".github/workflows/nightly.yml", ".github/workflows/ci.yml"};
    EXPECT_EQ(judged(files, "09:00"), "Nightly failed");
    EXPECT_EQ(judged(files, "09:00", {"--all"}), "CI Nightly failed succeeded");
    EXPECT_THAT(
        box.shell("stillgreen status - .github/workflows/*.yml < runs.json").out,
        testing::ContainsRegex("read as GitHub Actions runs, with 1 lane and 1 run.*Left out 1 job .CI."));
}

TEST_F(Importers, RestRunsJoinAWorkflowByItsPathWhateverTheirTitle) {
    box.write(".github/workflows/nightly.yml", nightly);
    const auto page = [](int id, const char* path, const char* conclusion) {
        return fmt::format(
            R"({{"workflow_runs":[{{"id":{0},"workflow_id":{0},"name":"Report for Tuesday","path":"{1}","event":"schedule","status":"completed","conclusion":"{2}","created_at":"2026-07-28T02:10:00Z","updated_at":"2026-07-28T02:15:00Z"}}]}})",
            id, path, conclusion);
    };
    box.write("pages.json", page(1, ".github/workflows/nightly.yml", "success") +
                                page(2, ".github/workflows/other.yml", "brand_new_word"));
    EXPECT_EQ(judged({"pages.json", ".github/workflows/nightly.yml"}, "09:00"),
              "Report for Tuesday Nightly failed succeeded");
    box.run({"import", "pages.json", "--at", "2026-07-28T09:00Z"});
    box.run({"import", ".github/workflows/nightly.yml", "--at", "2026-07-28T09:00Z"});
    EXPECT_EQ(box.ask({"status", "--as-of", "2026-07-29T09:00Z"}, {"/lanes/*/reason", "/lanes/1/label"}),
              "failed unobserved Nightly");
}

TEST_F(Importers, ARunSeenOpenThenFinishedIsOneRunAndARetryIsAnother) {
    box.write("open.json", ghRun(1, "Sync", "schedule", "", "02:00", "02:00", "02:01"));
    box.write("failed.json", ghRun(1, "Sync", "schedule", "failure", "02:00", "02:00", "02:05"));
    box.write("retried.json", ghRun(1, "Sync", "schedule", "success", "02:00", "07:00", "07:05"));
    EXPECT_EQ(judged({"open.json", "failed.json"}, "09:00"), "Sync failed");
    EXPECT_EQ(box.ask({"doctor", "--db", "1.db"}, {"/runs"}), "1");
    EXPECT_EQ(judged({"open.json", "failed.json", "retried.json"}, "09:00"), "Sync succeeded");
    EXPECT_THAT(box.run({"dump", "--db", "2.db"}).out,
                HasSubstr("https://github.com/acme/shop/actions/runs/1"));
}

TEST_F(Importers, AHistoryProvesNoMissBeforeItsOldestRun) {
    box.write(".github/workflows/nightly.yml", nightly);
    const auto reasonWithRunsFrom = [&](const char* oldest) {
        box.write("runs.json", ghRun(1, "CI", "push", "success", oldest, oldest, oldest));
        box.shell(
            "touch -d 2026-07-20T12:00Z .github/workflows/nightly.yml; touch -d 2026-07-28T09:00Z runs.json");
        return box.ask(
            {"status", "runs.json", ".github/workflows/nightly.yml", "--as-of", "2026-07-28T09:00Z"},
            {"/lanes/*/reason"});
    };
    EXPECT_EQ(reasonWithRunsFrom("08:00"), "unobserved");
    EXPECT_EQ(reasonWithRunsFrom("01:00"), "missed");
}

std::string cronJob(std::string_view spec, std::string_view status) {
    return fmt::format(
        R"({{"apiVersion":"batch/v1","kind":"CronJob","metadata":{{"name":"export","namespace":"shop"}},"spec":{{"schedule":"0 * * * *",{}
        "jobTemplate":{{"spec":{{"template":{{"spec":{{"containers":[{{"env":[{{"name":"DB","value":"hunter2"}}]}}]}}}}}}}}}},"status":{{{}}}}})",
        spec, status);
}

TEST_F(Importers, OnlyATrueTerminalConditionEndsAJob) {
    const auto job = [](const char* conditions) {
        return fmt::format(
            R"({{"apiVersion":"batch/v1","kind":"JobList","items":[{{"metadata":{{"name":"export-1","namespace":"shop","uid":"u1",
            "ownerReferences":[{{"kind":"CronJob","name":"export"}}]}},"status":{{"startTime":"2026-07-28T09:00:01Z","succeeded":1,"conditions":[{}]}}}}]}})",
            conditions);
    };
    box.write("cronjob.json", cronJob("", R"("lastSuccessfulTime":"2026-07-28T08:03:00Z")"));
    box.write("job.json",
              job(R"({"type":"SuccessCriteriaMet","status":"True"},{"type":"Failed","status":"False"})"));
    EXPECT_EQ(judged({"cronjob.json", "job.json"}, "09:20"), "shop/export succeeded");
    box.write("job.json",
              job(R"({"type":"FailureTarget","status":"True","lastTransitionTime":"2026-07-28T09:02:00Z"})"));
    EXPECT_EQ(judged({"cronjob.json", "job.json"}, "09:20"), "shop/export failed");
    EXPECT_EQ(judged({"cronjob.json"}, "09:20", {"--prefix", "eu/"}), "eu/shop/export missed");
    EXPECT_THAT(box.run({"dump", "--db", "2.db"}).out, Not(HasSubstr("hunter2")));
}

TEST_F(Importers, ASuspensionPausesALaneAndItsEndDoesNotUndoAUsersPause) {
    const auto reasonAfter = [&](const char* spec, const std::string& time) {
        box.run({"import", "-", "--at", "2026-07-28T" + time + "Z"}, cronJob(spec, ""));
        return box.ask({"status", "--as-of", "2026-07-28T" + time + "Z"}, {"/lanes/0/reason"});
    };
    EXPECT_EQ(reasonAfter(R"("suspend":true,)", "01:10"), "paused");
    EXPECT_EQ(reasonAfter("", "03:10"), "new");
    box.run({"lane", "pause", "shop/export", "--at", "2026-07-28T03:20Z"});
    EXPECT_EQ(reasonAfter("", "05:10"), "paused");
}

std::string entry(std::string_view time, std::string_view unit, std::string_view run, std::string_view id,
                  std::string_view message) {
    return fmt::format(
        R"({{"__REALTIME_TIMESTAMP":"{}000","UNIT":"{}","INVOCATION_ID":"{}","MESSAGE_ID":"{}","MESSAGE":{},"_SYSTEMD_UNIT":"init.scope"}})"
        "\n",
        at(time).time_since_epoch().count(), unit, run, id, message);
}

constexpr std::string_view done = "39f53479d3a045ac8e11786248231fbf";
constexpr std::string_view deactivated = "7ad2d189f7e94e70a38c781354912448";

TEST_F(Importers, AJournalGivesRunsOfJobsAndNeverOfDaemons) {
    box.write("backup.timer", "[Unit]\n[Timer]\nOnCalendar=hourly\nOnCalendar=\nOnCalendar=*-*-* "
                              "02:00\nRandomizedDelaySec=1h 30min\n");
    box.write("mirror.timer", "[Timer]\nOnUnitActiveSec=1d\nUnit=sync.service\n");
    box.write("journal.json",
              entry("02:10", "backup.service", "a", "7d4958e842da4a758f6c1cdc7b36dcc5", R"("Starting")") +
                  entry("02:11", "backup.service", "a", done, "[70,105,110,105,115,104,101,100]") +
                  entry("02:11", "backup.service", "a", "d9b373ed55a64feb8242e02dbe79a49c", "null") +
                  entry("03:00", "sync.service", "b", done, R"("Started sync")") + '\x1E' +
                  entry("03:01", "sync.service", "b", deactivated, R"("Deactivated successfully.")") +
                  entry("04:00", "web.service", "c", done, R"("Started web")") +
                  entry("05:00", "web.service", "c", deactivated, R"("Deactivated successfully.")"));
    EXPECT_EQ(judged({"journal.json", "backup.timer", "mirror.timer"}, "09:00"),
              "backup.service sync.service failed succeeded");
    EXPECT_EQ(box.ask({"lane", "list", "--db", "1.db"}, {"/lanes/0/calendar", "/lanes/0/grace"}),
              "*-*-* 02:00 1h41m");
}

TEST_F(Importers, AUsersUnitIsNotTheSystemsOfTheSameName) {
    box.write("journal.json",
              entry("02:00", "clean.service", "a", "be02cf6855d2428ba40df7e9d022f03d", "null") +
                  entry("01:00", "clean.service", "z", done, R"("Finished")") +
                  replaced(entry("03:00", "clean.service", "b", done, R"("Finished")"), R"("UNIT")",
                           R"("_UID":"1000","USER_UNIT")"));
    EXPECT_EQ(judged({"journal.json"}, "09:00"), "clean.service clean.service (user 1000) failed succeeded");
}

TEST_F(Importers, ALongJournalIsReadInPiecesAndABadLineIsLocated) {
    std::string text;
    for (int index = 0; index < 20'000; ++index)
        text += index == 15'000
                    ? "{\"__REALTIME_TIMESTAMP\":\"1\",\n"
                    : entry("02:00", "job.service", std::to_string(index % 7), done, R"("Finished")");
    box.write("journal.json", text);
    EXPECT_EQ(box.ask({"import", "journal.json"}, {"/error/code"}), "syntax");
    EXPECT_FALSE(box.has(".local"));
    EXPECT_EQ(box.ask({"import", "journal.json", "--skip-bad"}, {"/runs", "/files/0/skipped/*/where/line"}),
              "7 15002");
}

TEST_F(Importers, AnAirflowBackfillDoesNotCoverForTheNewestRun) {
    box.write(
        "dags.json",
        R"({"dags":[{"dag_id":"etl","schedule_interval":{"__type":"CronExpression","value":"0 2 * * *"},"is_paused":false},
        {"dag_id":"feed","timetable_summary":"6:00:00","is_paused":true}]})");
    box.write("runs.json", R"({"dag_runs":[
        {"dag_id":"etl","dag_run_id":"a","state":"failed","data_interval_end":"2026-07-28T02:00:00+00:00","start_date":"2026-07-28T02:00:05+00:00","end_date":"2026-07-28T02:09:00+00:00"},
        {"dag_id":"etl","dag_run_id":"b","state":"success","run_after":"2026-07-20T02:00:00Z","start_date":"2026-07-28T08:00:00Z","end_date":"2026-07-28T08:09:00Z"},
        {"dag_id":"etl","dag_run_id":"c","state":"queued","start_date":null,"end_date":null}]})");
    EXPECT_EQ(judged({"dags.json", "runs.json"}, "09:00"), "etl feed failed paused");
}

TEST_F(Importers, ACrontabsLanesFollowTheirCommandsAndKeepNoSecret) {
    const std::string lines =
        "0 2 * * * /opt/a/backup.sh\n0 14 * * * /opt/a/backup.sh\n5 2 * * * /opt/b/backup.sh\n";
    const std::string rest =
        "API=sesame\n@reboot /bin/start\n@daily stillgreen --db l.db run export --timeout 1h -- ./export\n"
        "0 3 * * * PGPASS=sesame ./dump && curl -u me:sesame https://hc-ping.com/sesame\n";
    const std::string lanes = judged({box.write("crontab", lines + rest)}, "09:00");
    EXPECT_THAT(lanes, testing::MatchesRegex(
                           "backup-[0-9a-f]{8} backup-[0-9a-f]{8} dump-[0-9a-f]{8} export( new){4}"));
    EXPECT_EQ(judged({box.write("crontab", rest + lines)}, "09:00"), lanes);
    const Finished imported = box.run({"import", "crontab"});
    EXPECT_THAT(imported.out, HasSubstr("@reboot has no due times"));
    EXPECT_THAT(imported.out + box.run({"import", "crontab", "--json"}).out + box.run({"dump"}).out,
                Not(HasSubstr("sesame")));
}

TEST_F(Importers, TheLineToPasteRunsTheSameJobUnderCronsOwnEnvironment) {
    for (const auto& [command, written] :
         {std::pair{"cd . && echo 'it ran' > out", "it ran\n"},
          {"exec cp /dev/stdin out%one%two", "one\ntwo"},
          {R"(LANG=C printenv LANG | sed 's/$/ 100\%/' > out)", "C 100%\n"}}) {
        const std::string ledger = fmt::format("{}% full.db", ++ledgers);
        box.write("cron.d/jobs", fmt::format("* * * * * root {}\n", command));
        const std::string line =
            box.ask({"import", "cron.d/jobs", "--db", ledger}, {"/files/0/linesToPaste/0"});
        ASSERT_THAT(line, testing::StartsWith("* * * * * root /"));

        // As cron does: the first bare % ends the command, and the others are its input's line feeds.
        std::string text;
        for (const char character : line.substr(line.find('/'))) {
            if (character == '%' && text.ends_with('\\'))
                text.back() = '%';
            else
                text += character == '%' ? '\n' : character;
        }
        const std::size_t end = text.find('\n');
        box.write("input", end == std::string::npos ? "" : text.substr(end + 1));
        box.write("command", text.substr(0, end));
        box.shell(R"-(env -i /bin/sh -c "$(cat command)" < input)-");
        EXPECT_EQ(box.read("out"), written) << line;
        box.run({"import", box.write("cron.d/jobs", line), "--db", ledger});
        EXPECT_EQ(box.ask({"status", "--db", ledger}, {"/lanes/*/reason"}), "succeeded") << line;
    }
}

TEST_F(Importers, ARunListIsJudgedAtItsOwnInstant) {
    box.write(
        "list.json",
        R"({"format":"context-layer-trajectory-adapter/v1","asOf":"2026-07-28T09:00:00Z","validityHours":1,
        "summary":{"observedAt":"2026-07-28T07:00:00Z","validUntil":"2026-07-28T07:30:00Z","verdict":"healthy"},
        "lanes":[{"id":"a","label":"A","dueAt":"2026-07-28T07:00:00Z"},{"id":"b","label":"B","dueAt":"2026-07-28T08:00:00Z"}],
        "runs":[{"schema_version":"run-record/v1","run_id":"1","ended_at":"2026-07-28T07:30:00Z","task":{"lane":"a"},"result":{"state":"COMPLETED"}},
                {"schema_version":"trajectory-run-v1","run_id":"2","ended_at":"2026-07-28T08:30:00Z","task":{"lane":"b"},"result":{"state":"unsure"}}]})");
    EXPECT_EQ(box.ask({"status", "list.json"}, {"/naiveVerdict", "/lanes/*/reason"}),
              "healthy expired preserved_local");
}

TEST_F(Importers, ASnapshotKeepsItsAnswerInALedgerAndErasesNoSchedule) {
    for (const std::string name : {"stale-dashboard", "expired-receipt", "overtaken-dashboard"}) {
        const std::string asOf = box.ask({"verify", samplePath(name)}, {"/asOf"});
        box.run({"import", samplePath(name), "--db", name});
        const Sandbox::Arguments answers{"/naiveVerdict", "/recencyVerdict", "/governedVerdict", "/headline"};
        EXPECT_EQ(box.ask({"status", "--db", name, "--as-of", asOf}, answers),
                  box.ask({"status", samplePath(name)}, answers));
    }
    box.shell("stillgreen lane add job --cron @daily; stillgreen report job success; stillgreen export | "
              "stillgreen import -");
    EXPECT_EQ(box.ask({"lane", "list"}, {"/lanes/0/cron"}) + box.ask({"doctor"}, {"/runs"}), "@daily1");
}

TEST_F(Importers, ADashboardIsHealthyOnlyIfItSaysSoOfEverything) {
    const std::string page =
        R"({"status":{"indicator":"none"},"components":[{"status":"operational"}],"scheduled_maintenances":[{"status":"scheduled"}]})";
    const std::string checks =
        R"({"checks":[{"status":"up","uuid":"sesame","ping_url":"https://hc-ping.com/sesame"}]})";
    const std::string gatus = R"([{"key":"_a","results":[{"success":false},{"success":true}]}])";
    const std::string query =
        R"({"status":"success","data":{"resultType":"vector","result":[{"metric":{"__name__":"up"},"value":[1785229200.5,"1"]}]}})";
    for (const std::string& text : {page, checks, gatus, query})
        EXPECT_EQ(verdictOf(text), "healthy") << text;
    for (const std::string& text :
         {replaced(page, "none", "maintenance"), replaced(page, "operational", "odd"),
          replaced(page, R"("scheduled")", R"("in_progress")"), replaced(checks, "up", "paused"),
          replaced(gatus, "]}]", R"(]},{"key":"_b","results":[]}])"), replaced(query, R"("1")", R"("NaN")"),
          replaced(query, "up", "ALERTS")})
        EXPECT_EQ(verdictOf(text), "attention") << text;
    EXPECT_THAT(box.run({"import", "-"}, checks).out + box.run({"dump"}).out, Not(HasSubstr("sesame")));

    box.write("page.json", page);
    box.shell("touch -d 2026-07-28T07:00Z page.json");
    EXPECT_EQ(
        box.ask({"status", "page.json", "--valid-for", "1h"}, {"/dashboard/validUntil", "/dashboard/stale"}),
        "2026-07-28T08:00:00Z true");
}

TEST_F(Importers, WhatGivesNothingSaysWhy) {
    EXPECT_THAT(refusalOf(R"({"message":"Bad credentials","status":"401"})"),
                testing::MatchesRegex("source_error .*Bad credentials.*"));
    EXPECT_THAT(refusalOf(R"({"kind":"Status","apiVersion":"v1","message":"jobs is forbidden","code":403})"),
                HasSubstr("jobs is forbidden"));
    EXPECT_THAT(refusalOf(R"({"detail":null,"status":401,"title":"Unauthorized","type":"about:blank"})"),
                HasSubstr("Unauthorized"));
    EXPECT_THAT(refusalOf(ghRun(1, "A", "schedule", "success", "02:00", "02:00", "02:01") +
                          R"({"message":"rate limit"})"),
                HasSubstr("rate limit"));
    EXPECT_THAT(refusalOf(R"({"status":"success","data":{"resultType":"vector","result":[]}})"),
                HasSubstr("nothing_found"));
    EXPECT_THAT(refusalOf("[]"), HasSubstr("an empty list"));
    EXPECT_THAT(refusalOf("<!DOCTYPE html><p>Log in"), HasSubstr("web page"));
    EXPECT_THAT(refusalOf(R"({"workflow_runs":[{"id":1,)"), HasSubstr("syntax"));
    EXPECT_THAT(box.run({"status", "-"}, "just words").err, HasSubstr("github-runs, github-workflow"));
    EXPECT_FALSE(box.has(".local"));
}

} // namespace
} // namespace stillgreen
