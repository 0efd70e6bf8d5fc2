#pragma once

#include "core/base/text.h"

#include <fmt/format.h>
#include <libpq-fe.h>

/// What the files of this module share in calling libpq. No other module includes this header.

namespace stillgreen::postgres {

/// Throws the first line of `message` as a storage problem.
[[noreturn]] inline void refuse(std::string_view message, std::string help = {}) {
    throw Refusal({.code = ProblemCode::Storage,
                   .message = fmt::format("PostgreSQL: {}", trimmed(message.substr(0, message.find('\n')))),
                   .help = std::move(help)});
}

} // namespace stillgreen::postgres
