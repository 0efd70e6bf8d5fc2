#include "core/process/git.h"

namespace stillgreen::process {

Result<Finished> runGit(const std::string& folder, const std::vector<std::string>& arguments,
                        Deadline deadline) {
    Command command{.arguments = {"git", "-C", folder, "-c", "core.fsmonitor=false", "-c",
                                  "log.showSignature=false", "--no-optional-locks"},
                    .environment = ownEnvironment(),
                    .input = noStream,
                    .ownGroup = true};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    // We may be run by a hook of another repository, whose variables would mislead.
    for (const char* name :
         {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"})
        command.environment->erase(name);
    // A partial clone would fetch what it lacks.
    (*command.environment)["GIT_ALLOW_PROTOCOL"] = "none";
    return run(std::move(command), {.capturesOutput = true, .deadline = deadline, .keepsErrorApart = true});
}

} // namespace stillgreen::process
