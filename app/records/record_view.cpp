#include "app/records/record_view.h"

#include "core/base/text.h"
#include "core/evidence/record_json.h"
#include "core/json/array.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {
namespace {

Page recordPage(const RecordView& view) {
    const Record& record = *view.record;
    const Quality quality = qualityAt(record, view.times.asOf);
    Page::Table facts{.rows = {{"Id", record.id},
                               {"Quality", Line(nameOf(quality.state), toneOf(quality.state))
                                               .add(" as of " + view.times.full(view.times.asOf))},
                               {"Valid until", view.times.full(record.validUntil)},
                               {"Updated", view.times.full(record.updatedAt)},
                               {"Owner", record.owner},
                               {"Tags", record.tags.empty() ? "none" : listed(record.tags)}}};
    if (const auto& receipt = record.receipt) {
        facts.rows.push_back({"Document", fmt::format("{} ({})", receipt->documentPath,
                                                      counted(receipt->byteLength, "byte"))});
        facts.rows.push_back({"SHA-256", receipt->contentSha256});
    }
    std::vector<std::string> issues;
    for (const Issue& issue : quality.issues)
        issues.push_back(fmt::format("{} ({})", issue.message, issue.path));

    const auto content = split(record.content, "\n");
    Page page;
    page.heading(record.title)
        .line(record.summary)
        .table(std::move(facts))
        .bullets("Issues", std::move(issues))
        .paragraph({content.begin(), content.end()});
    for (const Source& source : record.sources) {
        std::vector<Line> lines{
            {fmt::format("  {}, observed {}", source.url, view.times.full(source.observedAt)), Tone::Muted}};
        for (const std::string& claim : claimsSupportedBy(source, record))
            lines.emplace_back("  supports: " + claim);
        if (lines.size() == 1)
            lines.emplace_back("  supports no claim", Tone::Muted);
        page.heading(fmt::format("Source: {} ({})", source.label, source.id)).paragraph(std::move(lines));
    }
    return page;
}

Json recordJson(const RecordView& view) {
    const Record& record = *view.record;
    const Quality quality = qualityAt(record, view.times.asOf);
    const auto sourceJson = [&](const Source& source) {
        Json json = toJson(source);
        json["claims"] = claimsSupportedBy(source, record);
        return json;
    };
    return {{"id", record.id},
            {"asOf", toJson(view.times.asOf)},
            {"state", nameOf(quality.state)},
            {"issues", json::arrayOf(quality.issues)},
            {"record", toJson(record)},
            {"sources", json::arrayOf(record.sources, sourceJson)},
            {"receipt", receiptJson(record)}};
}

} // namespace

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

Report report(const RecordView& view) {
    return {[&] { return recordPage(view); }, [&] { return recordJson(view); }};
}

} // namespace stillgreen
