#include "snapshots/importers/cron_command.h"

#include "core/base/files.h"
#include "core/base/redaction.h"
#include "core/base/secrets.h"
#include "core/base/shell_words.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace stillgreen::importers {
namespace {

bool isAssignment(std::string_view word) {
    const std::string_view name = word.substr(0, word.find('='));
    return name.size() < word.size() && !name.empty() && std::ranges::all_of(name, [](char each) {
               return isAsciiLetter(each) || isDigit(each) || each == '_';
           });
}

/// The first unescaped `%` ends the command, and what follows is its input.
std::size_t lengthBeforeInput(std::string_view command) {
    std::size_t end = 0;
    while (end < command.size() && command[end] != '%')
        end += command[end] == '\\' ? 2 : 1;
    return std::min(end, command.size());
}

/// The first program that does more than prepare for another.
std::string programOf(std::string_view command) {
    bool skipping = false;
    for (const std::string_view word : shellWords(command)) {
        std::string name = unquoted(word.substr(word.rfind('/') + 1));
        if (contains(shellOperators, word))
            skipping = word == "<" || word == ">";
        else if (isOneOf(name, "cd test [ [[ . source export sleep command if") || word.starts_with('#'))
            skipping = true;
        else if (!skipping && !name.empty() && (isAsciiLetter(name.front()) || contains(word, "/")) &&
                 !isAssignment(word) && !name.ends_with(".lock") && !word.starts_with('-') &&
                 !isOneOf(name, "nice ionice env exec nohup flock timeout chronic sudo then sh bash python "
                                "python3 perl php ruby node run-parts"))
            return name;
    }
    return {};
}

/// A long run of letters and digits that no word would be.
bool holdsToken(std::string_view text) {
    constexpr std::size_t shortestToken = 12;
    std::size_t length = 0;
    bool hasDigit = false;
    for (const char character : text) {
        length = isAsciiLetter(character) || isDigit(character) ? length + 1 : 0;
        hasDigit = length > 0 && (hasDigit || isDigit(character));
        if (length >= shortestToken && hasDigit)
            return true;
    }
    return false;
}

/// A word for the shell, with the `%` that cron would take for the end of the command escaped.
std::string cronWord(std::string_view text) {
    return fmt::to_string(fmt::join(split(shellWord(text), "%"), "\\%"));
}

/// How much of a word may be shown.
std::size_t harmlessLength(std::string_view word, std::string_view previous, bool takesPassword) {
    constexpr std::string_view plainNames =
        "if of bs LANG LANGUAGE LC_ALL LC_CTYPE TZ PATH HOME USER TMPDIR DISPLAY PORT PGHOST "
        "PGPORT PGUSER PGDATABASE PYTHONPATH RAILS_ENV NODE_ENV";
    if (isAssignment(word) && !isOneOf(word.substr(0, word.find('=')), plainNames))
        return word.find('=') + 1;
    if (contains(word, ":") && (previous == "-u" || previous == "--user"))
        return 0;
    if (takesPassword && (word.starts_with("-p") || previous == "-p"))
        return word.starts_with("-p") ? 2 : 0;
    if (const std::size_t scheme = word.find("://"); scheme != std::string_view::npos)
        if (const std::size_t path = word.find_first_of("/?", scheme + 3);
            path < word.size() && holdsToken(word.substr(path)))
            return path + 1;
    return word.size();
}

} // namespace

std::string laneReportedTo(std::string_view command) {
    const std::vector<std::string_view> all = shellWords(command);
    auto word = std::ranges::find_if(
        all, [](std::string_view each) { return ('/' + unquoted(each)).ends_with("/stillgreen"); });
    std::vector<std::string> positional;
    while (word != all.end() && ++word != all.end() && *word != "--") {
        if (!word->starts_with('-'))
            positional.push_back(unquoted(*word));
        else if (!isOneOf(*word, "--json --shell") && !contains(*word, "="))
            ++word;
    }
    return positional.size() >= 2 && positional.front() == "run" ? positional[1] : "";
}

std::string laneNamedAfter(std::string_view command, std::string_view user) {
    constexpr std::size_t longestName = 40;
    std::string name = asciiLower(programOf(command.substr(0, lengthBeforeInput(command))));
    if (const std::size_t dot = name.rfind('.');
        dot != std::string::npos && isOneOf(name.substr(dot + 1), "sh py php pl rb js job"))
        name.erase(dot);
    std::ranges::replace_if(
        name, [](char each) { return !isAsciiLetter(each) && !isDigit(each) && each != '_'; }, '-');
    const std::string hash =
        sha256(fmt::format("{}\n{}", user, fmt::join(shellWords(command), " "))).substr(0, 8);
    return (name.empty() || holdsToken(name) ? "job" : name.substr(0, longestName)) + '-' + hash;
}

std::string wrapped(std::string_view command, std::string_view lane, std::string_view ledger) {
    const std::string_view program = trimmed(command.substr(0, lengthBeforeInput(command)));
    const std::vector<std::string_view> all = shellWords(program);
    // Any first word but a path could be a builtin, a keyword or an assignment.
    const bool needsShell =
        all.empty() || isAssignment(all.front()) || !contains(all.front(), "/") ||
        std::ranges::any_of(all, [](std::string_view word) { return contains(shellOperators, word); });
    const std::string self = std::filesystem::path(realPath("/proc/self/exe")).replace_filename("stillgreen");
    return fmt::format("{} run {}{} -- {}{}", cronWord(self), cronWord(lane),
                       ledger.empty() ? "" : " --db " + cronWord(ledger),
                       needsShell ? "\"${SHELL:-/bin/sh}\" -c " + shellWord(program) : std::string(program),
                       command.substr(lengthBeforeInput(command)));
}

bool hasPipe(std::string_view command) {
    const std::vector<std::string_view> all = shellWords(command.substr(0, lengthBeforeInput(command)));
    for (std::size_t index = 1; index + 1 < all.size(); ++index)
        if (all[index] == "|" && all[index - 1] != "|" && all[index + 1] != "|")
            return true;
    return false;
}

std::string withoutSecrets(std::string_view command) {
    const bool takesPassword =
        contains(command, "mysql") || contains(command, "mariadb") || contains(command, "sshpass");
    std::string kept;
    std::string_view previous = command.substr(0, 0);
    for (const std::string_view word : shellWords(command)) {
        kept.append(previous.end(), word.begin());
        const bool isScript = word.size() > 2 && contains(word, " ") && word.front() == word.back() &&
                              (word.front() == '"' || word.front() == '\'');
        const std::size_t shown = harmlessLength(word, previous, takesPassword);
        if (isScript)
            kept += word.front() + withoutSecrets(word.substr(1, word.size() - 2)) + word.back();
        else if (shown < word.size())
            kept.append(word.substr(0, shown))
                .append(redactedMark)
                .append(shown > 0 && word.front() == word.back() && !isAsciiLetter(word.front())
                            ? word.substr(0, 1)
                            : "");
        else
            kept += word;
        previous = word;
    }
    return redacted(kept);
}

} // namespace stillgreen::importers
