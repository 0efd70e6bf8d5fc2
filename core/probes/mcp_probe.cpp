#include "core/base/text.h"
#include "core/json/tree.h"
#include "core/probes/settings.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen::probes {
namespace {

using json::Value;

void requireResult(const Value& answer) {
    if (const auto error = answer.find("error"))
        giveUp("the MCP server answered: " + shortened(error->textAt("message"), 200));
}

bool isMarkedReadOnly(mcp::Client& client, const std::string& name) {
    for (Json parameters = Json::object(); true;) {
        const Value answer = client.request("tools/list", parameters);
        requireResult(answer);
        const Value page = answer.at("result");
        std::optional<bool> marked;
        page.at("tools").forEachItem([&](const Value& tool) {
            if (tool.textAt("name") == name)
                marked =
                    tool.maybe("annotations", [](const Value& hints) { return hints.flagAt("readOnlyHint"); })
                        .value_or(false);
        });
        if (marked)
            return *marked;
        if (page.textAt("nextCursor").empty())
            giveUp("the MCP server has no tool " + inQuotes(name));
        parameters["cursor"] = page.textAt("nextCursor");
    }
}

bool saysNotFound(const Value& answer) {
    const auto code = answer.maybe(
        "error", [](const Value& error) { return static_cast<mcp::ErrorCode>(error.at("code").integer()); });
    return code == mcp::ErrorCode::InvalidParameters || code == mcp::ErrorCode::UnknownResource;
}

ProbeResult sightOf(const Value& answer) {
    requireResult(answer);
    const Value result = answer.at("result");
    if (result.flagAt("isError"))
        giveUp("the tool reported an error");
    if (const std::string_view type = result.textAt("resultType"); !type.empty() && type != "complete")
        giveUp("the MCP server wants more input before it answers");
    // Remove the protocol's own keys, so that they do not affect the fingerprint.
    nlohmann::json content = nlohmann::json::parse(result.json());
    for (const char* key : {"_meta", "resultType", "ttlMs", "cacheScope", "isError"})
        content.erase(key);
    const std::string bytes = content.dump() + '\n';
    return {.bytes = bytes, .summary = counted(bytes.size(), "byte")};
}

} // namespace

ProbeResult probeMcp(const Request& request) {
    const ProbeDefinition& definition = request.definition;
    if (definition.restricted && definition.named.empty())
        refuseCaller("a call of their own");
    const ProbeSettings settings = request.loadSettings();
    const ProbeSettings::Server& server = named("MCP server", definition.target, settings.servers);
    ProbeSettings::Call call{definition.resource, definition.tool, definition.arguments};
    if (!definition.named.empty())
        call = named("call", definition.named, server.calls);

    mcp::Launch launch{.command = server.command, .folder = server.folder};
    for (const auto& [variable, secret] : server.environment)
        launch.environment[variable] = secret();
    mcp::Client client(std::move(launch), request.deadline);
    if (call.tool.empty()) {
        const Value answer = client.request("resources/read", {{"uri", call.resource}});
        if (saysNotFound(answer))
            return {.summary = "not found", .gone = true};
        return sightOf(answer);
    }
    if (!isMarkedReadOnly(client, call.tool))
        giveUp(fmt::format("the tool {} is not marked read-only, so it is not called", inQuotes(call.tool)),
               "The server marks one with the annotation readOnlyHint.");
    return sightOf(client.request(
        "tools/call",
        {{"name", call.tool},
         {"arguments", call.arguments.empty() ? Json::object() : Json::parse(call.arguments)}}));
}

} // namespace stillgreen::probes
