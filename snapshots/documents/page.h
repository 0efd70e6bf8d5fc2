#pragma once

#include "core/evidence/record.h"
#include "core/json/writer.h"
#include "snapshots/read_options.h"

#include <functional>

namespace stillgreen {

struct PageSource {
    std::string path; ///< Relative to the folder that is being read.
    const Json& frontMatter;
    std::string_view body;
    std::size_t firstLine = 1;
    std::function<std::optional<Instant>()> committedAt; ///< Called only if the front matter has no date.
};

/// Makes a page's record from any Markdown. A front matter value that cannot be read is ignored, with a line
/// in `notes`.
[[nodiscard]] Record pageFrom(const PageSource& source, const ReadOptions& options,
                              std::vector<std::string>& notes);

} // namespace stillgreen
