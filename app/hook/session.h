#pragma once

#include "core/base/descriptor.h"
#include "core/base/files.h"

#include <map>
#include <optional>
#include <set>

/// What the hook remembers of one agent's session. It is a folder under the user's state folder, and is
/// forgotten after 30 days without a tool call. tracking.h has the rules by which it changes.
namespace stillgreen::hook {

/// Fine enough to give each run of the hook a time of its own. The default value stands for "never".
using Moment = std::chrono::sys_time<std::chrono::microseconds>;

[[nodiscard]] Moment momentNow();

/// A hash of the file, or an empty string if there is no file that can be read. A file that is too large to
/// hash at each change is identified by its size and times.
[[nodiscard]] std::string fingerprintOf(const std::string& path);

/// A file that one agent has read or written.
struct SeenFile {
    std::string fingerprint; ///< The version that the agent knows.
    std::int64_t size = 0;   ///< That version's size.
    std::string teammates;   ///< A later version, if only other agents of the session have led to it.
    std::string onDisk;      ///< The version that the last look found.
    std::int64_t stamp = 0;  ///< While the file's stamp has this checksum, `onDisk` needs no new hash.
    FileStamp current;       ///< What the last look found. It is not stored.

    Moment noticedAt;   ///< When a look first found a change that is not known to be the session's own.
    Moment toldAt;      ///< When that change first blocked the agent.
    std::string toldIn; ///< The signature of the call that it blocked.
    Moment editedAt;    ///< When the agent last supplied the file's text.
    int blocks = 0;     ///< How many of its changes in a row have blocked the agent.
    bool isTailed = false;
    bool isOnlySearched = false;      ///< The agent has seen only the lines that a search found.
    bool isLive = false;              ///< It has been found to change all the time.
    std::optional<bool> isGitIgnored; ///< Asked once for each change that is noticed.

    bool isCurrent() const { return onDisk == fingerprint; }
    bool hasOutsideChange() const { return noticedAt != Moment(); }
    bool wasTold() const { return toldAt != Moment(); }

    /// Brings `current`, `onDisk` and `noticedAt` up to date. It reads the file only if its stamp has
    /// changed.
    void look(const std::string& path, Moment now);
    /// Forgets the change that was noticed.
    void clearNotice();
};

using SeenFiles = std::map<std::string, SeenFile>;

/// A tool call that has begun, and may still account for a change.
struct OpenCall {
    std::string id;
    std::string subagent;
    Moment startedAt;
    Moment endedAt;
    bool isCommand = false;
    bool isPatch = false;   ///< It is known by its result, in `patched`.
    bool delegates = false; ///< It starts a subagent that has a session of its own.
    bool writesAnywhere = false;
    bool goesOn = false;
    bool isLatest = true; ///< Its agent has not moved on, by a later call or by reading a file.
    /// Files and folders that it is expected to change. A relative path stands for one in any folder.
    std::set<std::string> written;
    std::set<std::string> authored;
    /// The version of each file to be read, from before the read, so that a change during it is noticed.
    std::map<std::string, std::string> reads;
    /// For each file of a patch, the digest of its lines once it is patched.
    std::map<std::string, std::string> patched;

    bool hasEnded() const { return endedAt != Moment(); }
};

struct Session {
    std::string id;
    std::string folder; ///< Where its agent began.
    Moment firstAt;
    Moment lastAt;
    /// The files of each subagent by its id, and of the main agent under the empty id.
    std::map<std::string, SeenFiles> agents;
    std::vector<OpenCall> calls;
    std::set<std::string> logs; ///< The files to which its background commands send their output.
    bool hasLostFiles = false;  ///< Its record was damaged, and the agent has not been told yet.
};

/// A session that no other process can open until this is destroyed.
class LockedSession {
public:
    /// `place` is from `placeOfSession` or `placesOfSessions`. A damaged record gives an empty session.
    [[nodiscard]] static Result<LockedSession> open(const std::string& place);

    /// Writes the parts that have changed.
    [[nodiscard]] Result<void> save();

    Session session;

private:
    std::string place_;
    Descriptor lock_;
    std::map<std::string, std::string> stored_; ///< The text of each of its files, by name.
};

[[nodiscard]] std::string placeOfSession(const std::string& id);
[[nodiscard]] std::vector<std::string> placesOfSessions();

/// A file's latest edit by another session.
struct OthersEdit {
    std::string fingerprint; ///< The version that the other session knows.
    Moment sessionBeganAt;
};

/// The edits that other sessions than `id` have made after `since`, by the file's real path.
[[nodiscard]] std::multimap<std::string, OthersEdit> editsOfOtherSessions(const std::string& id,
                                                                          Moment since);

} // namespace stillgreen::hook
