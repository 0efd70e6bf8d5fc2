#include "core/probes/tree_walk.h"

#include "core/base/descriptor.h"
#include "core/base/files.h"
#include "core/base/locked_files.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/probes/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

namespace stillgreen::probes {
namespace {

namespace fs = std::filesystem;

class TreeWalk {
public:
    TreeWalk(const Request& request, const Exclusion& exclusion)
        : request_(request), definition_(request.definition), exclusion_(exclusion),
          root_(realPath(definition_.root)) {}

    ProbeResult run() {
        const fs::path target = definition_.target;
        const std::string real = realPath(target);
        if (definition_.restricted)
            root_ = callerRootOf(real, definition_, request_.loadSettings());
        if (definition_.absent && statusOf(target))
            return {.summary = "something is there", .gone = true};
        if (definition_.absent)
            return {.frame = "absent", .summary = "nothing is there"};
        requireInside(real, target);
        const std::optional<struct stat> status = statusOf(real);
        if (!status)
            return {.summary = "not there", .gone = true};

        ProbeResult probed;
        if (std::error_code error; fs::is_symlink(target, error))
            probed.frame = "link " + fs::read_symlink(target, error).string() + '\n';
        if (S_ISREG(status->st_mode)) {
            probed.bytes = contentOf(real);
            if (isExecutable(*status))
                probed.frame += "executable";
            probed.summary = counted(probed.bytes.size(), "byte");
        } else if (S_ISDIR(status->st_mode)) {
            addChildren(real, "");
            probed.bytes = std::move(list_);
            probed.frame += "folder";
            probed.summary = counted(files_, "file");
        } else {
            return {.summary = "a pipe, a socket or a device", .gone = true};
        }
        return probed;
    }

private:
    static bool isExecutable(const struct stat& status) { return (status.st_mode & 0111U) != 0; }

    static std::optional<struct stat> statusOf(const std::string& path) {
        struct stat status {};
        if (::lstat(path.c_str(), &status) == 0)
            return status;
        if (errno != ENOENT && errno != ENOTDIR)
            throw Refusal(systemProblem("read", path));
        return std::nullopt;
    }

    void requireInside(const std::string& real, const std::string& link) const {
        if (!isWithin(real, root_))
            giveUp(fmt::format("{} leads outside the root, {}", link, root_),
                   "Give a --root that holds its target, or leave it out with --ignore.");
    }

    void requireTime() const {
        if (request_.deadline.passed())
            giveUp("the files could not be read in time", "Allow more with --timeout.");
    }

    std::string contentOf(const std::string& path) {
        // The path may have become a pipe or a link since `lstat`, so neither block nor follow it.
        const Descriptor file = openToRead(path, O_NONBLOCK | O_NOFOLLOW | O_NOCTTY);
        struct stat status {};
        if (!file || ::fstat(file.number(), &status) != 0)
            throw Refusal(systemProblem("read", path));
        if (!S_ISREG(status.st_mode))
            giveUp(path + " was replaced while it was being read");
        std::string bytes;
        for (std::int64_t size = status.st_size; true; size = std::max(size, std::ssize(bytes))) {
            if (size > definition_.maxFileBytes)
                giveUp(fmt::format("{} is larger than {}", path, counted(definition_.maxFileBytes, "byte")),
                       "Raise --max-file-bytes, or leave it out with --ignore.", ProblemCode::Limit);
            if (totalBytes_ + size > definition_.maxBytes)
                giveUp(fmt::format("{} holds over {}", definition_.target,
                                   counted(definition_.maxBytes, "byte")),
                       "Raise --max-bytes, or leave some out with --ignore.", ProblemCode::Limit);
            requireTime();
            const ssize_t count = ::read(file.number(), buffer_.data(), buffer_.size());
            if (count < 0)
                throw Refusal(systemProblem("read", path));
            if (count == 0)
                break;
            bytes.append(buffer_.data(), count);
        }
        totalBytes_ += std::ssize(bytes);
        return bytes;
    }

    bool isIgnored(const std::string& path, const std::string& name, bool isFolder) const {
        const auto matches = [&](std::string glob) {
            if (glob.ends_with('/') && isFolder)
                glob.pop_back();
            if (glob.starts_with("./") || glob.starts_with("**/"))
                glob.erase(0, glob.find('/') + 1);
            return ::fnmatch(glob.c_str(), name.c_str(), 0) == 0 ||
                   ::fnmatch(glob.c_str(), fs::path(name).filename().c_str(), 0) == 0;
        };
        return std::ranges::count(request_.ownFiles, path) > 0 ||
               std::ranges::any_of(definition_.ignore, matches) || (exclusion_ && exclusion_(path, isFolder));
    }

    void addChildren(const std::string& folder, const std::string& prefix) {
        if (ancestors_.size() >= limits::nesting)
            giveUp(fmt::format("folders are nested over {} deep", limits::nesting), {}, ProblemCode::Limit);
        ancestors_.push_back(folder);
        std::set<std::string> names;
        std::error_code error;
        for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
             entry.increment(error)) {
            requireTime();
            std::string name = entry->path().filename();
            if (std::error_code ignored;
                isIgnored(entry->path(), prefix + name,
                          !entry->is_symlink(ignored) && entry->is_directory(ignored)))
                continue;
            if (++entries_ > definition_.maxEntries)
                giveUp(fmt::format("{} holds over {} entries", definition_.target, definition_.maxEntries),
                       "Raise --max-entries, or leave some out with --ignore.", ProblemCode::Limit);
            names.insert(std::move(name));
        }
        errno = error.value();
        if (error)
            throw Refusal(systemProblem("list", folder));
        for (const std::string& name : names)
            add(fs::path(folder) / name, prefix + name);
        ancestors_.pop_back();
    }

    void add(const std::string& path, const std::string& name) {
        const auto list = [&](std::string_view what) {
            list_.append(what).append(1, ' ').append(percentEncoded(name)) += '\n';
        };
        const std::optional<struct stat> status = statusOf(path);
        if (!status) {
            list("absent");
        } else if (S_ISREG(status->st_mode)) {
            // A hard link to the ledger is left out, like the ledger itself.
            if (status->st_nlink > 1 && isLockedFile(path))
                return;
            ++files_;
            list((isExecutable(*status) ? "executable " : "file ") + sha256(contentOf(path)));
        } else if (S_ISDIR(status->st_mode)) {
            const auto holdsOwnFile = [&](const std::string& own) { return isWithin(own, path); };
            if (!exclusion_ && std::ranges::none_of(request_.ownFiles, holdsOwnFile))
                list("folder");
            addChildren(path, name + '/');
        } else if (S_ISLNK(status->st_mode)) {
            std::error_code error;
            list("link " + percentEncoded(fs::read_symlink(path, error).string()));
            // A dangling or circular link is listed with its text only.
            const std::string target = fs::canonical(path, error);
            if (error && error != std::errc::no_such_file_or_directory &&
                error != std::errc::too_many_symbolic_link_levels)
                giveUp(fmt::format("the link {} cannot be followed: {}", path, error.message()));
            if (error ||
                std::ranges::count(ancestors_, target) + std::ranges::count(request_.ownFiles, target) > 0)
                return;
            requireInside(target, path);
            add(target, name);
        } else {
            list(fmt::format("special {:o}", status->st_mode & S_IFMT));
        }
    }

    const Request& request_;
    const ProbeDefinition& definition_;
    const Exclusion& exclusion_;
    std::string root_;
    std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 17U);
    std::vector<std::string> ancestors_;
    std::string list_;
    std::int64_t entries_ = 0;
    std::int64_t totalBytes_ = 0;
    std::size_t files_ = 0;
};

} // namespace

ProbeResult walkTree(const Request& request, const Exclusion& exclusion) {
    return TreeWalk(request, exclusion).run();
}

ProbeResult probeFile(const Request& request) {
    return walkTree(request);
}

} // namespace stillgreen::probes
