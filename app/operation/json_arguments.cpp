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

std::string_view sentKeyOf(const Parameter& parameter) {
    return parameter.json.key.empty() ? parameter.longName() : parameter.json.key;
}

bool isGiven(const Parameter& parameter, Request& request) {
    Request blank = Request::blank(*request.operation);
    return parameter.argument.get(request) != parameter.argument.get(blank);
}

void readSentArguments(const json::Value& arguments, Request& request) {
    const Parameters& parameters = request.operation->parameters;
    arguments.forEachMember([&](std::string_view key, const json::Value& value) {
        const auto parameter = std::ranges::find(parameters, key, sentKeyOf);
        if (parameter == parameters.end() || parameter->isPath())
            value.refuse({.code = ProblemCode::UnsupportedVersion,
                          .message = "the server does not take " + inQuotes(key)});
        parameter->argument.read(request, value);
    });
}

} // namespace

Result<Request> requestFrom(const Operation& operation, const json::Value& arguments, Options options) {
    Request request = Request::blank(operation, std::move(options));
    TRY(catching([&] { readArguments(arguments, request); }));
    return request;
}

bool namesPath(Request request) {
    return std::ranges::any_of(request.operation->parameters, [&](const Parameter& each) {
        return each.isPath() && isGiven(each, request);
    });
}

Json argumentsOf(Request request) {
    Json arguments = Json::object();
    for (const Parameter& parameter : request.operation->parameters)
        if (isGiven(parameter, request))
            arguments[std::string(sentKeyOf(parameter))] = parameter.argument.jsonIn(request);
    return arguments;
}

Result<Request> sentRequestFrom(const Operation& operation, const json::Value& arguments, Options options) {
    Request request = Request::blank(operation, std::move(options));
    TRY(catching([&] { readSentArguments(arguments, request); }));
    for (const Parameter& parameter : operation.parameters) {
        // A parameter that only a command has, or only a tool, may have been given in the other's form.
        const bool isInEveryForm = parameter.name.empty() == operation.name.empty() &&
                                   parameter.json.key.empty() == operation.endpoint.route.empty();
        if (isInEveryForm && parameter.isRequired() && !isGiven(parameter, request))
            return fail({.message = "this argument is required",
                         .where = {.path = std::string(sentKeyOf(parameter))}});
    }
    return request;
}

} // namespace stillgreen
