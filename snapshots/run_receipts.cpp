#include "snapshots/run_receipts.h"

#include "core/base/terminal_text.h"
#include "core/base/text.h"
#include "core/net/url.h"
#include "core/reconcile/judge.h"
#include "snapshots/diagnostic/draft.h"

#include <fmt/core.h>

#include <map>

namespace stillgreen {
namespace {

/// The last instant at which the record of `run` is valid. `verdict` is the lane's verdict when `run` ended.
Instant lastValidInstant(const LaneVerdict& verdict, const Run& run) {
    const Lane& lane = *verdict.lane;
    const Instant end = *run.endedAt;
    if (verdict.deciding == nullptr || *verdict.deciding != run ||
        (run.outcome == Outcome::Success && isBadRun(verdict.reason)))
        return end - tick;
    const auto later = lane.resultsBy(never).subspan(lane.resultsBy(end).size());
    const Instant superseded = later.empty() ? never : *later.front()->endedAt;
    return std::min({superseded - tick, verdict.holdsUntil - tick, verdict.validUntil});
}

/// The owner of the lane's records. A record has to have one, so the id of a lane with no owner stands in.
std::string ownerOfRecords(const Lane& lane) {
    const std::string& owner = lane.settingsAt(never).owner;
    return owner.empty() ? lane.id() : owner;
}

void addRunRecords(const Lane& lane, std::vector<Record>& records) {
    // Results are judged in the order of their ends, which makes it one pass.
    std::vector<Instant> validUntil(lane.runs().size());
    LaneJudge laneJudge(lane);
    for (const Run* run : lane.resultsBy(never))
        validUntil[run - lane.runs().data()] = lastValidInstant(laneJudge.at(*run->endedAt), *run);

    std::map<Instant, int> endedAt;
    for (const Run& run : lane.runs()) {
        if (!run.endedAt)
            continue;
        Record& record = records.emplace_back(
            receiptRecord(run, lane.labelAt(never),
                          run.isSkipped() ? *run.endedAt - tick : validUntil[&run - lane.runs().data()]));
        record.kind = RecordKind::Run;
        record.summary = withoutEscapes(record.summary);
        record.content = withoutEscapes(record.content);
        record.owner = ownerOfRecords(lane);
        if (!run.host.empty())
            record.sources.front().label += " on " + run.host;
        if (const int count = ++endedAt[*run.endedAt]; count > 1)
            record.id += '#' + std::to_string(count);
    }
}

void addNoteRecords(const Lane& lane, std::vector<Record>& records) {
    constexpr std::size_t longestNoteSummary = 200;
    std::map<Instant, int> notedAt;
    for (const Remark& remark : lane.remarks()) {
        if (remark.note.empty())
            continue;
        std::string id = fmt::format("{}@{}#note", lane.id(), formatInstant(remark.at));
        if (const int count = ++notedAt[remark.at]; count > 1)
            id += std::to_string(count);
        const std::string text = withoutEscapes(remark.note);
        records.push_back(
            {.id = id,
             .title = fmt::format("{} incident note", lane.labelAt(never)),
             .summary = shortened(text, longestNoteSummary),
             .content = text,
             .tags = {"incident-note", lane.id()},
             .owner = ownerOfRecords(lane),
             .updatedAt = remark.at,
             .validUntil = never,
             .sources = {{"note", remark.saidBy().empty() ? "Note" : "Note by " + remark.saidBy(),
                          "urn:stillgreen:" + percentEncoded(id), remark.at}},
             .kind = RecordKind::Note});
    }
}

} // namespace

std::vector<Record> runReceipts(const Fleet& fleet) {
    std::vector<Record> records;
    for (const LanePointer& lane : fleet.lanes) {
        addRunRecords(*lane, records);
        addNoteRecords(*lane, records);
    }
    return records;
}

} // namespace stillgreen
