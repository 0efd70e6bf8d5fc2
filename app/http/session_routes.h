#pragma once

#include "app/http/authenticator.h"

namespace stillgreen::web {

/// Whether the request signs a browser in or out: the printed link, `/sign-in` or `/sign-out`.
[[nodiscard]] bool isSessionRoute(const Request& request);

/// Sets or removes the cookie, and redirects, so that no secret stays in the address bar.
[[nodiscard]] Reply answerSessionRoute(const Request& request, const Authenticator& authenticator,
                                       bool isTls);

} // namespace stillgreen::web
