#pragma once

#include "core/json/reader.h"

namespace stillgreen::service {

/// A secret under `keys` or `tokens` in config.yaml. docs/servers.md gives the format.
struct LimitedSecret {
    std::string secret;
    Instant until = never;
    /// A key may report for a lane that matches any of these. A token has neither.
    std::vector<std::string> lanes;
    std::vector<std::string> tags;
};

struct LimitedAccess {
    std::vector<LimitedSecret> keys;   ///< They can only report, for some lanes.
    std::vector<LimitedSecret> tokens; ///< They can only read.

    /// From the file's root. Throws a Refusal that quotes no secret.
    [[nodiscard]] static LimitedAccess read(const json::Value& root);
};

} // namespace stillgreen::service
