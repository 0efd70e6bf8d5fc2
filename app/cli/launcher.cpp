#include "app/cli/launcher.h"

#include "app/cli/commands.h"
#include "app/operation/common_parameters.h"
#include "core/base/folders.h"
#include "core/process/child.h"

#include <filesystem>

namespace stillgreen::cli {

Problem becomeConsole(const Options& options, std::vector<std::string> arguments) {
    if (!hasDisplay() && environmentValue("QT_QPA_PLATFORM").empty())
        return {.message = "there is no display to open the console on",
                .help = "Use `stillgreen status`, or draw the window with `stillgreen-console FILE "
                        "--screenshot OUT.png`."};

    constexpr const char* program = "stillgreen-console";
    Request given{.options = options};
    Request blank;
    for (const Parameter& flag : withReadingFlags({globalOptions().begin(), globalOptions().end()})) {
        if (isOneOf(flag.name, "--json --format") || flag.argument.get(given) == flag.argument.get(blank))
            continue;
        for (const std::string& text : flag.argument.textsIn(given))
            arguments.insert(arguments.begin(),
                             std::string(flag.name) + (flag.value.empty() ? "" : '=' + text));
    }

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
