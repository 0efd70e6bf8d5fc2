#include "app/service/configuration.h"

#include "app/workspace/handbooks.h"
#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/secrets.h"
#include "snapshots/documents/yaml.h"

#include <algorithm>
#include <sys/stat.h>

namespace stillgreen::service {
namespace {

Retention readRetention(const json::Value& value) {
    const auto span = [](const json::Value& each) -> std::optional<Duration> {
        if (each.is(json::Kind::String) && each.string() == "forever")
            return std::nullopt;
        const Duration duration = each.duration();
        if (duration <= Duration::zero())
            each.refuse("a retention of nothing would keep no history", "Give one such as 90d, or forever.");
        return duration;
    };
    if (!value.is(json::Kind::Object))
        return {span(value), span(value)};
    value.allowKeys({"history", "audit"});
    const auto history = value.has("history") ? span(value.at("history")) : std::nullopt;
    return {history, value.has("audit") ? span(value.at("audit")) : history};
}

void stampSecretFiles(const json::Value& value, std::map<std::string, std::string>& files) {
    if (!value.is(json::Kind::Object))
        return;
    value.forEachMember([&](std::string_view key, const json::Value& member) {
        if (key == "file" && member.is(json::Kind::String))
            files[member.string()] = stampOf(member.string());
        stampSecretFiles(member, files);
    });
}

Result<std::shared_ptr<const Configuration>> configurationIn(const std::string& text,
                                                             Configuration::Part part) {
    auto configuration = std::make_shared<Configuration>();
    TRY(yaml::decodeFile(Configuration::path(), text, [&](const json::Value& root) {
        std::vector<std::string_view> keys(notify::Settings::keys.begin(), notify::Settings::keys.end());
        keys.insert(keys.end(), {"sources", "public", "handbooks", "hooks", "retention", "keys", "tokens"});
        root.allowKeys(keys);
        if (const auto rules = root.find("hooks"); rules && !rules->is(json::Kind::Null))
            configuration->hooks = rules->list(HookRule::read);
        if (part == Configuration::Part::Hooks)
            return;
        std::ignore = handbooksIn(root);
        if (const auto entries = root.find("sources"); entries && !entries->is(json::Kind::Null))
            entries->forEachMember([&](std::string_view name, const json::Value& entry) {
                configuration->sources.push_back(sources::Source::read(std::string(name), entry));
            });
        if (part == Configuration::Part::Sources)
            return;
        stampSecretFiles(root, configuration->secretFiles);
        configuration->notifications = notify::Settings::read(root);
        configuration->access = LimitedAccess::read(root);
        configuration->retention = root.maybe("retention", readRetention).value_or(Retention());
        if (const auto shown = root.find("public")) {
            shown->allowKeys({"tags"});
            configuration->publicTags = shown->at("tags").list(&json::Value::string);
        }
    }));
    return configuration;
}

/// `census` gives how many entries of that sort a configuration has, and whether one has the name.
Result<std::string>
textWith(const std::string& sort, Configuration::Part part, const std::string& name, const Json& entry,
         const std::function<std::pair<std::size_t, bool>(const Configuration&)>& census) {
    const std::string path = Configuration::path();
    const auto [known, isTaken] = census(*TRY(Configuration::load(part)));
    if (isTaken)
        return fail({ProblemCode::DuplicateId,
                     "there is a " + sort + ' ' + inQuotes(name) + " already",
                     {.file = path},
                     "Give another with --name."});
    const std::string text =
        yaml::withMember(stampOf(path).empty() ? "" : TRY(readBytes(path)), sort + 's', name, entry);
    if (const auto read = configurationIn(text, part); !read || census(**read).first != known + 1)
        return fail({ProblemCode::Syntax,
                     "this file is laid out in a way that cannot be added to",
                     {.file = path},
                     "Add this under " + sort + "s by hand: " + json::compact({{name, entry}})});
    return text;
}

/// A channel's address or topic is often all that is needed to post to it.
bool spellsOutSecret(const Json& entry) {
    for (const auto& [key, value] : entry.items())
        if (value.is_string() && (isCredential(key) || isOneOf(key, "url topic")))
            return true;
    return false;
}

} // namespace

std::string Configuration::path() {
    return configurationFile();
}

Result<std::shared_ptr<const Configuration>> Configuration::load(Part part) {
    return configurationIn(stampOf(path()).empty() ? "" : TRY(readInput(path())).text, part);
}

Result<std::string> Configuration::textWithSource(const std::string& name, const Json& entry) {
    return textWith("source", Part::Sources, name, entry, [&](const Configuration& read) {
        return std::pair(read.sources.size(),
                         std::ranges::count(read.sources, name, &sources::Source::name) > 0);
    });
}

Result<std::string> Configuration::textWithChannel(const std::string& name, const Json& entry) {
    return textWith("channel", Part::All, name, entry, [&](const Configuration& read) {
        return std::pair(read.notifications.channels.size(), read.notifications.channel(name) != nullptr);
    });
}

Result<void> Configuration::write(std::string_view text, const Json& added) {
    if (!makePrivateFolder(configurationFolder()))
        return fail(systemProblem("create", configurationFolder()));
    const bool isNew = stampOf(path()).empty();
    if (!isNew && spellsOutSecret(added) && ::chmod(path().c_str(), S_IRUSR | S_IWUSR) != 0)
        return fail(systemProblem("protect", path()));
    return replaceFile(path(), text, isNew ? Readers::OwnerOnly : Readers::Everyone);
}

} // namespace stillgreen::service
