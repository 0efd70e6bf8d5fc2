#include "core/base/utf8.h"

#include "core/base/text.h"

#include <simdjson.h>
#include <utf8proc.h>

#include <algorithm>
#include <bit>

namespace stillgreen {
namespace {

constexpr char32_t replacementCharacter = 0xFFFD;

/// The length of the character that starts `text`, or a negative number if it is not UTF-8.
utf8proc_ssize_t peekCharacter(std::string_view text, utf8proc_int32_t& character) {
    return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                            &character);
}

} // namespace

bool isUtf8(std::string_view bytes) {
    return simdjson::validate_utf8(bytes);
}

std::size_t characterLength(std::string_view text) {
    utf8proc_int32_t character = 0;
    return std::max<utf8proc_ssize_t>(peekCharacter(text, character), 0);
}

std::string repairUtf8(std::string_view bytes) {
    if (isUtf8(bytes))
        return std::string(bytes);
    std::string text;
    while (!bytes.empty())
        appendCharacter(text, takeCharacter(bytes));
    return text;
}

std::size_t displayWidth(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty())
        width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(takeCharacter(text)));
    return width;
}

Location locate(std::string_view text, std::size_t offset) {
    const std::string_view before = text.substr(0, offset);
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    return {.line = 1 + static_cast<std::size_t>(std::ranges::count(before, '\n')),
            .column =
                1 + line.size() - static_cast<std::size_t>(std::ranges::count_if(line, isContinuation))};
}

char32_t takeCharacter(std::string_view& text) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t length = peekCharacter(text, character);
    text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
    return length > 0 ? static_cast<char32_t>(character) : replacementCharacter;
}

void appendCharacter(std::string& text, char32_t character) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes.data());
    text.append(bytes.begin(), bytes.begin() + length);
}

} // namespace stillgreen
