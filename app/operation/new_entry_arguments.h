#pragma once

#include "app/config/new_entry.h"
#include "app/operation/context.h"
#include "core/base/text.h"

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

/// The arguments of an operation that changes a source or a channel in config.yaml.
struct EntryChange {
    std::string name;
    std::vector<std::string> keys; ///< Each as `KEY=VALUE`. A top-level key is replaced whole.
    std::vector<std::string> unset;
    bool dryRun = false;

    /// The entry as it would be after the change. `sort` is `source` or `channel`.
    [[nodiscard]] Result<Json> json(const std::string& sort, const Caller& caller) const {
        Json entry = TRY(configuredEntry(sort, name));
        if (!entry.is_object())
            entry = Json::object();
        for (const std::string& key : unset)
            if (entry.erase(key) == 0)
                return fail(
                    {.message = "the " + sort + " has no key " + inQuotes(key), .where = {.path = key}});
        entry.update(TRY(entryFrom(entry.value("kind", ""), keys, caller.hasVisibleArguments)));
        return entry;
    }
};

} // namespace stillgreen
