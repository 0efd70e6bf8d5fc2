#pragma once

#include "app/api/backend.h"
#include "app/api/table.h"

namespace stillgreen {

/// The JSON Schema of an operation's arguments.
[[nodiscard]] Json inputSchemaOf(const Operation& operation);

/// OpenAPI 3.1, for the REST routes.
[[nodiscard]] Json openApiDocument();

/// The tools, as the `tools` of OpenAI's chat completions take them.
[[nodiscard]] Json openAiFunctions(const Backend& backend);

} // namespace stillgreen
