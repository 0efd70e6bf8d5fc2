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

struct SetSource {
    EntryChange change;

    static Operation operation();
};

struct RemoveSource {
    std::string name;
    bool retiresLanes = false; ///< The lanes that it feeds are retired too, and not only its own.

    static Operation operation();
};

} // namespace stillgreen
