#include "app/records/record_view.h"

#include "app/present/phrases.h"
#include "app/present/search.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/evidence/record_json.h"
#include "core/json/array.h"
#include "retrieval/folding.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {
namespace {

Page recordPage(const RecordView& view) {
    const Record& record = view.record;
    const Quality quality = qualityAt(record, view.times.asOf);
    Page::Table facts{
        .rows = {{"Id", record.id},
                 {"Quality", Line(qualityInWords(quality.state), toneOf(quality.state))
                                 .add(" as of " + view.times.full(view.times.asOf))},
                 {"Valid until", record.expiry() ? view.times.full(record.validUntil) : "not stated"},
                 {"Updated", record.dated() ? view.times.full(record.updatedAt) : "not known"},
                 {"Owner", textOr(record.owner, "none")},
                 {"Tags", textOr(listed(record.tags), "none")}}};
    if (const auto& receipt = record.receipt) {
        facts.rows.push_back({"Document", fmt::format("{} ({})", receipt->documentPath,
                                                      counted(receipt->byteLength, "byte"))});
        facts.rows.push_back({"SHA-256", receipt->contentSha256});
    }
    std::vector<std::string> issues;
    for (const Issue& issue : quality.issues)
        issues.push_back(fmt::format("{} ({})", issue.message, issue.path));

    const auto content = split(view.content, "\n");
    Page page;
    page.heading(record.title)
        .line(record.summary)
        .table(std::move(facts))
        .bullets("Issues", std::move(issues));
    if (record.isPage())
        return page.verbatim(view.content);
    page.paragraph({content.begin(), content.end()});
    for (const Citation& source : record.sources) {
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

Json sectionJson(const markdown::Section& section) {
    return {{"heading", textOrNull(section.heading)}, {"level", section.level}, {"line", section.line}};
}

/// The section that was asked for, or null.
Json chosenSectionJson(const RecordView& view) {
    return view.section ? sectionJson(view.sections[*view.section]) : Json();
}

/// A heading in lower case without spaces or punctuation, so that it equals its anchor treated alike.
std::string spellingOf(std::string_view heading) {
    std::string text = retrieval::caseFolded(heading);
    std::erase_if(text, [](char byte) { return isAscii(byte) && !isAsciiLetter(byte) && !isDigit(byte); });
    return text;
}

Result<std::size_t> sectionCalled(std::string_view wanted, std::span<const markdown::Section> sections) {
    std::vector<std::string> headings = transformed(sections, &markdown::Section::heading);
    if (const auto exact = std::ranges::find(headings, wanted); exact != headings.end())
        return exact - headings.begin();
    if (const auto line = parseInteger(wanted); line > 0) {
        const auto next =
            std::ranges::upper_bound(sections, static_cast<std::size_t>(*line), {}, &markdown::Section::line);
        return std::max<std::ptrdiff_t>(next - sections.begin() - 1, 0);
    }
    if (const auto alike = std::ranges::find(headings, spellingOf(wanted), spellingOf);
        alike != headings.end())
        return alike - headings.begin();
    std::erase(headings, "");
    std::ranges::transform(headings, headings.begin(), inQuotes);
    return fail({ProblemCode::NotFound,
                 "it has no section " + inQuotes(wanted),
                 {.path = "section"},
                 headings.empty() ? "It has no headings." : "It has " + listed(headings, "and", 20) + '.'});
}

Json recordJson(const RecordView& view) {
    const Record& record = view.record;
    const Quality quality = qualityAt(record, view.times.asOf);
    const auto sourceJson = [&](const Citation& source) {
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
            {"receipt", receiptJson(record)},
            {"section", chosenSectionJson(view)},
            {"sectionContent", view.section ? Json(view.content) : Json()}};
}

} // namespace

Result<RecordView> viewRecord(const SearchIndex& index, std::string_view id, std::string_view section,
                              const Times& times) {
    if (const Record* record = index.find(id)) {
        RecordView view{*record, times, markdown::outlineOf(record->content).sections, {}, record->content};
        const std::vector<markdown::Section> inContent = view.sections;
        for (markdown::Section& each : view.sections)
            each.line += record->page.firstLine - 1;
        if (!section.empty()) {
            view.section = TRY(sectionCalled(section, view.sections));
            view.content = markdown::sourceOf(record->content, inContent, *view.section);
        }
        return view;
    }

    const std::vector<MalformedRecord>& malformed = index.omissions.malformed;
    if (const auto found = std::ranges::find(malformed, id, &MalformedRecord::id); found != malformed.end())
        return fail(found->problem);
    std::vector<std::string_view> known;
    index.postings.forEach([&](const retrieval::Place& place) { known.push_back(place.id()); });
    std::ranges::sort(known);
    return fail({ProblemCode::MissingRecord,
                 fmt::format("there is no record {}", inQuotes(id)),
                 {.file = index.name},
                 didYouMean(id, known, "`stillgreen search` finds records by their words.")});
}

Json readingJson(const RecordView& view) {
    const Record& record = view.record;
    Json json{{"recordId", record.id}, {"title", record.title}, {"owner", record.owner}};
    json.update(standingJson(record, view.times.asOf));
    json.update({{"sections", json::arrayOf(view.sections, sectionJson)},
                 {"section", chosenSectionJson(view)},
                 {"content", view.content}});
    return json;
}

Report report(const RecordView& view) {
    return {[&] { return recordPage(view); }, [&] { return recordJson(view); }};
}

} // namespace stillgreen
