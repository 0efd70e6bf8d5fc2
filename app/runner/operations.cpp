#include "app/runner/operations.h"

#include "app/runner/flush.h"
#include "app/runner/report_runs.h"
#include "core/base/text.h"

#include <limits>

#include <unistd.h>

namespace stillgreen {
namespace {

void checkExpectations(Job& job) {
    if (std::erase(job.expected, "") > 0) {
        job.mistakes.emplace_back("A file that was meant for --expect cannot be checked.");
        job.isUnchecked = true;
    }
    if (job.minBytes && job.expected.empty()) {
        job.mistakes.emplace_back("--min-size needs a file to measure. Name it with --expect.");
        job.isUnchecked = true;
    }
}

void runThroughShell(Job& job) {
    if (job.command.size() > 1) {
        job.mistakes.emplace_back("--shell takes the whole command line as one argument. Quote it.");
        // Joining the words would have them split and expanded a second time.
        if (words(job.command.front()).size() == 1)
            return;
    }
    // A crontab's PATH may lack bash, and /bin/sh may have no pipefail.
    const char* bash = ::access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "bash";
    job.command.insert(job.command.begin(), {bash, "-o", "pipefail", "-c"});
}

Result<int> runJob(const RunJob& request, const Context& context, Terminal& terminal) {
    Job job = request.job;
    if (job.command.empty())
        return fail(ProblemCode::Usage, "there is no command to run",
                    "Put it after `--`: stillgreen run backup -- restic backup /srv");
    if (job.timeout == Duration::zero())
        job.timeout.reset();
    checkExpectations(job);
    if (request.usesShell)
        runThroughShell(job);
    const DestinationFlags flags = withOptions(request.destination, context.options);
    const Warn warn = [&](std::string_view text) { terminal.note(text); };
    return runAndRecord(job, Destination::chosen(flags, context.ledger, warn), warn);
}

Operation runOperation() {
    const Accessor job(&RunJob::job);
    return {
        .name = "run",
        .summary = "Run a job, and record how it went.",
        .details =
            "The job always runs, even if these arguments are wrong or its report has to wait. Its streams, "
            "signals and exit status pass through.\nIt can write lines such as rows=120 to the file that "
            "$STILLGREEN_METRICS names.",
        .example = "stillgreen run backup -- restic backup /srv\n"
                   "stillgreen run backup --to-file ~/.config/stillgreen/server.url -- restic backup /srv\n"
                   "stillgreen run backup --server https://green.example.com -- restic backup /srv\n"
                   "stillgreen run export --timeout 2h --expect /srv/out/orders.csv -- ./export.sh",
        .parameters = withDestinationFlags(
            &RunJob::destination,
            {{job.part(&Job::lane), "LANE", "", "The lane's id.", {}, Presence::Required},
             {job.part(&Job::timeout), "--timeout", "DURATION",
              "Stop the job after this long, and record a failure. 0 means never."},
             {between(0, 255, job.part(&Job::unpublishedExits)), "--unpublished-exit", "N",
              "This exit status means finished but not published. May be repeated."},
             {between(0, 255, job.part(&Job::unpublishedExits)), "--warn-exit", "N",
              "This one means finished with warnings, as restic's 3 and rsync's 24 do, and counts the same. "
              "May be repeated."},
             {between(0, 255, job.part(&Job::skipExits)), "--skip-exit", "N",
              "This one means skipped. May be repeated."},
             {job.part(&Job::expected), "--expect", "PATH",
              "A clean exit is no success unless it wrote this file, with at least a hundredth of its last "
              "good size. May be repeated."},
             {between(0, std::numeric_limits<std::int64_t>::max(), job.part(&Job::minBytes)), "--min-size",
              "BYTES", "What each such file has to hold, in place of that hundredth. 0 allows anything."},
             {&RunJob::usesShell, "--shell", "",
              "The command is one line for bash, and fails if any part of a pipeline does."}}),
        .run = takenOverBy(runJob),
        .reach = {Place::Anywhere},
        .keepsAuthors = true,
        .program = job.part(&Job::command)};
}

} // namespace

Operations runnerOperations() {
    return {runOperation(), flushOperation(), ReportRuns::operation()};
}

} // namespace stillgreen
