#pragma once

#include "core/json/reader.h"

namespace stillgreen {

/// A secret under `keys` or `tokens` in config.yaml. docs/servers.md gives the format.
struct LimitedSecret {
    std::string title; ///< How messages name the entry, such as `the key "data"`.
    bool isKey = false;
    /// The secret when the configuration was read. Empty if its file was gone or empty, which revokes it.
    std::string secret;
    std::string file; ///< The secret's file, or empty. A server uses the file's current content.
    Instant until = never;
    /// A key may report for a lane that matches any of these. A token has neither.
    std::vector<std::string> lanes;
    std::vector<std::string> tags;

    /// Why `text` cannot be this entry's secret. Empty if it can.
    std::string_view faultOf(std::string_view text) const;
};

struct LimitedAccess {
    std::vector<LimitedSecret> keys;   ///< A key can only report runs, for some lanes.
    std::vector<LimitedSecret> tokens; ///< A token can only read.

    /// Reads `keys` and `tokens` from the root of config.yaml. Throws a Refusal that quotes no secret.
    [[nodiscard]] static LimitedAccess read(const json::Value& root);
    /// A line for each entry that had no secret when the configuration was read.
    std::vector<std::string> revoked() const;
};

} // namespace stillgreen
