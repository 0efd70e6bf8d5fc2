#pragma once

#include "app/operation/new_entry_arguments.h"
#include "app/operation/operation.h"

namespace stillgreen {

[[nodiscard]] Operations sourceOperations();
[[nodiscard]] Operations pollingOperations();

/// Imports files, which are read as the request's Options say, or a project of Healthchecks.
struct ImportFiles {
    std::vector<std::string> files;
    std::string healthchecksUrl;
    bool dryRun = false;

    static Operation operation();
};

struct PollSources {
    std::vector<std::string> names; ///< If empty, all of them.

    static Operation operation();
};

struct ListSources {
    static Operation operation();
};

struct AddSource {
    NewEntry entry;

    static Operation operation();
};

} // namespace stillgreen
