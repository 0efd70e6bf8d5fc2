#pragma once

#include "app/api/backend.h"
#include "app/http/exchange.h"
#include "app/service/configuration.h"

namespace stillgreen::web {

/// Whether the path is that of a page, a badge or the form that acknowledges.
[[nodiscard]] bool isForPeople(const Request& request);

/// The result of checking a request's Authorization header or cookie.
enum class Credential {
    Lacking,
    NotNeeded, ///< The server has no token, and was started with `--no-token`.
    ReadOnly,  ///< One of the configuration's tokens.
    Token,
};

/// Answers a request for a page, a badge or the form. Only a POST changes anything, and it needs the token or
/// a link's pass.
[[nodiscard]] Reply answerPerson(const Request& request, Credential credential, Backend& backend,
                                 const service::Configuration& configuration);

} // namespace stillgreen::web
