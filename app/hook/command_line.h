#pragma once

#include <string>
#include <vector>

namespace stillgreen::hook {

/// One program that a command line starts, however deep in loops, substitutions or `sh -c`.
struct Invocation {
    enum class Certainty {
        Runs,        ///< No failure earlier in the line can skip it.
        Conditional, ///< It runs unless something before it fails.
        Optional,    ///< It follows `||` or is in a branch, so the line can succeed without it.
        Guessed,     ///< It is text that may be a command, such as an argument of `sudo`. Only rules use it.
    };

    /// As written, with assignments and wrappers, but without quotes or redirections.
    std::vector<std::string> words;
    /// The program and its arguments, with `~`, globs and the line's own variables expanded. Assignments and
    /// plain wrappers such as `timeout 5` are left out. Empty for a shell whose script is listed instead.
    std::vector<std::string> arguments;
    std::vector<std::string> assignments; ///< The `NAME=value` words before the program.
    std::string folder;                   ///< Where it runs, after any `cd`.
    std::vector<std::string> inputs;      ///< The files after `<`.
    std::vector<std::string> outputs;     ///< The files after `>` or `>>`, without devices.
    std::string hereDocument;
    Certainty certainty = Certainty::Runs;
    bool hasUnknownWords =
        false; ///< An argument or the folder depends on something that only the shell knows.
    bool hasUnknownOutputs = false; ///< The same for a redirection's target.
    bool isShown = true;            ///< What it prints reaches the agent, whole or in part.
    bool isFiltered = false;        ///< What it prints reaches the agent only through `grep` or the like.
    bool isInBackground = false;

    /// The program's name, without `/bin/` or `/usr/bin/`. Any other folder stays, so `./cat` is not `cat`.
    std::string_view program() const;
    /// Whether the program, such as sudo, runs a command that is given in its arguments.
    bool isWrapper() const;
};

/// An agent's shell command, parsed once for the rules and for its effects on files.
struct CommandLine {
    std::string text;
    std::vector<Invocation> invocations; ///< In the order of the text.
    /// False if the text, or a script in it, could not be parsed. Its commands are then `Guessed`.
    bool isUnderstood = true;

    /// Starts no program. It lists folders to expand globs. `folder` is an absolute path.
    [[nodiscard]] static CommandLine parse(std::string text, const std::string& folder);
};

/// `path` as an absolute path, going by the text alone.
[[nodiscard]] std::string pathFrom(const std::string& folder, const std::string& path);

} // namespace stillgreen::hook
