#pragma once

#include "app/hook/command_line.h"

namespace stillgreen::hook {

/// What a well-known program does to files, judged by its name and arguments. Paths are as written.
struct ProgramUse {
    enum class Kind {
        Looks,       ///< It changes nothing.
        WritesNamed, ///< It acts, but changes no file of the working tree outside `written`.
        Unknown,     ///< It may change anything. `written` holds what it is expected to change.
    };

    Kind kind = Kind::Unknown;
    std::vector<std::string> printed; ///< The files whose text it prints.
    std::vector<std::string> written; ///< Files, and folders with all that is in them.
    bool isSearch = false;            ///< It prints only the lines that match.
};

/// Leaves redirections out of account.
[[nodiscard]] ProgramUse useOf(const Invocation& invocation);

} // namespace stillgreen::hook
