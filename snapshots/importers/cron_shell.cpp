#include "snapshots/importers/cron_shell.h"

#include "core/base/names.h"
#include "core/base/text.h"

#include <algorithm>

namespace stillgreen::crontabs {
namespace {

/// The word with one `'` in place of each quoted part.
std::string outsideQuotes(std::string_view word) {
    std::string bare;
    char quote = '\0';
    for (std::size_t at = 0; at < word.size(); ++at) {
        if (word[at] == '\\' && quote != '\'') {
            ++at;
        } else if (quote != '\0') {
            if (word[at] == quote)
                quote = '\0';
        } else if (word[at] == '"' || word[at] == '\'') {
            quote = word[at];
            bare += '\'';
        } else {
            bare += word[at];
        }
    }
    return bare;
}

/// Bash expands `{a,b}`, `{1..3}`, `$'\n'`, `$[1]`, `[^a]` and `<(command)`, and dash does not.
bool hasBashExpansion(std::string_view word) {
    const std::string bare = outsideQuotes(word);
    const std::string_view afterBrace = std::string_view(bare).substr(std::min(bare.find('{'), bare.size()));
    return contains(afterBrace, ",") || contains(afterBrace, "..") ||
           std::ranges::any_of(nameList("$'", "$[", "[^", "<(", ">("),
                               [&](std::string_view shape) { return contains(bare, shape); });
}

/// Dash's `echo` always reads backslashes, and has no `-e`.
bool hasUnportableEcho(std::string_view text) {
    text.remove_prefix(std::min(text.find("echo"), text.size()));
    const std::size_t escapedPercents = split(text, "\\%").size() - 1;
    return static_cast<std::size_t>(std::ranges::count(text, '\\')) > escapedPercents ||
           (contains(text, "echo -") && !contains(text, "echo -n "));
}

bool commandDependsOnShell(const ShellCommand& command) {
    const auto isBashRedirection = [](const Redirection& each) {
        return each.sign.starts_with('&') || each.sign == "<<<" || hasBashExpansion(each.target) ||
               (each.sign == ">&" && each.target != "-" && !parseInteger(each.target));
    };
    const auto hasVariable = [&](std::string_view name) {
        return contains(command.text, "$" + std::string(name)) ||
               contains(command.text, "${" + std::string(name));
    };
    if (std::ranges::any_of(command.redirections, isBashRedirection) ||
        std::ranges::any_of(nameList("RANDOM", "HOSTNAME", "UID", "EUID", "SECONDS", "BASH", "PIPESTATUS"),
                            hasVariable))
        return true;
    if (command.words.empty())
        return false;
    return isOneOf(command.words.front(), "source [[ time let declare typeset pushd popd shopt disown") ||
           std::ranges::count(command.words, "==") > 0 ||
           std::ranges::any_of(command.words, hasBashExpansion) || hasUnportableEcho(command.text);
}

} // namespace

bool dependsOnShell(const CommandList& list) {
    return anyPipeline(list, [](const Pipeline& pipeline) {
        return contains(pipeline.text, "|&") || std::ranges::any_of(pipeline.commands, commandDependsOnShell);
    });
}

} // namespace stillgreen::crontabs
