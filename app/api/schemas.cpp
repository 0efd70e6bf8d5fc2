#include "app/api/schemas.h"

#include "core/base/text.h"
#include "core/base/version.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

Json schemaOf(const Parameter& parameter) {
    constexpr auto types =
        nameList("string", "string", "string", "string", "integer", "number", "boolean", "object");
    const std::string_view type = types.at(static_cast<std::size_t>(parameter.argument.type));
    Json schema{
        {"type", parameter.repeats() ? "array" : type},
        {"description", parameter.json.description.empty() ? parameter.help : parameter.json.description}};
    if (parameter.repeats())
        schema["items"] = {{"type", type}};
    if (!parameter.choices().empty())
        schema["enum"] = parameter.choices();
    return schema;
}

Json jsonContent(Json schema) {
    return {{"application/json", {{"schema", std::move(schema)}}}};
}

Json routeJson(const Operation& operation) {
    Json route{{"operationId", operation.endpoint.name},
               {"description",
                fmt::format("{}{}", operation.endpoint.description,
                            operation.endpoint.writes() ? fmt::format(" Needs --allow {}, or --allow-write.",
                                                                      nameOf(operation.endpoint.grant))
                                                        : "")}};
    Operation inBody = operation;
    inBody.parameters.clear();
    for (const Parameter& parameter : operation.parameters) {
        const bool isInPath = contains(operation.endpoint.path(), fmt::format("{{{}}}", parameter.json.key));
        if (operation.endpoint.takesBody() && !isInPath)
            inBody.parameters.push_back(parameter);
        else
            route["parameters"].push_back({{"name", parameter.json.key},
                                           {"in", isInPath ? "path" : "query"},
                                           {"required", parameter.isRequiredInJson()},
                                           {"schema", schemaOf(parameter)}});
    }
    if (operation.endpoint.takesBody())
        route["requestBody"] = {{"required", true}, {"content", jsonContent(inputSchemaOf(inBody))}};
    route["responses"] = {
        {"200",
         {{"description", "The answer, whatever it says, as the command's --json gives it."},
          {"content", jsonContent({{"type", "object"}})}}},
        {"default", {{"$ref", "#/components/responses/problem"}}}};
    return route;
}

} // namespace

Json inputSchemaOf(const Operation& operation) {
    Json schema{{"type", "object"},
                {"properties", Json::object()},
                {"required", Json::array()},
                {"additionalProperties", false}};
    for (const Parameter& parameter : operation.parameters) {
        schema["properties"][std::string(parameter.json.key)] = schemaOf(parameter);
        if (parameter.isRequiredInJson())
            schema["required"].push_back(parameter.json.key);
    }
    return schema;
}

Json openApiDocument() {
    Json document = Json::parse(R"({
        "openapi": "3.1.0",
        "info": {"title": "Stillgreen"},
        "security": [{"token": []}],
        "paths": {},
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {"problem": {"description": "Why there is no answer.", "content": {"application/json": {
                "schema": {"type": "object", "required": ["error"], "properties": {"error": {
                    "type": "object", "required": ["code", "message", "where", "help"]}}}}}}}}})");
    document["info"]["version"] = version();
    for (const Operation& operation : servedOperations())
        document["paths"][std::string(operation.endpoint.path())][asciiLower(operation.endpoint.method())] =
            routeJson(operation);
    return document;
}

Json openAiFunctions(const Backend& backend) {
    Json functions = Json::array();
    for (const Operation& operation : servedOperations())
        if (backend.offersTool(operation))
            functions.push_back({{"type", "function"},
                                 {"function",
                                  {{"name", operation.endpoint.name},
                                   {"description", operation.endpoint.description},
                                   {"parameters", inputSchemaOf(operation)}}}});
    return functions;
}

} // namespace stillgreen
