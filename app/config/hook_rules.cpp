#include "app/config/hook_rules.h"

#include "app/config/config_entry.h"
#include "core/base/shell_words.h"

#include <re2/re2.h>

namespace stillgreen {

HookRule HookRule::read(const json::Value& entry) {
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

bool HookRule::appliesTo(std::string_view commandLine) const {
    const RE2 pattern(match, RE2::Quiet);
    if (RE2::PartialMatch(std::string(commandLine), pattern))
        return true;
    for (const std::string_view line : split(commandLine, "\n")) {
        std::vector<std::string> commands(1);
        for (const std::string_view word : shellWords(line)) {
            if (contains(shellOperators, word))
                commands.emplace_back();
            else
                commands.back().append(commands.back().empty() ? "" : " ").append(unquoted(word));
        }
        if (std::ranges::any_of(commands,
                                [&](const std::string& each) { return RE2::PartialMatch(each, pattern); }))
            return true;
    }
    return false;
}

} // namespace stillgreen
