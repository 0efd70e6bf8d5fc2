#include "app/records/validation.h"

#include "core/base/text.h"
#include "core/evidence/record_json.h"
#include "core/json/array.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {
namespace {

Page validationPage(const Validation& validation) {
    Page::Table table{{"Quality", "Record", "At", "Issue"}};
    for (const auto& [id, quality, document, isPage] : validation.records)
        if (!isPage)
            for (const Issue& issue : quality.issues)
                table.rows.push_back({{qualityInWords(quality.state), toneOf(quality.state)},
                                      id,
                                      describe(Location{document.file, document.line, 0, issue.path}),
                                      issue.message});

    Page::Table pages{{"Owner", "Page", "Why it is stale"}};
    for (const Record* record : validation.pastReview)
        pages.rows.push_back({record->owner.empty() ? Line("nobody", Tone::Muted) : Line(record->owner),
                              record->id,
                              {validityInWords(*record, validation.query.times), Tone::Warning}});

    Page::Table expiring{{"Owner", "Record", "Valid until", "Lapses in"}};
    for (const Record* record : validation.expiring)
        expiring.rows.push_back({record->owner, record->id, formatInstant(record->validUntil),
                                 lengthInWords(record->validUntil - validation.query.times.asOf)});

    Page page;
    page.table(std::move(table)).table(std::move(pages)).table(std::move(expiring));
    if (validation.query.horizon)
        page.line(fmt::format("{} will lapse within {}.", counted(validation.expiring.size(), "record"),
                              lengthInWords(*validation.query.horizon)));
    page.line(fmt::format("{} as of {}: {} valid, {} out of date, {} invalid.",
                          counted(validation.records.size(), "record"),
                          formatInstant(validation.query.times.asOf), validation.count(QualityState::Valid),
                          validation.count(QualityState::Degraded), validation.count(QualityState::Invalid)));
    if (const std::size_t unstated = validation.count(QualityState::Unstated); unstated > 0)
        page.line({fmt::format("Not checked, since they have no review date: {}. --valid-for gives them one.",
                               counted(unstated, "page")),
                   Tone::Warning});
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
        return {{"id", record->id}, {"owner", record->owner}, {"validUntil", toJson(record->expiry())}};
    };
    return {
        {"asOf", toJson(validation.query.times.asOf)},
        {"records", json::arrayOf(validation.records, entryJson)},
        {"pastReview", json::arrayOf(validation.pastReview, expiringJson)},
        {"expiring", validation.query.horizon ? json::arrayOf(validation.expiring, expiringJson) : Json()},
        {"notes", validation.set->notes}};
}

} // namespace

std::size_t Validation::count(QualityState state) const {
    return std::ranges::count(records, state, [](const Entry& entry) { return entry.quality.state; });
}

Result<Validation> validate(const Workspace& workspace, const ValidationQuery& query) {
    std::shared_ptr<const RecordSet> set = TRY(workspace.records(query.withPages));
    if (query.validFor) {
        auto assumed = std::make_shared<RecordSet>(*set);
        for (Record& record : assumed->records)
            assumeValidity(record, query.validFor);
        set = std::move(assumed);
    }
    const Instant asOf = query.times.asOf;
    Validation validation{set, query};
    auto record = set->records.begin();
    auto malformed = set->malformed.begin();
    while (record != set->records.end() || malformed != set->malformed.end()) {
        const bool malformedIsNext =
            malformed != set->malformed.end() && malformed->position <= validation.records.size();
        if (record == set->records.end() || malformedIsNext) {
            validation.records.push_back({malformed->id,
                                          qualityOf(*malformed),
                                          {malformed->problem.where.file, malformed->problem.where.line}});
            ++malformed;
        } else {
            validation.records.push_back({record->id,
                                          qualityAt(*record, asOf),
                                          {record->receipt ? record->receipt->documentPath : ""},
                                          record->isPage()});
            if (record->isPage() && isStale(validation.records.back().quality.state))
                validation.pastReview.push_back(&*record);
            if (query.horizon && record->validUntil >= asOf && record->validUntil <= asOf + *query.horizon)
                validation.expiring.push_back(&*record);
            ++record;
        }
    }
    for (std::vector<const Record*>* list : {&validation.pastReview, &validation.expiring})
        std::ranges::sort(
            *list, {}, [](const Record* each) { return std::tie(each->owner, each->validUntil, each->id); });
    return validation;
}

Report report(const Validation& validation) {
    return {[&] { return validationPage(validation); }, [&] { return validationJson(validation); }};
}

} // namespace stillgreen
