#pragma once

#include "app/present/cautions.h"
#include "app/present/page.h"

/// The operations' messages are shared with the command line, and some advise a command or a flag. The window
/// has a button or a field for each, so these functions leave that advice out.
namespace stillgreen::ui {

/// A problem's lines: where it is and what it is, and then what is left of its help.
[[nodiscard]] std::vector<std::string> linesOf(const Problem& problem);

/// `help` without its sentences that name a command or a flag.
[[nodiscard]] std::string withoutCommandLine(std::string_view help);

/// `page` without its commands to type. Its tables, lists and verbatim text stay whole.
[[nodiscard]] Page withoutCommandLine(Page page);

[[nodiscard]] std::vector<std::string> findingsOf(const std::vector<Caution>& cautions);

} // namespace stillgreen::ui
