#include "evals/harness/process.h"

#include "core/base/descriptor.h"
#include "core/base/files.h"

#include <csignal>

#include <fcntl.h>

namespace stillgreen::harness {

Process::Process(Launch launch) {
    launch.environment.try_emplace("PATH", "/usr/bin:/bin");
    for (const char* name : {"ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"})
        if (const std::string value = environmentValue(name); !value.empty())
            launch.environment.try_emplace(name, value);

    const auto open = [&](const char* name, std::string_view content, int mode) {
        return Descriptor(::open(streams_.write(name, content).c_str(), mode | O_CLOEXEC));
    };
    const Descriptor input = open("in", launch.input, O_RDONLY);
    const Descriptor output = open("out", "", O_WRONLY);
    const Descriptor error = open("err", "", O_WRONLY);
    // Whatever started the tests may have had signals ignored, which a child would inherit.
    if (!child_.emplace(process::Command{.arguments = launch.arguments,
                                         .environment = launch.environment,
                                         .folder = launch.folder,
                                         .input = input.number(),
                                         .output = output.number(),
                                         .error = error.number(),
                                         .ownGroup = true,
                                         .resetsIgnoredSignals = true}))
        throw Refusal(systemProblem("start", launch.arguments.front()));
}

void Process::signal(int number) const {
    ::kill(child_->id(), number);
}

std::string Process::out() const {
    return orRefuse(readBytes(streams_.path("out")));
}

std::string Process::err() const {
    return orRefuse(readBytes(streams_.path("err")));
}

double Process::peakBytes() const {
    const std::string status = orRefuse(readBytes("/proc/" + std::to_string(child_->id()) + "/status"));
    return 1024 * std::stod(status.substr(status.find(':', status.find("VmHWM")) + 1));
}

int Process::wait() {
    return child_->wait().status;
}

Finished Process::finish() {
    const int status = wait();
    return {status, out(), err()};
}

} // namespace stillgreen::harness
