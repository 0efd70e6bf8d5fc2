#include "app/runner/wrapped_run.h"

#include "core/base/secrets.h"
#include "core/base/utf8.h"
#include "core/process/supervisor.h"
#include "core/time/duration.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include <unistd.h>

namespace stillgreen {
namespace {

using namespace std::chrono_literals;
using Warn = std::function<void(std::string_view)>;

/// The job must not wait long for its start to be recorded. Its end can wait a little more.
constexpr Duration timeoutAtStart = 700ms;
constexpr Duration timeoutAtEnd = 3s;

std::string hostName() {
    std::array<char, 256> name{};
    return ::gethostname(name.data(), name.size() - 1) == 0 ? repairUtf8(name.data()) : "";
}

/// True if the report got through.
bool deliver(const Run& report, const Destination& destination, Duration timeout, const Warn& warn) {
    const Result<std::vector<std::string>> hints = destination.deliver(report, timeout);
    if (hints) {
        std::ranges::for_each(*hints, warn);
        return true;
    }
    const std::string_view what = report.endedAt ? "receipt" : "start";
    if (const Result<std::string> file = destination.spool(report))
        warn(fmt::format("warning: {}. The {} is spooled in {}, for a later command to deliver.",
                         describe(hints.error()), what, *file));
    else
        warn(fmt::format("warning: {}. The {} is lost, for it cannot be spooled either: {}.",
                         describe(hints.error()), what, describe(file.error())));
    return false;
}

std::pair<Outcome, std::string> outcomeOf(const Job& job, const JobEnd& end,
                                          std::span<const std::string> stampsBefore) {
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
    for (std::size_t index = 0; index < job.expected.size(); ++index)
        if (const std::string stamp = stampOf(job.expected[index]);
            stamp.empty() || stamp == stampsBefore[index])
            return {Outcome::PreservedLocal,
                    fmt::format("It exited cleanly, but did not write {}.", repairUtf8(job.expected[index]))};
    return {Outcome::Success, ""};
}

} // namespace

int runAndRecord(const Job& job, const Destination& destination, const Warn& warn) {
    Supervisor supervisor;
    std::vector<std::string> stampsBefore;
    std::ranges::transform(job.expected, std::back_inserter(stampsBefore), stampOf);

    Run run{.lane = job.lane, .id = randomHex(8), .startedAt = clockNow(), .host = hostName()};
    const bool answers = deliver(run, destination, timeoutAtStart, warn);
    JobEnd end = supervisor.run(job.command, job.timeout);

    // The receipt repeats the start, so that it is whole even if that report was lost.
    run.endedAt = std::max(end.at, *run.startedAt);
    run.exitCode = end.exitStatus;
    std::tie(run.outcome, run.summary) = outcomeOf(job, end, stampsBefore);
    if (!end.started || end.timedOut)
        warn(end.started ? run.summary : end.output);
    run.output = std::move(end.output);
    deliver(run, destination, answers ? timeoutAtEnd : timeoutAtStart, warn);
    return end.exitStatus;
}

} // namespace stillgreen
