#include "app/workspace/record_view.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {

Result<RecordView> viewRecord(const Workspace& workspace, std::string_view id, const Times& times) {
    // Receipts mean reading every run, so they come second.
    std::shared_ptr<const RecordSet> set = TRY(workspace.records());
    if (set->find(id) == nullptr)
        set = TRY(workspace.recordsAndReceipts());
    if (const Record* record = set->find(id))
        return RecordView{set, record, times};

    if (const auto malformed = std::ranges::find(set->malformed, id, &MalformedRecord::id);
        malformed != set->malformed.end())
        return fail(malformed->problem);
    std::vector<std::string_view> known;
    for (const Record& record : set->records)
        known.emplace_back(record.id);
    return fail({ProblemCode::MissingRecord,
                 fmt::format("there is no record {}", inQuotes(id)),
                 {.file = workspace.name()},
                 didYouMean(id, known, "`stillgreen search` finds records by their words.")});
}

std::vector<std::string> claimsSupportedBy(const Source& source, const Record& record) {
    std::vector<std::string> texts;
    for (const Claim& claim : record.claims)
        if (std::ranges::count(claim.sourceIds, source.id) > 0)
            texts.push_back(claim.text);
    return texts;
}

} // namespace stillgreen
