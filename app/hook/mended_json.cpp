#include "app/hook/mended_json.h"

#include "core/base/text.h"
#include "core/base/utf8.h"

namespace stillgreen::hook {
namespace {

/// Whether `text` begins with `\uD` and one of `digits`, which tell the two halves of a pair apart.
bool beginsSurrogate(std::string_view text, std::string_view digits) {
    return text.size() >= 6 && (text.starts_with("\\ud") || text.starts_with("\\uD")) &&
           contains(digits, text.substr(3, 1));
}

/// Removes the string at the front of `text`, and returns it mended.
std::string takeString(std::string_view& text) {
    constexpr std::string_view high = "89abAB";
    constexpr std::string_view low = "cdefCDEF";
    std::string mended;
    const auto keep = [&](std::size_t count) {
        const std::string_view part = text.substr(0, count);
        mended += part;
        text.remove_prefix(part.size());
    };
    keep(1);
    for (keep(text.find_first_of("\"\\")); text.starts_with('\\'); keep(text.find_first_of("\"\\"))) {
        if (beginsSurrogate(text, high) && beginsSurrogate(text.substr(6), low)) {
            keep(12);
        } else if (beginsSurrogate(text, high) || beginsSurrogate(text, low)) {
            mended += "\\ufffd";
            text.remove_prefix(6);
        } else {
            keep(2);
        }
    }
    keep(1);
    return mended;
}

std::string takeNumber(std::string_view& text) {
    constexpr std::size_t mostDigits = 18;
    const std::string_view number = text.substr(0, text.find_first_not_of("0123456789+-.eE"));
    text.remove_prefix(number.size());
    const bool isHugeInteger = number.size() > mostDigits && number.find_first_of(".eE") == std::string::npos;
    return isHugeInteger || !parseNumber(number) ? "null" : std::string(number);
}

} // namespace

std::string mendedJson(std::string_view bytes) {
    constexpr int deepest = 32;
    const std::string whole = repairUtf8(bytes);
    std::string_view text = whole;
    if (text.starts_with(byteOrderMark))
        text.remove_prefix(byteOrderMark.size());
    std::string mended;
    for (int depth = 0; !text.empty();) {
        const char first = text.front();
        std::string token(1, first);
        if (first == '"')
            token = takeString(text);
        else if (isDigit(first) || first == '-')
            token = takeNumber(text);
        else
            text.remove_prefix(1);
        if ((first == '[' || first == '{') && ++depth == deepest + 1)
            mended += "null";
        if (depth <= deepest)
            mended += token;
        if (first == ']' || first == '}')
            --depth;
    }
    return mended;
}

} // namespace stillgreen::hook
