#pragma once

#include "core/base/result.h"
#include "core/json/writer.h"

/// The block of JSON or YAML that opens a Markdown document. Lines in problems are the document's.
namespace stillgreen {

struct DocumentParts {
    std::string_view
        frontMatter; ///< From the end of the opening `---`, so that its lines are the document's.
    std::string_view body;
};

/// Empty if the text has no front matter.
[[nodiscard]] Result<std::optional<DocumentParts>> splitDocument(std::string_view text);

/// An object. Every YAML scalar is read as text, so that `id: 007` and `owner: no` stay as written.
[[nodiscard]] Result<Json> parseFrontMatter(std::string_view frontMatter);

} // namespace stillgreen
