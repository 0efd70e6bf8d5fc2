#include "core/base/text.h"
#include "evals/harness/database.h"
#include "tests/support/polled_box.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

struct LocalSource : testing::Test {
    PolledBox box;
};

TEST_F(LocalSource, ResticsSnapshotsAreRunsAndOneThatCannotBeReadFailsThePoll) {
    box.write("password", "s3cretword\n");
    ASSERT_EQ(box.shell("export RESTIC_REPOSITORY=repo RESTIC_PASSWORD_FILE=password; restic init -q && "
                        "restic backup -q --host db password && restic snapshots --json > list.json")
                  .status,
              0);
    const std::string lane = "restic/db:" + box.path("password");
    EXPECT_EQ(box.ask({"status", "list.json"}, {"/lanes/*/id", "/lanes/*/reason"}), lane + " succeeded");

    box.use("{kind: restic, repo: repo, password: {file: password}}");
    EXPECT_EQ(box.syncedReasons(), lane + "=succeeded source/s=succeeded");
    box.must({"lane", "set", lane, "--every", "1d"});
    EXPECT_THAT(box.reasons(25h), HasSubstr("=unobserved"));
    box.shell("rm -rf .cache; seq 99 > repo/snapshots/$(seq 99 | sha256sum | cut -c-64)");
    box.expectFailedPoll("could not load");
    box.write("password", "another");
    box.expectFailedPoll("wrong password");
}

TEST_F(LocalSource, BorgsArchivesAreRunsOfTheirSeriesInWhateverZone) {
    box.environment["TZ"] = "Asia/Tokyo";
    ASSERT_EQ(box.shell("export BORG_REPO=repo; echo a > a; borg init -e none && borg create '::home-{now}' "
                        "a && borg create ::etc.20260728 a && borg list --json > list.json")
                  .status,
              0);
    EXPECT_THAT(box.run({"status", "list.json"}).err, HasSubstr("--tz"));
    box.use("{kind: borg, repo: repo}");
    EXPECT_EQ(box.syncedReasons(), "borg/etc=succeeded borg/home=succeeded source/s=succeeded");
    EXPECT_EQ(box.ask({"runs", "--lane", "borg/*", "--from", ago(10min)}, {"/runs/*/lane"}),
              "borg/etc borg/home");
    box.shell("mv repo gone");
    box.expectFailedPoll("does not exist");
}

TEST_F(LocalSource, PgCronsJobsAreLanesAndARoleThatSeesNoRowsFailsThePoll) {
    harness::Database database;
    database.execute("ALTER SYSTEM SET shared_preload_libraries = pg_cron");
    database.crash();
    database.start();
    database.execute(R"(CREATE EXTENSION pg_cron;
        SELECT cron.schedule(name, '0 0 1 1 *', 'SELECT ''s3cret''') FROM unnest('{good,bad,held,restarted}'::text[]) AS name;
        UPDATE cron.job SET active = false WHERE jobname = 'held';
        INSERT INTO cron.job_run_details (jobid, status, return_message, start_time, end_time) VALUES
            (1, 'succeeded', '1 row', now(), now()), (2, 'running', NULL, now(), NULL), (4, 'failed', 'server restarted', now(), NULL);
        CREATE ROLE monitor LOGIN PASSWORD 'p@ss/word'; GRANT USAGE ON SCHEMA cron TO monitor)");
    box.environment["PASSWORD"] = "p@ss/word";
    box.use(fmt::format("{{kind: pg_cron, url: '{}', password: {{env: PASSWORD}}}}",
                        database.url("postgres", "monitor")));
    box.expectFailedPoll("BYPASSRLS");

    database.execute("ALTER ROLE monitor BYPASSRLS");
    EXPECT_THAT(box.syncedReasons(),
                HasSubstr("good=succeeded held=paused restarted=failed source/s=succeeded"));
    database.execute("UPDATE cron.job_run_details SET status = 'failed', return_message = 'division by "
                     "zero', end_time = now() WHERE jobid = 2; SELECT cron.unschedule('good')");
    EXPECT_EQ(box.syncedReasons(),
              "bad=failed good=vanished held=paused restarted=failed source/s=succeeded");
    EXPECT_EQ(box.must({"output", "bad"}), "division by zero\n");
    EXPECT_THAT(box.must({"dump"}), Not(HasSubstr("s3cret")));
    database.crash();
    box.expectFailedPoll("refused");
}

TEST_F(LocalSource, DbtIsJudgedByItsNodesAndACompileMendsNothing) {
    const auto ran = [&](const char* which, const std::string& results) {
        box.write(
            "target/run_results.json",
            fmt::format(
                R"({{"metadata":{{"dbt_schema_version":"run-results/v6.json","generated_at":"{0}","invocation_id":"{0}"}},"args":{{"which":"{1}"}},"results":[{2}]}})",
                formatInstant(clockNow()), which, results));
        return box.syncedReasons();
    };
    box.use("{kind: dbt, path: target}");
    box.expectFailedPoll("neither");
    EXPECT_EQ(ran("build", R"({"unique_id":"a","status":"success"},{"unique_id":"b","status":"warn"})"),
              "dbt/build=succeeded source/s=succeeded");
    EXPECT_EQ(ran("build", R"({"unique_id":"a","status":"partial success"})"),
              "dbt/build=failed source/s=succeeded");
    EXPECT_EQ(ran("compile", R"({"unique_id":"a","status":"success"})"),
              "dbt/build=failed source/s=succeeded");
    EXPECT_EQ(ran("build", ""), "dbt/build=failed source/s=succeeded");
}

/// A machine of stand-ins: a systemd with one timer, and a `crontab` that keeps its table in a file.
struct Discovering : LocalSource {
    const std::string crontab = "# mine \xE9\nMAILTO=\n  0 2 * * *\tAPI_TOKEN=s3cret sh -c 'echo ran "
                                "$API_TOKEN' > out-$(date +\\%Y)\n@reboot /bin/true\n";

    void SetUp() override {
        box.write("crontab.txt", crontab);
        box.provide("crontab", R"([ "$1" = -l ] && cat ~/crontab.txt || cat > ~/crontab.txt)");
        box.provide("systemctl", R"(case "$*" in
            --user*) echo 'Failed to connect to bus' >&2; exit 1 ;;
            *list-unit-files*) echo 'trim.timer enabled enabled' ;;
            *show*) printf 'Id=backup.timer\nUnit=backup.service\nActiveState=active\n\nId=trim.timer\nUnitFileState=enabled\nConditionResult=no\nConditionTimestamp=Mon\n' ;;
            *cat*) printf '# /etc/systemd/system/backup.timer\n[Timer]\nOnUnitActiveSec=1d\n' ;;
            esac)");
        box.provide("journalctl", "cat ~/journal.json; . ~/then");
        box.write("then", "");
        box.write(
            "journal.json",
            fmt::format(
                R"({{"__REALTIME_TIMESTAMP":"{}000","UNIT":"backup.service","MESSAGE_ID":"39f53479d3a045ac8e11786248231fbf","MESSAGE":"Finished it."}})",
                (clockNow() - 1h).time_since_epoch().count()));
        box.write("root/run/systemd/system/.keep", "");
    }
};

TEST_F(Discovering, WritesNothingAndIsGreenOnlyIfEveryOutcomeCanBeSeen) {
    box.write(".kube/config", "contexts: [{name: prod}]");
    box.shell("git init -q; git remote add origin git@github.com:acme/shop.git; git remote add other "
              "https://me:s3cret@gitlab.example.com/a/b/c");
    box.write("root/etc/cron.d/broken", "0 2 * * * root /bin/a\nnonsense\n");
    const std::string before = box.shell("find . | sort").out;
    const Finished found = box.run({"discover", "--root", "root"});
    EXPECT_EQ(found.status, 3);
    EXPECT_THAT(found.out, testing::AllOf(testing::ContainsRegex("healthy +backup.service"),
                                          HasSubstr("cron keeps no outcomes"), HasSubstr("broken:2"),
                                          HasSubstr("context=prod"), HasSubstr("repo=acme/shop"),
                                          HasSubstr("project=a/b/c url=https://gitlab.example.com"),
                                          Not(HasSubstr("s3cret")), Not(HasSubstr("trim"))));
    EXPECT_EQ(box.shell("find . | sort").out, before);

    box.shell("rm -r root/etc; : > crontab.txt");
    EXPECT_EQ(box.run({"discover", "--root", "root"}).status, 0);
    box.write("then",
              "echo 'Hint: You are currently not seeing messages from other users and the system.' >&2");
    const Finished blind = box.run({"discover", "--root", "root"});
    EXPECT_EQ(blind.status, 3);
    EXPECT_THAT(blind.out, HasSubstr("systemd-journal"));
}

TEST_F(Discovering, AdoptingWrapsOnlyOnConsentAndUndoingGivesBackTheSameBytes) {
    const Finished asked = box.run({"discover", "--root", "root", "--adopt"});
    EXPECT_THAT(asked.out,
                testing::AllOf(HasSubstr("stillgreen run "), HasSubstr("--yes"), Not(HasSubstr("s3cret"))));
    EXPECT_EQ(box.read("crontab.txt"), crontab);
    EXPECT_EQ(box.reasons(), "backup.service=succeeded source/timers=succeeded");

    for (int round = 0; round < 2; ++round) {
        box.must({"discover", "--root", "root", "--adopt", "--yes"});
        EXPECT_EQ(box.read(".local/state/stillgreen/crontab.backup"), crontab);
        box.shell(
            R"sh(env -i /bin/sh -c "$(grep -a stillgreen crontab.txt | cut -f2- | sed 's/\\%/%/g')")sh");
        EXPECT_EQ(box.shell("cat out-*; rm out-*").out, "ran s3cret\n");
        EXPECT_EQ(box.ask({"status"}, {"/lanes/*/reason"}), "succeeded succeeded succeeded");
        const std::string added = round == 1 ? "@daily /bin/new\n" : "";
        box.write("crontab.txt", box.read("crontab.txt") + added);
        box.must({"discover", "--undo"});
        EXPECT_EQ(box.read("crontab.txt"), crontab + added);
        EXPECT_EQ(box.reasons(), "backup.service=succeeded source/timers=succeeded");
    }
}

} // namespace
} // namespace stillgreen
