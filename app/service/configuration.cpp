#include "app/service/configuration.h"

#include "app/workspace/handbooks.h"
#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/secrets.h"
#include "snapshots/documents/yaml.h"

#include <algorithm>

namespace stillgreen::service {
namespace {

Result<std::shared_ptr<const Configuration>> configurationIn(const std::string& text,
                                                             Configuration::Part part) {
    auto configuration = std::make_shared<Configuration>();
    TRY(yaml::decodeFile(Configuration::path(), text, [&](const json::Value& root) {
        std::vector<std::string_view> keys(notify::Settings::keys.begin(), notify::Settings::keys.end());
        keys.insert(keys.end(), {"sources", "public", "handbooks"});
        root.allowKeys(keys);
        std::ignore = handbooksIn(root);
        if (const auto entries = root.find("sources"); entries && !entries->is(json::Kind::Null))
            entries->forEachMember([&](std::string_view name, const json::Value& entry) {
                configuration->sources.push_back(sources::Source::read(std::string(name), entry));
            });
        if (part == Configuration::Part::Sources)
            return;
        configuration->notifications = notify::Settings::read(root);
        if (const auto shown = root.find("public")) {
            shown->allowKeys({"tags"});
            configuration->publicTags = shown->at("tags").list(&json::Value::string);
        }
    }));
    return configuration;
}

} // namespace

std::string Configuration::path() {
    return configurationFile();
}

Result<std::shared_ptr<const Configuration>> Configuration::load(Part part) {
    return configurationIn(stampOf(path()).empty() ? "" : TRY(readInput(path())).text, part);
}

Result<std::string> Configuration::textWithSource(const std::string& name, const Json& entry) {
    const std::vector<sources::Source> known = TRY(load(Part::Sources))->sources;
    if (std::ranges::count(known, name, &sources::Source::name) > 0)
        return fail({ProblemCode::DuplicateId,
                     "there is a source " + inQuotes(name) + " already",
                     {.file = path()},
                     "Give another with --name."});
    const std::string text =
        yaml::withMember(stampOf(path()).empty() ? "" : TRY(readBytes(path())), "sources", name, entry);
    if (const auto read = configurationIn(text, Part::Sources);
        !read || (*read)->sources.size() != known.size() + 1)
        return fail({ProblemCode::Syntax,
                     "this file is laid out in a way that cannot be added to",
                     {.file = path()},
                     "Add this under sources by hand: " + json::compact({{name, entry}})});
    return text;
}

Result<void> Configuration::write(std::string_view text) {
    if (!makePrivateFolder(configurationFolder()))
        return fail(systemProblem("create", configurationFolder()));
    return replaceFile(path(), text, stampOf(path()).empty() ? Readers::OwnerOnly : Readers::Everyone);
}

} // namespace stillgreen::service
