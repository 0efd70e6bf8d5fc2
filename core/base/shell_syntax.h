#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// A parser for the shell's language. Every view points into the text that was parsed, so a caller can edit
/// that text in place and leave the rest of it byte for byte.
namespace stillgreen::sh {

struct Pipeline;
/// Pipelines in the order in which they are written, each with the operator that follows it.
using CommandList = std::vector<Pipeline>;

struct Redirection {
    std::string_view sign; ///< Such as `>`, `2>&` or `&>`.
    std::string_view target;
    std::string_view hereDocument; ///< The lines between `<<WORD` and that word.
};

struct ShellCommand {
    enum class Kind : std::uint8_t { Simple, Subshell, Group, If, Loop };

    Kind kind = Kind::Simple;
    std::string_view text;
    /// A simple command's words, with quotes and without redirections.
    std::vector<std::string_view> words;
    std::vector<Redirection> redirections;
    std::vector<std::string_view> loopWords; ///< What follows `for`: the variable, `in` and the values.
    std::vector<CommandList> conditions;     ///< What follows `if`, `elif`, `while` or `until`.
    std::vector<CommandList> bodies; ///< An `if` with an `else` has one body more than it has conditions.
    std::string_view closer;         ///< The `)`, `}`, `fi` or `done` of a compound command.
};

struct Pipeline {
    std::vector<ShellCommand> commands; ///< Never empty.
    std::string_view text;
    std::string_view link; ///< `&&`, `||`, `;`, `&` or a line end. Empty where the list ends without one.
    bool isNegated = false;
    bool isTested = false; ///< The pipeline's status decides what runs next.
};

/// Parses a line. Fails, with an empty optional, on a syntax error, a `case`, a function or a here-document.
/// No list in the result is empty.
[[nodiscard]] std::optional<CommandList> parseShell(std::string_view line);

/// Like `parseShell`, for any number of lines, with here-documents. A script with no command gives an empty
/// list.
[[nodiscard]] std::optional<CommandList> parseScript(std::string_view script);

/// The scripts that a word runs as `$(script)`, `<(script)` or between backquotes.
[[nodiscard]] std::vector<std::string_view> substitutionsIn(std::string_view word);

/// The same for a redirection's target or here-document.
[[nodiscard]] std::vector<std::string_view> substitutionsIn(const Redirection& redirection);

/// Whether `holds` is true of any pipeline, however deep in compound commands. Quoted scripts are not
/// entered.
bool anyPipeline(const CommandList& list, const std::function<bool(const Pipeline&)>& holds);

/// The word with its quoting removed. Variables and substitutions stay as they are written.
[[nodiscard]] std::string valueOf(std::string_view word);

/// The last part of the word's path: `/usr/bin/flock` gives `flock`.
[[nodiscard]] std::string baseNameOf(std::string_view word);

/// Whether the word is `NAME=value`.
[[nodiscard]] bool isAssignment(std::string_view word);

} // namespace stillgreen::sh
