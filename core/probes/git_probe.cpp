#include "core/base/files.h"
#include "core/base/text.h"
#include "core/probes/settings.h"
#include "core/probes/tree_walk.h"
#include "core/process/git.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

namespace stillgreen::probes {
namespace {

namespace fs = std::filesystem;

/// Runs Git and returns its output, or `nullopt` if it exits with 1, which means "no". The `git` command is
/// used because libgit2 cannot read every kind of index, and matches some patterns differently.
std::optional<std::string> askGit(const std::string& folder, const std::vector<std::string>& question,
                                  Deadline deadline) {
    process::Finished finished = orRefuse(process::runGit(folder, question, deadline));
    if (finished.exit.status > 1)
        giveUp(fmt::format("the Git repository of {} cannot be read: {}", folder,
                           deadline.passed() ? "it took too long" : trimmed(finished.error)),
               "Observe it as a file, if it is in no repository.");
    if (finished.exit.status != 0)
        return std::nullopt;
    return std::move(finished.output);
}

std::string topOf(const std::string& folder, Deadline deadline) {
    const std::string line = askGit(folder, {"rev-parse", "--show-toplevel"}, deadline).value_or("");
    return realPath(line.substr(0, line.rfind('\n')));
}

/// The paths below a target that Git ignores. Git is asked again in each submodule, which has its own index
/// and patterns.
class Ignored {
public:
    Ignored(const std::string& top, const std::string& target, Deadline deadline) : deadline_(deadline) {
        // If the target is itself an ignored folder, the user wants its contents, so nothing in it is
        // ignored.
        takesAll_ = target != top && askGit(top, {"check-ignore", "-q", target + '/'}, deadline) &&
                    askGit(top, {"--literal-pathspecs", "ls-files", "--", target}, deadline) == "";
        addRepository(top);
    }

    bool has(const std::string& path, bool isFolder) {
        if (path.ends_with("/.git") || (!takesAll_ && paths_.contains(isFolder ? path + '/' : path)))
            return true;
        if (std::error_code error; isFolder && !takesAll_ && fs::exists(path + "/.git", error))
            addRepository(path);
        return false;
    }

private:
    void addRepository(const std::string& top) {
        const std::string list =
            askGit(top, {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"},
                   deadline_)
                .value_or("");
        for (const std::string_view name : split(list, std::string(1, '\0')))
            if (!name.empty())
                paths_.insert(fs::path(top) / name);
    }

    Deadline deadline_;
    bool takesAll_ = false;
    std::set<std::string> paths_; ///< The ignored paths. A folder's path ends with a slash.
};

/// Reads `target` at a branch or a tag. The result is the committed bytes of a file, the tree id of a folder,
/// or the commit id for the whole repository.
ProbeResult readAtRef(const std::string& top, const std::string& target, const Request& request) {
    const std::string& ref = request.definition.ref;
    const auto ask = [&](const std::vector<std::string>& question) {
        return askGit(top, question, request.deadline).value_or("");
    };
    const std::string commit(
        trimmed(ask({"rev-parse", "-q", "--verify", "--end-of-options", ref + "^{commit}"})));
    if (commit.empty())
        return {.summary = "no branch or tag " + inQuotes(ref), .gone = true};
    if (target == top)
        return {.bytes = "commit " + commit + '\n', .summary = "at " + commit.substr(0, 8)};

    // `ls-tree -l` prints the entry's mode, type, id and size, and then its name.
    const std::string entry = ask({"--literal-pathspecs", "ls-tree", "-l", commit, "--", target});
    const std::vector<std::string_view> parts = words(entry);
    if (parts.size() < 4)
        return {.summary = "not there", .gone = true};
    if (parts[1] != "blob")
        return {.bytes = fmt::format("{} {}\n", parts[1], parts[2]), .summary = "a folder"};
    if (parseInteger(parts[3]).value_or(0) > request.definition.maxFileBytes)
        giveUp(fmt::format("{} is larger than {}", target, counted(request.definition.maxFileBytes, "byte")),
               "Raise --max-file-bytes.", ProblemCode::Limit);
    std::string bytes =
        orRefuse(process::runGit(top, {"cat-file", "blob", std::string(parts[2])}, request.deadline)).output;
    if (std::to_string(bytes.size()) != parts[3])
        giveUp(fmt::format("Git did not give all of {} at {}", target, ref));
    std::string summary = counted(bytes.size(), "byte");
    return {std::move(bytes), std::string(parts[0]), std::move(summary)};
}

} // namespace

std::string workingTreeOf(const std::string& path) {
    fs::path folder = path;
    for (std::error_code error; !fs::is_directory(folder, error) && folder.has_relative_path();)
        folder = folder.parent_path();
    return topOf(folder, Deadline(std::chrono::seconds(5)));
}

// Git only decides which files count, and their bytes are then hashed from the working tree. `git status`
// would miss an edit to a file marked assume-unchanged, and would run the repository's filters.
ProbeResult probeGit(const Request& request) {
    const std::string top = realPath(request.definition.root);
    const std::string target = realPath(request.definition.target);
    if (request.definition.restricted)
        callerRootOf(target, request.definition, request.loadSettings());
    if (topOf(top, request.deadline) != top)
        giveUp(top + " is no longer a Git repository");
    if (!request.definition.ref.empty())
        return readAtRef(top, target, request);

    Ignored ignored(top, isWithin(target, top) ? target : top, request.deadline);
    ProbeResult probed = walkTree(
        request, [&](const std::string& path, bool isFolder) { return ignored.has(path, isFolder); });
    if (target == top) {
        const std::string commit(
            trimmed(askGit(top, {"rev-parse", "-q", "--verify", "HEAD"}, request.deadline)
                        .value_or(std::string(40, '0'))));
        probed.bytes.insert(0, "commit " + commit + '\n');
        probed.summary += " at " + commit.substr(0, 8);
    }
    return probed;
}

} // namespace stillgreen::probes
