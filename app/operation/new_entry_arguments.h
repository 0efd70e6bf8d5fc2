#pragma once

#include "app/config/new_entry.h"
#include "app/operation/context.h"

#include <nlohmann/json.hpp>

namespace stillgreen {

/// The arguments of an operation that adds a source or a channel to config.yaml.
struct NewEntry {
    std::string kind;
    std::vector<std::string> keys; ///< Each as `KEY=VALUE`.
    std::string name;              ///< By default, its kind.
    bool dryRun = false;

    const std::string& chosenName() const { return name.empty() ? kind : name; }
    [[nodiscard]] Result<Json> json(const Caller& caller) const {
        return entryFrom(kind, keys, caller.hasVisibleArguments);
    }
};

} // namespace stillgreen
