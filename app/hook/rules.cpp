#include "app/hook/rules.h"

#include "app/config/config_entry.h"
#include "app/config/config_file.h"
#include "core/base/shell_syntax.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace stillgreen {
namespace {

bool isFoundIn(const hook::Invocation& invocation, const RE2& pattern) {
    const auto beginsAt = [&](std::span<const std::string> all, std::size_t start) {
        return RE2::PartialMatch(fmt::to_string(fmt::join(all.subspan(start), " ")), pattern);
    };
    // A wrapper's own options are not known, so any of its first words may begin the command.
    constexpr std::size_t mostStarts = 32;
    const std::size_t starts = std::min(invocation.words.size(), invocation.isWrapper() ? mostStarts : 1);
    for (std::size_t start = 0; start < starts; ++start)
        if (beginsAt(invocation.words, start))
            return true;
    const auto name = std::ranges::find_if_not(invocation.words, sh::isAssignment);
    return (name != invocation.words.end() &&
            beginsAt(invocation.words, static_cast<std::size_t>(name - invocation.words.begin()))) ||
           (!invocation.arguments.empty() && beginsAt(invocation.arguments, 0));
}

HookRule readHookRule(const json::Value& entry) {
    entry.allowKeys({"match", "require", "policy", "ignore"});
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

HookSettings hookSettingsIn(const json::Value& root) {
    refuseUnknownSections(root);
    HookSettings settings;
    const std::optional<json::Value> section = root.find("hooks");
    if (!section || section->is(json::Kind::Null))
        return settings;
    section->forEachItem([&](const json::Value& entry) {
        if (!entry.has("ignore"))
            return settings.rules.push_back(readHookRule(entry));
        entry.allowKeys({"ignore"});
        std::ranges::transform(readTexts(entry.at("ignore")), std::back_inserter(settings.ignored), withHome);
    });
    return settings;
}

bool HookRule::appliesTo(const hook::CommandLine& line) const {
    const RE2 pattern(match, RE2::Quiet);
    return RE2::PartialMatch(line.text, pattern) ||
           std::ranges::any_of(line.invocations,
                               [&](const hook::Invocation& each) { return isFoundIn(each, pattern); });
}

} // namespace stillgreen
