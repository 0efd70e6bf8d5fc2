#pragma once

#include "core/base/names.h"

#include <string>

namespace stillgreen::cli {

/// What is generated from the table of commands, so that it cannot drift from them.
enum class Reference { Bash, Zsh, Man, Markdown };

constexpr auto namesOf(Reference /*tag*/) {
    return nameList("bash", "zsh", "man", "markdown");
}

[[nodiscard]] std::string generate(Reference reference);

} // namespace stillgreen::cli
