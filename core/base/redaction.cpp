#include "core/base/redaction.h"

#include "core/base/names.h"
#include "core/base/text.h"
#include "core/base/utf8.h"

#include <algorithm>

namespace stillgreen {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// A secret's place, counted from the end of the word that announced it.
struct Secret {
    std::size_t begin = 0;
    std::size_t end = 0;
};

bool isNameCharacter(char character) {
    return isAsciiLetter(character) || isDigit(character) || character == '_' || character == '-';
}

bool isHeader(std::string_view lowerName) {
    return lowerName.ends_with("authorization") || lowerName.ends_with("cookie");
}

std::size_t skip(std::string_view text, std::size_t from, std::string_view characters) {
    return std::min(text.find_first_not_of(characters, from), text.size());
}

std::size_t stop(std::string_view text, std::size_t from, std::string_view characters) {
    return std::min(text.find_first_of(characters, from), text.size());
}

Secret valueAt(std::string_view rest, std::size_t begin, std::string_view enders) {
    if (begin >= rest.size() || (rest[begin] != '"' && rest[begin] != '\''))
        return {begin, stop(rest, begin, enders)};
    std::size_t end = begin + 1;
    while (end < rest.size() && rest[end] != rest[begin] && rest[end] != '\n')
        end += rest[end] == '\\' ? 2 : 1;
    return {begin + 1, std::min(end, rest.size())};
}

/// Whoever has the address of a ping or a webhook can call it, so all of its path is a secret.
bool isCapability(std::string_view url) {
    const std::string lower = asciiLower(url);
    return std::ranges::any_of(nameList("hc-ping.", "hchk.io", "/ping/", "//ping.", "hooks.", "/webhook",
                                        "/api/push/", "/heartbeat/", "//heartbeat.", "nosnch.in",
                                        "cronitor.link"),
                               [&](std::string_view shape) { return contains(lower, shape); });
}

/// `url` begins with `://`.
Secret secretInUrl(std::string_view url) {
    const std::size_t path = stop(url, 3, "/");
    const std::size_t at = url.substr(0, path).rfind('@');
    if (path + 1 < url.size() && isCapability(url))
        return {at != none ? 3 : path + 1, url.size()};
    return at != none ? Secret{3, at} : Secret{};
}

/// Whether what follows a name that holds `key` or the like is plainly no secret, and may be the very
/// thing that explains a failure.
bool isDiagnosis(std::string_view lowerName, std::string_view rest) {
    const auto endsWithOneOf = [&](const auto& endings) {
        return std::ranges::any_of(endings,
                                   [&](std::string_view ending) { return lowerName.ends_with(ending); });
    };
    // KeyError: 'x'
    if (rest.starts_with(": "))
        return endsWithOneOf(nameList("error", "exception", "warning"));
    // keycloak:8443, but not password:1234
    if (rest.starts_with(':')) {
        const std::size_t end = skip(rest, 1, "0123456789");
        return end > 2 && end <= 6 && (end == rest.size() || !isNameCharacter(rest[end])) &&
               !endsWithOneOf(nameList("token", "secret", "password", "passwd", "passphrase", "key"));
    }
    // TOKEN= LANG=C
    const std::size_t next = skip(rest, 1, " ");
    const std::size_t nextEnd = skip(rest, next, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    return rest.starts_with("= ") && nextEnd > next && rest.substr(nextEnd).starts_with('=');
}

Secret secretAfter(std::string_view word, std::string_view rest) {
    if (rest.starts_with("://"))
        return secretInUrl(rest.substr(0, stop(rest, 3, " \t\n\"'")));
    if (const std::size_t lineEnd = stop(rest, 0, "\n");
        word == "-----BEGIN" && rest.substr(0, lineEnd).find("PRIVATE KEY") != none)
        return {std::min(lineEnd + 1, rest.size()), std::min(rest.find("\n-----END", lineEnd), rest.size())};

    const std::string name = asciiLower(word);
    if (name == "bearer" && rest.starts_with(' '))
        return valueAt(rest, skip(rest, 0, " "), " \t\n\"'");
    if (!namesSecret(name) || isDiagnosis(name, rest))
        return {};
    const std::size_t separator = skip(rest, skip(rest, 0, "\"'\\"), " \t");
    if (separator < rest.size() && (rest[separator] == '=' || rest[separator] == ':')) {
        // After a colon, as in a header or YAML, the value may hold spaces.
        const bool toLineEnd = isHeader(name) || rest[separator] == ':';
        return valueAt(rest, skip(rest, separator + 1, "=> \t"), toLineEnd ? "\n" : " \t\n&");
    }
    return word.starts_with('-') && rest.starts_with(' ') ? valueAt(rest, skip(rest, 0, " "), " \t\n")
                                                          : Secret{};
}

} // namespace

bool namesSecret(std::string_view name) {
    const std::string lower = asciiLower(name);
    return isHeader(lower) ||
           std::ranges::any_of(nameList("token", "secret", "passw", "passphrase", "key"),
                               [&](std::string_view shape) { return lower.find(shape) != none; });
}

std::string redacted(std::string_view text) {
    std::string kept;
    while (!text.empty()) {
        const auto length =
            std::max<std::size_t>(1, std::ranges::find_if_not(text, isNameCharacter) - text.begin());
        const std::string_view word = text.substr(0, length);
        text.remove_prefix(length);
        kept += word;
        if (const Secret secret = isNameCharacter(word.front()) ? secretAfter(word, text) : Secret{};
            secret.begin < secret.end) {
            kept.append(text.substr(0, secret.begin)).append(redactedMark);
            text.remove_prefix(secret.end);
        }
    }
    return kept;
}

bool carriesSecret(std::string_view url) {
    const Secret inAddress = secretInUrl(url.substr(std::min(url.find("://"), url.size())));
    const auto parameters = split(url.substr(std::min(stop(url, 0, "?#") + 1, url.size())), "&");
    return inAddress.begin < inAddress.end || std::ranges::any_of(parameters, [](std::string_view parameter) {
               const std::string name = asciiLower(parameter.substr(0, parameter.find('=')));
               return namesSecret(name) || isOneOf(name, "sig auth") || contains(name, "signature");
           });
}

std::string redactedCommand(std::span<const std::string> arguments) {
    std::string line;
    std::string_view flag;
    for (const std::string& argument : arguments) {
        // In an argument of its own, a value runs to the end, spaces and all.
        const std::string_view name = std::string_view(argument).substr(0, argument.find('='));
        const bool isSecretName = namesSecret(name) && std::ranges::all_of(name, isNameCharacter);
        const bool isValue = namesSecret(flag) || (isOneOf(flag, "-u --user") && contains(argument, ":"));
        const std::string shown = isValue ? std::string(redactedMark)
                                  : isSecretName && name != argument
                                      ? std::string(name).append("=").append(redactedMark)
                                      : redacted(repairUtf8(argument));
        line += (line.empty() ? "" : " ") + shellWord(shown);
        flag = argument.starts_with('-') && std::ranges::all_of(argument, isNameCharacter)
                   ? std::string_view(argument)
                   : std::string_view();
    }
    return line;
}

} // namespace stillgreen
