#include "app/service/configuration.h"

#include "app/decisions/probe_settings.h"
#include "app/hook/rules.h"
#include "app/workspace/handbooks.h"
#include "core/base/files.h"

namespace stillgreen::service {
namespace {

void stampSecretFiles(const json::Value& value, std::map<std::string, std::string>& files) {
    if (!value.is(json::Kind::Object))
        return;
    value.forEachMember([&](std::string_view key, const json::Value& member) {
        if (key == "file" && member.is(json::Kind::String)) {
            const std::string path = withHome(std::string(member.textOrEmpty()));
            files[path] = stampOf(path);
        }
        stampSecretFiles(member, files);
    });
}

std::shared_ptr<const Configuration> configurationIn(const json::Value& root) {
    auto configuration = std::make_shared<Configuration>();
    std::ignore = hookSettingsIn(root);
    std::ignore = handbooksIn(root);
    validateProbeSettings(root);
    stampSecretFiles(root, configuration->secretFiles);
    configuration->sources = sources::sourcesIn(root);
    configuration->notifications = notify::Settings::read(root);
    configuration->access = LimitedAccess::read(root);
    configuration->retention = retentionIn(root);
    if (const auto shown = root.find("public")) {
        shown->allowKeys({"tags"});
        configuration->publicTags = shown->at("tags").list(&json::Value::string);
    }
    return configuration;
}

} // namespace

Result<std::shared_ptr<const Configuration>> Configuration::load() {
    return readConfiguration(configurationIn);
}

} // namespace stillgreen::service
