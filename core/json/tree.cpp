#include "core/json/tree.h"

#include <nlohmann/json.hpp>

namespace stillgreen::json {
namespace {

std::string significantDigitsOf(std::string_view number) {
    std::string digits(number.substr(0, number.find_first_of("eE")));
    std::erase_if(digits, [](char each) { return each < '0' || each > '9'; });
    digits.erase(digits.find_last_not_of('0') + 1);
    return digits.erase(0, digits.find_first_not_of('0'));
}

} // namespace

std::string canonical(const Value& value) {
    return nlohmann::json::parse(value.json()).dump();
}

std::string canonical(const Json& value) {
    return nlohmann::json::parse(compact(value)).dump();
}

std::optional<std::string> canonicalAt(std::string_view text, std::string_view pointer) {
    try {
        return nlohmann::json::parse(withLongNumbersQuoted(text))
            .at(nlohmann::json::json_pointer(std::string(pointer)))
            .dump();
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

bool isPointer(const std::string& text) {
    try {
        return !nlohmann::json::json_pointer(text).empty();
    } catch (const nlohmann::json::exception&) {
        return false;
    }
}

std::string withLongNumbersQuoted(std::string_view text) {
    constexpr std::size_t alwaysExact = 15;
    std::string exact;
    while (!text.empty()) {
        std::size_t length = 1;
        if (text.front() == '"') {
            while (length < text.size() && text[length] != '"')
                length += text[length] == '\\' ? 2 : 1;
            ++length;
        } else if (text.front() == '-' || (text.front() >= '0' && text.front() <= '9')) {
            length = text.find_first_not_of("0123456789+-.eE");
        }
        const std::string_view token = text.substr(0, length);
        const bool isRounded = token.size() > alwaysExact && token.front() != '"' &&
                               significantDigitsOf(token) !=
                                   significantDigitsOf(nlohmann::json::parse(token, nullptr, false).dump());
        exact.append(isRounded ? "\"" : "").append(token).append(isRounded ? "\"" : "");
        text.remove_prefix(token.size());
    }
    return exact;
}

} // namespace stillgreen::json
