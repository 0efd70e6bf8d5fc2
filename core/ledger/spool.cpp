#include "core/ledger/spool.h"

#include "core/base/folders.h"
#include "core/events/event_kinds.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include <sys/stat.h>
#include <unistd.h>

namespace stillgreen {
namespace {

namespace fs = std::filesystem;

/// In a shared folder anybody could have made this one, to plant events or to read them.
bool isTrusted(const std::string& folder) {
    struct stat own {};
    struct stat parent {};
    return ::lstat(folder.c_str(), &own) == 0 && S_ISDIR(own.st_mode) &&
           ::stat((folder + "/..").c_str(), &parent) == 0 &&
           ((parent.st_mode & S_IWOTH) == 0 || own.st_uid == ::geteuid());
}

/// FNV-1a. Spools that are waiting are found by these names, so it must not change.
std::string shortName(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : text)
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return fmt::format("{:016x}", hash);
}

} // namespace

Spool Spool::beside(const std::string& ledgerPath) {
    const std::string ledger = realPath(ledgerPath);
    Spool spool = forServer(ledger);
    spool.folders_.insert(spool.folders_.begin(), ledger + ".spool");
    return spool;
}

Spool Spool::forServer(std::string_view name) {
    // The usual state folder is always one of them, since a crontab lacks the XDG variables of its user's
    // shell.
    Spool spool;
    spool.folders_ = {fmt::format("{}/spool/{}", stateFolder(), shortName(name)),
                      fmt::format("{}/.local/state/stillgreen/spool/{}", homeFolder(), shortName(name)),
                      fmt::format("/tmp/stillgreen-spool-{}-{}", ::geteuid(), shortName(name))};
    spool.folders_.erase(std::ranges::unique(spool.folders_).begin(), spool.folders_.end());
    return spool;
}

Result<std::string> Spool::add(const Event& event) const {
    const std::string line = eventLine(event) + '\n';
    std::optional<Problem> first;
    for (const std::string& folder : folders_) {
        const std::string file = fmt::format("{}/{}.jsonl", folder, shortName(line));
        const auto write = [&] {
            return makePrivateFolder(folder) && isTrusted(folder)
                       ? replaceFile(file, line, Readers::OwnerOnly)
                       : fail(systemProblem("create", folder));
        };
        // Twice, because another process may remove the folder just then, having emptied it.
        const Result<void> written = write().or_else([&](const Problem&) { return write(); });
        if (written)
            return file;
        first = first.value_or(written.error());
    }
    return fail(first.value_or(Problem{ProblemCode::Storage, "a ledger in memory has no spool"}));
}

std::vector<std::string> Spool::files() const {
    std::vector<std::string> found;
    for (const std::string& folder : folders_) {
        if (!isTrusted(folder))
            continue;
        std::error_code error;
        for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
            if (entry->path().extension() == ".jsonl")
                found.push_back(entry->path());
        // A spool that cannot be listed may hold a failure. Reading it as a file reports why.
        if (error && error != std::errc::no_such_file_or_directory)
            found.push_back(folder);
    }
    std::ranges::sort(found);
    return found;
}

Result<std::optional<Event>> Spool::read(const std::string& file) {
    const Result<Input> input = readInput(file);
    if (std::error_code error; !input && !fs::exists(file, error))
        return std::nullopt;
    json::Document document(file);
    const std::string text = TRY(input).text;
    TRY(document.parse(text));
    return catching([&] { return std::optional(readEvent(document.root(), distantPast)); });
}

void Spool::remove(const std::string& file) {
    ::unlink(file.c_str());
    ::rmdir(fs::path(file).parent_path().c_str());
}

} // namespace stillgreen
