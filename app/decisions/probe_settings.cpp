#include "app/decisions/probe_settings.h"

#include "app/config/config_entry.h"
#include "app/config/config_file.h"
#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/limits.h"
#include "core/net/url.h"
#include "snapshots/documents/yaml.h"

#include <algorithm>

namespace stillgreen {
namespace {

using probes::ProbeSettings;

/// Decodes each member of `object[key]` with `decode`. Empty if that key is absent or null.
template <class Decode>
auto membersAt(const json::Value& object, std::string_view key, Decode decode) {
    std::map<std::string, std::invoke_result_t<Decode, const json::Value&>> members;
    if (const auto holder = object.find(key); holder && !holder->is(json::Kind::Null))
        holder->forEachMember([&](std::string_view name, const json::Value& value) {
            members.emplace(name, std::invoke(decode, value));
        });
    return members;
}

/// A check may run in any folder, so a relative path is refused.
std::string readAbsolutePath(const json::Value& value) {
    const std::string path = withHome(value.string());
    if (!path.starts_with('/'))
        value.refuse("expected a path that begins with / or ~/");
    return realPath(path);
}

std::string readOrigin(std::string_view text, const json::Value& place) {
    std::string origin = http::originOf(std::string(text));
    if (origin.empty())
        place.refuse("expected an origin, such as https://api.example.com");
    return origin;
}

/// Checks the shape of a secret now, and reads its variable or file when the result is called.
ProbeSettings::Secret deferSecret(const json::Value& value) {
    if (value.is(json::Kind::String))
        return [text = value.string()] { return text; };
    if (value.has("env") == value.has("file"))
        value.refuse("expected text, {env: NAME} or {file: PATH}");
    value.allowKeys({"env", "file"});
    if (value.has("file"))
        readAbsolutePath(value.at("file"));
    return [reference = value.json(), path = value.path()] {
        json::Document document;
        orRefuse(document.parsePart(reference));
        Result<std::string> secret = catching([&] { return readSecret(document.root()); });
        if (!secret)
            secret.error().where = {.file = configurationFile(), .path = path};
        return orRefuse(std::move(secret));
    };
}

ProbeSettings::Database readDatabase(const json::Value& value) {
    if (value.is(json::Kind::String) || value.has("env") || value.has("file"))
        return {deferSecret(value)};
    value.allowKeys({"connection", "queries"});
    return {deferSecret(value.at("connection")), membersAt(value, "queries", &json::Value::string)};
}

ProbeSettings::Call readNamedCall(const json::Value& value) {
    value.allowKeys({"resource", "tool", "arguments"});
    if (value.has("resource") == value.has("tool"))
        value.refuse("a call has either a resource or a tool");
    return {std::string(value.textAt("resource")), std::string(value.textAt("tool")),
            value.maybe("arguments", &json::Value::json).value_or("")};
}

ProbeSettings::Server readServer(const json::Value& value) {
    value.allowKeys({"command", "args", "env", "cwd", "calls"});
    std::vector<std::string> command = readTexts(value.at("command"));
    if (command.empty())
        value.at("command").refuse("expected a program and its arguments, found an empty list");
    if (const auto arguments = value.find("args"))
        std::ranges::move(arguments->list(&json::Value::string), std::back_inserter(command));
    return {std::move(command), membersAt(value, "env", deferSecret),
            value.maybe("cwd", readAbsolutePath).value_or(homeFolder()),
            membersAt(value, "calls", readNamedCall)};
}

void readHttp(const json::Value& value, ProbeSettings& settings) {
    value.allowKeys({"origins", "urls"});
    settings.urls = membersAt(value, "urls", deferSecret);
    if (const auto origins = value.find("origins"))
        origins->forEachMember([&](std::string_view name, const json::Value& entry) {
            entry.allowKeys({"headers", "caFile"});
            ProbeSettings::Origin& origin = settings.origins[readOrigin(name, entry)];
            origin.authorities = entry.maybe("caFile", readAbsolutePath).value_or("");
            origin.headers.merge(membersAt(entry, "headers", deferSecret));
        });
}

ProbeSettings readProbes(const json::Value& section) {
    section.allowKeys({"postgres", "mcp", "http", "callers"});
    ProbeSettings settings{membersAt(section, "postgres", readDatabase),
                           membersAt(section, "mcp", readServer)};
    if (const auto web = section.find("http"))
        readHttp(*web, settings);
    if (const auto callers = section.find("callers")) {
        callers->allowKeys({"roots", "origins"});
        if (const auto roots = callers->find("roots"))
            settings.callerRoots = roots->list(readAbsolutePath);
        if (const auto origins = callers->find("origins"))
            settings.callerOrigins =
                origins->list([](const json::Value& each) { return readOrigin(each.text(), each); });
    }
    return settings;
}

ProbeSettings probeSettingsIn(const json::Value& root) {
    auto settings = catching([&] { return root.maybe("probes", readProbes).value_or(ProbeSettings()); });
    if (!settings) {
        std::string& message = settings.error().message;
        message = message.substr(0, message.find(", found"));
    }
    return orRefuse(std::move(settings));
}

/// Every scalar of config.yaml is read as text, but a tool tells 7 from "7". This reads the calls' arguments
/// again from the file's `text`, with their types.
void restoreArgumentTypes(ProbeSettings& settings, const std::string& text) {
    std::vector<yaml::Document> documents;
    for (auto& [serverName, server] : settings.servers)
        for (auto& [callName, call] : server.calls) {
            if (call.arguments.empty())
                continue;
            if (documents.empty())
                documents = yaml::parse(text, yaml::Scalars::AsInJson, limits::expandedYamlBytes);
            const auto place =
                Json::json_pointer("/probes/mcp") / serverName / "calls" / callName / "arguments";
            for (const yaml::Document& document : documents)
                if (document.value.is_object())
                    call.arguments = json::compact(document.value.at(place));
        }
}

} // namespace

void validateProbeSettings(const json::Value& root) {
    probeSettingsIn(root);
}

ProbeSettings loadProbeSettings() {
    const std::string text = orRefuse(configurationText());
    ProbeSettings settings;
    Result<void> decoded =
        decodeConfiguration(text, [&](const json::Value& root) { settings = probeSettingsIn(root); });
    if (!decoded && decoded.error().code == ProblemCode::Syntax)
        decoded.error().message = "this is not valid YAML";
    orRefuse(std::move(decoded));
    restoreArgumentTypes(settings, text);
    return settings;
}

} // namespace stillgreen
