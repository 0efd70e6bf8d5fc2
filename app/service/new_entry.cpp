#include "app/service/new_entry.h"

#include "app/config/config_entry.h"
#include "core/base/limits.h"
#include "core/base/redaction.h"
#include "core/base/text.h"
#include "snapshots/documents/yaml.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen::service {

Result<Json> entryFrom(const Call& call) {
    Json entry{{"kind", call.text("KIND")}};
    for (const std::string& setting : call.list("KEY=VALUE")) {
        const std::size_t equals = setting.find('=');
        if (equals == std::string::npos)
            return fail(ProblemCode::Usage, "expected KEY=VALUE, found " + inQuotes(redacted(setting)),
                        "Write it like repo=acme/shop token.env=GITHUB_TOKEN");
        const std::vector<std::string_view> keys = split(std::string_view(setting).substr(0, equals), ".");
        const std::string value = setting.substr(equals + 1);
        if (call.hasVisibleArguments() && isCredential(keys.back()) && !value.starts_with('{'))
            return fail(ProblemCode::Usage, "a secret on a command line can be read by other users",
                        fmt::format("Give {0}.env=NAME or {0}.file=PATH.", keys.back()));
        Json* place = &entry;
        for (const std::string_view key : keys) {
            if (!place->is_object())
                *place = Json::object();
            place = &(*place)[std::string(key)];
        }
        *place = value.starts_with('[') || value.starts_with('{') ? TRY(catching([&] {
            return yaml::parse(value, yaml::Scalars::Text, limits::yamlBytes).front().value;
        }))
                                                                  : Json(value);
    }
    return entry;
}

std::string entryNameFrom(const Call& call) {
    return call.text(call.has("--name") ? "--name" : "KIND");
}

} // namespace stillgreen::service
