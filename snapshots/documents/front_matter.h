#pragma once

#include "core/base/result.h"
#include "core/json/writer.h"

/// The block of JSON, YAML or TOML that opens a Markdown document. Lines in problems are the document's.
namespace stillgreen {

struct DocumentParts {
    std::string_view
        frontMatter; ///< From the end of the opening `---`, so that its lines are the document's.
    std::string_view body;
    bool isToml = false;
};

/// Empty if the text has no front matter.
[[nodiscard]] Result<std::optional<DocumentParts>> splitDocument(std::string_view text);

/// The same for a page, which may also open with TOML between lines of `+++`, or with a bare JSON object.
[[nodiscard]] Result<std::optional<DocumentParts>> splitPage(std::string_view text);

/// An object. Every YAML scalar is read as text, so that `id: 007` and `owner: no` stay as written.
[[nodiscard]] Result<Json> parseFrontMatter(const DocumentParts& parts);

} // namespace stillgreen
