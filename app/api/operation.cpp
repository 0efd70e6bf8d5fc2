#include "app/api/operation.h"

#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen {
namespace {

using json::Value;

void requireFits(const Value& value, const Parameter& parameter) {
    if (!parameter.choices.empty())
        value.indexIn(parameter.choices);
    switch (parameter.type) {
    case Parameter::Type::Integer: value.integer(); break;
    case Parameter::Type::Number: value.number(); break;
    case Parameter::Type::Flag: value.boolean(); break;
    case Parameter::Type::Texts: value.list(&Value::text); break;
    case Parameter::Type::Object: value.forEachMember([](std::string_view, const Value&) {}); break;
    default: value.textOrEmpty();
    }
}

void requireFits(const Value& arguments, const Operation& operation) {
    std::vector<std::string_view> names;
    std::ranges::transform(operation.parameters, std::back_inserter(names), &Parameter::name);
    arguments.forEachMember([&](std::string_view name, const Value& value) {
        const auto parameter = std::ranges::find(operation.parameters, name, &Parameter::name);
        if (parameter == operation.parameters.end())
            value.refuse(
                fmt::format("{} takes no {}", operation.name, inQuotes(name)),
                didYouMean(name, names,
                           names.empty() ? "" : fmt::format("It takes {}.", fmt::join(names, ", "))));
        // Models often write null for what they mean to leave out.
        if (!value.is(json::Kind::Null) || parameter->need == Parameter::Need::Required)
            requireFits(value, *parameter);
    });
    for (const Parameter& parameter : operation.parameters)
        if (parameter.need == Parameter::Need::Required)
            arguments.at(parameter.name);
}

} // namespace

std::span<const Operation> operations() {
    static const std::vector<Operation> table = [] {
        std::vector<Operation> all = questions();
        for (Operation& operation : writes())
            all.emplace_back(std::move(operation)).writes = true;
        return all;
    }();
    return table;
}

Result<Json> perform(const Operation& operation, Service& service, const Value& arguments) try {
    if (operation.writes && !service.settings().allowsWrites)
        return fail(ProblemCode::Forbidden,
                    fmt::format("{} writes, and this server only reads", operation.name),
                    "The user can start it with --allow-write.");
    return catching([&] {
        requireFits(arguments, operation);
        Json result = operation.perform(service, arguments);
        if (operation.isTool) {
            result.emplace("asOf", toJson(clockNow()));
            result.emplace("holdsUntil", nullptr);
        }
        return result;
    });
} catch (const std::bad_alloc&) {
    return fail(ProblemCode::Limit, "there is not enough memory to answer this");
}

} // namespace stillgreen
