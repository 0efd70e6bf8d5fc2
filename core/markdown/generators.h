#pragma once

#include <string>
#include <string_view>

namespace stillgreen::markdown {

/// `text` without what site generators add to Markdown: shortcodes, Liquid, ERB, admonition markers,
/// attribute lists and MDX's imports. Code is left alone, and every line keeps its number.
[[nodiscard]] std::string withoutGeneratorMarkup(std::string_view text);

} // namespace stillgreen::markdown
