#include "app/runner/wrapped_run.h"

#include "app/runner/metrics_file.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/process/supervisor.h"
#include "core/time/duration.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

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

/// A file that the job has to write, as it was before the job began.
struct Expected {
    std::string path;
    std::string stamp;
    std::int64_t bytes = 0;
};

/// -1 if it is not a file, so that a folder is held to no size.
std::int64_t sizeOf(const std::string& path) {
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(path, error);
    return error ? -1 : static_cast<std::int64_t>(bytes);
}

/// The outcome of a job that exited cleanly, and anything that there is to say of it.
std::pair<Outcome, std::string> outcomeByFiles(const Job& job, std::span<const Expected> files) {
    std::string emptied;
    for (const Expected& file : files) {
        const std::string name = repairUtf8(file.path);
        if (const std::string stamp = stampOf(file.path); stamp.empty() || stamp == file.stamp)
            return {Outcome::PreservedLocal, fmt::format("It exited cleanly, but did not write {}.", name)};
        const std::int64_t bytes = sizeOf(file.path);
        if (bytes >= 0 && bytes < job.minBytes)
            return {Outcome::PreservedLocal,
                    fmt::format("It exited cleanly, but {} holds {}, and {} were expected.", name,
                                counted(bytes, "byte"), job.minBytes)};
        if (bytes == 0 && file.bytes > 0)
            emptied = fmt::format("{} held {}, and is now empty. With --min-size, that is no success.", name,
                                  counted(file.bytes, "byte"));
    }
    return {Outcome::Success, emptied};
}

std::pair<Outcome, std::string> outcomeOf(const Job& job, const JobEnd& end,
                                          std::span<const Expected> files) {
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
    return outcomeByFiles(job, files);
}

} // namespace

bool deliver(Run report, const Destination& destination, bool startGotThrough, const Warn& warn) {
    report.host = hostName();
    const Result<std::vector<std::string>> hints =
        destination.deliver(report, startGotThrough ? timeoutAtEnd : timeoutAtStart);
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

int runAndRecord(const Job& job, const Destination& destination, const Warn& warn) {
    Supervisor supervisor(destination.release);
    const MetricsFile metrics;
    std::vector<Expected> files;
    files.reserve(job.expected.size());
    for (const std::string& path : job.expected)
        files.push_back({path, stampOf(path), sizeOf(path)});

    Run run{.lane = job.lane, .id = randomHex(8), .startedAt = clockNow()};
    const bool answers = deliver(run, destination, false, warn);
    JobEnd end = supervisor.run(job.command, job.timeout);

    // The receipt repeats the start, so that it is whole even if that report was lost.
    run.endedAt = std::max(end.at, *run.startedAt);
    run.exitCode = end.exitStatus;
    std::tie(run.outcome, run.summary) = outcomeOf(job, end, files);
    if (!end.started || end.timedOut)
        warn(end.started ? run.summary : end.output);
    if (run.outcome == Outcome::Success && !run.summary.empty())
        warn("warning: " + run.summary);
    run.output = std::move(end.output);
    run.metrics = metrics.read(warn);
    deliver(run, destination, answers, warn);
    return end.exitStatus;
}

} // namespace stillgreen
