#pragma once

#include "core/json/reader.h"

namespace stillgreen {

/// A folder of Markdown that is searched whenever the ledger is.
struct Handbook {
    std::string folder; ///< The folder's real path.
    std::optional<Duration> validFor;
};

/// The `handbooks` of a parsed config.yaml, each once. Throws a Refusal.
[[nodiscard]] std::vector<Handbook> handbooksIn(const json::Value& configuration);

} // namespace stillgreen
