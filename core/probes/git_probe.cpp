#include "core/base/files.h"
#include "core/probes/sources.h"
#include "core/probes/tree_walk.h"

#include <fmt/format.h>
#include <git2.h>

#include <filesystem>

namespace stillgreen::probes {
namespace {

void require(int status, const std::string& path) {
    if (status < 0)
        giveUp(fmt::format("the Git repository of {} cannot be read: {}", path,
                           git_error_last() != nullptr ? git_error_last()->message : "no cause was given"),
               "Observe it as a file, if it is in no repository.");
}

using Repository = std::unique_ptr<git_repository, decltype(&git_repository_free)>;

Repository openRepository(const std::string& path, unsigned flags) {
    [[maybe_unused]] static const int started = git_libgit2_init();
    git_repository* handle = nullptr;
    require(git_repository_open_ext(&handle, path.c_str(), flags, nullptr), path);
    Repository repository(handle, git_repository_free);
    if (git_repository_workdir(handle) == nullptr)
        giveUp(path + " is a bare repository, with no working tree to compare");
    return repository;
}

std::string commitOf(git_repository* repository, const std::string& top) {
    git_oid id{};
    const int unborn = git_repository_head_unborn(repository);
    require(unborn, top);
    if (unborn == 0)
        require(git_reference_name_to_id(&id, repository, "HEAD"), top);
    return git_oid_tostr_s(&id);
}

} // namespace

std::string workingTreeOf(const std::string& path) {
    std::filesystem::path folder = path;
    for (std::error_code error; !std::filesystem::is_directory(folder, error) && folder.has_relative_path();)
        folder = folder.parent_path();
    return realPath(git_repository_workdir(openRepository(folder, 0).get()));
}

// Git is asked only which files count. Their bytes are hashed as they lie in the working tree: its
// status would miss an edit to a file that is assumed unchanged, and would run filters.
ProbeResult probeGit(const Request& request) {
    const std::string top = realPath(request.definition.root);
    const std::string target = realPath(request.definition.target);
    if (request.definition.restricted)
        Sources::load().callerRootOf(target);
    const Repository repository = openRepository(top, GIT_REPOSITORY_OPEN_NO_SEARCH);
    git_index* handle = nullptr;
    require(git_repository_index(&handle, repository.get()), top);
    const std::unique_ptr<git_index, decltype(&git_index_free)> index(handle, git_index_free);

    const auto isIgnored = [&](const std::string& path, bool isFolder) {
        const std::string relative = std::filesystem::path(path).lexically_relative(top);
        const std::string name = isFolder ? relative + '/' : relative;
        int ignored = 0;
        if (path == top || !isWithin(path, top) || git_index_find(nullptr, handle, relative.c_str()) == 0 ||
            (isFolder && git_index_find_prefix(nullptr, handle, name.c_str()) == 0))
            return false;
        require(git_ignore_path_is_ignored(&ignored, repository.get(), name.c_str()), top);
        return ignored == 1;
    };
    // Whoever names an ignored folder means what it holds.
    const bool takesAll = isIgnored(target, true);
    ProbeResult probed = walkTree(request, [&](const std::string& path, bool isFolder) {
        return path.ends_with("/.git") || (!takesAll && isIgnored(path, isFolder));
    });
    if (const std::string commit = commitOf(repository.get(), top); target == top) {
        probed.bytes.insert(0, "commit " + commit + '\n');
        probed.summary += " at " + commit.substr(0, 8);
    }
    return probed;
}

} // namespace stillgreen::probes
