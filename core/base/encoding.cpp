#include "core/base/encoding.h"

#include "core/base/text.h"

#include <fmt/core.h>
#include <simdjson.h>
#include <utf8proc.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include <iconv.h>

namespace stillgreen {
namespace {

constexpr char32_t replacementCharacter = 0xFFFD;

Failure undecodable(std::string_view decodedSoFar, std::string message, std::string help) {
    return fail({.code = ProblemCode::Syntax,
                 .message = std::move(message),
                 .where = locate(decodedSoFar, decodedSoFar.size()),
                 .help = std::move(help)});
}

/// Every format we read starts with ASCII, so without a mark the zero bytes tell the order.
std::optional<std::endian> utf16Order(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE"))
        return std::endian::little;
    if (bytes.starts_with("\xFE\xFF"))
        return std::endian::big;
    if (bytes.size() < 4 || (bytes[0] == 0) == (bytes[1] == 0) || (bytes[0] != 0 ? bytes[3] : bytes[2]) != 0)
        return std::nullopt;
    return bytes[0] == 0 ? std::endian::big : std::endian::little;
}

Result<std::string> fromUtf16(std::string_view bytes, std::endian order) {
    const auto takeUnit = [&]() -> char32_t {
        const auto first = static_cast<unsigned char>(bytes[0]);
        const auto second = static_cast<unsigned char>(bytes[1]);
        bytes.remove_prefix(2);
        return order == std::endian::little ? second << 8U | first : first << 8U | second;
    };
    const auto isHigh = [](char32_t unit) { return (unit & 0xFC00U) == 0xD800U; };
    const auto isLow = [](char32_t unit) { return (unit & 0xFC00U) == 0xDC00U; };

    std::string text;
    text.reserve(bytes.size() / 2);
    while (bytes.size() >= 2) {
        const char32_t unit = takeUnit();
        const char32_t second = isHigh(unit) && bytes.size() >= 2 ? takeUnit() : 0;
        if (isLow(unit) || isHigh(unit) != isLow(second))
            return undecodable(text, "the UTF-16 text holds half a character",
                               "Save the file again as UTF-8.");
        appendCharacter(text, isHigh(unit) ? 0x10000U + ((unit & 0x3FFU) << 10U | (second & 0x3FFU)) : unit);
    }
    if (!bytes.empty())
        return undecodable(text, "the UTF-16 text ends inside a character",
                           "The file is cut off: copy it again.");
    return text;
}

void normaliseLineEnds(std::string& text) {
    std::size_t kept = text.find('\r');
    if (kept == std::string::npos)
        return;
    for (std::size_t read = kept; read < text.size(); ++read) {
        const bool isReturn = text[read] == '\r';
        if (isReturn && text[read + 1] == '\n')
            continue;
        text[kept++] = isReturn ? '\n' : text[read];
    }
    text.resize(kept);
}

/// The length of the character that starts `text`, or a negative number if it is not UTF-8.
utf8proc_ssize_t peekCharacter(std::string_view text, utf8proc_int32_t& character) {
    return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                            &character);
}

std::size_t firstInvalidByte(std::string_view bytes) {
    std::size_t offset = 0;
    utf8proc_int32_t character = 0;
    for (utf8proc_ssize_t length = 0; (length = peekCharacter(bytes.substr(offset), character)) > 0;)
        offset += length;
    return offset;
}

/// With no early exit, so that the compiler can take many bytes at a step.
bool isPlainAscii(std::string_view bytes) {
    std::uint64_t bits = 0;
    for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
        std::memcpy(&word, bytes.data(), sizeof word);
        bits |= word;
    }
    return (bits & 0x8080808080808080U) == 0 && std::ranges::all_of(bytes, isAscii);
}

bool holdsUtf8Sequence(std::string_view bytes) {
    utf8proc_int32_t character = 0;
    for (; !bytes.empty(); bytes.remove_prefix(1))
        if (!isAscii(bytes.front()) && peekCharacter(bytes, character) > 1)
            return true;
    return false;
}

/// Empty if a byte means nothing there either.
std::optional<std::string> fromWindows1252(std::string& bytes) {
    iconv_t converter = ::iconv_open("UTF-8", "WINDOWS-1252");
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
        return std::nullopt;
    std::string text(3 * bytes.size(), '\0');
    char* from = bytes.data();
    char* to = text.data();
    std::size_t unread = bytes.size();
    std::size_t room = text.size();
    ::iconv(converter, &from, &unread, &to, &room);
    ::iconv_close(converter);
    text.resize(text.size() - room);
    return unread == 0 ? std::optional(std::move(text)) : std::nullopt;
}

Result<std::string> tidied(std::string bytes) {
    if (bytes.starts_with(byteOrderMark))
        bytes.erase(0, byteOrderMark.size());
    normaliseLineEnds(bytes);

    const std::string_view text = bytes;
    if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos)
        return undecodable(text.substr(0, zero), "this is binary data, not text: it holds a zero byte",
                           "Check that this is the file you meant.");
    if (!isUtf8(text)) {
        const std::size_t offset = firstInvalidByte(text);
        return undecodable(
            text.substr(0, offset),
            fmt::format("the byte 0x{:02X} is not UTF-8", static_cast<unsigned char>(text[offset])),
            "The file may be in a legacy encoding, or in two at once. Save it as UTF-8.");
    }
    return bytes;
}

} // namespace

Result<std::string> decodeText(std::string bytes) {
    if (const auto order = utf16Order(bytes))
        bytes = TRY(fromUtf16(bytes, *order));
    return tidied(std::move(bytes));
}

TextDecoder::TextDecoder(std::string_view opening) : utf16_(utf16Order(opening)) {}

std::size_t TextDecoder::wholeLinesIn(std::string_view bytes) const {
    if (!utf16_)
        return bytes.rfind('\n') + 1;
    const std::string_view lineEnd(*utf16_ == std::endian::little ? "\n\0" : "\0\n", 2);
    std::size_t end = bytes.size() & ~std::size_t{1};
    while (end > 0 && bytes.substr(end - 2, 2) != lineEnd)
        end -= 2;
    return end;
}

Result<std::string> TextDecoder::decode(std::string bytes) {
    if (utf16_)
        return tidied(TRY(fromUtf16(bytes, *utf16_)));
    if (isUtf8(bytes)) {
        unicode_ = unicode_ || !isPlainAscii(bytes);
    } else if (!unicode_ && !holdsUtf8Sequence(bytes)) {
        if (auto text = fromWindows1252(bytes)) {
            legacy_ = true;
            bytes = std::move(*text);
        }
    }
    return tidied(std::move(bytes));
}

std::string TextDecoder::preview(std::string_view bytes) const {
    const std::size_t lines = wholeLinesIn(bytes);
    for (const std::size_t length :
         {bytes.size(), bytes.size() - std::min<std::size_t>(bytes.size(), 2), lines})
        if (auto text = TextDecoder(*this).decode(std::string(bytes.substr(0, length))))
            return std::move(*text);
    return repairUtf8(bytes);
}

bool isUtf8(std::string_view bytes) {
    return simdjson::validate_utf8(bytes);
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
    text.remove_prefix(length > 0 ? length : 1);
    return length > 0 ? static_cast<char32_t>(character) : replacementCharacter;
}

void appendCharacter(std::string& text, char32_t character) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes.data());
    text.append(bytes.begin(), bytes.begin() + length);
}

} // namespace stillgreen
