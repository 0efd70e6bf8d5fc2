#include "snapshots/run_receipts.h"

#include "core/reconcile/judge.h"
#include "snapshots/diagnostic/draft.h"

#include <map>

namespace stillgreen {
namespace {

Instant lastValidInstant(const Lane& lane, const Run& run) {
    const Instant end = *run.endedAt;
    const LaneVerdict verdict = judge(lane, end);
    if (verdict.deciding != &run || verdict.reason == Reason::TooShort)
        return end - tick;
    const auto later = lane.resultsBy(never).subspan(lane.resultsBy(end).size());
    const Instant superseded = later.empty() ? never : *later.front()->endedAt;
    return std::min({superseded - tick, verdict.holdsUntil - tick, verdict.validUntil});
}

} // namespace

std::vector<Record> runReceipts(const Fleet& fleet) {
    std::vector<Record> records;
    for (const LanePointer& lane : fleet.lanes) {
        std::map<Instant, int> endedAt;
        for (const Run& run : lane->runs()) {
            if (!run.endedAt)
                continue;
            Record& record =
                records.emplace_back(receiptRecord(run, lane->labelAt(never), lastValidInstant(*lane, run)));
            if (const int count = ++endedAt[*run.endedAt]; count > 1)
                record.id += '#' + std::to_string(count);
        }
    }
    return records;
}

} // namespace stillgreen
