#include "app/api/schemas.h"

#include "core/base/text.h"
#include "core/base/version.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

Json schemaOf(const Parameter& parameter) {
    constexpr auto types =
        nameList("string", "string", "string", "integer", "number", "boolean", "array", "object");
    Json schema{{"type", types.at(static_cast<std::size_t>(parameter.type))},
                {"description", parameter.description}};
    if (parameter.type == Parameter::Type::Texts)
        schema["items"] = {{"type", "string"}};
    if (!parameter.choices.empty())
        schema["enum"] = parameter.choices;
    return schema;
}

Json jsonContent(Json schema) {
    return {{"application/json", {{"schema", std::move(schema)}}}};
}

Json routeJson(const Operation& operation) {
    Json route{{"operationId", operation.name},
               {"description",
                fmt::format("{}{}", operation.description, operation.writes ? " Needs --allow-write." : "")}};
    if (operation.takesBody()) {
        route["requestBody"] = {{"required", true}, {"content", jsonContent(inputSchemaOf(operation))}};
    } else {
        for (const Parameter& parameter : operation.parameters)
            route["parameters"].push_back(
                {{"name", parameter.name},
                 {"in", contains(operation.path(), fmt::format("{{{}}}", parameter.name)) ? "path" : "query"},
                 {"required", parameter.need == Parameter::Need::Required},
                 {"schema", schemaOf(parameter)}});
    }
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
        schema["properties"][std::string(parameter.name)] = schemaOf(parameter);
        if (parameter.need == Parameter::Need::Required)
            schema["required"].push_back(parameter.name);
    }
    return schema;
}

Json openApiDocument() {
    Json document = Json::parse(R"({
        "openapi": "3.1.0",
        "info": {"title": "Stillgreen"},
        "security": [{}, {"token": []}],
        "paths": {},
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {"problem": {"description": "Why there is no answer.", "content": {"application/json": {
                "schema": {"type": "object", "required": ["error"], "properties": {"error": {
                    "type": "object", "required": ["code", "message", "where", "help"]}}}}}}}}})");
    document["info"]["version"] = version();
    for (const Operation& operation : operations())
        document["paths"][std::string(operation.path())][asciiLower(operation.method())] =
            routeJson(operation);
    return document;
}

Json openAiFunctions(bool withWrites) {
    Json functions = Json::array();
    for (const Operation& operation : operations())
        if (operation.isTool && (withWrites || !operation.writes))
            functions.push_back({{"type", "function"},
                                 {"function",
                                  {{"name", operation.name},
                                   {"description", operation.description},
                                   {"parameters", inputSchemaOf(operation)}}}});
    return functions;
}

} // namespace stillgreen
