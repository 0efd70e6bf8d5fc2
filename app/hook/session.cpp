#include "app/hook/session.h"

#include "core/base/checksum.h"
#include "core/base/folders.h"
#include "core/base/limits.h"
#include "core/base/secrets.h"
#include "core/json/reader.h"
#include "core/json/writer.h"

#include <array>
#include <fcntl.h>
#include <filesystem>
#include <fmt/compile.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>
#include <sys/stat.h>

namespace stillgreen::hook {
namespace {

namespace fs = std::filesystem;

/// Holds all of a session but its agents' files. It is small, and the only part that most calls write.
constexpr std::string_view summaryName = "session.json";

std::string sessionsFolder() {
    return stateFolder() + "/sessions";
}

std::string nameOfFileList(const std::string& subagent) {
    return subagent.empty() ? "files.json" : fmt::format("files-{}.json", sha256(subagent).substr(0, 16));
}

std::int64_t checksumOfStamp(const FileStamp& stamp) {
    const std::array<std::int64_t, 4> parts{static_cast<std::int64_t>(stamp.inode), stamp.size,
                                            stamp.modified.count(), stamp.changed.count()};
    return static_cast<std::int64_t>(
        checksumOf({reinterpret_cast<const char*>(parts.data()), sizeof parts}) >> 2U);
}

Moment momentIn(const json::Value& value) {
    return Moment(std::chrono::microseconds(value.integer()));
}

SeenFile seenFileIn(const json::Value& value) {
    SeenFile file;
    std::optional<std::string> onDisk;
    value.forEachMember([&](std::string_view key, const json::Value& member) {
        if (key == "fingerprint")
            file.fingerprint = member.text();
        else if (key == "size")
            file.size = member.integer();
        else if (key == "stamp")
            file.stamp = member.integer();
        else if (key == "onDisk")
            onDisk = member.textOrEmpty();
        else if (key == "teammates")
            file.teammates = member.text();
        else if (key == "noticedAt")
            file.noticedAt = momentIn(member);
        else if (key == "toldAt")
            file.toldAt = momentIn(member);
        else if (key == "toldIn")
            file.toldIn = member.text();
        else if (key == "editedAt")
            file.editedAt = momentIn(member);
        else if (key == "blocks")
            file.blocks = static_cast<int>(member.integer());
        else if (key == "tailed")
            file.isTailed = member.boolean();
        else if (key == "searched")
            file.isOnlySearched = member.boolean();
        else if (key == "live")
            file.isLive = member.boolean();
        else if (key == "gitIgnored")
            file.isGitIgnored = member.boolean();
    });
    file.onDisk = onDisk.value_or(file.fingerprint);
    return file;
}

/// Writes the text directly and leaves out defaults, since a tree of thousands of files would take longer
/// than the rest of the hook.
std::string textOfFiles(const SeenFiles& files) {
    std::string text = "{";
    const auto addText = [&](std::string_view key, const std::string& value, bool isNeeded) {
        if (isNeeded)
            fmt::format_to(std::back_inserter(text), FMT_COMPILE(R"(,"{}":"{}")"), key, value);
    };
    const auto add = [&](std::string_view key, auto value) {
        if (value != decltype(value)())
            fmt::format_to(std::back_inserter(text), FMT_COMPILE(R"(,"{}":{})"), key, value);
    };
    for (const auto& [path, file] : files) {
        text += text.size() > 1 ? "," : "";
        json::appendQuoted(text, path);
        ((text += R"(:{"fingerprint":")") += file.fingerprint) += '"';
        add("size", file.size);
        add("stamp", file.stamp);
        addText("onDisk", file.onDisk, !file.isCurrent());
        addText("teammates", file.teammates, !file.teammates.empty());
        add("noticedAt", file.noticedAt.time_since_epoch().count());
        add("toldAt", file.toldAt.time_since_epoch().count());
        addText("toldIn", file.toldIn, !file.toldIn.empty());
        add("editedAt", file.editedAt.time_since_epoch().count());
        add("blocks", file.blocks);
        add("tailed", file.isTailed);
        add("searched", file.isOnlySearched);
        add("live", file.isLive);
        if (file.isGitIgnored)
            text += fmt::format(R"(,"gitIgnored":{})", *file.isGitIgnored);
        text += '}';
    }
    return text + '}';
}

std::set<std::string> pathSetIn(const json::Value& value) {
    const std::vector<std::string> paths = value.list(&json::Value::string);
    return {paths.begin(), paths.end()};
}

std::map<std::string, std::string> textMapIn(const json::Value& value) {
    std::map<std::string, std::string> texts;
    value.forEachMember(
        [&](std::string_view key, const json::Value& each) { texts.emplace(key, each.textOrEmpty()); });
    return texts;
}

OpenCall openCallIn(const json::Value& value) {
    return {std::string(value.textAt("id")), std::string(value.textAt("subagent")),
            momentIn(value.at("startedAt")), momentIn(value.at("endedAt")),
            value.flagAt("command"),         value.flagAt("patch"),
            value.flagAt("delegates"),       value.flagAt("writesAnywhere"),
            value.flagAt("goesOn"),          value.flagAt("latest"),
            pathSetIn(value.at("written")),  pathSetIn(value.at("authored")),
            textMapIn(value.at("reads")),    textMapIn(value.at("patched"))};
}

std::string textOfSummary(const Session& session) {
    nlohmann::json calls = nlohmann::json::array();
    for (const OpenCall& call : session.calls)
        calls.push_back({{"id", call.id},
                         {"subagent", call.subagent},
                         {"startedAt", call.startedAt.time_since_epoch().count()},
                         {"endedAt", call.endedAt.time_since_epoch().count()},
                         {"command", call.isCommand},
                         {"patch", call.isPatch},
                         {"delegates", call.delegates},
                         {"writesAnywhere", call.writesAnywhere},
                         {"goesOn", call.goesOn},
                         {"latest", call.isLatest},
                         {"written", call.written},
                         {"authored", call.authored},
                         {"reads", call.reads},
                         {"patched", call.patched}});
    std::vector<std::string> subagents;
    for (const auto& [id, files] : session.agents)
        if (!id.empty() && !files.empty())
            subagents.push_back(id);
    const nlohmann::json summary{{"id", session.id},
                                 {"folder", session.folder},
                                 {"firstAt", session.firstAt.time_since_epoch().count()},
                                 {"lastAt", session.lastAt.time_since_epoch().count()},
                                 {"subagents", subagents},
                                 {"calls", std::move(calls)},
                                 {"logs", session.logs},
                                 {"lost", session.hasLostFiles}};
    return summary.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Reads the session at `place`, and keeps the text of each of its files in `stored`.
Result<Session> loadSession(const std::string& place, std::map<std::string, std::string>& stored) {
    Session session{.agents = {{"", {}}}};
    const auto load = [&](std::string_view name, const std::function<void(const json::Value&)>& decode) {
        const std::string path = fmt::format("{}/{}", place, name);
        if (stampOf(path).empty())
            return;
        json::Document document(path);
        orRefuse(document.parse(stored[std::string(name)] = orRefuse(readBytes(path))));
        decode(document.root());
    };
    return catching([&] {
        load(summaryName, [&](const json::Value& root) {
            session.id = root.textAt("id");
            session.folder = root.textAt("folder");
            session.firstAt = momentIn(root.at("firstAt"));
            session.lastAt = momentIn(root.at("lastAt"));
            for (const std::string& subagent : pathSetIn(root.at("subagents")))
                session.agents.try_emplace(subagent);
            session.calls = root.at("calls").list(openCallIn);
            session.logs = pathSetIn(root.at("logs"));
            session.hasLostFiles = root.flagAt("lost");
        });
        for (auto& agent : session.agents)
            load(nameOfFileList(agent.first), [&](const json::Value& root) {
                root.forEachMember([&](std::string_view path, const json::Value& each) {
                    agent.second.emplace_hint(agent.second.end(), path, seenFileIn(each));
                });
            });
        return std::move(session);
    });
}

/// Replaces a file whole, without waiting for the disk. A session that a power cut damages is begun again.
Result<void> replaceQuickly(const std::string& path, std::string_view text) {
    const std::string draft = path + ".new";
    const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (!file || !writeAll(file.number(), text) || ::rename(draft.c_str(), path.c_str()) != 0)
        return fail(systemProblem("write", path));
    return {};
}

/// When a session's files were last replaced, up to a tick of the kernel's clock.
Moment lastWriteIn(const std::string& place) {
    struct stat status {};
    if (::stat(place.c_str(), &status) != 0)
        return Moment::max();
    return Moment(std::chrono::ceil<std::chrono::microseconds>(FileStamp::of(status).modified));
}

void forgetOldSessions() {
    for (const std::string& place : placesOfSessions())
        if (std::error_code ignored; lastWriteIn(place) < momentNow() - std::chrono::days(30))
            fs::remove_all(place, ignored);
}

} // namespace

Moment momentNow() {
    return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}

std::string fingerprintOf(const std::string& path) {
    std::error_code error;
    if (!fs::is_regular_file(path, error))
        return {};
    if (fs::file_size(path, error) > 16 * limits::mebibyte)
        return stampOf(path);
    return readBytes(path).map([](const std::string& bytes) { return sha256(bytes); }).value_or("");
}

void SeenFile::look(const std::string& path, Moment now) {
    struct stat status {};
    current = ::stat(path.c_str(), &status) == 0 ? FileStamp::of(status) : FileStamp();
    if (const std::int64_t found = checksumOfStamp(current); found != stamp) {
        stamp = current.isSettledAt(std::chrono::system_clock::now()) ? found : 0;
        onDisk = fingerprintOf(path);
    }
    if (isCurrent() || (!teammates.empty() && onDisk == teammates))
        clearNotice();
    else if (!hasOutsideChange())
        noticedAt = now;
}

void SeenFile::clearNotice() {
    noticedAt = toldAt = Moment();
    toldIn.clear();
    isGitIgnored.reset();
}

Result<LockedSession> LockedSession::open(const std::string& place) {
    if (stampOf(place).empty())
        forgetOldSessions();
    LockedSession locked;
    locked.place_ = place;
    locked.lock_ =
        Descriptor(makePrivateFolder(place) ? ::open(place.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1);
    if (!locked.lock_ || ::flock(locked.lock_.number(), LOCK_EX) != 0)
        return fail(systemProblem("open", place));
    Result<Session> loaded = loadSession(place, locked.stored_);
    locked.session = loaded ? std::move(*loaded) : Session{.agents = {{"", {}}}, .hasLostFiles = true};
    return locked;
}

Result<void> LockedSession::save() {
    const auto store = [&](const std::string& name, std::string text) -> Result<void> {
        if (std::string& before = stored_[name]; text != before) {
            TRY(replaceQuickly(place_ + '/' + name, text));
            before = std::move(text);
        }
        return {};
    };
    for (const auto& [subagent, files] : session.agents)
        TRY(store(nameOfFileList(subagent), textOfFiles(files)));
    return store(std::string(summaryName), textOfSummary(session));
}

std::string placeOfSession(const std::string& id) {
    return sessionsFolder() + '/' + sha256(id).substr(0, 32);
}

std::vector<std::string> placesOfSessions() {
    std::vector<std::string> places;
    std::error_code error;
    for (fs::directory_iterator entry(sessionsFolder(), error), end; !error && entry != end;
         entry.increment(error))
        if (std::error_code ignored; entry->is_directory(ignored))
            places.push_back(entry->path());
    return places;
}

std::multimap<std::string, OthersEdit> editsOfOtherSessions(const std::string& id, Moment since) {
    std::multimap<std::string, OthersEdit> edits;
    const std::string own = placeOfSession(id);
    for (const std::string& place : placesOfSessions()) {
        if (place == own || lastWriteIn(place) < since - std::chrono::seconds(2))
            continue;
        // No lock is taken, since that session's hook may be asking the same about this one.
        std::map<std::string, std::string> stored;
        const Session other = loadSession(place, stored).value_or(Session());
        for (const auto& [subagent, files] : other.agents)
            for (const auto& [path, file] : files)
                if (file.editedAt > since)
                    edits.emplace(realPath(path), OthersEdit{file.fingerprint, other.firstAt});
    }
    return edits;
}

} // namespace stillgreen::hook
