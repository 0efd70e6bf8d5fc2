#include "app/cli/launcher.h"

#include "app/workspace/reading_flags.h"
#include "core/base/folders.h"
#include "core/process/child.h"

#include <filesystem>

namespace stillgreen::cli {

Problem becomeConsole(const Call& call, std::vector<std::string> arguments) {
    if (!hasDisplay() && environmentValue("QT_QPA_PLATFORM").empty())
        return {.message = "there is no display to open the console on",
                .help = "Use `stillgreen status`, or draw the window with `stillgreen-console FILE "
                        "--screenshot OUT.png`."};

    constexpr const char* program = "stillgreen-console";
    for (const char* option : {"--as-of", "--tz", "--db", "--encoding"})
        if (call.has(option))
            arguments.insert(arguments.begin(), {option, call.text(option)});
    for (const ReadingFlag& flag : readingFlags)
        for (const std::string& value : call.list(flag.name))
            arguments.insert(arguments.begin(),
                             std::string(flag.name) + (flag.value.empty() ? "" : '=' + value));

    std::error_code error;
    const std::filesystem::path beside =
        std::filesystem::read_symlink("/proc/self/exe", error).replace_filename(program);
    arguments.insert(arguments.begin(), beside);
    process::replaceWith(arguments);
    arguments.front() = program;
    process::replaceWith(arguments);
    Problem problem = systemProblem("start", program);
    problem.help = "Build or install the console beside stillgreen, or on the PATH.";
    return problem;
}

} // namespace stillgreen::cli
