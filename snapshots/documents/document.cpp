#include "snapshots/documents/document.h"

#include "core/base/encoding.h"
#include "core/base/limits.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/evidence/record_json.h"
#include "snapshots/documents/front_matter.h"
#include "snapshots/documents/page.h"
#include "snapshots/documents/yaml.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

constexpr auto recordKeys =
    nameList("id", "title", "summary", "tags", "owner", "updatedAt", "validUntil", "sources", "claims");
constexpr auto timeKeys = nameList("updatedAt", "validUntil", "observedAt", "dueAt");

/// Turns each date that has no time into an instant in UTC: the end of the day for `validUntil`, and
/// otherwise its start.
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

Result<Record> recordFrom(Json written, std::string_view body, const Zone* assumed, std::string& id,
                          std::vector<std::string>& ignoredKeys) {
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
    if (body.empty())
        return fail({ProblemCode::Schema,
                     "there is no content after the front matter",
                     {.path = "content"},
                     "Write the record's text there."});
    completeDates(fields);
    fields["content"] = body;

    json::Document document({}, assumed);
    TRY(document.parse(json::compact(fields)));
    return catching([&] { return readRecord(document.root()); });
}

/// Whether the front matter has a record's keys. If it cannot be parsed, its text is searched for them, so
/// that a typo does not turn a record into a page.
bool isWrittenAsRecord(std::string_view frontMatter, const Result<Json>& parsed) {
    const auto has = [&](const std::string& key) {
        if (parsed)
            return parsed->contains(key);
        return contains(frontMatter, '\n' + key + ':') || contains(frontMatter, '"' + key + "\":");
    };
    return has("claims") || (has("id") && has("sources"));
}

std::string causeOfSkipping(const Problem& problem) {
    if (problem.where.line > 0)
        return fmt::format("{}. {}", describe(problem), problem.help);
    return problem.message;
}

/// Decides whether a file is a record or a page, and reads it as that.
class DocumentReader {
public:
    DocumentReader(const Listing::File& file, const ReadOptions& options, GitDates* git)
        : file_(file), options_(options), git_(git), reading_{{file.path}} {}

    DocumentReading read(Result<std::string> bytes) && {
        const Result<void> done = readFile(std::move(bytes));
        DocumentFacts& facts = reading_.facts;
        if (!done && options_.readsPages && !isRecord_) {
            facts.notes = {"skipped: " + causeOfSkipping(done.error())};
            facts.isUnread = true;
        } else if (!done) {
            facts.malformed = {.id = std::exchange(facts.id, {}), .problem = done.error()};
        }
        facts.id.clear();
        if (reading_.record) {
            reading_.record->receipt = std::move(receipt_);
            facts.id = reading_.record->id;
        }
        return std::move(reading_);
    }

private:
    Result<void> readFile(Result<std::string> stored) {
        reading_.facts.id = file_.path;
        std::string bytes = TRY(std::move(stored));
        receipt_ = {repairUtf8(file_.path), sha256(bytes), bytes.size()};
        const TextDecoder decoder(options_.encoding, OnInvalid::OfferFlag);
        Result<std::string> decoded = decodeText(bytes, decoder);
        // Classify a file even if it cannot be decoded, because such a record is malformed, while such a page
        // is only skipped.
        const std::string text = decoded ? std::move(*decoded) : decoder.preview(std::move(bytes));

        const auto parts = options_.readsPages ? splitPage(text) : splitDocument(text);
        DocumentParts found{"", trimmed(text)};
        Result<Json> frontMatter = Json::object();
        if (!parts) {
            found.frontMatter = text;
            frontMatter = fail(parts.error());
        } else if (*parts) {
            found = **parts;
            frontMatter = parseFrontMatter(found);
        }
        isRecord_ = isWrittenAsRecord(found.frontMatter, frontMatter);
        if (!decoded) {
            if (decoded.error().lacks == Problem::Lack::Encoding)
                decoded.error().help += " That flag holds for every file of the folder.";
            return fail(decoded.error());
        }
        reading_.facts.isPage = !isRecord_;
        if (options_.readsPages && !isRecord_)
            return readAsPage(text, found.body, frontMatter);
        if (!parts || *parts)
            return readAsRecord(found, std::move(frontMatter));
        reading_.facts.notes.emplace_back("skipped, because it has no front matter");
        return {};
    }

    Result<void> readAsRecord(const DocumentParts& parts, Result<Json> frontMatter) {
        const auto located = [&](Problem problem) {
            if (problem.where.line == 0)
                problem.where.line = yaml::lineOf(parts.frontMatter, problem.where.path);
            return problem;
        };
        Json written = TRY(std::move(frontMatter));
        reading_.record = TRY(recordFrom(std::move(written), parts.body, options_.assumedZone(),
                                         reading_.facts.id, reading_.facts.ignoredKeys)
                                  .map_error(located));
        for (const Issue& issue : qualityAt(*reading_.record, distantPast).issues)
            reading_.evidenceErrors.push_back(
                located({ProblemCode::InvalidRecord,
                         issue.message,
                         {.path = issue.path},
                         "Declare each source under sources, and name one in each claim's sourceIds."}));
        return {};
    }

    Result<void> readAsPage(std::string_view text, std::string_view body, const Result<Json>& frontMatter) {
        DocumentFacts& facts = reading_.facts;
        if (file_.isOutside) {
            facts.notes = {"skipped, because a link to it leaves the folder"};
            return {};
        }
        if (body.size() > limits::textBytes)
            return fail(ProblemCode::Limit, fmt::format("it is over the limit of {} MiB for a page",
                                                        limits::textBytes / limits::mebibyte));
        if (!frontMatter)
            facts.notes.push_back(fmt::format("its front matter was passed over: line {}: {}",
                                              frontMatter.error().where.line, frontMatter.error().message));
        const auto committedAt = [&] {
            facts.isDatedByGit = git_ != nullptr;
            if (facts.isDatedByGit)
                facts.committedAt = git_->committedAt(file_.path);
            return facts.committedAt;
        };
        std::size_t firstLine = 1;
        if (!body.empty())
            firstLine += std::count(text.data(), body.data(), '\n');
        reading_.record = pageFrom(
            {receipt_.documentPath, frontMatter.value_or(Json::object()), body, firstLine, committedAt},
            options_, facts.notes);
        return {};
    }

    const Listing::File& file_;
    const ReadOptions& options_;
    GitDates* git_;
    DocumentReading reading_;
    IngestionReceipt receipt_;
    bool isRecord_ = false;
};

} // namespace

DocumentReading readDocument(const Listing::File& file, Result<std::string> bytes, const ReadOptions& options,
                             GitDates* git) {
    return DocumentReader(file, options, git).read(std::move(bytes));
}

} // namespace stillgreen
