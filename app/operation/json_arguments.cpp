#include "app/operation/json_arguments.h"

#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen {
namespace {

const Parameter& parameterWithKey(const Operation& operation, std::string_view key,
                                  const json::Value& value) {
    std::vector<std::string_view> keys;
    for (const Parameter& parameter : operation.parameters) {
        if (parameter.json.key.empty())
            continue;
        if (parameter.json.key == key)
            return parameter;
        keys.push_back(parameter.json.key);
    }
    value.refuse(
        fmt::format("{} takes no {}", operation.endpoint.name, inQuotes(key)),
        didYouMean(key, keys, keys.empty() ? "" : fmt::format("It takes {}.", fmt::join(keys, ", "))));
}

/// Models often write null for what they mean to leave out, or an empty text for `asOf`.
bool isLeftOut(const json::Value& value, const Parameter& parameter) {
    if (value.is(json::Kind::Null))
        return !parameter.isRequiredInJson();
    return parameter.json.key == "asOf" && value.textOrEmpty().empty();
}

void readArguments(const json::Value& arguments, Request& request) {
    const Operation& operation = *request.operation;
    arguments.forEachMember([&](std::string_view key, const json::Value& value) {
        const Parameter& parameter = parameterWithKey(operation, key, value);
        if (isLeftOut(value, parameter))
            return;
        if (!parameter.json.choices.empty())
            value.indexIn(parameter.json.choices);
        const bool isOneText = parameter.argument.type == Argument::Type::Text && !parameter.repeats();
        if (isOneText && parameter.isRequired() && !operation.takesText)
            value.text();
        parameter.argument.read(request, value);
    });
    for (const Parameter& parameter : operation.parameters)
        if (!parameter.json.key.empty() && parameter.isRequiredInJson())
            arguments.at(parameter.json.key);
}

} // namespace

Result<Request> requestFrom(const Operation& operation, const json::Value& arguments, Options options) {
    Request request = Request::blank(operation, std::move(options));
    TRY(catching([&] { readArguments(arguments, request); }));
    return request;
}

Result<Json> argumentsOf(Request request) {
    Request blank = Request::blank(*request.operation);
    Json arguments = Json::object();
    for (const Parameter& parameter : request.operation->parameters) {
        if (parameter.argument.get(request) == parameter.argument.get(blank))
            continue;
        if (parameter.json.key.empty())
            return fail(ProblemCode::Usage,
                        fmt::format("{} does not go with --server", parameter.longName()));
        arguments[std::string(parameter.json.key)] = parameter.argument.jsonIn(request);
    }
    return arguments;
}

} // namespace stillgreen
