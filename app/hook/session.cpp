#include "app/hook/session.h"

#include "core/base/descriptor.h"
#include "core/base/folders.h"
#include "core/base/limits.h"
#include "core/base/secrets.h"
#include "core/json/reader.h"
#include "core/json/writer.h"

#include <fcntl.h>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <sys/file.h>

namespace stillgreen::hook {
namespace {

namespace fs = std::filesystem;

/// Returns a hash of the file, or an empty string if there is no file. A file that is too large to hash at
/// every step, or cannot be read, is identified by its size and timestamps.
std::string fingerprintOf(const std::string& path) {
    std::error_code error;
    if (!fs::is_regular_file(path, error))
        return {};
    if (fs::file_size(path, error) <= 16 * limits::mebibyte)
        if (const Result<std::string> bytes = readBytes(path))
            return sha256(*bytes);
    return stampOf(path);
}

struct SeenFile {
    std::string fingerprint;
    /// The fingerprint taken when a read began that has not ended yet. It replaces `fingerprint` if the read
    /// succeeds. Taking it first means that a change during the read is still noticed.
    std::string beingRead;
    bool isChanged = false; ///< The last check found somebody else's change.

    bool operator==(const SeenFile&) const = default;
};

using SeenFiles = std::map<std::string, SeenFile>;

/// Records `fingerprint` as seen, under every path by which the session knows the file.
void accept(SeenFiles& seen, const std::string& path, const std::string& fingerprint) {
    seen.try_emplace(path);
    const std::string real = realPath(path);
    for (auto& [name, file] : seen)
        if (name == path || realPath(name) == real)
            file = {fingerprint};
}

void noteRead(SeenFiles& seen, const std::string& path, ToolCall::Stage stage) {
    const auto known = seen.find(path);
    if (stage == ToolCall::Stage::Succeeded && known != seen.end() && !known->second.beingRead.empty())
        return accept(seen, path, std::string(known->second.beingRead));
    // The read of a file that is gone fails, and that is how the agent learns of it.
    const std::string fingerprint = fingerprintOf(path);
    if (stage == ToolCall::Stage::Succeeded || fingerprint.empty())
        accept(seen, path, fingerprint);
    else if (stage == ToolCall::Stage::Before)
        seen.try_emplace(path, SeenFile{fingerprint}).first->second.beingRead = fingerprint;
}

std::vector<std::string> step(SeenFiles& seen, const ToolCall& call) {
    std::vector<std::string> changed;
    if (call.kind == ToolCall::Kind::Read) {
        for (const std::string& path : call.files)
            noteRead(seen, path, call.stage);
    } else if (call.stage == ToolCall::Stage::Before) {
        for (auto& [path, file] : seen) {
            file = {file.fingerprint, {}, fingerprintOf(path) != file.fingerprint};
            if (file.isChanged)
                changed.push_back(path);
        }
    } else if (call.kind == ToolCall::Kind::Command) {
        // Every change made while a command ran is attributed to the command, even if it failed.
        for (auto& [path, file] : seen)
            if (!file.isChanged)
                file = {fingerprintOf(path)};
    } else if (call.stage == ToolCall::Stage::Succeeded) {
        for (const std::string& path : call.files)
            accept(seen, path, fingerprintOf(path));
    }
    std::erase_if(seen, [](const auto& each) { return each.second.fingerprint.empty(); });
    return changed;
}

Result<SeenFiles> loadSession(const std::string& file) {
    SeenFiles seen;
    if (stampOf(file).empty())
        return seen;
    json::Document document(file);
    TRY(document.parse(TRY(readBytes(file))));
    TRY(catching([&] {
        document.root().forEachMember([&](std::string_view path, const json::Value& each) {
            seen.emplace(path, SeenFile{each.at("fingerprint").string(),
                                        std::string(each.textAt("beingRead")), each.flagAt("changed")});
        });
    }));
    return seen;
}

Result<void> saveSession(const std::string& file, const SeenFiles& seen) {
    Json object = Json::object();
    for (const auto& [path, each] : seen)
        object[path] = {
            {"fingerprint", each.fingerprint}, {"beingRead", each.beingRead}, {"changed", each.isChanged}};
    return replaceFile(file, json::compact(object), Readers::OwnerOnly);
}

void forgetOldSessions(const std::string& folder) {
    const auto oldest = fs::file_time_type::clock::now() - std::chrono::days(30);
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
        if (std::error_code ignored; entry->last_write_time(ignored) < oldest && !ignored)
            fs::remove_all(entry->path(), ignored);
}

} // namespace

Result<std::vector<std::string>> follow(const ToolCall& call) {
    const std::string sessions = stateFolder() + "/sessions";
    const std::string folder = sessions + '/' + sha256(call.session).substr(0, 32);
    if (stampOf(folder).empty())
        forgetOldSessions(sessions);
    const Descriptor turn(
        makePrivateFolder(folder) ? ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1);
    if (!turn || ::flock(turn.number(), LOCK_EX) != 0)
        return fail(systemProblem("open", folder));

    const std::string file = folder + "/files.json";
    const SeenFiles before = TRY(loadSession(file).map_error([](Problem problem) {
        problem.help = "Remove this file, and have the agent read its files again.";
        return problem;
    }));
    SeenFiles seen = before;
    std::vector<std::string> changed = step(seen, call);
    if (seen != before)
        TRY(saveSession(file, seen));
    return changed;
}

} // namespace stillgreen::hook
