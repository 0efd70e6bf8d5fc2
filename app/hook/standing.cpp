#include "app/hook/standing.h"

#include "app/hook/file_search.h"
#include "core/base/limits.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/process/git.h"

#include <filesystem>
#include <re2/re2.h>
#include <thread>

namespace stillgreen::hook {
namespace {

using namespace std::chrono_literals;

/// Patterns are tried on the absolute path, and on the path from the session's folder.
bool isOnIgnoreList(const IgnoreRules& rules, std::string_view path, const std::string& folder) {
    if (folder.size() > 1 && path.size() > folder.size() && isWithin(path, folder) &&
        matchesPathOrFolder(rules, path.substr(folder.size() + 1)))
        return true;
    return matchesPathOrFolder(rules, path.substr(1));
}

/// The top of the Git working tree that holds `path`, or nothing.
std::string workingTreeOf(const std::string& path) {
    for (auto folder = std::filesystem::path(path).parent_path(); folder.has_relative_path();
         folder = folder.parent_path())
        if (!stampOf(folder / ".git").empty())
            return folder;
    return {};
}

/// Sets `isGitIgnored` in each of `files`. If Git cannot say, the file is not ignored.
void askGitAbout(const std::map<std::string, SeenFile*>& files) {
    constexpr std::size_t mostArguments = 500;
    std::map<std::string, std::multimap<std::string, SeenFile*>> trees;
    for (const auto& [path, file] : files) {
        file->isGitIgnored = false;
        const std::string real = realPath(path);
        trees[workingTreeOf(real)].emplace(real, file);
    }
    trees.erase("");
    const Deadline deadline(5s);
    for (const auto& [tree, members] : trees)
        for (auto next = members.begin(); next != members.end();) {
            std::vector<std::string> arguments{"-c", "core.quotePath=false", "check-ignore", "--"};
            for (; next != members.end() && arguments.size() < mostArguments; ++next)
                arguments.push_back(next->first);
            const Result<process::Finished> finished = process::runGit(tree, arguments, deadline);
            const std::string ignored = finished ? finished->output : "";
            for (const std::string_view line : split(ignored, "\n"))
                for (auto [each, end] = members.equal_range(std::string(line)); each != end; ++each)
                    each->second->isGitIgnored = true;
        }
}

bool hasOnlyGrown(const std::string& path, const SeenFile& file) {
    if (file.current.size <= file.size)
        return false;
    if (static_cast<std::size_t>(file.current.size) > 16 * limits::mebibyte)
        return true;
    return sha256(readBytes(path).value_or("").substr(0, static_cast<std::size_t>(file.size))) ==
           file.fingerprint;
}

/// Watches a file that changed a moment ago, and says whether it goes on changing. Saving a file may take two
/// or three writes, but they are not spread out like this.
bool keepsChanging(const std::string& path, const SeenFile& file, Moment now) {
    constexpr auto longestPause = 120ms;
    constexpr auto step = 15ms;
    auto quiet = now.time_since_epoch() - file.current.changed;
    std::string stamp = stampOf(path);
    for (int changes = 0; changes < 4;) {
        if (quiet > longestPause || quiet < -longestPause || momentNow() - now > 1s)
            return false;
        std::this_thread::sleep_for(step);
        quiet += step;
        if (std::string found = stampOf(path); found != stamp) {
            stamp = std::move(found);
            quiet = {};
            ++changes;
        }
    }
    return true;
}

/// Without this, a file that changes between each read and the next action would block its agent for good.
bool outrunsItsReader(const std::string& path, const SeenFile& file, Moment now) {
    constexpr int mostBlocks = 3;
    if (file.wasTold() || file.onDisk.empty())
        return false;
    const int mostWhileGrowing = file.isTailed ? 1 : 2;
    return file.blocks >= mostBlocks || (file.blocks >= mostWhileGrowing && hasOnlyGrown(path, file)) ||
           keepsChanging(path, file, now);
}

} // namespace

bool isNamedAsLog(std::string_view path) {
    static const RE2 log(R"(\.log(\.[\d.-]+)?$|/nohup\.out$|/tasks/[^/]+\.output$|^/var/log/)");
    return RE2::PartialMatch(std::string(path), log);
}

std::map<std::string, Standing> standingsOf(SeenFiles& files, const Session& session,
                                            const std::vector<std::string>& ignored, Moment now) {
    IgnoreRules rules;
    for (const std::string& pattern : ignored)
        rules.add("", pattern);
    std::map<std::string, Standing> standings;
    std::map<std::string, SeenFile*> unasked;
    for (auto& [path, file] : files) {
        if (file.isCurrent())
            continue;
        Standing& standing = standings[path] = file.onDisk.empty() ? Standing::Gone : Standing::Changed;
        if (isOnIgnoreList(rules, path, session.folder))
            standing = Standing::Ignored;
        else if (file.isOnlySearched)
            standing = Standing::Searched;
        else if (!file.hasOutsideChange())
            standing = Standing::Teammate;
        else if (file.isLive || isNamedAsLog(path) || session.logs.contains(path) ||
                 outrunsItsReader(path, file, now))
            standing = Standing::Live;
        else if (!file.isGitIgnored.has_value())
            unasked[path] = &file;
        file.isLive = file.isLive || standing == Standing::Live;
    }
    // A repository of dotfiles may ignore a whole project, which says nothing about that project's files.
    SeenFile project;
    if (!unasked.empty())
        unasked[session.folder] = &project;
    askGitAbout(unasked);
    if (project.isGitIgnored == true && stampOf(session.folder + "/.git").empty())
        for (const auto& [path, file] : unasked)
            if (isWithin(path, session.folder))
                file->isGitIgnored = false;
    for (auto& [path, standing] : standings)
        if (blocksEveryAction(standing) && files.at(path).isGitIgnored == true)
            standing = Standing::GitIgnored;
    return standings;
}

} // namespace stillgreen::hook
