#include "app/workspace/handbooks.h"

#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/secrets.h"
#include "snapshots/documents/yaml.h"

#include <algorithm>
#include <filesystem>

namespace stillgreen {

std::vector<Handbook> handbooksIn(const json::Value& configuration) {
    std::vector<Handbook> handbooks;
    const auto add = [&](const json::Value& entry) {
        const bool hasKeys = entry.is(json::Kind::Object);
        if (hasKeys)
            entry.allowKeys({"path", "validFor"});
        const std::string path = withHome(hasKeys ? entry.at("path").string() : entry.string());
        Handbook handbook{realPath(std::filesystem::path(configurationFolder()) / path),
                          hasKeys ? entry.maybe("validFor", &json::Value::duration) : std::nullopt};
        if (std::ranges::count(handbooks, handbook.folder, &Handbook::folder) == 0)
            handbooks.push_back(std::move(handbook));
    };
    const auto entries = configuration.find("handbooks");
    if (entries && entries->is(json::Kind::String))
        add(*entries);
    else if (entries && !entries->is(json::Kind::Null))
        entries->forEachItem(add);
    return handbooks;
}

Result<std::vector<Handbook>> configuredHandbooks() {
    std::vector<Handbook> handbooks;
    if (const std::string file = configurationFile(); !stampOf(file).empty())
        TRY(yaml::decodeFile(file, TRY(readInput(file)).text,
                             [&](const json::Value& root) { handbooks = handbooksIn(root); }));
    return handbooks;
}

std::string withHome(const std::string& path) {
    return path == "~" || path.starts_with("~/") ? homeFolder() + path.substr(1) : path;
}

} // namespace stillgreen
