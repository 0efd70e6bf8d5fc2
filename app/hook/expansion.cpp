#include "app/hook/expansion.h"

#include "core/base/folders.h"
#include "core/base/shell_syntax.h"
#include "core/base/text.h"

#include <algorithm>
#include <glob.h>

namespace stillgreen::hook {
namespace {

/// A word's text, and the same as a glob in which the quoted characters are escaped.
struct WordPattern {
    std::string text;
    std::string glob;
    bool hasWildcard = false;

    void addQuoted(std::string_view part) {
        text += part;
        for (const char each : part) {
            if (contains("*?[]{},\\", {&each, 1}))
                glob += '\\';
            glob += each;
        }
    }

    void addBare(char each) {
        text += each;
        glob += each;
        hasWildcard = hasWildcard || contains("*?[{", {&each, 1});
    }
};

/// Removes `$NAME` or `${NAME}` from the front of `word`, and returns its value if that is known.
std::optional<std::string> takeVariable(std::string_view& word, const ShellState& shell) {
    const bool hasBraces = word.starts_with("${");
    word.remove_prefix(hasBraces ? 2 : 1);
    const auto isInName = [](char each) { return isAsciiLetter(each) || isDigit(each) || each == '_'; };
    const std::string_view name(word.begin(), std::ranges::find_if_not(word, isInName));
    word.remove_prefix(name.size());
    if (hasBraces && !word.starts_with('}'))
        return std::nullopt;
    word.remove_prefix(hasBraces ? 1 : 0);
    if (const auto set = shell.variables.find(name); set != shell.variables.end())
        return set->second;
    if (name == "HOME")
        return homeFolder();
    return name == "PWD" ? std::optional(shell.folder) : std::nullopt;
}

std::optional<WordPattern> patternOf(std::string_view word, const ShellState& shell) {
    WordPattern pattern;
    if (word == "~" || word.starts_with("~/")) {
        pattern.addQuoted(homeFolder());
        word.remove_prefix(1);
    }
    for (char quote = '\0'; !word.empty();) {
        const char each = word.front();
        const std::string_view following = word.substr(1, 1);
        if (quote != '\'' && (each == '`' || (each == '(' && quote == '\0')))
            return std::nullopt;
        if (quote != '\'' && each == '$' && !following.empty() && following != "\"") {
            const std::optional<std::string> value = takeVariable(word, shell);
            if (!value)
                return std::nullopt;
            pattern.addQuoted(*value);
            continue;
        }
        word.remove_prefix(1);
        if (each == '\\' && (quote == '\0' || (quote == '"' && contains("$`\"\\\n", following)))) {
            pattern.addQuoted(following == "\n" ? "" : following);
            word.remove_prefix(following.size());
        } else if (each == quote) {
            quote = '\0';
        } else if (quote != '\0') {
            pattern.addQuoted({&each, 1});
        } else if (each == '"' || each == '\'') {
            quote = each;
        } else {
            pattern.addBare(each);
        }
    }
    return pattern;
}

std::vector<std::string> matchesOf(const std::string& pattern) {
    glob_t found{};
    std::vector<std::string> paths;
    if (::glob(pattern.c_str(), GLOB_BRACE, nullptr, &found) == 0)
        paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    ::globfree(&found);
    return paths;
}

} // namespace

Expansion expand(std::string_view word, const ShellState& shell) {
    const std::optional<WordPattern> pattern = patternOf(word, shell);
    // Each pair of braces multiplies the work.
    constexpr int mostBraces = 8;
    if (!pattern || (pattern->hasWildcard && std::ranges::count(pattern->text, '{') > mostBraces))
        return {{sh::valueOf(word)}, false};
    if (!pattern->hasWildcard || isOneOf(word, "[ [[ {}"))
        return {{pattern->text}};
    WordPattern base;
    if (!pattern->text.starts_with('/'))
        base.addQuoted(shell.folder + '/');
    std::vector<std::string> matches = matchesOf(base.glob + pattern->glob);
    if (matches.empty())
        return {{pattern->text}, false};
    return {std::move(matches)};
}

} // namespace stillgreen::hook
