#pragma once

#include "app/operation/operation.h"
#include "tests/support/values.h"

#include <map>

namespace stillgreen {

/// Some text that the parameter takes, and that is not its default.
inline std::string specimenFor(const Parameter& parameter) {
    static const std::map<std::string_view, std::string> byName{{"--tz", "Europe/Berlin"},
                                                                {"--as", "csv"},
                                                                {"--column", "lane=Task"},
                                                                {"--require", "rows >= 7"},
                                                                {"--maintenance", "0 1 * * WED for 4h"}};
    if (parameter.json.key == "events")
        return eventLine(Rename{"a", "b", at("02:04")});
    if (parameter.json.key == "findings")
        return R"({"premise":"observation:a","reason":"holds","title":"t","was":"w","now":"n","detail":"d",)"
               R"("changedAt":"2026-03-01T02:04:00Z","fingerprint":"f","tookMs":7,"holdsUntil":null})";
    if (parameter.json.key == "observations")
        return R"({"type":"observation","at":"2026-12-31T22:20:03.220Z","id":"de15cc6d524d22da",)"
               R"("observedAt":"2026-12-31T22:20:03.220Z","definition":{"probe":"http",)"
               R"("target":"http://127.0.0.1/x","strategy":"unverifiable"},"signatures":["s"]})";
    if (byName.contains(parameter.name))
        return byName.at(parameter.name);
    if (!parameter.choices().empty())
        return std::string(parameter.choices().back());
    switch (parameter.argument.type) {
    case Argument::Type::Time: return "2026-03-01T02:04:00Z";
    case Argument::Type::Length: return "7h";
    case Argument::Type::Integer: return "7";
    case Argument::Type::Number: return "0.5";
    case Argument::Type::Flag: return "true";
    case Argument::Type::Object: return R"({"a":1})";
    default: return "text";
    }
}

} // namespace stillgreen
