#include "app/workspace/reports/report.h"
#include "app/workspace/validation.h"
#include "core/base/text.h"
#include "core/evidence/record_json.h"
#include "core/json/array.h"

#include <fmt/core.h>

namespace stillgreen {
namespace {

Page validationPage(const Validation& validation) {
    Page::Table table{{"Quality", "Record", "At", "Issue"}};
    for (const auto& [id, quality] : validation.records)
        for (const Issue& issue : quality.issues)
            table.rows.push_back(
                {{nameOf(quality.state), toneOf(quality.state)}, id, issue.path, issue.message});

    Page page;
    page.table(std::move(table))
        .line(fmt::format("{} as of {}: {} valid, {} degraded, {} invalid.",
                          counted(validation.records.size(), "record"), formatInstant(validation.asOf),
                          validation.count(QualityState::Valid), validation.count(QualityState::Degraded),
                          validation.count(QualityState::Invalid)));
    return page;
}

Json validationJson(const Validation& validation) {
    const auto entryJson = [](const Validation::Entry& entry) -> Json {
        return {{"id", entry.id},
                {"state", nameOf(entry.quality.state)},
                {"issues", json::arrayOf(entry.quality.issues)}};
    };
    return {{"asOf", toJson(validation.asOf)}, {"records", json::arrayOf(validation.records, entryJson)}};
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
