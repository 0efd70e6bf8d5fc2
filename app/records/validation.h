#pragma once

#include "app/present/report.h"
#include "app/workspace/workspace.h"

namespace stillgreen {

struct Validation {
    struct Entry {
        std::string id;
        Quality quality;
        Location document; ///< Its file and line, if that is not simply what was validated.
    };

    std::shared_ptr<const RecordSet> set;
    Instant asOf;
    std::vector<Entry> records; ///< In their own order, the malformed ones too.
    std::optional<Duration> horizon;
    std::vector<const Record*> expiring; ///< Those that lapse within the horizon: by owner, soonest first.

    std::size_t count(QualityState state) const;

    /// True only if there is a record, and every one is valid.
    bool passes() const { return !records.empty() && count(QualityState::Valid) == records.size(); }
};

[[nodiscard]] Result<Validation> validate(const Workspace& workspace, Instant asOf,
                                          std::optional<Duration> horizon = {});

[[nodiscard]] Report report(const Validation& validation);

} // namespace stillgreen
