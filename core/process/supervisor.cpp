#include "core/process/supervisor.h"

#include "core/base/files.h"
#include "core/process/output.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace stillgreen {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds timeToStop{5};

struct Pipe {
    Descriptor reader;
    Descriptor writer;

    Pipe() {
        if (std::array<int, 2> ends{}; ::pipe2(ends.data(), O_CLOEXEC) == 0) {
            reader = Descriptor(ends[0]);
            writer = Descriptor(ends[1]);
        }
    }
};

/// As after `2>&1`. One pipe must then serve both, or their lines would change places.
bool streamsAreJoined() {
    struct stat out {};
    struct stat error {};
    return ::fstat(STDOUT_FILENO, &out) == 0 && ::fstat(STDERR_FILENO, &error) == 0 &&
           out.st_dev == error.st_dev && out.st_ino == error.st_ino;
}

bool isIgnored(int signal) {
    struct sigaction action {};
    return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

int takeSignal(const sigset_t& signals, siginfo_t& details, std::optional<Clock::time_point> deadline) {
    if (!deadline)
        return ::sigwaitinfo(&signals, &details);
    const std::chrono::nanoseconds left = std::max(*deadline - Clock::now(), Clock::duration::zero());
    const timespec wait{left.count() / std::nano::den, left.count() % std::nano::den};
    return ::sigtimedwait(&signals, &details, &wait);
}

} // namespace

Supervisor::Supervisor() : ownGroup_(!Descriptor(::open("/dev/tty", O_RDONLY | O_CLOEXEC))) {
    // If a standard stream is closed, the next file opened would take its place and get its output.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        if (::fcntl(stream, F_GETFD) < 0)
            ::open("/dev/null", O_RDWR);

    std::signal(SIGCHLD, SIG_DFL);
    sigemptyset(&awaited_);
    for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
        if (!isIgnored(signal))
            sigaddset(&awaited_, signal);
    // Held back, these two turn into errors from the write that caused them.
    sigset_t held = awaited_;
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    ::pthread_sigmask(SIG_BLOCK, &held, &originalMask_);
}

JobEnd Supervisor::run(std::vector<std::string> command, std::optional<Duration> timeout,
                       JobStreams streams) {
    const bool joined = streamsAreJoined();
    Pipe out;
    Pipe error;
    Pipe failure;
    const pid_t job = ::fork();
    int cause = job < 0 ? errno : 0;
    if (job == 0 && streams != JobStreams::Watched)
        becomeJob(command, streams == JobStreams::Inherited ? STDOUT_FILENO : STDERR_FILENO, STDERR_FILENO,
                  failure.writer.number());
    if (job == 0)
        becomeJob(command, out.writer.number(), (joined ? out : error).writer.number(),
                  failure.writer.number());
    for (Pipe* pipe : {&out, &error, &failure})
        pipe->writer.close();
    // This pipe closes when the job's program starts, and carries the cause if it does not.
    std::ignore = ::read(failure.reader.number(), &cause, sizeof cause);

    JobEnd end;
    OutputTail tail;
    if (job > 0) {
        const OutputPump outPump(std::move(out.reader), STDOUT_FILENO, tail);
        const OutputPump errorPump(std::move(error.reader), STDERR_FILENO, tail);
        await(job, timeout, end);
    }
    end.output = tail.text();
    if (cause != 0)
        end = {.at = clockNow(),
               .exitStatus = cause == ENOENT ? 127 : 126,
               .started = false,
               .output = fmt::format("cannot run {}: {}", command.front(), std::strerror(cause))};
    return end;
}

void Supervisor::becomeJob(std::vector<std::string>& command, int out, int error, int failure) const {
    if (ownGroup_)
        ::setpgid(0, 0);
    ::dup2(out, STDOUT_FILENO);
    ::dup2(error, STDERR_FILENO);
    ::pthread_sigmask(SIG_SETMASK, &originalMask_, nullptr);
    ::execvp(command.front().c_str(), execList(command).data());
    const int cause = errno;
    std::ignore = ::write(failure, &cause, sizeof cause);
    ::_exit(1);
}

void Supervisor::await(pid_t job, std::optional<Duration> timeout, JobEnd& end) const {
    const pid_t target = ownGroup_ ? -job : job;
    std::optional<Clock::time_point> deadline;
    if (timeout)
        deadline = Clock::now() + *timeout;

    int status = 0;
    while (::waitpid(job, &status, WNOHANG) == 0) {
        siginfo_t details{};
        const int signal = takeSignal(awaited_, details, deadline);
        if (signal < 0 && errno == EAGAIN) {
            end.signal = std::exchange(end.timedOut, true) ? SIGKILL : SIGTERM;
            ::kill(target, end.signal);
            deadline = Clock::now() + timeToStop;
        } else if (signal > 0 && signal != SIGCHLD) {
            // What comes from the terminal has gone to the whole group already.
            if (ownGroup_ || details.si_code != SI_KERNEL)
                ::kill(target, signal);
            if (signal != SIGUSR1 && signal != SIGUSR2)
                end.signal = signal;
        }
    }
    end.at = clockNow();
    if (end.timedOut && ownGroup_)
        ::kill(target, SIGKILL);

    if (WIFSIGNALED(status))
        end.signal = WTERMSIG(status);
    // A job that was interrupted has not done its work, even if it tidied up and exited 0.
    end.exitStatus = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (end.exitStatus == 0 && end.signal != 0)
        end.exitStatus = 128 + end.signal;
}

} // namespace stillgreen
