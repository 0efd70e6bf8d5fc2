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

/// Whether `token` is a number as JSON writes one, of any size.
bool isNumber(std::string_view token) {
    const auto skip = [&](std::string_view any) {
        const bool found = !token.empty() && any.find(token.front()) != std::string_view::npos;
        token.remove_prefix(found ? 1 : 0);
        return found;
    };
    const auto skipDigits = [&] {
        const std::size_t count = std::min(token.find_first_not_of("0123456789"), token.size());
        token.remove_prefix(count);
        return count > 0;
    };
    skip("-");
    if ((!skip("0") && !skipDigits()) || (skip(".") && !skipDigits()))
        return false;
    if (skip("eE")) {
        skip("+-");
        return skipDigits() && token.empty();
    }
    return token.empty();
}

/// Whether `token` is a number that a parser would round, or refuse for its size.
bool isLongNumber(std::string_view token) {
    constexpr std::size_t alwaysExact = 15;
    const bool isShort = token.size() <= alwaysExact;
    if ((isShort && token.find_first_of("eE") == std::string_view::npos) || !isNumber(token))
        return false;
    const nlohmann::json parsed = nlohmann::json::parse(token, nullptr, false);
    if (token.find_first_of(".eE") == std::string_view::npos)
        return !parsed.is_number_integer();
    return parsed.is_discarded() ||
           (!isShort && significantDigitsOf(token) != significantDigitsOf(parsed.dump()));
}

/// Parses JSON with its long numbers quoted. The result is discarded if `text` is not JSON.
nlohmann::json exactTreeOf(std::string_view text) {
    const std::string exact = withLongNumbersQuoted(text);
    // The reader bounds the nesting, which nlohmann's tree does not.
    if (!Document().parse(exact))
        return nlohmann::json::value_t::discarded;
    return nlohmann::json::parse(exact, nullptr, false);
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
        nlohmann::json value = exactTreeOf(text);
        while (!pointer.empty()) {
            const std::string_view step = pointer.substr(0, pointer.find('/', 1));
            pointer.remove_prefix(step.size());
            if (value.is_string())
                value = exactTreeOf(value.get_ref<const std::string&>());
            nlohmann::json part = std::move(value.at(nlohmann::json::json_pointer(std::string(step))));
            value = std::move(part);
        }
        return value.is_discarded() ? std::nullopt : std::optional(value.dump());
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
        const char* quote = isLongNumber(token) ? "\"" : "";
        exact.append(quote).append(token).append(quote);
        text.remove_prefix(token.size());
    }
    return exact;
}

} // namespace stillgreen::json
