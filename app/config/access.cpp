#include "app/config/access.h"

#include "app/config/config_entry.h"
#include "app/config/config_file.h"
#include "core/base/files.h"
#include "core/base/secrets.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <set>

#include <fnmatch.h>

namespace stillgreen {
namespace {

/// Reads an entry's `key`, `token` or `secret`. A file that is gone or empty is no fault of the
/// configuration, since the other entries and the channels have to go on working.
void readSecretInto(LimitedSecret& entry, const json::Value& value) {
    if (value.is(json::Kind::Object) && value.has("file") && !value.has("env")) {
        value.allowKeys({"file"});
        const std::string path = withHome(value.at("file").string());
        std::error_code error;
        const std::filesystem::file_type type = std::filesystem::status(path, error).type();
        // A pipe can be read only once, so it is not followed.
        if (type == std::filesystem::file_type::not_found || type == std::filesystem::file_type::regular) {
            entry.file = path;
            const Result<Input> input = readInput(path);
            if (input ? trimmed(input->text).empty() : stampOf(path).empty())
                return;
        }
    }
    entry.secret = readSecret(value);
}

/// Reads `lanes` or `tags`. An empty list is refused, since ignoring it would grant every lane.
std::vector<std::string> readNarrowing(const json::Value& entry, std::string_view key) {
    if (!entry.has(key))
        return {};
    std::vector<std::string> items = entry.maybe(key, readTexts).value_or(std::vector<std::string>());
    if (items.empty())
        entry.at(key).refuse("this list is empty", "Name at least one, or leave the list out.");
    return items;
}

/// Reads the entries that have secrets, and refuses a secret that an earlier entry has.
class SecretEntries {
public:
    LimitedSecret key(std::string_view name, const json::Value& entry) {
        entry.allowKeys({"key", "lanes", "tags", "until"});
        const auto texts = [&](std::string_view list) {
            return entry.maybe(list, readTexts).value_or(std::vector<std::string>());
        };
        LimitedSecret read = named("key", name, entry);
        read.isKey = true;
        read.rights = {.lanes = texts("lanes"), .tags = texts("tags")};
        readUnique(read, entry, "key");
        if (read.rights.lanes.empty() && read.rights.tags.empty())
            entry.refuse("this key names no lanes and no tags", "Give `lanes`, which may be '*', or `tags`.");
        return read;
    }

    LimitedSecret token(std::string_view name, const json::Value& entry) {
        validateTokenEntry(name, entry);
        LimitedSecret read = named("token", name, entry);
        read.rights = Rights::read(entry);
        read.sha256 = asciiLower(entry.textAt("sha256"));
        if (read.sha256.empty())
            readUnique(read, entry, "token");
        else
            claim(read.sha256, entry);
        return read;
    }

    SignInProxy proxy(const json::Value& entry) {
        entry.allowKeys({"header", "secret", "roles"});
        SignInProxy read{asciiLower(entry.at("header").text()), {.title = "the proxy's secret"}};
        if (read.header.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos)
            entry.at("header").refuse("this is not a header's name", "Write it like X-Forwarded-Email.");
        readUnique(read.secret, entry, "secret");
        entry.at("roles").forEachMember([&](std::string_view pattern, const json::Value& value) {
            if (value.is(json::Kind::Object)) {
                value.allowKeys({"role", "lanes", "tags"});
                read.roles.emplace_back(asciiLower(pattern), Rights::read(value));
            } else {
                read.roles.emplace_back(asciiLower(pattern), Rights{value.choice<Role>()});
            }
        });
        return read;
    }

private:
    static LimitedSecret named(std::string_view sort, std::string_view name, const json::Value& entry) {
        return {.name = std::string(name),
                .title = fmt::format("the {} {}", sort, inQuotes(name)),
                .until = entry.maybe("until", &json::Value::instant).value_or(never)};
    }

    void readUnique(LimitedSecret& read, const json::Value& entry, std::string_view member) {
        readSecretInto(read, entry.at(member));
        if (read.secret.empty())
            return;
        if (const std::string_view fault = read.faultOf(read.secret); !fault.empty())
            entry.refuse(std::string(fault), "Make one with `openssl rand -hex 24`.");
        claim(sha256(read.secret), entry);
    }

    void claim(const std::string& hash, const json::Value& entry) {
        if (!hashes_.insert(hash).second)
            entry.refuse("another key or token has the same secret", "Give each its own.");
    }

    std::set<std::string> hashes_;
};

/// Ranks patterns: a name with no wildcard comes first, and then the pattern with the most other characters.
std::ptrdiff_t specificityOf(std::string_view pattern) {
    if (pattern.find_first_of("*?[") == std::string_view::npos)
        return std::numeric_limits<std::ptrdiff_t>::max();
    return std::ranges::count_if(pattern, [](char each) { return each != '*' && each != '?'; });
}

} // namespace

std::string_view LimitedSecret::faultOf(std::string_view text) const {
    constexpr std::size_t leastBytes = 16;
    if (text.size() < leastBytes)
        return "this secret has under 16 characters, and could be guessed";
    if (isKey && text.find_first_of("/?#% ") != std::string_view::npos)
        return "this key is part of a URL, so it cannot have a space or any of / ? # %";
    return {};
}

Rights Rights::read(const json::Value& entry) {
    return {entry.maybe("role", &json::Value::choice<Role>).value_or(Role::Viewer),
            readNarrowing(entry, "lanes"), readNarrowing(entry, "tags")};
}

const Rights* SignInProxy::rightsOf(std::string_view user) const {
    const std::string name = asciiLower(user);
    const Rights* best = nullptr;
    std::ptrdiff_t bestRank = -1;
    for (const auto& [pattern, rights] : roles)
        if (specificityOf(pattern) > bestRank &&
            ::fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE) == 0) {
            best = &rights;
            bestRank = specificityOf(pattern);
        }
    return best;
}

void validateTokenEntry(std::string_view name, const json::Value& entry) {
    constexpr std::size_t hashDigits = 64;
    entry.allowKeys({"token", "sha256", "role", "lanes", "tags", "until"});
    const bool hasControl = std::ranges::any_of(name, [](char each) { return isAscii(each) && each < ' '; });
    if (trimmed(name).empty() || hasControl)
        entry.refuse("a token's name has to be one line of text");
    if (name == ownTokenName)
        entry.refuse(fmt::format("the name {} stands for the server's own token", inQuotes(name)),
                     "Give this token another name.");
    if (entry.has("token") == entry.has("sha256"))
        entry.refuse("a token needs either `token` or `sha256`",
                     "`stillgreen token add` writes a valid entry.");
    const std::string hash = asciiLower(entry.textAt("sha256"));
    const bool isHash =
        hash.size() == hashDigits && hash.find_first_not_of("0123456789abcdef") == std::string::npos;
    if (entry.has("sha256") && !isHash)
        entry.at("sha256").refuse("expected the token's SHA-256, as 64 hex digits");
    std::ignore = Rights::read(entry);
}

LimitedAccess LimitedAccess::read(const json::Value& root) {
    SecretEntries secrets;
    LimitedAccess access;
    if (const auto entries = root.find("keys"); entries && !entries->is(json::Kind::Null))
        entries->forEachMember([&](std::string_view name, const json::Value& entry) {
            access.keys.push_back(secrets.key(name, entry));
        });
    if (const auto entries = root.find("tokens"); entries && !entries->is(json::Kind::Null))
        entries->forEachMember([&](std::string_view name, const json::Value& entry) {
            access.tokens.push_back(secrets.token(name, entry));
        });
    access.proxy = root.maybe("proxy", [&](const json::Value& entry) { return secrets.proxy(entry); });
    return access;
}

std::vector<std::string> LimitedAccess::revoked() const {
    std::vector<std::string> lines;
    const auto note = [&](const LimitedSecret& entry) {
        if (entry.secret.empty() && entry.sha256.empty())
            lines.push_back(fmt::format("{}, since {} is gone or empty", entry.title, entry.file));
    };
    std::ranges::for_each(keys, note);
    std::ranges::for_each(tokens, note);
    if (proxy)
        note(proxy->secret);
    return lines;
}

} // namespace stillgreen
