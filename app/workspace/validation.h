#pragma once

#include "app/workspace/workspace.h"

namespace stillgreen {

struct Validation {
    struct Entry {
        std::string id;
        Quality quality;
    };

    Instant asOf;
    std::vector<Entry> records; ///< In their own order, the malformed ones too.

    std::size_t count(QualityState state) const;

    /// True only if there is a record, and every one is valid.
    bool passes() const { return !records.empty() && count(QualityState::Valid) == records.size(); }
};

[[nodiscard]] Result<Validation> validate(const Workspace& workspace, Instant asOf);

} // namespace stillgreen
