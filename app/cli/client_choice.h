#pragma once

#include "app/operation/client.h"

namespace stillgreen::cli {

/// The client for a command: a server's if `--server`, or else `$STILLGREEN_SERVER`, names one and `--db`
/// does not name a ledger. It refuses a command that is done only on the server's own machine.
[[nodiscard]] Result<std::unique_ptr<Client>> clientFor(const Request& request);

} // namespace stillgreen::cli
