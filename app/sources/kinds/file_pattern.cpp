#include "app/sources/kinds/file_pattern.h"

#include "app/sources/fetch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

namespace stillgreen::sources {
namespace {

constexpr std::size_t mostMatches = 1'000'000;

bool hasWildcard(std::string_view part) {
    return part.find_first_of("*?[\\") != std::string_view::npos;
}

/// Whether the last system call failed because nothing is at its path. A file may be rotated away at any
/// moment.
bool foundNothing() {
    return errno == ENOENT || errno == ENOTDIR || errno == ELOOP;
}

[[noreturn]] void failToRead(const std::string& path) {
    const int cause = errno;
    failPoll(fmt::format("cannot read {}: {}", path.empty() ? "." : path, std::strerror(cause)),
             cause == EACCES ? "The user who polls needs to list the folder, though not to read its files."
                             : "Check the source's path, and that its disk is mounted.");
}

/// Walks a pattern one part at a time. A folder's path is empty or ends in a slash.
class PatternWalk {
public:
    using Parts = std::span<const std::string>;

    Matches matches;

    void walk(const std::string& folder, Parts parts) {
        const std::string& part = parts.front();
        if (part == "**") {
            walk(folder, parts.subspan(1));
            // Links are not followed to any depth, since they can form a loop.
            for (const std::string& name : foldersIn(folder, "*", AT_SYMLINK_NOFOLLOW))
                walk(folder + name + '/', parts);
        } else if (parts.size() > 1 && hasWildcard(part)) {
            for (const std::string& name : foldersIn(folder, part, 0))
                walk(folder + name + '/', parts.subspan(1));
        } else if (parts.size() > 1) {
            walk(folder + part + '/', parts.subspan(1));
        } else if (hasWildcard(part)) {
            forEachName(folder, part, [&](int opened, const dirent& entry) {
                add(folder + entry.d_name, opened, entry.d_name);
            });
        } else {
            add(folder + part, AT_FDCWD, (folder + part).c_str());
        }
    }

private:
    /// Visits the folder's entries that match `part`. A name such as `shop [old]` also matches itself.
    template <class Visit>
    static void forEachName(const std::string& folder, const std::string& part, const Visit& visit) {
        const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.empty() ? "." : folder.c_str()),
                                                          ::closedir);
        if (!listing && foundNothing())
            return;
        if (!listing)
            failToRead(folder);
        errno = 0;
        for (const dirent* entry = nullptr; (entry = ::readdir(listing.get())) != nullptr; errno = 0) {
            const std::string_view name = entry->d_name;
            // Only root can read `lost+found`, which every ext4 disk has.
            if (name == "." || name == ".." || name == "lost+found")
                continue;
            if (name == part || ::fnmatch(part.c_str(), entry->d_name, FNM_PERIOD) == 0)
                visit(::dirfd(listing.get()), *entry);
        }
        if (errno != 0)
            failToRead(folder);
    }

    /// The names of the folders in `folder` that match `part`. `flags` are those of fstatat.
    static std::vector<std::string> foldersIn(const std::string& folder, const std::string& part, int flags) {
        std::vector<std::string> names;
        forEachName(folder, part, [&](int opened, const dirent& entry) {
            struct stat status {};
            if (entry.d_type == DT_REG)
                return;
            if (::fstatat(opened, entry.d_name, &status, flags) != 0 && !foundNothing())
                failToRead(folder + entry.d_name);
            if (S_ISDIR(status.st_mode))
                names.emplace_back(entry.d_name);
        });
        return names;
    }

    void add(std::string path, int opened, const char* name) {
        struct stat status {};
        if (::fstatat(opened, name, &status, 0) != 0) {
            if (!foundNothing())
                failToRead(path);
            if (::fstatat(opened, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
                return;
        }
        if (S_ISREG(status.st_mode))
            matches.files.push_back({std::move(path), FileStamp::of(status)});
        else
            matches.others.push_back(std::move(path));
        if (matches.files.size() + matches.others.size() > mostMatches)
            throw Refusal({.code = ProblemCode::Limit,
                           .message = "the source's path matches more than 1,000,000 files",
                           .help = "Give a narrower path."});
    }
};

} // namespace

Matches filesMatching(const std::string& pattern) {
    std::vector<std::string> parts;
    for (const std::string_view part : split(pattern, "/"))
        if (!part.empty() && (part != "**" || parts.empty() || parts.back() != "**"))
            parts.emplace_back(part);
    if (parts.empty() || parts.back() == "**")
        parts.emplace_back("*");

    std::string folder = pattern.starts_with('/') ? "/" : "";
    PatternWalk::Parts rest = parts;
    for (; rest.size() > 1 && !hasWildcard(rest.front()); rest = rest.subspan(1))
        folder += rest.front() + '/';
    if (struct stat status{}; !folder.empty() && ::stat(folder.c_str(), &status) != 0)
        failToRead(folder);

    PatternWalk search;
    search.walk(folder, rest);
    // A folder's own time also moves when an old file is deleted, so it cannot show that a job ran.
    if (struct stat status{}; ::stat(pattern.c_str(), &status) == 0 && S_ISDIR(status.st_mode))
        failPoll(pattern + " is a folder", fmt::format("Name the files in it, such as {}{}*.gz", pattern,
                                                       pattern.ends_with('/') ? "" : "/"));
    return std::move(search.matches);
}

} // namespace stillgreen::sources
