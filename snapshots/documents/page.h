#pragma once

#include "core/evidence/record.h"
#include "core/json/writer.h"
#include "snapshots/read_options.h"

#include <functional>

namespace stillgreen {

struct PageSource {
    std::string path; ///< In its folder.
    const Json& frontMatter;
    std::string_view body;
    std::size_t firstLine = 1;
    std::function<std::optional<Instant>()> committedAt; ///< Asked only if the front matter has no date.
};

/// Any Markdown makes a page. A value that cannot be read is passed over, and `notes` says so.
[[nodiscard]] Record pageFrom(const PageSource& source, const ReadOptions& options,
                              std::vector<std::string>& notes);

} // namespace stillgreen
