#pragma once

#include <optional>
#include <string>

namespace stillgreen::web {

struct OutputHtml {
    std::string html;
    bool isCut = false; ///< Lines far from the error were left out, to keep the page small.
};

/// A job's output as a terminal would draw it. It opens at `errorLine`, which is marked, or else at its end.
/// The lines further away are folded, which needs no script.
[[nodiscard]] OutputHtml outputHtml(std::string_view output, std::optional<std::size_t> errorLine);

} // namespace stillgreen::web
