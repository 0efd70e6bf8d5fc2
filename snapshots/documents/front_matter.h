#pragma once

#include "core/base/result.h"
#include "core/json/writer.h"

/// Front matter is the block of JSON, YAML or TOML that opens a Markdown document. Line numbers in problems
/// count from the start of the document.
namespace stillgreen {

struct DocumentParts {
    /// Begins right after the opening `---`, so that its line numbers are the document's.
    std::string_view frontMatter;
    std::string_view body;
    bool isToml = false;
};

/// Splits a document whose front matter is between lines of `---`. Empty if it has none.
[[nodiscard]] Result<std::optional<DocumentParts>> splitDocument(std::string_view text);

/// Like `splitDocument`, but also accepts TOML between lines of `+++`, or a bare JSON object.
[[nodiscard]] Result<std::optional<DocumentParts>> splitPage(std::string_view text);

/// Parses the front matter into an object. Every YAML scalar is read as text, so that `id: 007` and `owner:
/// no` stay as written.
[[nodiscard]] Result<Json> parseFrontMatter(const DocumentParts& parts);

} // namespace stillgreen
