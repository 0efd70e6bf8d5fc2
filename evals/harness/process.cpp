#include "evals/harness/process.h"

#include "core/base/files.h"

#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

namespace stillgreen::harness {

Process::Process(Launch launch) {
    launch.environment.try_emplace("PATH", "/usr/bin:/bin");
    for (const char* name : {"ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"})
        if (const std::string value = environmentValue(name); !value.empty())
            launch.environment.try_emplace(name, value);
    std::vector<std::string> environment;
    for (const auto& [name, value] : launch.environment)
        environment.push_back(std::string(name).append("=").append(value));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, streams_.write("in", launch.input).c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, streams_.write("out", "").c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 2, streams_.write("err", "").c_str(), O_WRONLY, 0);
    if (!launch.folder.empty())
        posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());

    // Whatever started the tests may have had signals ignored, which a child would inherit.
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

    errno = posix_spawnp(&id_, launch.arguments.front().c_str(), &actions, &attributes,
                         execList(launch.arguments).data(), execList(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (id_ == 0)
        throw Refusal(systemProblem("start", launch.arguments.front()));
}

Process::~Process() {
    if (!ended_) {
        ::kill(-id_, SIGKILL);
        wait();
    }
}

void Process::signal(int number) const {
    ::kill(id_, number);
}

std::string Process::out() const {
    return orRefuse(readBytes(streams_.path("out")));
}

std::string Process::err() const {
    return orRefuse(readBytes(streams_.path("err")));
}

double Process::peakBytes() const {
    const std::string status = orRefuse(readBytes("/proc/" + std::to_string(id_) + "/status"));
    return 1024 * std::stod(status.substr(status.find(':', status.find("VmHWM")) + 1));
}

int Process::wait() {
    int status = 0;
    while (::waitpid(id_, &status, 0) < 0 && errno == EINTR) {
    }
    ended_ = true;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

Finished Process::finish() {
    const int status = wait();
    return {status, out(), err()};
}

} // namespace stillgreen::harness
