#pragma once

#include "app/present/report.h"
#include "app/present/times.h"
#include "app/workspace/workspace.h"

namespace stillgreen {

struct ValidationQuery {
    Times times;
    std::optional<Duration> horizon;
    bool withPages = false;
    std::optional<Duration> validFor; ///< For a page that states no validity.
};

struct Validation {
    struct Entry {
        std::string id;
        Quality quality;
        Location document; ///< Its file and line, if that is not simply what was validated.
        bool isPage = false;
    };

    std::shared_ptr<const RecordSet> set;
    ValidationQuery query;
    std::vector<Entry> records;            ///< In their own order, the malformed ones too.
    std::vector<const Record*> pastReview; ///< Degraded pages: by owner, longest overdue first.
    std::vector<const Record*> expiring;   ///< Those that lapse within the horizon: by owner, soonest first.

    std::size_t count(QualityState state) const;

    /// True only if there is a record, and none is stale.
    bool passes() const {
        return !records.empty() &&
               count(QualityState::Valid) + count(QualityState::Unstated) == records.size();
    }
};

[[nodiscard]] Result<Validation> validate(const Workspace& workspace, const ValidationQuery& query);

[[nodiscard]] Report report(const Validation& validation);

} // namespace stillgreen
