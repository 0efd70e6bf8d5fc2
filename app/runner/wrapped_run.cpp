#include "app/runner/wrapped_run.h"

#include "app/runner/delivery.h"
#include "app/runner/expected_files.h"
#include "app/runner/keyword_search.h"
#include "app/runner/metrics_file.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/events/event_kinds.h"
#include "core/json/reader.h"
#include "core/process/supervisor.h"
#include "core/time/duration.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include <unistd.h>

namespace stillgreen {
namespace {

std::pair<Outcome, std::string> outcomeOf(const Job& job, const JobEnd& end) {
    const auto exitedWithOneOf = [&](const std::vector<int>& statuses) {
        return std::ranges::count(statuses, end.exitStatus) > 0;
    };
    if (!end.started)
        return {Outcome::Failed, "The command could not be started."};
    if (end.timedOut)
        return {Outcome::Failed, fmt::format("Timed out after {}.", formatDuration(*job.timeout))};
    if (end.signal != 0)
        return {Outcome::Failed,
                fmt::format("Stopped by signal {} ({}).", end.signal, ::strsignal(end.signal))};
    if (exitedWithOneOf(job.unpublishedExits))
        return {Outcome::PreservedLocal, ""};
    if (exitedWithOneOf(job.skipExits))
        return {Outcome::Skipped, ""};
    if (end.exitStatus != 0)
        return {Outcome::Failed, ""};
    return {Outcome::Success, ""};
}

/// Refuses a lane that no ledger could read back.
Result<void> requireUsableLane(const Run& start) {
    if (start.lane.empty())
        return fail(ProblemCode::Usage, "no lane is named, as when a variable is not set");
    json::Document document;
    if (repairUtf8(start.lane) != start.lane || !document.parsePart(eventLine(start)))
        return fail(ProblemCode::Usage, "the lane's id is not UTF-8");
    return catching([&] { std::ignore = readEvent(document.root(), start.anchor()); });
}

/// Adds the mistakes in the wrapper's arguments to the receipt, because under cron its warnings may go
/// unread.
void addMistakes(const Job& job, Run& run) {
    if (job.isUnchecked && run.outcome == Outcome::Success)
        run.outcome = Outcome::PreservedLocal;
    for (const std::string& mistake : job.mistakes)
        run.summary.append(run.summary.empty() ? "" : " ").append(repairUtf8(mistake));
}

/// Runs the job, and fills in what `run` says of its end and its output.
JobEnd watchJob(const Job& job, Supervisor& supervisor, const std::vector<std::string>& keywords, Run& run) {
    // The streams are searched apart, so that a line of one cannot split a keyword in the other.
    KeywordSearch inOutput(keywords);
    KeywordSearch inErrors(keywords);
    JobEnd end = supervisor.run(job.command, job.timeout, JobStreams::Watched,
                                [&](int stream, std::string_view piece) {
                                    (stream == STDOUT_FILENO ? inOutput : inErrors).add(piece);
                                });
    inOutput.addTo(run);
    inErrors.addTo(run);
    run.endedAt = std::max(end.at, *run.startedAt);
    run.exitCode = end.exitStatus;
    std::tie(run.outcome, run.summary) = outcomeOf(job, end);
    run.output = end.output;
    run.outputIsCut = end.outputIsCut;
    return end;
}

} // namespace

int runAndRecord(const Job& job, const Destination& destination, const Warn& warn) {
    destination.keepConnection(true);
    Supervisor supervisor([&] { destination.keepConnection(false); });
    const MetricsFile metrics;
    for (const std::string& mistake : job.mistakes)
        warn("warning: " + mistake);

    Run run{.lane = job.lane, .id = randomHex(8), .startedAt = clockNow()};
    if (const Result<void> usable = requireUsableLane(run); !usable) {
        warn(fmt::format("warning: {}. The job runs, but nothing is recorded.", describe(usable.error())));
        const JobEnd end = supervisor.run(job.command, job.timeout, JobStreams::Inherited);
        if (!end.started)
            warn(end.output);
        return end.exitStatus;
    }
    const KeptBriefing kept(destination.name(), job.lane);
    const auto wanted = job.expected.empty() ? Briefing::Scope::Keywords : Briefing::Scope::KeywordsAndSizes;
    const Destination::Answer answer = deliver(run, destination, wanted, false, warn);
    Briefing briefing = answer.briefing.value_or(kept.value());
    if (briefing.goodSizes.empty())
        briefing.goodSizes = kept.value().goodSizes;
    const ExpectedFiles files(job.expected, briefing.goodSizes, job.minBytes);

    // The receipt repeats the start, so that it is whole even if that report was lost.
    const JobEnd end = watchJob(job, supervisor, briefing.keywords, run);
    files.judge(run);
    if (!end.started)
        warn(end.output);
    else if (end.timedOut)
        warn(run.summary);
    if (run.fileIsTooSmall)
        warn("warning: " + run.summary);
    if (!job.expected.empty() && !run.isSkipped()) {
        briefing.goodSizes = files.goodSizesAfter(run.outcome);
        // A run that could not learn the destination's sizes must not replace them.
        if (answer.briefing)
            run.goodSizes = briefing.goodSizes;
    }
    run.metrics = metrics.read(warn);
    addMistakes(job, run);
    deliver(run, destination, Briefing::Scope::Nothing, answer.hints.has_value(), warn);
    kept.replace(briefing);
    return end.exitStatus;
}

} // namespace stillgreen
