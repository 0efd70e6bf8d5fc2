#include "app/operation/argument.h"

#include "core/base/text.h"
#include "core/time/duration.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

using Scalar = Argument::Scalar;

Result<Scalar> integerWithin(const Argument& argument, const std::string& text) {
    if (const auto number = parseInteger(text);
        number && *number >= argument.least && *number <= argument.most)
        return *number;
    return fail(ProblemCode::Usage, fmt::format("expected a whole number from {} to {}, found {}",
                                                argument.least, argument.most, inQuotes(text)));
}

/// The request's own clock is written as `now`, so that a server takes it for its own.
std::string textOfScalar(const Scalar& value, Instant now) {
    if (const auto* instant = std::get_if<Instant>(&value))
        return *instant == now ? "now" : formatInstant(*instant);
    if (const auto* length = std::get_if<Duration>(&value))
        return formatDuration(*length);
    if (const auto* integer = std::get_if<std::int64_t>(&value))
        return std::to_string(*integer);
    if (const auto* number = std::get_if<double>(&value))
        return fmt::to_string(*number);
    if (const auto* isOn = std::get_if<bool>(&value))
        return fmt::to_string(*isOn);
    return std::get<std::string>(value);
}

} // namespace

Argument Argument::parsedBy(std::function<Result<void>(Request&, const std::string&)> parse,
                            std::function<std::vector<std::string>(Request&)> texts, bool isList) {
    Argument argument;
    argument.isList = isList;
    argument.set = [parse = std::move(parse)](Request& request, const Scalar& text) {
        return parse(request, std::get<std::string>(text));
    };
    argument.get = [texts = std::move(texts)](Request& request) {
        const std::vector<std::string> all = texts(request);
        return std::vector<Scalar>(all.begin(), all.end());
    };
    return argument;
}

Result<Scalar> Argument::parse(const std::string& text, const Options& options) const {
    switch (type) {
    case Type::Choice: return std::string(choices[TRY(positionAmong(choices, text))]);
    case Type::Time:
        return text == "now" ? options.now() : TRY(parseInstant(text, options.reading.assumedZone()));
    case Type::Length: return TRY(parseDuration(text));
    case Type::Integer: return integerWithin(*this, text);
    case Type::Flag: return true;
    case Type::Number:
        if (const auto number = parseNumber(text))
            return *number;
        return fail(ProblemCode::Usage, "expected a number, found " + inQuotes(text));
    default: return text;
    }
}

Scalar Argument::decode(const json::Value& value, const Options& options) const {
    switch (type) {
    case Type::Choice: return std::string(choices[value.indexIn(choices)]);
    case Type::Time: return value.text() == "now" ? options.now() : value.instant();
    case Type::Length: return value.duration();
    case Type::Integer: return value.orRefuse(integerWithin(*this, std::to_string(value.integer())));
    case Type::Flag: return value.boolean();
    case Type::Number: return value.number();
    case Type::Object: value.forEachMember([](std::string_view, const json::Value&) {}); return value.json();
    default: return value.string();
    }
}

Result<void> Argument::read(Request& request, const std::string& text, std::string_view name) const {
    return parse(text, request.options)
        .and_then([&](Scalar value) { return set(request, std::move(value)); })
        .map_error([&](Problem problem) {
            if (problem.code == ProblemCode::Schema)
                problem.code = ProblemCode::Usage;
            return atPath(std::move(problem), name);
        });
}

void Argument::read(Request& request, const json::Value& value) const {
    const auto readOne = [&](const json::Value& item) {
        if (const Result<void> stored = set(request, decode(item, request.options)); !stored)
            item.refuse(stored.error());
    };
    const bool isText = type == Type::Text || type == Type::Choice;
    if (isList)
        value.forEachItem(readOne);
    else if (!isText || !value.textOrEmpty().empty())
        readOne(value);
}

std::vector<std::string> Argument::textsIn(Request& request) const {
    std::vector<std::string> texts;
    for (const Scalar& value : get(request))
        texts.push_back(textOfScalar(value, request.options.now()));
    return texts;
}

Json Argument::jsonIn(Request& request) const {
    const bool isQuoted =
        type == Type::Text || type == Type::Choice || type == Type::Time || type == Type::Length;
    Json items = Json::array();
    for (const std::string& text : textsIn(request))
        items.push_back(isQuoted || text.empty() ? Json(text) : Json::parse(text));
    if (isList)
        return items;
    return items.empty() ? Json() : items.front();
}

Argument between(std::int64_t least, std::int64_t most, Argument integer) {
    integer.least = least;
    integer.most = most;
    return integer;
}

} // namespace stillgreen
