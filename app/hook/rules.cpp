#include "app/hook/rules.h"

#include "app/config/config_entry.h"
#include "app/config/config_file.h"
#include "core/base/shell_words.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace stillgreen {
namespace {

/// Whether a shell allows `word` before a command's name: a keyword, an assignment or a descriptor number.
bool isPrelude(std::string_view word) {
    static const RE2 assignmentOrDescriptor(R"(^(\w+\+?=|\d$))");
    return isOneOf(word, "! { if then elif else while until do") ||
           RE2::PartialMatch(std::string(word), assignmentOrDescriptor);
}

/// Whether `word` names a program, such as sudo, that runs a command given in its arguments.
bool isWrapper(std::string_view word) {
    return isOneOf(
        word.substr(word.rfind('/') + 1),
        "sudo doas env time timeout nohup nice ionice setsid flock xargs exec command eval source . "
        "sh bash dash zsh su stdbuf watch find uv npx stillgreen");
}

/// Removes output redirections such as `>log` and `>&2`, which may stand anywhere in a command.
std::vector<std::string_view> withoutOutputs(std::span<const std::string_view> words) {
    std::vector<std::string_view> kept;
    bool isOutput = false;
    for (const std::string_view word : words) {
        if (word != ">" && (!isOutput || word == "("))
            kept.push_back(word);
        isOutput = word == ">" || (isOutput && word == "&");
    }
    return kept;
}

bool isFoundIn(std::string_view text, const RE2& pattern);

/// Whether `pattern` matches a simple command, or a command nested in it. `words` still have their quotes.
bool isFoundInCommand(std::span<const std::string_view> words, const RE2& pattern) {
    // A wrapper's own options are not known, so any of its first words may begin the command.
    constexpr std::size_t mostStarts = 32;
    std::vector<std::string> plain;
    std::ranges::transform(words, std::back_inserter(plain), unquoted);
    const std::size_t name = std::ranges::find_if_not(plain, isPrelude) - plain.begin();
    const bool isWrapped = name < plain.size() && isWrapper(plain[name]);
    for (std::size_t start = 0; start < plain.size(); ++start) {
        const bool mayBegin = start == name || (start < mostStarts && (start < name || isWrapped));
        if (mayBegin &&
            RE2::PartialMatch(fmt::to_string(fmt::join(std::span(plain).subspan(start), " ")), pattern))
            return true;
        const bool mayHoldCommands =
            isWrapped || (!words[start].starts_with('\'') && contains(words[start], "$("));
        if (mayHoldCommands && plain[start] != words[start] && isFoundIn(plain[start], pattern))
            return true;
    }
    return false;
}

bool isFoundIn(std::string_view text, const RE2& pattern) {
    if (RE2::PartialMatch(std::string(text), pattern))
        return true;
    std::string commands(text);
    std::ranges::replace(commands, '`', '(');
    for (const std::string_view line : split(commands, "\n")) {
        const std::vector<std::string_view> words = withoutOutputs(shellWords(line));
        for (auto begin = words.begin(); begin != words.end();) {
            const auto end = std::find_if(
                begin, words.end(), [](std::string_view word) { return contains(shellOperators, word); });
            if (isFoundInCommand({begin, end}, pattern))
                return true;
            begin = end == words.end() ? end : end + 1;
        }
    }
    return false;
}

HookRule readHookRule(const json::Value& entry) {
    entry.allowKeys({"match", "require", "policy"});
    const json::Value pattern = entry.at("match");
    if (const RE2 compiled(pattern.string(), RE2::Quiet); !compiled.ok())
        pattern.refuse("this is no regular expression: " + compiled.error());
    HookRule rule{pattern.string(), readTexts(entry.at("require")),
                  entry.maybe("policy", &json::Value::choice<Policy>).value_or(Policy::Block)};
    if (rule.references.empty())
        entry.refuse("this rule requires nothing", "Name a premise, as in require: [lane:nightly-tests]");
    return rule;
}

} // namespace

std::vector<HookRule> hookRulesIn(const json::Value& root) {
    refuseUnknownSections(root);
    return root.maybe("hooks", [](const json::Value& rules) { return rules.list(readHookRule); })
        .value_or(std::vector<HookRule>());
}

bool HookRule::appliesTo(std::string_view commandLine) const {
    return isFoundIn(fmt::to_string(fmt::join(split(commandLine, "\\\n"), "")), RE2(match, RE2::Quiet));
}

} // namespace stillgreen
