#include "app/bridge/requests.h"

#include "app/api/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stillgreen::bridge {
namespace {

constexpr auto servedCommands =
    nameList("observe", "decide", "retire", "check", "guard", "approve", "stale", "audit", "fact add",
             "fact retract", "fact list", "commit", "log", "changes", "status", "search", "import");

const Operation& commandIn(const json::Value& message) {
    const std::string_view name = message.at("command").text();
    const auto found = std::ranges::find(operations(), name, &Operation::name);
    if (found == operations().end() || std::ranges::count(servedCommands, name) == 0)
        message.refuse("the bridge has no command " + inQuotes(name));
    return *found;
}

[[noreturn]] void refuseValue(const Parameter& parameter, std::string_view expected, std::string_view found) {
    throw Refusal({.message = fmt::format("expected {}, found {}", expected, found),
                   .where = {.path = std::string(parameter.longName())}});
}

/// One value as it would be typed on the command line. A number is a count of seconds where a duration is
/// expected.
std::string typedForm(const Parameter& parameter, const json::Value& value) {
    if (value.is(json::Kind::String))
        return std::string(value.textOrEmpty());
    if (!value.is(json::Kind::Number))
        refuseValue(parameter, "a value", value.json());
    if (parameter.argument.type == Argument::Type::Length)
        return fmt::format("{:.0f}ms", std::ceil(value.number() * 1000));
    return value.json();
}

void readValues(const Parameter& parameter, const json::Value& values, Request& request) {
    if (values.size() > 1 && !parameter.repeats())
        refuseValue(parameter, "one value", std::to_string(values.size()));
    values.forEachItem([&](const json::Value& value) {
        if (parameter.argument.type == Argument::Type::Flag) {
            if (!value.is(json::Kind::Boolean) && value.json() != "0" && value.json() != "1")
                refuseValue(parameter, "True or False", value.json());
            if (value.json() == "true" || value.json() == "1")
                orRefuse(parameter.argument.read(request, "", parameter.longName()));
            return;
        }
        orRefuse(parameter.argument.read(request, typedForm(parameter, value), parameter.longName()));
    });
}

template <class Arguments>
CheckOptions* checkOptionsOf(Request& request) {
    auto* arguments = std::any_cast<Arguments>(&request.arguments);
    return arguments != nullptr ? &arguments->flags.options : nullptr;
}

} // namespace

Request requestIn(const json::Value& message) {
    const Operation& command = commandIn(message);
    Request request = Request::blank(command, {.format = Format::Json});
    const json::Value values = message.at("values");
    values.forEachMember([&](std::string_view name, const json::Value& given) {
        const auto parameter = std::ranges::find_if(command.parameters, [&](const Parameter& each) {
            return name == (each.name.empty() ? each.json.key : each.longName());
        });
        if (parameter == command.parameters.end())
            throw Refusal({.message = std::string(command.name) + " takes no " + inQuotes(name)});
        readValues(*parameter, given, request);
    });
    if (auto* guard = std::any_cast<GuardAction>(&request.arguments)) {
        guard->request.action = message.at("action").list(&json::Value::string);
        guard->request.actionState = message.textAt("actionState");
        guard->request.waited = Duration(message.maybe("waitedMs", &json::Value::integer).value_or(0));
    }
    if (auto* decide = std::any_cast<Decide>(&request.arguments); decide != nullptr && !values.has("LABEL"))
        decide->decision.label = uniqueLabel();
    return request;
}

CheckOptions* checkOptionsIn(Request& request) {
    for (const auto find : {checkOptionsOf<GuardAction>, checkOptionsOf<ObserveSource>,
                            checkOptionsOf<Decide>, checkOptionsOf<CheckPremises>, checkOptionsOf<FindStale>})
        if (CheckOptions* options = find(request))
            return options;
    return nullptr;
}

} // namespace stillgreen::bridge
