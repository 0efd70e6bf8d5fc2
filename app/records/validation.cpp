#include "app/records/validation.h"

#include "app/present/times.h"
#include "core/base/text.h"
#include "core/evidence/record_json.h"
#include "core/json/array.h"

#include <fmt/core.h>

#include <algorithm>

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
            validation.records.push_back({record->id,
                                          qualityAt(*record, asOf),
                                          {record->receipt ? record->receipt->documentPath : ""}});
            if (horizon && record->validUntil >= asOf && record->validUntil <= asOf + *horizon)
                validation.expiring.push_back(&*record);
            ++record;
        }
    }
    std::ranges::sort(validation.expiring, {},
                      [](const Record* each) { return std::tie(each->owner, each->validUntil, each->id); });
    return validation;
}

Report report(const Validation& validation) {
    return {[&] { return validationPage(validation); }, [&] { return validationJson(validation); }};
}

} // namespace stillgreen
