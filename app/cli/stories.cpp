#include "app/cli/stories.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/json/array.h"
#include "core/process/child.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>

namespace stillgreen::cli {
namespace {

struct Step {
    std::string_view why;
    std::string_view command;
    std::string output;
    int exitStatus = 0;
};

std::vector<Step> stepsOf(std::string_view story) {
    if (story == "guard")
        return {{"Last night's backup succeeded, and the configuration says staging.",
                 "stillgreen lane add backup --every 1d --tz UTC && stillgreen report backup success && echo "
                 "TARGET=staging > deploy.env"},
                {"A decision names what it rests on.",
                 "stillgreen decide deploy 'Config says staging' --on file:deploy.env --on lane:backup"},
                {"While all of that holds, the guard stands aside.",
                 "stillgreen guard decision:deploy -- echo deploying"},
                {"Somebody edits the file between the plan and the action.",
                 "echo TARGET=production > deploy.env && stillgreen guard decision:deploy -- echo deploying"},
                {"A lane is a premise too: prune only while the backup is healthy.",
                 "stillgreen report backup failed && stillgreen guard lane:backup -- echo pruning"},
                {"Each ruling is in a chain of hashes.", "stillgreen audit --verify"}};
    return {{"Two facts, one less certain than the other.",
             "stillgreen fact add orders-db version 15 && stillgreen fact add orders-db traffic low "
             "--confidence 0.8"},
            {"A decision rests on both.",
             "stillgreen decide one-replica 'One replica is enough' --on fact:0deae87a --on fact:89005a68"},
            {"Another rests on that decision.", "stillgreen decide cut-budget 'Spend less on databases' --on "
                                                "decision:one-replica && stillgreen commit -m Planning"},
            {"Weeks later a fact changes, and nobody remembers what rested on it.",
             "stillgreen fact add orders-db traffic high"},
            {"The ledger does.", "stillgreen stale"}};
}

Result<void> perform(Step& step, const std::string& folder) {
    const std::string script =
        fmt::format("cd {} || exit; export STILLGREEN_DB=ledger.db XDG_CONFIG_HOME=\"$PWD/config\"; "
                    "stillgreen() {{ {} \"$@\"; }}; {}",
                    shellWord(folder), shellWord(realPath("/proc/self/exe")), step.command);
    process::Finished finished = TRY(process::run(
        process::shell(script), {.capturesOutput = true, .deadline = Deadline(std::chrono::minutes(1))}));
    step.output = std::move(finished.output);
    step.exitStatus = finished.exit.status;
    return {};
}

Page storyPage(std::span<const Step> steps) {
    Page page;
    for (const Step& step : steps) {
        std::vector<Line> lines{{fmt::format("$ {}", step.command), Tone::Muted}};
        for (const std::string_view line : split(trimmed(step.output), "\n"))
            lines.emplace_back(fmt::format("  {}", line));
        if (step.exitStatus != 0)
            lines.emplace_back(fmt::format("  (exit status {})", step.exitStatus), Tone::Warning);
        page.heading(std::string(step.why)).paragraph(std::move(lines));
    }
    return page.line("That ran in a temporary folder, which is gone again.");
}

} // namespace

bool isStory(std::string_view name) {
    return isOneOf(name, "guard decisions");
}

Result<int> tellStory(std::string_view name, Terminal& terminal) {
    std::error_code error;
    std::string folder = std::filesystem::temp_directory_path(error) / "stillgreen-demo-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr)
        return fail(systemProblem("create", folder));
    std::vector<Step> steps = stepsOf(name);
    Result<void> performed;
    for (Step& step : steps)
        performed = performed.and_then([&] { return perform(step, folder); });
    std::filesystem::remove_all(folder, error);
    TRY(performed);
    const auto stepJson = [](const Step& step) -> Json {
        return {{"why", step.why},
                {"command", step.command},
                {"output", step.output},
                {"exitStatus", step.exitStatus}};
    };
    return terminal.show({{[&] { return storyPage(steps); },
                           [&]() -> Json {
                               return {{"steps", json::arrayOf(steps, stepJson)}};
                           }}});
}

} // namespace stillgreen::cli
