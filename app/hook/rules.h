#pragma once

#include "app/hook/command_line.h"
#include "core/decisions/policy.h"
#include "core/json/reader.h"

namespace stillgreen {

/// An entry under `hooks` in config.yaml: what has to hold before a coding agent may run certain commands.
struct HookRule {
    std::string match; ///< A pattern in RE2's syntax.
    std::vector<std::string> references;
    Policy policy = Policy::Block;

    /// Whether the pattern is found in the command line, or in any command that it would run, so that
    /// `^./deploy` also catches `cd ops && sudo ./deploy`. In case of doubt the rule applies.
    bool appliesTo(const hook::CommandLine& line) const;
};

/// The section `hooks` of config.yaml.
struct HookSettings {
    std::vector<HookRule> rules;
    std::vector<std::string> ignored; ///< Files whose changes block nothing, as lines of a `.gitignore`.
};

/// Decodes the section from a parsed config.yaml. Throws a Refusal, also for an unknown top-level key, since
/// a misspelt `hooks` would otherwise let every command through.
[[nodiscard]] HookSettings hookSettingsIn(const json::Value& root);

} // namespace stillgreen
