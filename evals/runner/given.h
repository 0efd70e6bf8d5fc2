#pragma once

#include "core/base/files.h"
#include "core/json/writer.h"

/// Reads a case's own fields. A fault in a case is thrown, not returned: it is no result of the product's.
namespace stillgreen::evals {

/// The file that a case's `given` describes, for the product to read like any other.
[[nodiscard]] Input inputFor(const Json& given);

[[nodiscard]] Instant instantIn(const Json& object, const char* key);
[[nodiscard]] std::string textIn(const Json& object, const char* key);

template <Named Enum>
[[nodiscard]] Enum choiceIn(const Json& object, const char* key) {
    const std::string name = textIn(object, key);
    if (const auto value = fromName<Enum>(name))
        return *value;
    throw Refusal({.code = ProblemCode::Schema, .message = std::string(key) + " cannot be " + name});
}

} // namespace stillgreen::evals
