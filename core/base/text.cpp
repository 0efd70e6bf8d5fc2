#include "core/base/text.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

namespace stillgreen {
namespace {

constexpr std::string_view whiteSpace = " \t\n\r\f\v";

} // namespace

std::size_t editDistance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    std::vector<std::size_t> above = row;
    std::vector<std::size_t> twoAbove = row;
    for (std::size_t line = 1; line <= from.size(); ++line) {
        twoAbove.swap(above);
        above.swap(row);
        row[0] = line;
        for (std::size_t column = 1; column <= to.size(); ++column) {
            const std::size_t replaced = above[column - 1] + (from[line - 1] == to[column - 1] ? 0 : 1);
            row[column] = std::min({replaced, above[column] + 1, row[column - 1] + 1});
            if (line > 1 && column > 1 && from[line - 1] == to[column - 2] &&
                from[line - 2] == to[column - 1])
                row[column] = std::min(row[column], twoAbove[column - 2] + 1);
        }
    }
    return row.back();
}

std::size_t typosTolerated(std::size_t length) {
    return std::min(std::max<std::size_t>(2, length / 3), length / 2);
}

std::string_view trimmed(std::string_view text) {
    const std::size_t first = text.find_first_not_of(whiteSpace);
    if (first == std::string_view::npos)
        return {};
    return text.substr(first, text.find_last_not_of(whiteSpace) - first + 1);
}

std::string asciiLower(std::string_view text) {
    std::string lower(text);
    for (char& character : lower)
        if (character >= 'A' && character <= 'Z')
            character = static_cast<char>(character - 'A' + 'a');
    return lower;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
    std::vector<std::string_view> parts;
    for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + separator.size());
    }
    parts.push_back(text);
    return parts;
}

std::vector<std::string_view> words(std::string_view text) {
    std::vector<std::string_view> found;
    for (text = trimmed(text); !text.empty(); text = trimmed(text.substr(found.back().size())))
        found.push_back(text.substr(0, text.find_first_of(whiteSpace)));
    return found;
}

std::optional<std::int64_t> parseInteger(std::string_view text) {
    std::int64_t number = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    if (error != std::errc{} || stop != end)
        return std::nullopt;
    return number;
}

bool isAbsoluteUrl(std::string_view text) {
    const std::string_view scheme = text.substr(0, text.find(':'));
    const auto allowed = [](char each) {
        return isAsciiLetter(each) || isDigit(each) || each == '+' || each == '-' || each == '.';
    };
    if (scheme.empty() || scheme.size() == text.size())
        return false;
    const std::string_view rest = text.substr(scheme.size() + 1);
    return isAsciiLetter(scheme.front()) && std::ranges::all_of(scheme, allowed) && !rest.empty() &&
           rest != "//";
}

std::string percentEncoded(std::string_view text) {
    std::string encoded;
    for (const char byte : text) {
        if (isAsciiLetter(byte) || isDigit(byte) ||
            std::string_view("-._:@/").find(byte) != std::string_view::npos)
            encoded += byte;
        else
            encoded += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
    return encoded;
}

std::string shortened(std::string_view text, std::size_t bytes) {
    if (text.size() <= bytes)
        return std::string(text);
    while (bytes > 0 && isContinuation(text[bytes]))
        --bytes;
    return std::string(text.substr(0, bytes)) + "…";
}

std::string inQuotes(std::string_view text) {
    return '"' + shortened(text, 120) + '"';
}

std::string shellWord(std::string_view text) {
    const auto isPlain = [](char each) {
        return isAsciiLetter(each) || isDigit(each) ||
               std::string_view("-_./:@+=,").find(each) != std::string_view::npos;
    };
    if (!text.empty() && std::ranges::all_of(text, isPlain))
        return std::string(text);
    std::string word = "'";
    for (const char each : text)
        word += each == '\'' ? std::string_view(R"('\'')") : std::string_view(&each, 1);
    return word + "'";
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(std::span<const std::string> items, std::string_view conjunction, std::size_t most) {
    if (items.empty())
        return {};
    if (items.size() == 1)
        return items.front();
    const std::size_t leading = std::min(items.size() - 1, most);
    std::string text = items.front();
    for (const std::string& item : items.subspan(1, leading - 1))
        text += ", " + item;
    const std::size_t rest = items.size() - leading;
    return fmt::format("{} {} {}", text, conjunction,
                       rest == 1 ? items.back() : fmt::format("{} more", rest));
}

std::string didYouMean(std::string_view typed, std::span<const std::string_view> candidates,
                       std::string_view otherwise) {
    constexpr std::size_t longestCompared = 64;
    const std::string wanted = asciiLower(typed.substr(0, longestCompared));
    std::size_t best = typosTolerated(wanted.size()) + 1;
    std::string help(otherwise);
    std::array<std::uint8_t, 256> isTyped{};
    for (const unsigned char byte : wanted) {
        isTyped[byte] = 1;
        if (byte >= 'a' && byte <= 'z')
            isTyped[byte - 'a' + 'A'] = 1;
    }
    for (const std::string_view candidate : candidates) {
        const std::string_view compared = candidate.substr(0, longestCompared);
        // Only a byte that both words have can be kept without an edit, which rules out most candidates
        // quickly.
        std::size_t shared = 0;
        for (const unsigned char byte : compared)
            shared += isTyped[byte];
        if (std::max(wanted.size(), compared.size()) - std::min(wanted.size(), shared) >= best)
            continue;
        const std::size_t distance = editDistance(wanted, asciiLower(compared));
        if (distance < best) {
            best = distance;
            help = fmt::format("Did you mean {}?", inQuotes(candidate));
        }
    }
    return help;
}

bool isOneOf(std::string_view word, std::string_view list) {
    if (word.empty() || word.find_first_of(whiteSpace) != std::string_view::npos)
        return false;
    const auto isEdge = [&](std::size_t at) {
        return at >= list.size() || contains(whiteSpace, list.substr(at, 1));
    };
    for (std::size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1))
        if ((at == 0 || isEdge(at - 1)) && isEdge(at + word.size()))
            return true;
    return false;
}

std::optional<double> parseNumber(std::string_view text) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || !std::isfinite(number))
        return std::nullopt;
    return number;
}

Result<std::size_t> positionAmong(std::span<const std::string_view> choices, std::string_view typed) {
    const auto found = std::ranges::find(choices, typed);
    if (found == choices.end())
        return fail(ProblemCode::Schema,
                    fmt::format("expected one of {}, found {}", fmt::join(choices, ", "), inQuotes(typed)),
                    didYouMean(typed, choices, "Use one of those values."));
    return found - choices.begin();
}

} // namespace stillgreen
