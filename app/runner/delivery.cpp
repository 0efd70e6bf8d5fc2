#include "app/runner/delivery.h"

#include "core/base/descriptor.h"
#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/process/child.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace stillgreen {
namespace {

using namespace std::chrono_literals;

/// The job must not wait long for its start to be recorded. Its end can wait a little more.
constexpr Duration timeoutAtStart = 700ms;
constexpr Duration timeoutAtEnd = 3s;
constexpr Duration timeoutOfFlush = 20s;
/// How long a command retries before it leaves the report to a background process.
constexpr Duration retrySpan = 3s;
constexpr Duration betweenRetries = 400ms;

Backlog waitingFor(const Destination& destination) {
    Backlog backlog = readBacklog(destination.spool().files());
    std::erase_if(backlog, std::mem_fn(&SpooledReport::isSetAside));
    return backlog;
}

std::string ownProgram() {
    std::error_code error;
    const std::string path = std::filesystem::read_symlink("/proc/self/exe", error);
    // After an upgrade the old path no longer exists, but /proc/self/exe still opens this program.
    return ::access(path.c_str(), X_OK) == 0 ? path : "/proc/self/exe";
}

/// Starts a background process to deliver the spool, if any report is waiting. That process shares no
/// descriptor with this one, so it holds neither cron's pipe nor a lock of `flock`.
void handOver(const Destination& destination, const Warn& warn) {
    if (destination.mistake() || waitingFor(destination).empty())
        return;
    std::map<std::string, std::string> environment = destination.variables();
    environment.merge(process::ownEnvironment());
    std::vector<std::string> arguments{ownProgram(), "flush", std::string(backgroundFlag)};
    if (destination.isInsecure())
        arguments.emplace_back("--insecure");
    process::Child child({.arguments = std::move(arguments),
                          .environment = std::move(environment),
                          .input = process::noStream,
                          .output = process::noStream,
                          .error = process::noStream,
                          .closesOtherDescriptors = true,
                          .ownGroup = true,
                          .resetsIgnoredSignals = true});
    // The child exits as soon as it has detached a copy of itself.
    const bool hasFailed = !child || child.waitUntil(Deadline(2s)).value_or(process::Exit()).status != 0;
    child.detach();
    if (hasFailed)
        warn("warning: no background process could be started to deliver the spool. Run `stillgreen flush`.");
}

/// Spools a report whose first try got `answer`, and tries it again until `lastTry`. It is spooled first, so
/// that it survives if this process is killed meanwhile.
Destination::Answer keepAndRetry(const Run& report, const Destination& destination,
                                 Destination::Answer answer, Deadline lastTry, const Warn& warn) {
    // The receipt repeats the start, so a start that is refused need not be kept.
    if (answer.isRefused && !report.endedAt) {
        warn(fmt::format("warning: {}. The start is not recorded.", describe(answer.hints.error())));
        return answer;
    }
    Result<std::string> file = destination.keep(report, answer);
    while (!answer.hints && !answer.isRefused && lastTry.left() > betweenRetries) {
        std::this_thread::sleep_for(betweenRetries);
        answer =
            destination.deliver(report, Briefing::Scope::Nothing, std::max(lastTry.left(), timeoutAtStart));
        if (answer.isRefused)
            file = destination.keep(report, answer);
    }
    if (answer.hints) {
        if (file)
            Spool::remove(*file);
        return answer;
    }

    const std::string subject = fmt::format("warning: {}. The {} of {}", describe(answer.hints.error()),
                                            report.endedAt ? "receipt" : "start", report.lane);
    if (!file)
        warn(
            fmt::format("{} is lost, for it cannot be spooled either: {}.", subject, describe(file.error())));
    else if (answer.isRefused)
        warn(fmt::format("{} is set aside in {}, and recorded nowhere else. See `stillgreen doctor`.",
                         subject, *file));
    else
        warn(fmt::format("{} is spooled in {}, and will be tried again in the background.", subject, *file));
    return answer;
}

/// Returns the spooled reports to send after `report` was delivered. After a run's end these include the
/// lane's reports that were set aside, since the cause has evidently been fixed.
Backlog backlogFollowing(const Run& report, const Destination& destination) {
    if (!report.endedAt)
        return waitingFor(destination);
    const auto isOfItsLane = [&](const SpooledReport& spooled) {
        return spooled.event && laneOf(*spooled.event) == report.lane;
    };
    Backlog backlog = readBacklog(destination.spool().files());
    std::erase_if(
        backlog, [&](const SpooledReport& spooled) { return spooled.isSetAside() && !isOfItsLane(spooled); });
    std::ranges::copy_if(readBacklog(destination.strayFiles()), std::back_inserter(backlog), isOfItsLane);
    return backlog;
}

/// Warns once of each report that was set aside. The next run does this, because the background process has
/// no terminal to warn on.
void nameWhatIsSetAside(const Destination& destination, const Warn& warn) {
    for (SpooledReport& spooled : readBacklog(destination.spool().files())) {
        if (!spooled.isSetAside() || std::exchange(spooled.note.wasNamed, true))
            continue;
        warn(fmt::format("warning: set aside in {}: {} ({}). See `stillgreen doctor`.", spooled.file,
                         spooled.inWords(), spooled.reason()));
        writeNote(spooled.file, spooled.note);
    }
}

/// Ensures that a destination has one background process. It locks the spool's folder, so that no lock file
/// is left behind.
class SpoolLock {
public:
    /// Takes the lock of the folder that has `file`, or keeps it. False if another process has it.
    bool holdFor(const std::string& file) {
        Descriptor folder(::open(std::filesystem::path(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
        // A folder that has gone was emptied, which the caller will see.
        if (!folder || isHeld(folder))
            return true;
        // Where locks do not work, several processes are better than none.
        if (::flock(folder.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
            return false;
        held_ = std::move(folder);
        return true;
    }

    void release() { held_.close(); }

private:
    bool isHeld(const Descriptor& folder) const {
        struct stat ours {};
        struct stat wanted {};
        return ::fstat(held_.number(), &ours) == 0 && ::fstat(folder.number(), &wanted) == 0 &&
               ours.st_dev == wanted.st_dev && ours.st_ino == wanted.st_ino;
    }

    Descriptor held_;
};

/// Returns one of the waiting files, with `lock` held. Empty if none is left, or another process has the
/// lock.
std::optional<std::string> claimWaitingFile(const Destination& destination, SpoolLock& lock) {
    Backlog waiting = waitingFor(destination);
    if (waiting.empty()) {
        // A run that has just spooled a report, and found the lock taken, relies on this second look.
        lock.release();
        waiting = waitingFor(destination);
    }
    if (waiting.empty())
        return std::nullopt;
    const std::string file = std::ranges::min(waiting, {}, &SpooledReport::file).file;
    return lock.holdFor(file) ? std::optional(file) : std::nullopt;
}

} // namespace

std::string hostName() {
    std::array<char, 256> name{};
    return ::gethostname(name.data(), name.size() - 1) == 0 ? repairUtf8(name.data()) : "";
}

Destination::Answer deliver(Run report, const Destination& destination, Briefing::Scope wanted,
                            bool startGotThrough, const Warn& warn) {
    report.host = hostName();
    const Duration timeout = report.endedAt && startGotThrough ? timeoutAtEnd : timeoutAtStart;
    const Deadline deadline(report.endedAt ? retrySpan : timeoutAtStart);
    Destination::Answer answer = destination.deliver(report, wanted, timeout);
    if (!answer.hints)
        answer = keepAndRetry(report, destination, answer, report.endedAt ? deadline : Deadline(), warn);
    if (answer.hints) {
        std::ranges::for_each(*answer.hints, warn);
        std::ignore = destination.flush(backlogFollowing(report, destination), deadline);
    }
    handOver(destination, warn);
    if (report.endedAt)
        nameWhatIsSetAside(destination, warn);
    return answer;
}

Result<void> flushNow(const Destination& destination, const Backlog& backlog, const Warn& warn) {
    const Deadline lastTry(retrySpan);
    Result<void> flushed = destination.flush(backlog, Deadline(timeoutOfFlush));
    while (!flushed && !lastTry.passed()) {
        std::this_thread::sleep_for(betweenRetries);
        const Backlog waiting = waitingFor(destination);
        if (waiting.empty())
            return flushed;
        flushed = destination.flush(waiting, Deadline(timeoutOfFlush));
    }
    handOver(destination, warn);
    return flushed;
}

Result<void> flushInBackground(const Destination& destination) {
    SpoolLock lock;
    std::optional<std::string> file = claimWaitingFile(destination, lock);
    if (!file)
        return {};
    if (::daemon(0, 0) != 0)
        return fail(systemProblem("detach from", "its parent"));
    // The job's own folder may have to be unmounted. Under cron, relative paths start at home.
    std::ignore = ::chdir(homeFolder().c_str());

    const Deadline::Clock::time_point began = Deadline::Clock::now();
    for (; file; file = claimWaitingFile(destination, lock)) {
        // A report is late by at most a quarter of the outage, and by at most a minute.
        const auto outage = std::chrono::duration_cast<Duration>(Deadline::Clock::now() - began);
        const Deadline nextTry(std::clamp<Duration>(outage / 4, 1s, 1min));
        do
            std::this_thread::sleep_for(250ms);
        while (!nextTry.passed() && !stampOf(*file).empty());
        std::ignore = destination.flush(waitingFor(destination), Deadline(timeoutOfFlush));
    }
    return {};
}

} // namespace stillgreen
