#include "core/base/descriptor.h"
#include "core/base/text.h"
#include "snapshots/importers/cron_command.h"
#include "snapshots/importers/cron_names.h"
#include "snapshots/importers/cron_secrets.h"
#include "tests/support/polled_box.h"
#include "tests/support/properties.h"

#include <fmt/format.h>

#include <random>

#include <fcntl.h>
#include <sys/file.h>

namespace stillgreen {
namespace {

std::string cronLaneOf(const std::string& command) {
    const std::string line = "0 2 * * * " + command;
    return crontabs::lanesOf(crontabs::readTable(line, false).entries, {}).at(0);
}

/// The wrapping of one command, on a machine whose /bin/sh is dash.
crontabs::Wrapping cronWrappingOf(const std::string& command, const crontabs::Host& host = {}) {
    const std::string table = fmt::format("SHELL={}\n0 2 * * * {}", host.shell, command);
    return crontabs::wrap(crontabs::readTable(table, false).entries.at(0), "job", "", host);
}

/// Runs lines as Debian's cron does. `good` and `bad` are jobs that write their arguments to `trace`.
struct Crontab : testing::Test {
    PolledBox box;

    void SetUp() override {
        box.write("jobs/good", "#!/bin/sh\nprintf '%s\\n' \"good $*\" >> ~/trace\necho data\n");
        box.write("jobs/bad", "#!/bin/sh\nprintf '%s\\n' \"bad $*\" >> ~/trace\nexit 3\n");
        box.shell("chmod +x jobs/*");
    }

    struct Ran {
        int status = 0;
        std::string effects; ///< Its output, the jobs that it started, and the file `out`.
    };

    Ran runAsCron(std::string_view line, const std::string& shell = "/bin/sh") const {
        std::string command;
        std::string input;
        std::string* part = &command;
        line.remove_prefix(std::string_view("0 2 * * * ").size());
        for (std::size_t at = 0; at < line.size(); ++at) {
            if (line.substr(at).starts_with("\\%") ||
                (part == &command && line.substr(at).starts_with("\\\\")))
                *part += line[++at];
            else if (line[at] != '%')
                *part += line[at];
            else if (std::exchange(part, &input) == &input)
                input += '\n';
        }
        box.write("command", command);
        box.write("input", input);
        const Finished finished = box.shell(fmt::format(
            R"-(: > trace; : > out; env -i HOME="$HOME" PATH="$HOME/jobs:/usr/bin:/bin" SHELL={0} {0} -c "$(cat command)" < input
                status=$?; sort trace; cat out; exit $status)-",
            shell));
        return {finished.status, finished.out};
    }

    std::string lastOutcome() const { return box.ask({"runs"}, {"/runs/0/outcome"}); }

    /// Expects the wrapped line to do what the command does, and returns the outcome that it reported.
    std::string outcomeOf(const std::string& command, const std::string& shell = "/bin/sh") const {
        const crontabs::Wrapping wrapping = cronWrappingOf(command, {.shell = shell});
        EXPECT_EQ(wrapping.warning, "") << command;
        EXPECT_EQ(runAsCron(wrapping.line, shell).effects, runAsCron("0 2 * * * " + command, shell).effects)
            << wrapping.line;
        // A second adoption finds nothing to do.
        const crontabs::Wrapping again = cronWrappingOf(wrapping.line.substr(10), {.shell = shell});
        EXPECT_EQ(again.line, wrapping.line);
        EXPECT_FALSE(again.hidesStatus) << wrapping.line;
        EXPECT_EQ(again.maySkip, wrapping.maySkip) << wrapping.line;
        return lastOutcome();
    }
};

TEST_F(Crontab, AWrappedLineRunsTheSameJob) {
    for (const char* command : {
             R"($HOME/jobs/good 'a  b' "$HOME" ~ c\ d # a comment; with | signs)",
             "A='x y' B=2 printenv A B > out 2>&1",
             R"(. /dev/null; cd jobs && exec ./good "it's" $(date -d @0 +\%Y))",
             "cat > out%one%two 100\\%",
             "echo 'a\\tb' {c,d} | tr a-z A-Z",
             "good | tr a-z A-Z > out",
             R"(good 'a;b' "c || d &" \; `echo e; echo f` $(echo g | cat; echo h) >&2)",
             "find jobs -name good -exec good {} \\;",
             "sleep 0; echo start; export A=1; good $A",
             "yes | head -n 1 > out",
             "set -e; good 1; good 2",
             "good || { echo failed; exit 1; }",
             "[ -d jobs ] && good",
             "ls | grep -q nothing || good | cat",
         })
        EXPECT_EQ(outcomeOf(command), "success") << command;
    EXPECT_EQ(outcomeOf("[[ -d jobs && -d . ]] && good {a,b} | cat &> out", "/bin/bash"), "success");
}

TEST_F(Crontab, AFailureInAnyPartOfAPipelineIsReported) {
    for (const char* command : {
             "bad | gzip > /dev/null",
             "cd . && A=1 bad $(date +\\%Y) 2>&1 | cat | cat > out",
             "(good && bad) | cat",
             "sh -c 'bad \"$1\" | cat' name word",
             "nice -n 5 bash -ec \"bad $HOME | cat\"",
             "flock -n lock -c 'bad | cat'",
             R"(timeout 1m flock lock sh -c "bad \"a b\" | cat")",
             "bad; status=$?; good; exit $status",
         })
        EXPECT_EQ(outcomeOf(command), "failed") << command;
    EXPECT_EQ(outcomeOf("bad {a,b} | cat", "/bin/bash"), "failed");
}

TEST_F(Crontab, ALockThatIsTakenIsASkipAndStatusOneIsNot) {
    const Descriptor lock(::open(box.write("taken", "").c_str(), O_RDONLY | O_CLOEXEC));
    ASSERT_EQ(::flock(lock.number(), LOCK_EX), 0);
    for (const char* command :
         {"flock -n taken good", "/usr/bin/flock -xw 0.01 taken -c 'good | cat'", "flock -nE0 taken good",
          "cd . && flock --nonblock --conflict-exit-code=1 taken good | cat",
          "(flock -n 9 || exit 1; good) 9< taken", "(flock -n 9 || exit 0; good) 9< taken"}) {
        EXPECT_EQ(outcomeOf(command), "skipped") << command;
        EXPECT_TRUE(cronWrappingOf(command).maySkip) << command;
    }
    EXPECT_EQ(outcomeOf("flock -n free false"), "failed");
    EXPECT_EQ(outcomeOf("flock -n free sh -c 'exit 75'"), "failed");
    EXPECT_EQ(outcomeOf("flock -n free good"), "success");

    EXPECT_THAT(cronWrappingOf("flock -n a good", {.hasBusyboxFlock = true}).line, Not(HasSubstr("199")));
    EXPECT_EQ(cronWrappingOf("stillgreen run a --skip-exit 1 -- flock -n a good").line,
              "0 2 * * * stillgreen run a --skip-exit 199 -- flock -E 199 -n a good");
    EXPECT_FALSE(cronWrappingOf("stillgreen run a --skip-exit 9 -- flock -n -E 9 a good").changes);
}

TEST_F(Crontab, AGuardThatKeepsTheJobFromRunningIsNoSuccess) {
    for (const char* guarded :
         {"test -x {} || exit 0; good", "[ ! -e {} ] || good", "[ ! -e {} ] && exit 0; good",
          "test ! -e {} || ( cd / && good )", "if [ -x {} ]; then good; fi",
          "if [ -x {} ]; then good; else echo absent; fi", "cd . && test -x {} || exit 0; good"}) {
        EXPECT_EQ(outcomeOf(fmt::format(fmt::runtime(guarded), "absent")), "skipped") << guarded;
        EXPECT_EQ(outcomeOf(fmt::format(fmt::runtime(guarded), "jobs")), "success") << guarded;
    }
    EXPECT_EQ(outcomeOf("[ -d absent ] || exit 199; good"), "skipped");
    EXPECT_EQ(outcomeOf("[ -d absent ] && good"), "failed");
    EXPECT_TRUE(cronWrappingOf("[ -d absent ] && good").failsOnGuard);
}

TEST_F(Crontab, ALineThatHidesItsStatusIsNamedAndItsMendRunsTheSameCommands) {
    for (const auto& [pattern, sign] : {std::pair{"JOB; good after", "`;`"},
                                        {"JOB; good $?", "`;`"},
                                        {"JOB; exit 0", "`;`"},
                                        {"set -e; JOB && good; good", "`;`"},
                                        {"(JOB; good) | cat", "`;`"},
                                        {"{ JOB; good; } | cat", "`;`"},
                                        {"sh -c 'JOB; good'", "`;`"},
                                        {"flock lock -c \"JOB; good $HOME\"", "`;`"},
                                        {"JOB || true", "`||`"},
                                        {"good; JOB || exit 0", "`||`"},
                                        {"JOB || good $?; good last", "`||`"},
                                        {"JOB && good ok || { good alert; exit 0; }", "`||`"},
                                        {"JOB & wait", "`&`"},
                                        {"for each in 1 2; do JOB $each; good; done", "loop"}}) {
        for (const std::string job : {"good", "bad"}) {
            const std::string command = fmt::to_string(fmt::join(split(pattern, "JOB"), job + " job"));
            const crontabs::Wrapping wrapping = cronWrappingOf(command);
            EXPECT_TRUE(wrapping.hidesStatus) << command;
            EXPECT_THAT(wrapping.warning, HasSubstr(sign)) << command;
            ASSERT_NE(wrapping.mended, "") << command;
            const Ran mended = runAsCron(wrapping.mended);
            EXPECT_EQ(mended.effects, runAsCron("0 2 * * * " + command).effects) << wrapping.mended;
            EXPECT_EQ(mended.status, job == "bad" ? 3 : 0) << wrapping.mended;
            EXPECT_FALSE(cronWrappingOf(wrapping.mended.substr(10)).hidesStatus) << wrapping.mended;
        }
    }
}

TEST_F(Crontab, WhatCannotBeRepairedSafelyIsSaid) {
    const auto expectMend = [](const char* command, const char* warning, const char* mended) {
        EXPECT_THAT(cronWrappingOf(command).warning, HasSubstr(warning)) << command;
        EXPECT_THAT(cronWrappingOf(command).mended, HasSubstr(mended)) << command;
    };
    expectMend("dump {a,b} | gzip", "would read this line differently", "/bin/bash --posix -o pipefail -c");
    expectMend("dump &> log", "dash", "'dump > log 2>&1'");
    expectMend("nohup dump &", "`&`", "'nohup dump;'");
    expectMend("/bin/docker exec db sh -c 'dump | gzip'", "another place",
               "db bash -o pipefail -c 'dump | gzip'");
    expectMend("/bin/ssh db 'dump | gzip'", "another place", "db 'set -o pipefail; dump | gzip'");
    expectMend("dump > $(date +%F).sql", "ends its command at the `%`", "$(date +\\%F).sql'");
    for (const char* command : {"if ! dump; then mail; fi", "! dump", "case $A in a) dump;; esac",
                                "dump | grep -q ok && ping", "stillgreen run a -- dump | gzip"}) {
        EXPECT_TRUE(cronWrappingOf(command).hidesStatus) << command;
        EXPECT_EQ(cronWrappingOf(command).mended, "") << command;
    }
    EXPECT_THAT(cronWrappingOf("dump | gzip", {.bash = ""}).warning, HasSubstr("not installed"));
    EXPECT_THAT(cronWrappingOf("dump | gzip", {.sh = "busybox", .bash = ""}).line,
                HasSubstr("-- /bin/sh -o pipefail -c"));
    EXPECT_FALSE(cronWrappingOf("dump > log", {.shell = "/bin/tcsh"}).changes);
    EXPECT_FALSE(cronWrappingOf("dump +%F now", {.hasBusyboxCron = true}).changes);
    EXPECT_FALSE(cronWrappingOf("/bin/dump " + std::string(980, 'a')).changes);
    EXPECT_THAT(cronWrappingOf("-n /bin/dump").line,
                testing::MatchesRegex(R"(0 2 \* \* \* -n /.* run job -- /bin/dump)"));
}

TEST_F(Crontab, NoGeneratedLineHidesAFailureUnsaid) {
    std::mt19937 random(seedOr(7));
    const auto oneOf = [&](std::initializer_list<std::string> choices) {
        return choices.begin()[random() % choices.size()];
    };
    int jobs = 0;
    const std::function<std::string(int)> generate = [&](int depth) -> std::string {
        if (depth == 0)
            return fmt::format("{}{} {} {}", oneOf({"", "A='a b' ", "nice "}), oneOf({"good", "good", "bad"}),
                               ++jobs, oneOf({"", "'it''s;'", "\"$HOME|\"", "5\\%", "2>&1"}));
        const std::string left = generate(depth - 1);
        const std::string right = generate(static_cast<int>(random() % depth));
        return oneOf({left + " && " + right, left + "; " + right, left + " || " + right,
                      "(" + left + ") | cat", "{ " + left + "; }", "sh -c " + shellWord(left)});
    };
    for (int round = 0; round < 80; ++round) {
        const std::string command = generate(1 + round % 3);
        const crontabs::Wrapping wrapping = cronWrappingOf(command);
        const Ran plain = runAsCron("0 2 * * * " + command);
        const Ran wrapped = runAsCron(wrapping.line);
        // Under pipefail, a failed pipeline rightly changes what its `&&` or `||` goes on to run.
        const bool mayDiffer = contains(command, "| cat") && contains(plain.effects, "bad");
        EXPECT_TRUE(mayDiffer || (wrapped.effects == plain.effects && wrapped.status == plain.status))
            << wrapping.line;
        EXPECT_TRUE(wrapping.hidesStatus || (wrapped.status != 0) == contains(wrapped.effects, "bad"))
            << wrapping.line;
        if (wrapping.mended.empty())
            continue;
        const Ran mended = runAsCron(wrapping.mended);
        EXPECT_EQ(mended.status != 0, contains(mended.effects, "bad")) << wrapping.mended;
    }
}

TEST_F(Crontab, ALaneIsNamedAfterWhatDoesTheWork) {
    for (const auto& [command, name] : {
             std::pair{"nice -n 19 ionice -c 3 /opt/bin/backup.sh --all", "backup"},
             {"cd /srv && flock -n /run/lock/x timeout -s KILL 1h ./export.py", "export"},
             {"flock -w 5 /tmp/a.lck -c 'cd /srv; bash -e rotate.sh'", "rotate"},
             {"/srv/venv/bin/python3.11 -u -m shop.invoices", "shop-invoices"},
             {"sudo -u www-data php8.2 -f /var/www/nextcloud/cron.php", "nextcloud-cron"},
             {"php artisan schedule:run >> /dev/null", "artisan-schedule-run"},
             {"docker compose -f a.yml exec -T web python manage.py clearsessions", "manage-clearsessions"},
             {"/bin/bash -l -c 'cd /app && RAILS_ENV=production bundle exec rake db:backup'",
              "rake-db-backup"},
             {"test -x /usr/sbin/anacron || { cd / && run-parts --report /etc/cron.daily; }", "cron-daily"},
             {"docker run --rm -v /a:/a acme/mirror:2 --all", "mirror"},
             {"java -Xmx1g -jar /opt/report.jar", "report"},
             {"restic -p sesame backup /srv", "restic-backup"},
             {"mkdir -p /b && pg_dump shop | gzip > /b/shop.gz", "pg_dump"},
             {"curl -fsS -u me:sesame 'https://shop.example/tasks/send-mail?key=sesame'", "send-mail"},
             {"wget -qO- https://me:sesame@shop.example/cron/Xk29sesame", "shop-example-cron"},
             {"curl https://hc-ping.com/sesame", "hc-ping-com"},
         })
        EXPECT_THAT(cronLaneOf(command), testing::MatchesRegex(std::string(name) + "-[0-9a-f]{8}"))
            << command;
}

TEST_F(Crontab, OneCommandUnderTwoSettingsIsTwoLanesInEitherOrder) {
    const std::string shop = "DB=shop\n0 2 * * * dump $DB\nMAILTO=a\n0 9 * * * dump $DB\nMAILTO=\n";
    const std::string blog = "DB=blog\n0 2 * * * dump $DB\n";
    const std::string lanes = box.ask({"status", box.write("a", shop + blog)}, {"/lanes/*/id"});
    EXPECT_EQ(words(lanes).size(), 2U);
    EXPECT_EQ(box.ask({"status", box.write("a", blog + shop)}, {"/lanes/*/id"}), lanes);
}

TEST_F(Crontab, ALaneKeepsTheIdThatTheFirstReleaseGaveIt) {
    box.write("tab", "0 2 * * * sudo -u postgres pg_dump shop\n");
    const std::string named = box.ask({"status", "tab"}, {"/lanes/*/id"});
    ASSERT_THAT(named, testing::StartsWith("pg_dump-"));
    const std::string released = "postgres-" + named.substr(named.find('-') + 1);
    box.must({"lane", "add", released, "--cron", "0 2 * * *"});
    EXPECT_THAT(box.must({"import", "tab"}), HasSubstr(" run " + released + " "));
    EXPECT_EQ(box.ask({"status"}, {"/lanes/*/id"}), released);
    box.must({"lane", "rename", released, "dump"});
    box.must({"import", "tab"});
    EXPECT_EQ(box.ask({"status"}, {"/lanes/*/id"}), "dump");
}

TEST_F(Crontab, OnlySecretsAreMasked) {
    for (const char* line : {"FOO='a b' LEVEL=3 job.sh /srv/out  ", "mkdir -p /b && mysqldump -p shop",
                             "restic --password-file /etc/pw backup",
                             "SSH_KEY=/home/a/id TOKEN=$(cat /etc/token) rsync -a keyserver:/a /b",
                             "docker run -u 1000:1000 image", R"(sh -c 'A='\''a b'\'' job "it" last')"})
        EXPECT_EQ(crontabs::withoutSecrets(line), line);
    for (const auto& [line, masked] : {
             std::pair{"DB_PASS='a sesame' job last", "DB_PASS=[redacted] job last"},
             {"ID=a1b2c3d4e5f6g7 job --token sesame --api-key=sesame last",
              "ID=[redacted] job --token [redacted] --api-key=[redacted] last"},
             {"mysqldump -psesame a | sshpass -p sesame ssh -p 22 b",
              "mysqldump -p[redacted] a | sshpass -p [redacted] ssh -p 22 b"},
             {"curl -H 'Authorization: Bearer sesame' -u me:sesame last",
              "curl -H 'Authorization: [redacted]' -u [redacted] last"},
             {R"(curl -d '{"password": "sesame"}' "https://a.example/?token=sesame&b=1" last)",
              R"(curl -d '{"password": "[redacted]"}' "https://a.example/?token=[redacted]&b=1" last)"},
             {R"(sh -c 'PW='\''a sesame'\'' job "b" last')", R"(sh -c 'PW=[redacted] job "b" last')"},
             {"URL=postgres://me:sesame@db/shop job; curl https://hc-ping.com/sesame",
              "URL=postgres://[redacted]@db/shop job; curl https://hc-ping.com/[redacted]"},
         })
        EXPECT_EQ(crontabs::withoutSecrets(line), masked);
}

TEST_F(Crontab, ALineThatHidesItsStatusBarsGreenUntilItIsMended) {
    box.write("tab", "0 2 * * * stillgreen run dump -- sh -c 'dump; echo done'\n");
    EXPECT_THAT(box.must({"import", "tab"}), testing::AllOf(HasSubstr("Line 1 (dump) can exit 0"),
                                                            HasSubstr("dump || failed=$?; echo done")));
    box.must({"run", "dump", "--", "true"});
    EXPECT_EQ(box.ask({"status"}, {"/standing", "/lanes/0/reason", "/cautions/0/code"}),
              "unverified succeeded hidden_status");
    box.must({"import", box.write("tab", "0 2 * * * stillgreen run dump -- sh -c 'dump && echo done'\n")});
    EXPECT_EQ(box.ask({"status"}, {"/standing"}), "healthy");
}

TEST_F(Crontab, ALineOrAZoneThatCannotBeReadCostsOnlyItsOwnJobs) {
    const std::string first = "0 2 * * * stillgreen run a -- /bin/a\n";
    const auto statusAfter = [&](const std::string& rest) {
        box.must({"import", box.write("tab", first + rest)});
        for (const char* lane : {"a", "b", "c"})
            box.must({"run", lane, "--", "true"});
        return box.ask({"status"}, {"/standing"}) + ' ' + box.reasons();
    };
    const std::string second = "0 3 * * * stillgreen run b -- /bin/b\n";
    const std::string third = "0 4 * * * stillgreen run c -- /bin/c\n";
    EXPECT_EQ(statusAfter("CRON_TZ=Mars/Olympus\n" + second + "CRON_TZ=UTC\n" + third),
              "attention a=succeeded b=unobserved c=succeeded");
    EXPECT_EQ(statusAfter(second + third.substr(2)), "attention a=succeeded b=succeeded c=unobserved");
    EXPECT_EQ(statusAfter(second + "nonsense\n" + third), "unverified a=succeeded b=succeeded c=succeeded");
    EXPECT_EQ(statusAfter(second + "7" + third), "unverified a=succeeded b=succeeded c=succeeded");
    EXPECT_EQ(statusAfter(second + third), "healthy a=succeeded b=succeeded c=succeeded");
}

} // namespace
} // namespace stillgreen
