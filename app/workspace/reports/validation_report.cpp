#include "app/workspace/reports/report.h"
#include "app/workspace/validation.h"
#include "app/workspace/words/times.h"
#include "core/base/text.h"
#include "core/evidence/record_json.h"
#include "core/json/array.h"

#include <fmt/core.h>

namespace stillgreen {
namespace {

Page validationPage(const Validation& validation) {
    Page::Table table{{"Quality", "Record", "At", "Issue"}};
    for (const auto& [id, quality, document] : validation.records)
        for (const Issue& issue : quality.issues)
            table.rows.push_back({{nameOf(quality.state), toneOf(quality.state)},
                                  id,
                                  describe(Location{document.file, document.line, 0, issue.path}),
                                  issue.message});

    Page::Table expiring{{"Owner", "Record", "Valid until", "Lapses in"}};
    for (const Record* record : validation.expiring)
        expiring.rows.push_back({record->owner, record->id, formatInstant(record->validUntil),
                                 lengthInWords(record->validUntil - validation.asOf)});

    Page page;
    page.table(std::move(table)).table(std::move(expiring));
    if (validation.horizon)
        page.line(fmt::format("{} will lapse within {}.", counted(validation.expiring.size(), "record"),
                              lengthInWords(*validation.horizon)));
    page.line(fmt::format("{} as of {}: {} valid, {} degraded, {} invalid.",
                          counted(validation.records.size(), "record"), formatInstant(validation.asOf),
                          validation.count(QualityState::Valid), validation.count(QualityState::Degraded),
                          validation.count(QualityState::Invalid)));
    return page;
}

Json validationJson(const Validation& validation) {
    const auto entryJson = [](const Validation::Entry& entry) -> Json {
        return {{"id", entry.id},
                {"state", nameOf(entry.quality.state)},
                {"issues", json::arrayOf(entry.quality.issues)},
                {"document", textOrNull(describe(entry.document))}};
    };
    const auto expiringJson = [](const Record* record) -> Json {
        return {{"id", record->id}, {"owner", record->owner}, {"validUntil", toJson(record->validUntil)}};
    };
    return {{"asOf", toJson(validation.asOf)},
            {"records", json::arrayOf(validation.records, entryJson)},
            {"expiring", validation.horizon ? json::arrayOf(validation.expiring, expiringJson) : Json()},
            {"notes", validation.set->notes}};
}

} // namespace

Report report(const Validation& validation) {
    return {[&] { return validationPage(validation); }, [&] { return validationJson(validation); }};
}

Report report(const Snapshot& snapshot) {
    const Scenario& scenario = snapshot.scenario();
    const std::size_t records = snapshot.records()->records.size();
    return {[&, records] {
                return Page().line(
                    Line("Verified", Tone::Good)
                        .add(fmt::format(": the stored answer for {} follows from {}, {} and {}.",
                                         formatInstant(scenario.asOf), counted(scenario.lanes.size(), "lane"),
                                         counted(scenario.receipts.size(), "receipt"),
                                         counted(records, "record"))));
            },
            [&, records]() -> Json {
                return {{"verified", true},
                        {"format", snapshotFormat},
                        {"asOf", toJson(scenario.asOf)},
                        {"laneCount", scenario.lanes.size()},
                        {"receiptCount", scenario.receipts.size()},
                        {"recordCount", records}};
            }};
}

} // namespace stillgreen
