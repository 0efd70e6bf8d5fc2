#include "app/hook/authorship.h"

#include "app/hook/installing.h"
#include "core/base/text.h"
#include "core/base/utf8.h"

#include <algorithm>
#include <filesystem>

namespace stillgreen::hook {
namespace {

using namespace std::chrono_literals;

/// A call with no reported end may have been refused by the user. Within this time of its start, nobody can
/// have done that and changed a file too.
constexpr auto tooSoonForAPerson = 3s;
/// How long after an edit another hook's formatter may rewrite the file.
constexpr auto formatterTime = 20s;
/// How long a background command is expected to take over the files that it says it writes.
constexpr auto backgroundTime = 2min;
/// How long another agent's call is taken to be under way.
constexpr auto longestCall = 10min;
/// How long a patch may wait for the user's approval.
constexpr auto approvalTime = 12h;
constexpr auto longestDelegation = 2h;

constexpr std::string_view digestOfAbsence = "absent";

/// When the file was changed. For one that is gone, only when that was noticed is known.
Moment changedAt(const SeenFile& file) {
    if (file.current.changed == 0s)
        return file.noticedAt;
    return Moment(std::chrono::floor<std::chrono::microseconds>(file.current.changed));
}

bool isAmong(const std::string& path, const std::set<std::string>& places) {
    const std::string real = realPath(path);
    return std::ranges::any_of(places, [&](const std::string& place) {
        if (!place.starts_with('/'))
            return contains(path + '/', '/' + place + '/');
        return isWithin(path, place) || isWithin(real, place);
    });
}

using Claim = std::function<bool(const std::string& path, const SeenFile&)>;

/// Takes each change that was first noticed after `since`, and that `isClaimed`, for the work of `author`. A
/// change that has already blocked an agent is left for it to read.
void credit(Session& session, const std::string& author, Moment since, const Claim& isClaimed) {
    for (auto& [subagent, files] : session.agents) {
        for (auto& [path, file] : files) {
            if (file.noticedAt <= since || file.wasTold() || !isClaimed(path, file))
                continue;
            // The main agent answers for the work that it delegates. To a subagent, the others are teammates.
            const bool isOwn = subagent.empty() || (subagent == author && file.teammates.empty());
            (isOwn || file.onDisk.empty() ? file.fingerprint : file.teammates) = file.onDisk;
            file.size = file.current.size;
            file.clearNotice();
            for (OpenCall& call : session.calls)
                if (const auto read = call.reads.find(path); read != call.reads.end())
                    read->second = file.onDisk;
        }
        std::erase_if(files, [](const auto& each) { return each.second.fingerprint.empty(); });
    }
}

void noteAuthored(Session& session, const std::string& subagent, const std::string& path, Moment now) {
    noteSeen(session, subagent, path, fingerprintOf(path), now);
    SeenFiles& files = session.agents[subagent];
    if (const auto file = files.find(path); file != files.end())
        file->second.editedAt = now;
}

/// The path of `name`, or if nothing is there, of the one file of the session that has its short name.
std::string pathAmongKnown(const FileName& name, const Session& session) {
    if (name.shortName.empty() || !stampOf(name.path).empty())
        return name.path;
    std::set<std::string> matches;
    for (const auto& [subagent, files] : session.agents)
        for (const auto& [path, file] : files)
            if (path.ends_with('/' + name.shortName))
                matches.insert(path);
    return matches.size() == 1 ? *matches.begin() : name.path;
}

std::string digestOfFile(const std::string& path) {
    if (std::error_code error; !std::filesystem::is_regular_file(path, error))
        return std::string(digestOfAbsence);
    return std::to_string(digestOfLines(readBytes(path).value_or("")));
}

/// Notes what the file will be like once it is patched, by which the patch can be told from another change.
void expectPatch(const PatchedFile& file, const std::string& path, OpenCall& call) {
    std::uint64_t digest = digestOfLines(file.addedLines) - digestOfLines(file.removedLines);
    if (std::error_code error;
        file.change == PatchedFile::Change::Update && std::filesystem::is_regular_file(path, error))
        digest += digestOfLines(readBytes(path).value_or(""));
    call.patched[path] = digestOfAbsence;
    if (file.change != PatchedFile::Change::Delete)
        call.patched[file.movedTo.empty() ? path : file.movedTo] = std::to_string(digest);
}

/// Codex applies a patch in a shell command by itself, and then reports no end. Nor does it for a patch that
/// fails halfway.
void creditPatch(Session& session, OpenCall& call, Moment now) {
    std::erase_if(call.patched, [&](const auto& expected) {
        if (digestOfFile(expected.first) != expected.second)
            return false;
        const std::set<std::string> place{expected.first, realPath(expected.first)};
        credit(session, call.subagent, call.startedAt,
               [&](const std::string& path, const SeenFile&) { return isAmong(path, place); });
        noteAuthored(session, call.subagent, expected.first, now);
        return true;
    });
}

/// Credits `call` with the changes to what it says it writes, up to `until`. A file is credited only once.
void creditWritten(Session& session, OpenCall& call, Moment until) {
    std::set<std::string> credited;
    credit(session, call.subagent, call.startedAt, [&](const std::string& path, const SeenFile& file) {
        if (changedAt(file) > until || !isAmong(path, call.written))
            return false;
        credited.insert({path, realPath(path)});
        return true;
    });
    std::erase_if(call.written, [&](const std::string& place) {
        return std::ranges::any_of(
            credited, [&](const std::string& path) { return path == place || path.ends_with('/' + place); });
    });
}

/// Credits `call` with the edits of the sessions that began while it ran, or soon after it went to the
/// background.
void creditDelegatedEdits(Session& session, const OpenCall& call) {
    std::optional<std::multimap<std::string, OthersEdit>> edits;
    credit(session, call.subagent, call.startedAt, [&](const std::string& path, const SeenFile& file) {
        if (!edits)
            edits = editsOfOtherSessions(session.id, call.startedAt);
        const auto [first, end] = edits->equal_range(realPath(path));
        return std::any_of(first, end, [&](const auto& edit) {
            const Moment began = edit.second.sessionBeganAt;
            return edit.second.fingerprint == file.onDisk && began > call.startedAt &&
                   (!call.hasEnded() || began < call.endedAt + backgroundTime);
        });
    });
}

/// Returns whether `open` can account for nothing more.
bool settle(Session& session, OpenCall& open, const ToolCall& call, Moment now) {
    const bool isSameAgent = open.subagent == call.subagent;
    const bool isBatchOver = isSameAgent && call.stage == ToolCall::Stage::BatchEnded;
    if (!open.patched.empty() && now < open.startedAt + approvalTime)
        creditPatch(session, open, now);
    if (open.delegates) {
        creditDelegatedEdits(session, open);
        return now > open.startedAt + longestDelegation;
    }
    if (open.hasEnded() && open.goesOn) {
        creditWritten(session, open, open.endedAt + backgroundTime);
        return open.written.empty() || now > open.endedAt + backgroundTime;
    }
    if (open.hasEnded()) {
        // An edit's other hooks have all ended by the time that its agent begins another call.
        const bool hasMovedOn = isSameAgent && call.stage == ToolCall::Stage::Before;
        const bool isInBatch =
            isBatchOver && std::ranges::any_of(call.effects.written, [&](const FileName& file) {
                return open.written.contains(file.path);
            });
        const bool isFormatted = isInBatch || (hasMovedOn && hasOtherHookAfterEdits(session.folder));
        if (isFormatted)
            creditWritten(session, open, open.endedAt + formatterTime);
        return isFormatted || isBatchOver || (hasMovedOn && now > open.endedAt + formatterTime);
    }
    // The user has refused a call whose batch ends before it does.
    if (isBatchOver || (open.isPatch && open.patched.empty() && open.isCommand && !open.writesAnywhere))
        return true;
    if (open.isCommand && !open.isPatch)
        creditWritten(session, open, open.startedAt + tooSoonForAPerson);
    return false;
}

} // namespace

void noteSeen(Session& session, const std::string& subagent, const std::string& path,
              const std::string& fingerprint, Moment now) {
    SeenFiles& files = session.agents[subagent];
    // A name that is not UTF-8 could be neither stored nor told to the agent.
    if (fingerprint.empty() || !isUtf8(path)) {
        files.erase(path);
        return;
    }
    SeenFile& seen = files[path];
    seen.look(path, now);
    const auto accept = [&](const std::string& name, SeenFile& file) {
        file.fingerprint = fingerprint;
        file.size = file.current.size;
        file.teammates.clear();
        file.isOnlySearched = false;
        file.clearNotice();
        if (!file.isCurrent())
            file.look(name, now);
    };
    accept(path, seen);
    for (auto& [name, file] : files)
        if (!file.isCurrent() && file.current == seen.current && !file.onDisk.empty())
            accept(name, file);
}

OpenCall openCallFor(const ToolCall& call, const Session& session, Moment now) {
    const Effects& effects = call.effects;
    OpenCall open{.id = call.id,
                  .subagent = call.subagent,
                  .startedAt = now,
                  .isCommand = call.kind == ToolCall::Kind::Command,
                  .isPatch = !effects.patched.empty(),
                  .delegates = call.kind == ToolCall::Kind::Delegation,
                  .writesAnywhere = effects.writesAnywhere,
                  .goesOn = effects.goesOn};
    open.written.insert(effects.writtenNames.begin(), effects.writtenNames.end());
    std::map<std::string, std::string> found;
    for (const FileName& name : effects.written) {
        const std::string path = found[name.path] = pathAmongKnown(name, session);
        open.written.insert({path, realPath(path)});
    }
    for (const FileName& name : effects.authored)
        open.authored.insert(found[name.path]);
    for (const PatchedFile& file : effects.patched)
        expectPatch(file, found[file.path], open);
    for (const FileRead& read : effects.reads)
        open.reads[read.path] = fingerprintOf(read.path);
    return open;
}

void creditEndedCall(Session& session, const OpenCall& ended, const ToolCall& call, Moment now) {
    const bool hasSucceeded = call.stage == ToolCall::Stage::Succeeded;
    if (call.kind == ToolCall::Kind::Edit && !hasSucceeded)
        return;
    // What changed while the agent waited for the user's permission is not the call's work. The second allows
    // for the start of this hook.
    const Moment began = call.duration ? now - *call.duration - 1s : Moment();
    std::optional<std::multimap<std::string, OthersEdit>> others;
    credit(session, ended.subagent, ended.startedAt, [&](const std::string& path, const SeenFile& file) {
        if (!ended.writesAnywhere)
            return isAmong(path, ended.written);
        if (changedAt(file) < began && file.current.changed > 0s)
            return false;
        if (!others)
            others = editsOfOtherSessions(session.id, ended.startedAt);
        return !others->contains(realPath(path));
    });
    if (hasSucceeded)
        for (const std::string& path : ended.authored)
            noteAuthored(session, ended.subagent, path, now);
}

void creditUnreportedWork(Session& session, const ToolCall& call, Moment now) {
    constexpr std::size_t mostCalls = 128;
    std::vector<OpenCall>& calls = session.calls;
    for (std::size_t index = 0; index < calls.size();)
        if (settle(session, calls[index], call, now) || calls.size() > mostCalls)
            calls.erase(calls.begin() + static_cast<std::ptrdiff_t>(index));
        else
            ++index;
}

bool mayBeWorkInProgress(const Session& session, const ToolCall& call, const std::string& path,
                         const SeenFile& file, Moment now) {
    return !file.wasTold() && std::ranges::any_of(session.calls, [&](const OpenCall& open) {
        if (open.hasEnded() || open.isPatch || !open.isLatest || file.noticedAt <= open.startedAt)
            return false;
        // One agent runs only commands side by side, and starts them together.
        const bool isRunning = open.subagent == call.subagent
                                   ? open.isCommand && call.kind == ToolCall::Kind::Command &&
                                         now < open.startedAt + tooSoonForAPerson
                                   : now < open.startedAt + longestCall;
        return isRunning && (open.writesAnywhere || isAmong(path, open.written));
    });
}

} // namespace stillgreen::hook
