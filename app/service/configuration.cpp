#include "app/service/configuration.h"

#include "core/base/files.h"
#include "core/base/secrets.h"
#include "snapshots/documents/yaml.h"

namespace stillgreen::service {

std::string Configuration::path() {
    return configurationFolder() + "/config.yaml";
}

Result<std::shared_ptr<const Configuration>> Configuration::load() {
    auto configuration = std::make_shared<Configuration>();
    if (stampOf(path()).empty())
        return configuration;
    const Input file = TRY(readInput(path()));
    TRY(yaml::decodeFile(file.name, file.text, [&](const json::Value& root) {
        std::vector<std::string_view> keys(notify::Settings::keys.begin(), notify::Settings::keys.end());
        keys.emplace_back("public");
        root.allowKeys(keys);
        configuration->notifications = notify::Settings::read(root);
        if (const auto shown = root.find("public")) {
            shown->allowKeys({"tags"});
            configuration->publicTags = shown->at("tags").list(&json::Value::string);
        }
    }));
    return configuration;
}

} // namespace stillgreen::service
