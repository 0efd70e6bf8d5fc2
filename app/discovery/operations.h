#pragma once

#include "app/operation/operation.h"

namespace stillgreen {

[[nodiscard]] Operations discoveryOperations();

/// Finds this machine's scheduled jobs. It changes something only if it `adopts` or `undoes`.
struct Discover {
    bool adopts = false;
    bool undoes = false;
    bool isConfirmed = false;
    bool dryRun = false;
    std::string root; ///< The folder below which /etc, /run and /var are looked for.

    static Operation operation();
};

} // namespace stillgreen
