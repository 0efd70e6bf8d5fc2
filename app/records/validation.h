#pragma once

#include "app/present/report.h"
#include "app/present/times.h"
#include "app/workspace/workspace.h"

namespace stillgreen {

struct ValidationQuery {
    Times times;
    std::optional<Duration> horizon;
    bool withPages = false;
    std::optional<Duration> validFor; ///< The validity assumed for a page that states none.
};

struct Validation {
    struct Entry {
        std::string id;
        Quality quality;
        Location document; ///< The record's file and line, where they are known.
        bool isPage = false;
    };

    std::shared_ptr<const RecordSet> set;
    ValidationQuery query;
    std::vector<Entry> records;            ///< Every record in its source's order, malformed ones too.
    std::vector<const Record*> pastReview; ///< Stale pages, by owner and then longest overdue first.
    /// Records that expire within the horizon, by owner and then soonest first.
    std::vector<const Record*> expiring;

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
