#include "core/process/child.h"

#include "core/base/descriptor.h"
#include "core/base/files.h"
#include "core/base/limits.h"

#include <fmt/core.h>

#include <cerrno>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace stillgreen::process {
namespace {

/// `strings` as exec takes them. They must outlive the result.
std::vector<char*> execList(std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (std::string& each : strings)
        pointers.push_back(each.data());
    pointers.push_back(nullptr);
    return pointers;
}

/// Starts the command and sets `id`. Returns 0, or an `errno` value on failure.
int spawn(pid_t& id, Command& command) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; const int descriptor : {command.input, command.output, command.error}) {
        if (descriptor == noStream)
            posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
        else if (descriptor != stream)
            posix_spawn_file_actions_adddup2(&actions, descriptor, stream);
        ++stream;
    }
    if (command.closesOtherDescriptors)
        posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    if (!command.folder.empty())
        posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());

    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &command.blockedSignals);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             static_cast<short>(POSIX_SPAWN_SETSIGMASK |
                                                (command.ownGroup ? POSIX_SPAWN_SETPGROUP : 0) |
                                                (command.resetsIgnoredSignals ? POSIX_SPAWN_SETSIGDEF : 0)));

    std::vector<std::string> variables;
    if (command.environment)
        for (const auto& [name, value] : *command.environment)
            variables.push_back(fmt::format("{}={}", name, value));
    const int cause = ::posix_spawnp(&id, command.arguments.front().c_str(), &actions, &attributes,
                                     execList(command.arguments).data(),
                                     command.environment ? execList(variables).data() : environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

std::size_t sizeOf(const Descriptor& file) {
    struct stat status {};
    return file && ::fstat(file.number(), &status) == 0 ? status.st_size : 0;
}

std::string contentOf(const Descriptor& file) {
    std::string bytes(sizeOf(file), '\0');
    bytes.resize(std::max<ssize_t>(::pread(file.number(), bytes.data(), bytes.size(), 0), 0));
    return bytes;
}

} // namespace

Child::Child(Command command) : ownGroup_(command.ownGroup) {
    int cause = spawn(id_, command);
    // A script with no `#!` line runs under a shell or cron, so run it here too, through /bin/sh.
    if (cause == ENOEXEC) {
        command.arguments.insert(command.arguments.begin(), {"/bin/sh", "-c", R"(exec "$0" "$@")"});
        cause = spawn(id_, command);
    }
    if (cause != 0)
        id_ = 0;
    errno = cause;
}

Child::~Child() {
    if (*this && !exit_) {
        signal(SIGKILL);
        wait();
    }
}

void Child::signal(int number) const {
    if (*this)
        ::kill(ownGroup_ ? -id_ : id_, number);
}

std::optional<Exit> Child::reap(int options) {
    constexpr int signalled = 128;
    constexpr int unknown = 255;
    for (int status = 0; !exit_;) {
        const pid_t ended = ::waitpid(id_, &status, options);
        if (ended == 0)
            break;
        if (ended > 0 && WIFSIGNALED(status))
            exit_ = Exit{signalled + WTERMSIG(status), WTERMSIG(status)};
        else if (ended > 0)
            exit_ = Exit{WEXITSTATUS(status)};
        else if (errno != EINTR)
            exit_ = Exit{unknown};
    }
    return exit_;
}

std::optional<Exit> Child::poll() {
    return reap(WNOHANG);
}

std::optional<Exit> Child::waitUntil(Deadline deadline) {
    while (!poll() && !deadline.passed())
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return exit_;
}

Exit Child::wait() {
    return *reap(0);
}

Result<Finished> run(Command command, const RunOptions& options) {
    // Use files in memory and not pipes, so that neither side can block waiting for the other.
    const std::string program = command.arguments.front();
    const Descriptor input(options.input ? ::memfd_create("input", MFD_CLOEXEC) : -1);
    const Descriptor output(options.capturesOutput ? ::memfd_create("output", MFD_CLOEXEC) : -1);
    const Descriptor error(options.keepsErrorApart ? ::memfd_create("error", MFD_CLOEXEC) : -1);
    if ((options.capturesOutput && !output) || (options.keepsErrorApart && !error))
        return fail(systemProblem("start", program));
    if (options.input &&
        (!writeAll(input.number(), *options.input) || ::lseek(input.number(), 0, SEEK_SET) != 0))
        return fail(systemProblem("start", program));
    if (input)
        command.input = input.number();
    if (output)
        command.output = command.error = output.number();
    if (error)
        command.error = error.number();

    Child child(std::move(command));
    if (!child)
        return fail(systemProblem("start", program));
    constexpr std::chrono::milliseconds betweenLooks(50);
    for (bool hasEnded = !options.deadline; !hasEnded;) {
        hasEnded = child.waitUntil(Deadline(std::min(options.deadline->left(), betweenLooks))).has_value();
        if (sizeOf(output) + sizeOf(error) > limits::answerBytes)
            return fail(ProblemCode::Limit, fmt::format("{} has printed over {} MiB", program,
                                                        limits::answerBytes / limits::mebibyte));
        if (!hasEnded && (options.deadline->passed() || options.stop.stop_requested()))
            child.signal(SIGKILL);
    }
    const Exit exit = child.wait();
    return Finished{exit, contentOf(output), contentOf(error)};
}

std::map<std::string, std::string> ownEnvironment() {
    std::map<std::string, std::string> variables;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable = *entry;
        variables.emplace(variable.substr(0, variable.find('=')), variable.substr(variable.find('=') + 1));
    }
    return variables;
}

Command shell(std::string script) {
    return {{"/bin/sh", "-c", std::move(script)}};
}

void replaceWith(std::vector<std::string> arguments) {
    ::execvp(arguments.front().c_str(), execList(arguments).data());
}

} // namespace stillgreen::process
