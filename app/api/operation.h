#pragma once

#include "app/api/service.h"
#include "core/json/reader.h"
#include "core/json/writer.h"

namespace stillgreen {

struct Parameter {
    enum class Type { Text, Time, Length, Integer, Number, Flag, Texts, Object };
    enum class Need { Optional, Required };

    std::string_view name;
    Type type = Type::Text;
    std::string_view description;
    Need need = Need::Optional;
    std::span<const std::string_view> choices; ///< If it has to be one of a few texts.
};

/// A row of the one table from which the MCP tools, the REST routes, openapi.json and the OpenAI
/// function definitions all come.
struct Operation {
    std::string_view name;
    std::string_view route; ///< A method and a path, which may hold `{parameters}`.
    std::string_view description;
    std::vector<Parameter> parameters;
    /// Gets arguments that fit the parameters. Throws a Refusal.
    Json (*perform)(Service&, const json::Value& arguments) = nullptr;
    bool writes = false;
    bool isTool = true; ///< False if its result is too large for a model to read.

    std::string_view method() const { return route.substr(0, route.find(' ')); }
    std::string_view path() const { return route.substr(route.find(' ') + 1); }
    /// Whether its arguments come as a JSON body, and not in the URL.
    bool takesBody() const { return method() == "POST"; }
};

[[nodiscard]] std::span<const Operation> operations();

/// Checks the arguments, and that the service allows it. Every tool's result says when it was given
/// (`asOf`), and until when time alone will not change it (`holdsUntil`).
[[nodiscard]] Result<Json> perform(const Operation& operation, Service& service,
                                   const json::Value& arguments);

// Each is defined in the file of its name.
[[nodiscard]] std::vector<Operation> questions();
[[nodiscard]] std::vector<Operation> writes();

} // namespace stillgreen
