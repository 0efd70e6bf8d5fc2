#include "app/config/token_entries.h"

#include "app/config/config_file.h"
#include "app/config/new_entry.h"
#include "core/base/descriptor.h"
#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/secrets.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include <fcntl.h>
#include <sys/file.h>

namespace stillgreen {
namespace {

/// Makes changes of the tokens take turns, so that an addition cannot bring back a token that was just
/// revoked.
Result<Descriptor> lockConfigurationFolder() {
    const std::string folder = configurationFolder();
    if (!makePrivateFolder(folder))
        return fail(systemProblem("create", folder));
    Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!lock || ::flock(lock.number(), LOCK_EX) != 0)
        return fail(systemProblem("lock", folder));
    return lock;
}

Json jsonOfToken(const TokenEntry& entry, const std::string& token) {
    Json written{{"sha256", sha256(token)}, {"role", nameOf(entry.rights.role)}};
    if (!entry.rights.lanes.empty())
        written["lanes"] = entry.rights.lanes;
    if (!entry.rights.tags.empty())
        written["tags"] = entry.rights.tags;
    if (entry.until < never)
        written["until"] = formatInstant(entry.until);
    return written;
}

/// All that the text of a config.yaml says. An empty `tokens` is given as an object.
Result<Json> contentOfConfiguration(const std::string& text) {
    Json content;
    TRY(decodeConfiguration(text, [&](const json::Value& root) { content = Json::parse(root.json()); }));
    if (content.is_object() && content["tokens"].is_null())
        content["tokens"] = Json::object();
    return content;
}

/// Where the text of the YAML member whose value begins at `from` might end: after any
/// closing brace and its comma, or at the end of any line. The nearest come first.
std::vector<std::size_t> possibleEndsOfMember(std::string_view text, std::size_t from) {
    constexpr std::size_t mostEnds = 200;
    std::vector<std::size_t> ends;
    for (std::size_t at = from; at < text.size() && ends.size() < mostEnds; ++at) {
        if (text[at] == '}') {
            const std::size_t next = text.find_first_not_of(" \r\n", at + 1);
            const bool hasComma = next != std::string_view::npos && text[next] == ',';
            ends.push_back(hasComma ? next + 1 : at + 1);
        } else if (text[at] == '\r' || text[at] == '\n') {
            ends.push_back(at);
        }
    }
    ends.push_back(text.size());
    return ends;
}

/// `text` without the bytes from `start` to `end`, and without their line if that leaves it blank.
std::string withoutSpan(std::string text, std::size_t start, std::size_t end) {
    text.erase(start, end - start);
    const std::size_t lineStart = text.substr(0, start).rfind('\n') + 1;
    const std::size_t lineEnd = std::min(text.find('\n', start), text.size());
    if (trimmed(std::string_view(text).substr(lineStart, lineEnd - lineStart)).empty())
        text.erase(lineStart, lineEnd + 1 - lineStart);
    return text;
}

/// The file's text without one token. YAML has too many layouts to find an entry by its look, so this tries
/// each cut that begins at the name, and takes the first that parses to `wanted`.
Result<std::string> configurationWithoutToken(const std::string& text, const std::string& name,
                                              const Json& wanted) {
    for (const std::string& key : {name + ':', json::compact(Json(name)) + ':', fmt::format("'{}':", name)}) {
        for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1))
            for (const std::size_t end : possibleEndsOfMember(text, at + key.size()))
                if (std::string cut = withoutSpan(text, at, end);
                    contentOfConfiguration(cut).value_or(Json()) == wanted)
                    return cut;
    }
    return fail({ProblemCode::Syntax,
                 "this file is laid out in a way that the token cannot be removed from",
                 {.file = configurationFile()},
                 fmt::format("The token still works. Remove {} from under tokens by hand.", inQuotes(name))});
}

Result<std::vector<TokenEntry>> tokenEntriesIn(const std::string& text) {
    std::vector<TokenEntry> tokens;
    TRY(decodeConfiguration(text, [&](const json::Value& root) {
        if (const auto entries = root.find("tokens"); entries && !entries->is(json::Kind::Null))
            entries->forEachMember([&](std::string_view name, const json::Value& entry) {
                validateTokenEntry(name, entry);
                tokens.push_back({std::string(name), Rights::read(entry),
                                  entry.maybe("until", &json::Value::instant).value_or(never)});
            });
    }));
    return tokens;
}

} // namespace

Result<std::string> addToken(const TokenEntry& entry) {
    const Descriptor lock = TRY(lockConfigurationFolder());
    std::string token = randomHex(24);
    const Json written = jsonOfToken(entry, token);
    json::Document document;
    TRY(document.parse(json::compact(written)));
    TRY(catching([&] { validateTokenEntry(entry.name, document.root()); }));
    if (std::ranges::count(TRY(listTokens()), entry.name, &TokenEntry::name) > 0)
        return fail({ProblemCode::DuplicateId,
                     fmt::format("there is a token {} already", inQuotes(entry.name)),
                     {.file = configurationFile()},
                     "Revoke it first, or choose another name."});
    TRY(writeConfiguration(TRY(configurationWith("token", entry.name, written)), written));
    return token;
}

Result<std::vector<TokenEntry>> listTokens() {
    return tokenEntriesIn(TRY(configurationText()));
}

Result<void> revokeToken(const std::string& name) {
    const Descriptor lock = TRY(lockConfigurationFolder());
    // The entries are not validated, so that a fault in one cannot prevent a revocation.
    Json content = TRY(contentOfConfiguration(TRY(configurationText())));
    std::vector<std::string_view> names;
    if (content["tokens"].is_object())
        for (const auto& entry : content["tokens"].items())
            names.emplace_back(entry.key());
    if (std::ranges::count(names, name) == 0)
        return fail(ProblemCode::NotFound, "there is no token " + inQuotes(name),
                    didYouMean(name, names, "`stillgreen token list` shows them."));
    content["tokens"].erase(name);
    const std::string text = TRY(readBytes(configurationFile()));
    return writeConfiguration(TRY(configurationWithoutToken(text, name, content)), Json::object());
}

} // namespace stillgreen
