#include "app/workspace/validation.h"

#include <algorithm>

namespace stillgreen {

std::size_t Validation::count(QualityState state) const {
    return std::ranges::count(records, state, [](const Entry& entry) { return entry.quality.state; });
}

Result<Validation> validate(const Workspace& workspace, Instant asOf, std::optional<Duration> horizon) {
    const auto set = TRY(workspace.records());
    Validation validation{.set = set, .asOf = asOf, .horizon = horizon};
    auto record = set->records.begin();
    auto malformed = set->malformed.begin();
    while (record != set->records.end() || malformed != set->malformed.end()) {
        if (record == set->records.end() ||
            (malformed != set->malformed.end() && malformed->position <= validation.records.size())) {
            validation.records.push_back({malformed->id,
                                          qualityOf(*malformed),
                                          {malformed->problem.where.file, malformed->problem.where.line}});
            ++malformed;
        } else {
            const IngestionReceipt* receipt = set->receiptOf(record->id);
            validation.records.push_back(
                {record->id, qualityAt(*record, asOf), {receipt != nullptr ? receipt->documentPath : ""}});
            if (horizon && record->validUntil >= asOf && record->validUntil <= asOf + *horizon)
                validation.expiring.push_back(&*record);
            ++record;
        }
    }
    std::ranges::sort(validation.expiring, {},
                      [](const Record* each) { return std::tie(each->owner, each->validUntil, each->id); });
    return validation;
}

} // namespace stillgreen
