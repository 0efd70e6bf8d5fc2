#include "app/config/new_entry.h"

#include "app/config/config_entry.h"
#include "app/config/config_file.h"
#include "core/base/folders.h"
#include "core/base/limits.h"
#include "core/base/redaction.h"
#include "core/base/text.h"
#include "snapshots/documents/yaml.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <sys/stat.h>

namespace stillgreen {
namespace {

/// Whether the entry holds a literal secret. A URL or a topic counts, since it is often all that is needed to
/// post to a channel.
bool spellsOutSecret(const Json& entry) {
    for (const auto& [key, value] : entry.items())
        if (value.is_string() && (isCredential(key) || isOneOf(key, "url topic")))
            return true;
    return false;
}

Result<Json> entriesIn(const std::string& text, const std::string& section) {
    Json entries = Json::object();
    TRY(decodeConfiguration(text, [&](const json::Value& root) {
        entries = Json::parse(root.maybe(section, &json::Value::json).value_or("{}"));
    }));
    return entries;
}

} // namespace

Result<Json> entryFrom(const std::string& kind, std::span<const std::string> settings, bool areVisible) {
    Json entry{{"kind", kind}};
    for (const std::string& setting : settings) {
        const std::size_t equals = setting.find('=');
        if (equals == std::string::npos)
            return fail(ProblemCode::Usage, "expected KEY=VALUE, found " + inQuotes(redacted(setting)),
                        "Write it like repo=acme/shop token.env=GITHUB_TOKEN");
        const std::vector<std::string_view> keys = split(std::string_view(setting).substr(0, equals), ".");
        const std::string value = setting.substr(equals + 1);
        if (areVisible && isCredential(keys.back()) && !value.starts_with('{'))
            return fail(ProblemCode::Usage, "a secret on a command line can be read by other users",
                        fmt::format("Give {0}.env=NAME or {0}.file=PATH.", keys.back()));
        Json* place = &entry;
        for (const std::string_view key : keys) {
            if (!place->is_object())
                *place = Json::object();
            place = &(*place)[std::string(key)];
        }
        const auto parse = [&] {
            return yaml::parse(value, yaml::Scalars::Text, limits::yamlBytes).front().value;
        };
        *place = value;
        if (value.starts_with('[') || value.starts_with('{'))
            *place = TRY(catching(parse));
    }
    return entry;
}

Result<std::string> configurationWith(const std::string& sort, const std::string& name, const Json& entry) {
    const std::string path = configurationFile();
    const std::string section = sort + 's';
    const Json before = TRY(entriesIn(TRY(configurationText()), section));
    if (before.contains(name))
        return fail({ProblemCode::DuplicateId,
                     "there is a " + sort + ' ' + inQuotes(name) + " already",
                     {.file = path},
                     "Give another with --name."});
    const std::string text =
        yaml::withMember(stampOf(path).empty() ? "" : TRY(readBytes(path)), section, name, entry);
    Json after = entriesIn(text, section).value_or(Json::object());
    const bool wasAdded = after.is_object() && after.erase(name) == 1;
    if (!wasAdded || after != before)
        return fail({ProblemCode::Syntax,
                     "this file is laid out in a way that cannot be added to",
                     {.file = path},
                     "Add this under " + section + " by hand: " + json::compact({{name, entry}})});
    return text;
}

Result<void> writeConfiguration(std::string_view text, const Json& added) {
    if (!makePrivateFolder(configurationFolder()))
        return fail(systemProblem("create", configurationFolder()));
    const std::string path = configurationFile();
    const bool isNew = stampOf(path).empty();
    if (!isNew && spellsOutSecret(added) && ::chmod(path.c_str(), S_IRUSR | S_IWUSR) != 0)
        return fail(systemProblem("protect", path));
    return replaceFile(path, text, isNew ? Readers::OwnerOnly : Readers::Everyone);
}

} // namespace stillgreen
