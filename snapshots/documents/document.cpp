#include "snapshots/documents/document.h"

#include "core/base/encoding.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/evidence/record_json.h"
#include "snapshots/documents/front_matter.h"
#include "snapshots/documents/yaml.h"

#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

constexpr auto recordKeys =
    nameList("id", "title", "summary", "tags", "owner", "updatedAt", "validUntil", "sources", "claims");
constexpr auto timeKeys = nameList("updatedAt", "validUntil", "observedAt", "dueAt");

/// A bare date is that day in UTC: its end for `validUntil`, and otherwise its start.
void completeDates(Json& value, std::string_view key = {}) {
    if (value.is_structured()) {
        for (const auto& [innerKey, inner] : value.items())
            completeDates(inner, innerKey);
    } else if (value.is_string() && std::ranges::count(timeKeys, key) > 0) {
        const auto& text = value.get_ref<const std::string&>();
        if (text.size() == std::string_view("2026-12-31").size() && text[4] == '-')
            value = text + (key == "validUntil" ? "T23:59:59.999Z" : "T00:00:00Z");
    }
}

Result<Record> recordFrom(const DocumentParts& parts, const Zone* assumed, std::string& id,
                          std::vector<std::string>& ignoredKeys) {
    Json written = TRY(parseFrontMatter(parts.frontMatter));
    Json fields = Json::object();
    for (const auto& [key, value] : written.items()) {
        if (std::ranges::count(recordKeys, key) > 0)
            fields[key] = std::move(value);
        else
            ignoredKeys.push_back(key);
    }
    if (fields.contains("id") && fields["id"].is_string() &&
        !fields["id"].get_ref<const std::string&>().empty())
        id = fields["id"];
    if (parts.body.empty())
        return fail({ProblemCode::Schema,
                     "there is no content after the front matter",
                     {.path = "content"},
                     "Write the record's text there."});
    completeDates(fields);
    fields["content"] = parts.body;

    json::Document document({}, assumed);
    TRY(document.parse(json::compact(fields)));
    return catching([&] { return readRecord(document.root()); });
}

} // namespace

DocumentReading readDocument(const std::string& path, std::string bytes, const ReadOptions& options) {
    const Zone* const assumed = options.assumedZone();
    DocumentReading reading;
    IngestionReceipt receipt{repairUtf8(path), sha256(bytes), bytes.size()};
    const Result<std::string> text = decodeText(std::move(bytes), options.encoding);
    const auto parts = text.and_then(splitDocument);
    if (!parts)
        reading.malformed = {.id = path, .problem = parts.error()};
    if (!parts || !*parts)
        return reading;

    const auto located = [&](Problem problem) {
        if (problem.where.line == 0)
            problem.where.line = yaml::lineOf((*parts)->frontMatter, problem.where.path);
        return problem;
    };
    std::string id = path;
    Result<Record> record = recordFrom(**parts, assumed, id, reading.ignoredKeys);
    if (!record) {
        reading.malformed = {.id = id, .problem = located(record.error())};
        return reading;
    }
    for (const Issue& issue : qualityAt(*record, distantPast).issues)
        reading.evidenceErrors.push_back(
            located({ProblemCode::InvalidRecord,
                     issue.message,
                     {.path = issue.path},
                     "Declare each source under sources, and name one in each claim's sourceIds."}));
    record->receipt = std::move(receipt);
    reading.record = std::move(*record);
    return reading;
}

} // namespace stillgreen
