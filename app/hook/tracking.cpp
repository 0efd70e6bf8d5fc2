#include "app/hook/tracking.h"

#include "app/hook/authorship.h"
#include "app/hook/file_search.h"
#include "app/hook/standing.h"
#include "core/base/text.h"

#include <algorithm>

namespace stillgreen::hook {
namespace {

using namespace std::chrono_literals;

/// The kernel makes these up at each read.
bool isVirtualFile(std::string_view path) {
    return isWithin(path, "/proc") || isWithin(path, "/sys") ||
           (isWithin(path, "/dev") && !isWithin(path, "/dev/shm"));
}

/// Whether the call edits the file, or has it or a folder of it as an argument. The working directory is not
/// such a folder, and neither is one above it.
bool namesFile(const ToolCall& call, const OpenCall& open, const std::string& path, const SeenFile& file) {
    const std::string real = realPath(path);
    if (open.authored.contains(path) || (call.kind == ToolCall::Kind::Edit && open.written.contains(real)))
        return true;
    return !isNamedAsLog(path) && !file.isOnlySearched &&
           std::ranges::any_of(call.effects.named, [&](const std::string& named) {
               return (isWithin(path, named) || isWithin(real, named)) && !isWithin(call.folder, named);
           });
}

/// A file that is gone cannot be read again, and Claude Code may not even report the attempt. So it is
/// forgotten once the model has had the message. Calls that were sent together with the blocked one have not.
void forgetGoneFiles(SeenFiles& files, const ToolCall& call, Moment now) {
    constexpr auto shortestTurn = 2s;
    std::erase_if(files, [&](const auto& each) {
        const SeenFile& file = each.second;
        return file.wasTold() && file.onDisk.empty() &&
               (call.stage == ToolCall::Stage::BatchEnded || call.signature == file.toldIn ||
                (call.stage == ToolCall::Stage::Before && now > file.toldAt + shortestTurn));
    });
}

Objection objectionTo(Session& session, const ToolCall& call, const OpenCall& open,
                      const std::vector<std::string>& ignored, Moment now) {
    SeenFiles& files = session.agents[call.subagent];
    Objection objection{.hasLostFiles = std::exchange(session.hasLostFiles, false)};
    for (const auto& [path, standing] : standingsOf(files, session, ignored, now)) {
        SeenFile& file = files.at(path);
        const bool wasReadAgain = file.blocks > 0 && !file.wasTold();
        if (standing == Standing::Ignored || (standing == Standing::Live && wasReadAgain))
            continue;
        const bool blocksAll =
            blocksEveryAction(standing) && !mayBeWorkInProgress(session, call, path, file, now);
        if (!blocksAll && !namesFile(call, open, path, file))
            continue;
        (file.onDisk.empty() ? objection.gone : objection.changed).push_back(path);
        if (file.hasOutsideChange() && !file.wasTold()) {
            file.toldAt = now;
            file.toldIn = call.signature;
            ++file.blocks;
        }
    }
    // A file that is followed with `tail` keeps its count, since a slow log lets some actions through.
    if (objection.empty())
        for (auto& [path, file] : files)
            if (!file.wasTold() && (file.isLive || !file.isTailed))
                file.blocks = 0;
    return objection;
}

bool showsLineOf(const std::string& output, const std::string& path) {
    constexpr std::size_t mostLines = 2000;
    const std::string text = fingerprintOf(path).empty() ? "" : readBytes(path).value_or("");
    std::vector<std::string_view> lines = split(text, "\n");
    lines.resize(std::min(lines.size(), mostLines));
    return std::ranges::any_of(lines, [&](std::string_view line) {
        return trimmed(line).size() > 2 && contains(output, trimmed(line));
    });
}

/// The one file that a command may have printed, when there is none where the hook expected it.
std::optional<std::string> printedElsewhere(const FileRead& read, const ToolCall& call) {
    if (read.shortName.empty() || read.isSearch || call.stage != ToolCall::Stage::Succeeded ||
        (call.output && contains(*call.output, read.shortName + ": No such file")))
        return std::nullopt;
    std::vector<std::string> found = filesEndingWith(call.folder, read.shortName);
    if (call.output)
        std::erase_if(found, [&](const std::string& path) { return !showsLineOf(*call.output, path); });
    return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

void noteRead(Session& session, const ToolCall& call, const std::string& path, const std::string& fingerprint,
              Moment now) {
    const auto anyRead = [&](const auto& holds) {
        return std::ranges::any_of(call.effects.reads, [&](const FileRead& read) {
            return holds(read) && (read.path == path || path.ends_with('/' + read.shortName));
        });
    };
    const bool isSearch = anyRead([](const FileRead& read) { return read.isSearch; }) &&
                          !anyRead([](const FileRead& read) { return !read.isSearch; });
    SeenFiles& files = session.agents[call.subagent];
    // A search does not show what has changed in a file that was read.
    if (isVirtualFile(path) || (isSearch && files.contains(path) && !files.at(path).isOnlySearched))
        return;
    // A command such as `ls || cat FILE` shows a change only if its output has the file's text.
    if (files.contains(path) && !anyRead([](const FileRead& read) { return !read.mayBeSkipped; }) &&
        !showsLineOf(call.output.value_or(""), path))
        return;
    noteSeen(session, call.subagent, path, fingerprint, now);
    const auto seen = files.find(path);
    if (seen == files.end())
        return;
    SeenFile& file = seen->second;
    file.isOnlySearched = isSearch;
    file.isTailed = anyRead([](const FileRead& read) { return read.isTail; });
    if (file.isLive && now.time_since_epoch() - file.current.changed > 5min) {
        file.isLive = false;
        file.blocks = 0;
    }
}

/// Takes the paths from `ended`, since a `cd` in the command has moved the agent's working directory by now.
/// Gemini's `read_many_files` says only at its end which files it has read.
void noteReads(Session& session, const OpenCall& ended, const ToolCall& call, Moment now) {
    std::map<std::string, std::string> reads = ended.reads;
    if (call.kind == ToolCall::Kind::Read) {
        reads.clear();
        for (const FileRead& read : call.effects.reads)
            reads[read.path] =
                ended.reads.contains(read.path) ? ended.reads.at(read.path) : fingerprintOf(read.path);
    }
    const auto survivesFailure = [&](const std::string& path) {
        return std::ranges::any_of(call.effects.reads, [&](const FileRead& read) {
            return read.survivesFailure && read.path == path;
        });
    };
    for (const auto& [path, before] : reads)
        if (call.stage == ToolCall::Stage::Succeeded || survivesFailure(path))
            noteRead(session, call, path, call.effects.acts ? fingerprintOf(path) : before, now);
    constexpr int mostSearches = 8;
    int searches = 0;
    for (const FileRead& read : call.effects.reads)
        if (ended.reads.contains(read.path) && stampOf(read.path).empty() && ++searches <= mostSearches)
            if (const std::optional<std::string> path = printedElsewhere(read, call))
                noteRead(session, call, *path, fingerprintOf(*path), now);
}

std::optional<OpenCall> takeOpenCall(Session& session, const ToolCall& call) {
    const auto found = std::ranges::find_if(session.calls, [&](const OpenCall& open) {
        return open.id == call.id && open.subagent == call.subagent && !open.hasEnded();
    });
    if (found == session.calls.end())
        return std::nullopt;
    OpenCall open = std::move(*found);
    session.calls.erase(found);
    return open;
}

Objection beginCall(Session& session, const ToolCall& call, const std::vector<std::string>& ignored,
                    Moment now) {
    OpenCall open = openCallFor(call, session, now);
    // The read of a file that is gone fails, and that is how the agent learns of it.
    for (const auto& [path, fingerprint] : open.reads)
        if (fingerprint.empty() && !call.effects.acts)
            noteSeen(session, call.subagent, path, fingerprint, now);
    abandon(session, call);
    Objection objection = call.effects.acts ? objectionTo(session, call, open, ignored, now) : Objection();
    for (OpenCall& other : session.calls)
        if (other.subagent == call.subagent && now > other.startedAt + 1s)
            other.isLatest = false;
    if (objection.empty())
        session.calls.push_back(std::move(open));
    return objection;
}

void endCall(Session& session, const ToolCall& call, Moment now) {
    std::optional<OpenCall> ended = takeOpenCall(session, call);
    // A call that was blocked may be reported as failed.
    if (call.stage == ToolCall::Stage::Refused || (!ended && call.stage == ToolCall::Stage::Failed))
        return;
    if (!ended)
        ended = openCallFor(call, session, now - 1us);
    creditEndedCall(session, *ended, call, now);
    noteReads(session, *ended, call, now);
    for (OpenCall& other : session.calls)
        if (other.subagent == call.subagent && !ended->reads.empty())
            other.isLatest = false;
    if (call.effects.goesOn)
        session.logs.insert(call.effects.logs.begin(), call.effects.logs.end());
    const bool mayBeFormatted = call.kind == ToolCall::Kind::Edit && call.stage == ToolCall::Stage::Succeeded;
    if ((!ended->written.empty() || ended->delegates) && (mayBeFormatted || call.effects.goesOn))
        session.calls.push_back({.subagent = call.subagent,
                                 .startedAt = ended->delegates ? ended->startedAt : now,
                                 .endedAt = now,
                                 .delegates = ended->delegates,
                                 .goesOn = call.effects.goesOn,
                                 .written = std::move(ended->written)});
}

} // namespace

void lookAtFiles(Session& session, Moment now) {
    for (auto& [subagent, files] : session.agents)
        for (auto& [path, file] : files)
            file.look(path, now);
}

Objection follow(Session& session, const ToolCall& call, const std::vector<std::string>& ignored,
                 Moment now) {
    session.id = call.session;
    if (session.folder.empty()) {
        session.folder = call.folder;
        session.firstAt = now;
    }
    // Each run is later than the last, even if it had to wait for its turn or the clock was set back.
    now = session.lastAt = std::max(now, session.lastAt + 2us);
    lookAtFiles(session, now);
    creditUnreportedWork(session, call, now);
    forgetGoneFiles(session.agents[call.subagent], call, now);
    if (call.stage == ToolCall::Stage::Before)
        return beginCall(session, call, ignored, now);
    if (call.stage != ToolCall::Stage::BatchEnded)
        endCall(session, call, now);
    return {};
}

void abandon(Session& session, const ToolCall& call) {
    std::ignore = takeOpenCall(session, call);
}

} // namespace stillgreen::hook
