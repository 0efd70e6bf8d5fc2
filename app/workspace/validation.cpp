#include "app/workspace/validation.h"

#include <algorithm>

namespace stillgreen {

std::size_t Validation::count(QualityState state) const {
    return std::ranges::count(records, state, [](const Entry& entry) { return entry.quality.state; });
}

Result<Validation> validate(const Workspace& workspace, Instant asOf) {
    const auto set = TRY(workspace.records());
    Validation validation{asOf};
    auto record = set->records.begin();
    auto malformed = set->malformed.begin();
    while (record != set->records.end() || malformed != set->malformed.end()) {
        if (record == set->records.end() ||
            (malformed != set->malformed.end() && malformed->position <= validation.records.size())) {
            validation.records.push_back({malformed->id, qualityOf(*malformed)});
            ++malformed;
        } else {
            validation.records.push_back({record->id, qualityAt(*record, asOf)});
            ++record;
        }
    }
    return validation;
}

} // namespace stillgreen
