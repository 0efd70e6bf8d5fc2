#include "evals/harness/home.h"

#include "core/base/files.h"

#include <chrono>
#include <filesystem>
#include <thread>

namespace stillgreen::harness {

Launch Home::launch(Arguments arguments, std::string input) const {
    arguments.insert(arguments.begin(), programPath("stillgreen"));
    Launch launch{std::move(arguments), std::move(input), environment, path()};
    launch.environment.insert(
        {{"HOME", path()}, {"TMPDIR", path()}, {"TZ", "UTC"}, {"PATH", programPath("") + ":/usr/bin:/bin"}});
    return launch;
}

Finished Home::run(Arguments arguments, std::string input) const {
    return runProcess(launch(std::move(arguments), std::move(input)));
}

Finished Home::shell(const std::string& script) const {
    Launch shell = launch({});
    shell.arguments = {"/bin/sh", "-c", script};
    return runProcess(std::move(shell));
}

std::string Home::read(std::string_view name) const {
    return orRefuse(readBytes(path(name)));
}

bool Home::has(std::string_view name) const {
    return std::filesystem::exists(path(name));
}

bool eventually(const std::function<bool()>& condition) {
    for (int attempt = 0; attempt < 3000; ++attempt) {
        if (condition())
            return true;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
}

} // namespace stillgreen::harness
