#include "core/base/files.h"
#include "evals/harness/places.h"
#include "evals/runner/scoreboard.h"

#include <fmt/core.h>

namespace {

using namespace stillgreen;

constexpr std::string_view usage =
    "Usage: stillgreen-eval [DIR] [--report FILE]\n"
    "Runs the cases in DIR, by default the project's own. Exits 1 if one fails.\n";

Result<int> run(std::span<char*> arguments) {
    std::string folder = harness::sourcePath("evals");
    std::string reportFile;
    for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
        const std::string_view word = *argument;
        if (word == "--report" && argument + 1 != arguments.end()) {
            reportFile = *++argument;
        } else if (word.starts_with('-')) {
            fmt::print("{}", usage);
            return word == "--help" || word == "-h" ? 0 : 2;
        } else {
            folder = word;
        }
    }

    const std::vector<evals::CaseResult> results = TRY(evals::runCases(folder));
    std::size_t failed = 0;
    for (const evals::CaseResult& result : results) {
        const bool passed = result.failure.empty();
        failed += passed ? 0 : 1;
        fmt::print("{} {}: {}{}\n", passed ? "pass" : "FAIL", result.suite, printable(result.name),
                   passed ? "" : ": " + printable(result.failure));
    }
    fmt::print("\n{}\nevals: {} passed, {} failed\n",
               toTerminal(Page().table(evals::scoreboard(results)), false), results.size() - failed, failed);
    if (!reportFile.empty())
        TRY(replaceFile(reportFile, evals::reportText(results)));
    return failed == 0 ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) try {
    return orRefuse(run({argv + 1, argv + argc}));
} catch (const Refusal& refusal) {
    std::fprintf(stderr, "stillgreen-eval: %s\n", describe(refusal.problem()).c_str());
    return 2;
} catch (const std::exception& error) {
    std::fprintf(stderr, "stillgreen-eval: %s\n", error.what());
    return 2;
}
