#pragma once

#include "app/operation/context.h"

namespace stillgreen::bridge {

/// Serves the Python package, whose protocol is private to the two, until the input ends or is no request.
///
/// Each request is a line of JSON with an `id`, a `command`, its `values` under the names that the command
/// line has, and the caller's working `folder`. Each value is a list of texts, numbers or booleans. The
/// answer has that `id`, and a `result` or an `error`. readings.h has the keys for the program's own readers.
/// Requests are served side by side, with the user's own rights, from the context's ledger or server.
///
/// The caller runs a guarded action itself, so `guard` only rules, and `{"ended": RULING, "exitStatus": N}`
/// follows with no answer. The command `report` takes a run `event`, and treats it as `stillgreen run` does.
/// It may have `to` and `caFile`. With no `to`, a ledger or a server that the caller has named comes before
/// `$STILLGREEN_TO`.
[[nodiscard]] Result<void> serve(const Context& context, int input, int output);

} // namespace stillgreen::bridge
