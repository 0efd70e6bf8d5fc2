#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace stillgreen::hook {

/// What is known of a shell at one point of a command line.
struct ShellState {
    std::string folder;
    bool isFolderKnown = true;
    std::map<std::string, std::string, std::less<>> variables; ///< Those that the line itself has set.
};

struct Expansion {
    std::vector<std::string> values; ///< Never empty. The matches of a glob are absolute paths.
    bool isKnown = true;             ///< If false, the one value is the word without its quotes.
};

/// Expands a word as the shell would, as far as that can be done without running anything.
[[nodiscard]] Expansion expand(std::string_view word, const ShellState& shell);

} // namespace stillgreen::hook
