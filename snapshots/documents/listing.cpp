#include "snapshots/documents/listing.h"

#include "core/base/descriptor.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "snapshots/documents/ignore_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

namespace stillgreen {
namespace {

namespace fs = std::filesystem;

/// The text of an ignore file. Empty unless it is a regular file that can be read.
std::string patternsIn(const std::string& file) {
    std::error_code error;
    if (!fs::is_regular_file(fs::symlink_status(file, error)))
        return {};
    return readBytes(file).value_or("");
}

/// Walks a folder for Markdown files. It calls `readdir` directly, because this walk is most of the cost of
/// searching an unchanged folder.
class Walker {
public:
    explicit Walker(Listing& listing) : listing_(listing), reached_{realPath(listing.root)} {
        inheritRules();
    }

    /// Lists `folder` and all below it. `folder` is relative to the root, and is empty or ends with a slash.
    Result<void> walk(const std::string& folder, bool isOutside) {
        const auto close = [](DIR* opened) { ::closedir(opened); };
        const std::unique_ptr<DIR, decltype(close)> opened(::opendir(listing_.pathOf(folder).c_str()));
        if (!opened)
            return cannotList(folder);
        std::vector<Child> children;
        while (const dirent* entry = ::readdir(opened.get()))
            if (const std::string_view name = entry->d_name; name != "." && name != "..")
                children.push_back({std::string(name), entry->d_type});
        std::ranges::sort(children, {}, &Child::name);

        const std::size_t outerRules = rules_.size();
        if (std::ranges::binary_search(children, ".gitignore", {}, &Child::name))
            rules_.add(rootInTree_ + folder, patternsIn(listing_.pathOf(folder + ".gitignore")));
        for (const Child& child : children)
            TRY(visit(folder + child.name, child, isOutside));
        rules_.keepFirst(outerRules);
        return {};
    }

    void noteWhatWasPassedOver() const {
        for (const auto& [why, paths] :
             {std::pair{"not Markdown", &others_}, {"hidden", &hidden_}, {".gitignore says", &ignored_}})
            if (!paths->empty())
                listing_.notes.push_back(fmt::format("skipped, as {}: {}", why, listed(*paths, "and", 3)));
    }

private:
    struct Child {
        std::string name;
        unsigned char type = DT_UNKNOWN;
    };

    /// Loads the ignore rules of the folders above the root. If they ignore the root itself, they are
    /// dropped, since a user who names a folder wants its contents.
    void inheritRules() {
        const std::string top = workingTreeAround(listing_.root);
        if (top.empty())
            return;
        rules_.add("", patternsIn(top + "/.git/info/exclude"));
        bool isIgnored = false;
        for (const fs::path& step : fs::path(reached_.front()).lexically_relative(top)) {
            if (step == ".")
                break;
            rules_.add(rootInTree_, patternsIn(fs::path(top) / rootInTree_ / ".gitignore"));
            isIgnored = isIgnored || rules_.ignores(rootInTree_ + step.string(), true);
            rootInTree_.append(step) += '/';
        }
        if (isIgnored)
            rules_.keepFirst(0);
    }

    Result<void> cannotList(std::string folder) {
        if (folder.empty())
            return fail(systemProblem("list", listing_.pathOf(folder)));
        listing_.notes.push_back(
            fmt::format("{}: skipped, because it cannot be listed: {}", folder, std::strerror(errno)));
        listing_.unlisted.push_back(std::move(folder));
        return {};
    }

    Result<void> visit(std::string path, const Child& child, bool isOutside) {
        unsigned type = child.type;
        bool isLink = false;
        if (type == DT_LNK || type == DT_UNKNOWN) {
            struct stat status {};
            isLink = ::lstat(listing_.pathOf(path).c_str(), &status) == 0 && S_ISLNK(status.st_mode);
            type = DT_REG;
            if (::stat(listing_.pathOf(path).c_str(), &status) == 0)
                type = IFTODT(status.st_mode);
        }
        if (child.name.starts_with(".git"))
            return {};
        if (type != DT_DIR && !isMarkdown(path))
            others_.push_back(std::move(path));
        else if (child.name.starts_with('.'))
            hidden_.push_back(std::move(path));
        else if (rules_.size() > 0 && rules_.ignores(rootInTree_ + path, type == DT_DIR && !isLink))
            ignored_.push_back(std::move(path));
        else if (const std::string_view reason = reasonToSkip(path, type, isLink); !reason.empty())
            listing_.notes.push_back(fmt::format("{}: skipped, because {}", path, reason));
        else if (type == DT_DIR)
            return walk(path + '/', isOutside || isLink);
        else
            listing_.files.push_back({std::move(path), {}, isOutside || isLink});
        return {};
    }

    std::string_view reasonToSkip(const std::string& path, unsigned type, bool isLink) {
        if (type != DT_DIR && type != DT_REG)
            return "it is not an ordinary file";
        if (!isLink)
            return {};
        std::error_code error;
        const std::string target = fs::canonical(listing_.pathOf(path), error);
        if (error)
            return "it is a link that leads nowhere";
        if (std::ranges::any_of(reached_, [&](const std::string& each) {
                return isWithin(each, target) || isWithin(target, each);
            }))
            return "it is a link back to what is read already";
        reached_.push_back(target);
        return {};
    }

    Listing& listing_;
    std::vector<std::string> reached_;
    IgnoreRules rules_;
    std::string rootInTree_;
    std::vector<std::string> others_;
    std::vector<std::string> hidden_;
    std::vector<std::string> ignored_;
};

void stampFiles(Listing& listing) {
    const Descriptor root(::open(listing.pathOf("").c_str(), O_PATH | O_CLOEXEC));
    inParallel(listing.files.size(), 512, [&](std::size_t number) {
        Listing::File& file = listing.files[number];
        if (struct stat status{}; ::fstatat(root.number(), file.path.c_str(), &status, 0) == 0)
            file.stamp = FileStamp::of(status);
    });
}

} // namespace

std::string Listing::pathOf(std::string_view relative) const {
    if (!relative.empty())
        return fs::path(root) / relative;
    return root.empty() ? "." : root;
}

bool isMarkdown(std::string_view path) {
    const std::string extension = asciiLower(path.substr(std::min(path.rfind('.'), path.size())));
    return extension == ".md" || extension == ".markdown" || extension == ".mdx" || path.ends_with(".md.erb");
}

bool holdsDocuments(const std::string& path) {
    std::error_code error;
    return fs::is_directory(path, error) || (isMarkdown(path) && fs::exists(path, error));
}

std::string rootOfDocuments(const std::string& path) {
    std::error_code error;
    if (isMarkdown(path) && fs::is_regular_file(path, error))
        return fs::path(path).parent_path();
    return path;
}

std::string workingTreeAround(const std::string& folder) {
    std::error_code error;
    for (fs::path each = realPath(folder); true; each = each.parent_path()) {
        if (fs::exists(each / ".git", error))
            return each;
        if (!each.has_relative_path())
            return {};
    }
}

Result<Listing> listDocuments(const std::string& path) {
    Listing listing{rootOfDocuments(path)};
    if (listing.root != path) {
        listing.files.push_back({fs::path(path).filename()});
    } else {
        Walker walker(listing);
        TRY(walker.walk("", false));
        walker.noteWhatWasPassedOver();
    }
    if (!std::ranges::is_sorted(listing.files, {}, &Listing::File::path))
        std::ranges::sort(listing.files, {}, &Listing::File::path);
    stampFiles(listing);
    return listing;
}

} // namespace stillgreen
