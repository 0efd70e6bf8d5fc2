#include "snapshots/documents/folder.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "snapshots/documents/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace stillgreen {
namespace {

namespace fs = std::filesystem;

bool isMarkdown(const fs::path& path) {
    const std::string extension = asciiLower(path.extension().string());
    return extension == ".md" || extension == ".markdown";
}

bool encloses(const fs::path& folder, const fs::path& path) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// Finds each Markdown file once, wherever links lead.
class Walker {
public:
    Walker(const fs::path& root, std::vector<std::string>& notes)
        : root_(root), notes_(notes), reached_{realPath(root)} {}

    std::set<std::string> files;
    std::vector<std::string> others;

    Result<void> walk(const fs::path& relative) {
        std::error_code error;
        std::set<fs::path> names;
        for (fs::directory_iterator entry(root_ / relative, error), end; !error && entry != end;
             entry.increment(error))
            names.insert(entry->path().filename());
        if (error)
            return fail({ProblemCode::Io,
                         "cannot list: " + error.message(),
                         {.file = root_ / relative},
                         "Check the path and its permissions."});

        for (const fs::path& name : names) {
            const fs::path path = relative / name;
            const fs::file_status status = fs::status(root_ / path, error);
            if (!fs::is_directory(status) && !isMarkdown(path))
                others.push_back(path);
            else if (const std::string_view reason = reasonToSkip(path, status); !reason.empty())
                notes_.push_back(fmt::format("{}: skipped, because {}", path.string(), reason));
            else if (fs::is_directory(status))
                TRY(walk(path));
            else
                files.insert(path);
        }
        return {};
    }

private:
    std::string_view reasonToSkip(const fs::path& path, fs::file_status status) {
        if (path.filename().string().starts_with('.'))
            return "it is hidden";
        if (fs::is_other(status))
            return "it is not an ordinary file";
        std::error_code error;
        if (!fs::is_symlink(root_ / path, error))
            return {};
        const fs::path target = fs::canonical(root_ / path, error);
        if (error)
            return "it is a link that leads nowhere";
        if (std::ranges::any_of(reached_, [&](const fs::path& each) {
                return encloses(each, target) || encloses(target, each);
            }))
            return "it is a link back to what is read already";
        reached_.push_back(target);
        return {};
    }

    fs::path root_;
    std::vector<std::string>& notes_;
    std::vector<fs::path> reached_;
};

/// Gathers what each document gave.
class Collector {
public:
    explicit Collector(DocumentFolder& folder) : folder_(folder) {}

    void add(const std::string& relative, const std::string& file, DocumentReading reading) {
        if (reading.record) {
            const std::string& id = reading.record->id;
            if (const auto [first, isNew] = pathOfId_.emplace(id, relative); !isNew)
                reading.malformed = {
                    .id = id,
                    .problem = {ProblemCode::DuplicateId,
                                fmt::format("the id {} is also that of {}", inQuotes(id), first->second),
                                {.path = "id"},
                                "Give each document an id of its own."}};
        }
        for (const std::string& key : reading.ignoredKeys)
            filesWithKey_[key].push_back(relative);
        for (const Problem& problem : reading.evidenceErrors)
            folder_.problems.push_back(inFile(problem, file));

        RecordSet& set = folder_.set;
        if (reading.malformed) {
            reading.malformed->position = set.records.size() + set.malformed.size();
            reading.malformed->problem.where.file = file;
            folder_.problems.push_back(reading.malformed->problem);
            set.malformed.push_back(std::move(*reading.malformed));
        } else if (reading.record) {
            set.records.push_back(std::move(*reading.record));
        } else {
            set.notes.push_back(relative + ": skipped, because it has no front matter");
        }
    }

    void noteIgnoredKeys() const {
        for (const auto& [key, files] : filesWithKey_)
            folder_.set.notes.push_back(
                fmt::format("the key {} is no part of a record, and was ignored in {}", inQuotes(key),
                            listed(files, "and", 3)));
    }

private:
    DocumentFolder& folder_;
    std::map<std::string, std::string> pathOfId_;
    std::map<std::string, std::vector<std::string>> filesWithKey_;
};

} // namespace

bool holdsDocuments(const std::string& path) {
    std::error_code error;
    return fs::is_directory(path, error) || (isMarkdown(path) && fs::exists(path, error));
}

Result<DocumentFolder> readDocuments(const std::string& path, const ReadOptions& options) {
    std::error_code error;
    const bool oneFile = isMarkdown(path) && fs::is_regular_file(path, error);
    const fs::path root = oneFile ? fs::path(path).parent_path() : fs::path(path);

    DocumentFolder folder;
    Walker walker(root, folder.set.notes);
    if (oneFile)
        walker.files.insert(fs::path(path).filename());
    else
        TRY(walker.walk({}));
    if (!walker.others.empty())
        folder.set.notes.push_back("skipped, as not Markdown: " + listed(walker.others, "and", 3));

    Collector collector(folder);
    std::size_t done = 0;
    for (const std::string& relative : walker.files) {
        const std::string file = root / relative;
        Result<std::string> bytes = readBytes(file);
        collector.add(
            relative, file,
            bytes ? readDocument(relative, std::move(*bytes), options)
                  : DocumentReading{.malformed = MalformedRecord{.id = relative, .problem = bytes.error()}});
        options.progress("Reading", ++done, walker.files.size());
    }
    collector.noteIgnoredKeys();
    return folder;
}

} // namespace stillgreen
