#include "core/markdown/outline.h"

#include "core/base/terminal_text.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/markdown/generators.h"

#include <md4c.h>

#include <algorithm>
#include <charconv>

namespace stillgreen::markdown {
namespace {

/// Decodes a numeric HTML entity, or one of the five XML ones. Any other entity becomes a space.
std::string textOfEntity(std::string_view entity) {
    for (const auto& [name, character] :
         {std::pair{"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"}})
        if (entity == name)
            return character;
    std::uint32_t code = ' ';
    const bool isHex = entity[2] == 'x' || entity[2] == 'X';
    if (entity[1] == '#')
        std::from_chars(entity.begin() + (isHex ? 3 : 2), entity.end(), code, isHex ? 16 : 10);
    const bool isCharacter = code >= ' ' && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
    std::string text;
    appendCharacter(text, isCharacter ? code : ' ');
    return text;
}

/// The text that ends the tag, comment, script or style with which `html` begins.
std::string_view endOfMarkupAt(std::string_view html) {
    if (html.starts_with("<!--"))
        return "-->";
    if (html.starts_with("<script"))
        return "</script>";
    if (html.starts_with("<style"))
        return "</style>";
    return ">";
}

/// Gathers an outline from md4c's callbacks.
class Outliner {
public:
    explicit Outliner(std::string_view source) : source_(source) {}

    Outline run() && {
        // MkDocs and MDX indent ordinary text, so no indent makes code.
        const MD_PARSER parser{
            .flags = MD_DIALECT_GITHUB | MD_FLAG_NOINDENTEDCODEBLOCKS | MD_FLAG_WIKILINKS,
            .enter_block = [](MD_BLOCKTYPE type, void* detail,
                              void* self) { return of(self).enterBlock(type, detail); },
            .leave_block = [](MD_BLOCKTYPE type, void*, void* self) { return of(self).leaveBlock(type); },
            .enter_span = [](MD_SPANTYPE type, void* detail,
                             void* self) { return of(self).enterSpan(type, detail); },
            .leave_span = [](MD_SPANTYPE type, void*, void* self) { return of(self).leaveSpan(type); },
            .text =
                [](MD_TEXTTYPE type, const char* text, MD_SIZE size, void* self) {
                    return of(self).add(type, {text, size});
                }};
        md_parse(source_.data(), static_cast<MD_SIZE>(source_.size()), &parser, this);
        if (outline_.sections.size() > 1 && outline_.sections.front().text.empty())
            outline_.sections.erase(outline_.sections.begin());
        return std::move(outline_);
    }

private:
    static Outliner& of(void* self) { return *static_cast<Outliner*>(self); }

    static bool nests(MD_BLOCKTYPE type) { return type == MD_BLOCK_LI || type == MD_BLOCK_TABLE; }

    int enterBlock(MD_BLOCKTYPE type, const void* detail) {
        endText();
        if (nests(type))
            ++depth_;
        level_ = type == MD_BLOCK_H ? static_cast<const MD_BLOCK_H_DETAIL*>(detail)->level : 0;
        return 0;
    }

    int leaveBlock(MD_BLOCKTYPE type) {
        const std::string_view text = trimmed(block_);
        if (type == MD_BLOCK_H && !text.empty() && beginsItsLine()) {
            outline_.sections.push_back({std::string(text), level_, lineOfBlock()});
            block_.clear();
        } else if (type == MD_BLOCK_P && depth_ == 0 && hasProse_ && outline_.firstParagraph.empty()) {
            outline_.firstParagraph = text;
        }
        if (nests(type))
            --depth_;
        endText();
        return 0;
    }

    void endText() {
        if (const std::string_view text = trimmed(block_); !text.empty())
            outline_.sections.back()
                .text.append(outline_.sections.back().text.empty() ? "" : "\n")
                .append(text);
        block_.clear();
        blockBegin_ = std::string_view::npos;
        hasProse_ = false;
    }

    /// Whether the current block is not indented. A `#` comment in indented code only looks like a heading.
    bool beginsItsLine() const {
        return blockBegin_ != std::string_view::npos &&
               !source_.substr(source_.rfind('\n', blockBegin_) + 1).starts_with("    ") &&
               source_[source_.rfind('\n', blockBegin_) + 1] != '\t';
    }

    std::size_t lineOfBlock() {
        line_ += std::ranges::count(source_.substr(counted_, blockBegin_ - counted_), '\n');
        counted_ = blockBegin_;
        return line_;
    }

    int enterSpan(MD_SPANTYPE type, const void* detail) {
        if (type == MD_SPAN_A) {
            const MD_ATTRIBUTE& href = static_cast<const MD_SPAN_A_DETAIL*>(detail)->href;
            target_.assign(href.text, href.text + href.size);
            linkBegin_ = block_.size();
        }
        if (type == MD_SPAN_IMG)
            ++images_;
        return 0;
    }

    int leaveSpan(MD_SPANTYPE type) {
        // Drop the text of a link that is only its own URL.
        const std::string_view label = std::string_view(block_).substr(std::min(linkBegin_, block_.size()));
        const bool labelIsUrl = contains(label, "://") || label.starts_with("www.");
        if (type == MD_SPAN_A && labelIsUrl && target_.ends_with(label) && contains(target_, "://"))
            block_.resize(block_.size() - label.size());
        if (type == MD_SPAN_IMG)
            --images_;
        return 0;
    }

    int add(MD_TEXTTYPE type, std::string_view text) {
        // md4c points into the source, except for the line ends and indents that it makes up.
        if (const auto offset = reinterpret_cast<std::uintptr_t>(text.data()) -
                                reinterpret_cast<std::uintptr_t>(source_.data());
            blockBegin_ == std::string_view::npos && offset < source_.size() && offset >= counted_)
            blockBegin_ = offset;
        if (type == MD_TEXT_HTML)
            addHtml(text);
        else if (type == MD_TEXT_ENTITY)
            block_ += textOfEntity(text);
        // An image in a heading is a badge or a logo.
        else if ((type == MD_TEXT_NORMAL || type == MD_TEXT_CODE) && (level_ == 0 || images_ == 0))
            block_ += text;
        else
            block_ += ' ';
        hasProse_ = hasProse_ || (type == MD_TEXT_NORMAL && images_ == 0 && !trimmed(text).empty());
        return 0;
    }

    /// HTML comes a line at a time, and only what stands between its tags is read.
    void addHtml(std::string_view html) {
        while (!html.empty()) {
            const std::size_t end = html.find(hiddenUntil_.empty() ? "<" : hiddenUntil_);
            if (hiddenUntil_.empty())
                block_ += html.substr(0, end);
            if (end == std::string_view::npos)
                return;
            html.remove_prefix(end + hiddenUntil_.size());
            if (hiddenUntil_.empty()) {
                block_ += ' ';
                hiddenUntil_ = endOfMarkupAt(html);
            } else {
                hiddenUntil_ = "";
            }
        }
    }

    std::string_view source_;
    Outline outline_{{Section()}};
    std::size_t line_ = 1;
    std::size_t counted_ = 0; ///< How much of the source lies before `line_`.

    std::string block_; ///< The text of the block that is being read.
    std::size_t blockBegin_ = std::string_view::npos;
    unsigned level_ = 0;
    int depth_ = 0;
    bool hasProse_ = false; ///< Whether the block has ordinary words. A row of badges has none.
    int images_ = 0;
    std::string target_;
    std::size_t linkBegin_ = 0;
    std::string_view hiddenUntil_;
};

} // namespace

std::string_view fromLine(std::string_view text, std::size_t line) {
    for (; line > 1 && !text.empty(); --line)
        text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
    return text;
}

Outline outlineOf(std::string_view markdown) {
    const std::string source =
        withoutGeneratorMarkup(contains(markdown, "\x1b") ? withoutEscapes(markdown) : markdown);
    return Outliner(source).run();
}

std::string_view sourceOf(std::string_view markdown, std::span<const Section> sections,
                          std::size_t position) {
    const Section& section = sections[position];
    const auto later = sections.subspan(position + 1);
    const auto next = std::ranges::find_if(
        later, [&](const Section& each) { return section.level == 0 || each.level <= section.level; });
    if (next != later.end())
        markdown.remove_suffix(fromLine(markdown, next->line).size());
    return trimmed(fromLine(markdown, section.line));
}

} // namespace stillgreen::markdown
