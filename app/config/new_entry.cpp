#include "app/config/new_entry.h"

#include "app/config/config_entry.h"
#include "app/config/config_file.h"
#include "core/base/folders.h"
#include "core/base/limits.h"
#include "core/base/redaction.h"
#include "core/base/text.h"
#include "snapshots/documents/yaml.h"
#include "snapshots/documents/yaml_editing.h"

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

/// The whole of a configuration, in a form in which the order of keys makes no difference.
Result<nlohmann::json> contentOf(const std::string& text) {
    nlohmann::json content;
    TRY(decodeConfiguration(text,
                            [&](const json::Value& root) { content = nlohmann::json::parse(root.json()); }));
    return content;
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

Result<Json> configuredEntries(const std::string& sort) {
    return entriesIn(TRY(configurationText()), sort + 's');
}

Result<Json> configuredEntry(const std::string& sort, const std::string& name) {
    const Json entries = TRY(configuredEntries(sort));
    if (entries.contains(name))
        return entries[name];
    std::vector<std::string_view> names;
    for (const auto& each : entries.items())
        names.emplace_back(each.key());
    return fail({ProblemCode::NotFound,
                 "there is no " + sort + ' ' + inQuotes(name),
                 {.file = configurationFile()},
                 didYouMean(name, names)});
}

Result<std::string> configurationReplacing(const std::string& sort, const std::string& name,
                                           const Json& entry) {
    const std::string section = sort + 's';
    const Json old = TRY(configuredEntry(sort, name));
    std::string text = TRY(readBytes(configurationFile()));
    nlohmann::json wanted = TRY(contentOf(TRY(configurationText())));
    if (entry.is_null()) {
        text = yaml::withValueAt(std::move(text), std::array{section, name}, entry);
        wanted[section].erase(name);
    } else {
        Json keys = old;
        keys.update(entry);
        for (const auto& each : keys.items())
            if (const Json value = entry.value(each.key(), Json()); value != old.value(each.key(), Json()))
                text = yaml::withValueAt(std::move(text), std::array{section, name, each.key()}, value);
        wanted[section][name] = nlohmann::json::parse(entry.dump());
    }
    nlohmann::json found = contentOf(text).value_or(nlohmann::json::object());
    // A section that has lost its last entry may be left as a bare key.
    if (found[section].is_null())
        found[section] = nlohmann::json::object();
    if (found != wanted)
        return fail({ProblemCode::Syntax,
                     "this file is laid out in a way that cannot be changed safely",
                     {.file = configurationFile()},
                     fmt::format("Change the {} {} in an editor.", sort, inQuotes(name))});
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
