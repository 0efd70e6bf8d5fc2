#pragma once

#include "app/hook/command_line.h"
#include "app/hook/patch.h"

namespace stillgreen::hook {

/// A file that a tool call names.
struct FileName {
    std::string path; ///< Absolute.
    /// The relative path as it was given, if the agent may have looked for it in a folder that the hook is
    /// not told of. Codex does not pass on a command's folder, and Gemini's `replace` searches the project.
    std::string shortName;
};

struct FileRead : FileName {
    bool isTail = false;          ///< Only its end is read, as a log's is.
    bool isSearch = false;        ///< Only the lines that match are shown.
    bool survivesFailure = false; ///< It was printed even if the call as a whole failed.
    bool mayBeSkipped = false;    ///< The call can succeed without printing it.
};

/// What a tool call does to files, as far as its arguments say. Every path is absolute.
struct Effects {
    bool acts = false;           ///< It does more than look, so it can be blocked.
    bool writesAnywhere = false; ///< It may change files outside `written`.
    bool goesOn = false;         ///< It may still be at work after the agent has its result.
    std::vector<FileRead> reads;
    std::vector<FileName> written;  ///< Files and folders that it is expected to change.
    std::vector<FileName> authored; ///< Those of `written` whose new text the agent supplies.
    /// The relative paths among a command's `written`, without `../`, in case it runs in another folder.
    std::vector<std::string> writtenNames;
    std::vector<std::string> named;   ///< Each of its arguments, taken as a path.
    std::vector<std::string> logs;    ///< Files that take the output of a program.
    std::vector<PatchedFile> patched; ///< Those of `authored` that a patch changes.

    [[nodiscard]] static Effects of(const CommandLine& line);

    /// Adds a file that an editing tool or a patch changes.
    void addEdit(const std::string& folder, const std::string& path);
    void addPatch(const std::string& folder, std::string_view patch);
};

[[nodiscard]] FileName fileNamed(const std::string& folder, const std::string& path);

} // namespace stillgreen::hook
