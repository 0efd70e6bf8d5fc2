#include "app/config/config_file.h"

#include "core/base/files.h"
#include "core/base/folders.h"
#include "snapshots/documents/yaml.h"

namespace stillgreen {

Result<std::string> configurationText() {
    if (stampOf(configurationFile()).empty())
        return "";
    return TRY(readInput(configurationFile())).text;
}

Result<void> decodeConfiguration(const std::string& text,
                                 const std::function<void(const json::Value&)>& decode) {
    return yaml::decodeFile(configurationFile(), text, decode);
}

void refuseUnknownSections(const json::Value& root) {
    root.allowKeys({"channels", "routes", "reports", "heartbeat", "link", "linkKey", "tz", "sources",
                    "public", "handbooks", "hooks", "probes", "retention", "keys", "tokens", "proxy"});
}

std::string withHome(const std::string& path) {
    return path == "~" || path.starts_with("~/") ? homeFolder() + path.substr(1) : path;
}

} // namespace stillgreen
