#pragma once

#include "core/base/deadline.h"
#include "core/base/result.h"

#include <csignal>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <unistd.h>

/// The one way to start a program.
namespace stillgreen::process {

/// In place of a descriptor: the stream is /dev/null.
inline constexpr int noStream = -1;

struct Command {
    std::vector<std::string> arguments; ///< The first is the program, which is looked for on the PATH.
    std::optional<std::map<std::string, std::string>> environment; ///< All of it. By default, ours.
    std::string folder;                                            ///< By default, ours.

    /// The descriptors that become its standard streams.
    int input = STDIN_FILENO;
    int output = STDOUT_FILENO;
    int error = STDERR_FILENO;
    bool closesOtherDescriptors = false;

    /// In a group of its own it can be stopped with all that it started, but cannot read a terminal.
    bool ownGroup = false;
    sigset_t blockedSignals{};
    bool resetsIgnoredSignals = false;
};

struct Exit {
    int status = 0; ///< As a shell gives it: its own, or 128 plus the signal.
    int signal = 0; ///< The one that killed it, if one did.
};

/// A running program. If it has not been waited for when this is destroyed, it is killed, with its
/// group if it has one.
class Child {
public:
    /// If it cannot be started, this is false and `errno` says why.
    explicit Child(Command command);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    explicit operator bool() const { return id_ != 0; }
    pid_t id() const { return id_; }

    /// To its whole group, if it has one.
    void signal(int number) const;

    /// Empty while it is running.
    std::optional<Exit> poll();
    /// Empty if it is still running at the deadline.
    std::optional<Exit> waitUntil(Deadline deadline);
    Exit wait();

    /// Lets it outlive this object.
    void detach() { exit_ = Exit(); }

private:
    std::optional<Exit> reap(int options);

    pid_t id_ = 0;
    bool ownGroup_;
    std::optional<Exit> exit_;
};

struct RunOptions {
    std::optional<std::string> input; ///< In place of the command's own input.
    bool capturesOutput = false;      ///< Both streams together, in place of the command's own.
    std::optional<Deadline> deadline; ///< It is killed then.
    std::stop_token stop;             ///< With a deadline, this kills it sooner.
    bool keepsErrorApart = false;     ///< From the output that is captured.
};

struct Finished {
    Exit exit;
    std::string output;
    std::string error;
};

/// Runs a program to its end. It need not read its input. Only failing to start it is a problem, or, with a
/// deadline, output past the limit.
[[nodiscard]] Result<Finished> run(Command command, const RunOptions& options);

[[nodiscard]] std::map<std::string, std::string> ownEnvironment();

/// `script` as a command for /bin/sh.
[[nodiscard]] Command shell(std::string script);

/// Replaces this process with a program. Returns only if that cannot be done, and `errno` says why.
void replaceWith(std::vector<std::string> arguments);

} // namespace stillgreen::process
