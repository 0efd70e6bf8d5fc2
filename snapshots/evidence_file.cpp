#include "snapshots/evidence_file.h"

#include "core/events/event_kinds.h"
#include "core/json/sequence.h"
#include "snapshots/diagnostic/reader.h"
#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"
#include "snapshots/importers/snapshot.h"
#include "snapshots/tables/workbook.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

namespace stillgreen {
namespace {

using importers::Importer;

bool looksLikeJson(std::string_view opening) {
    opening = trimmed(opening.substr(opening.starts_with('\x1E') ? 1 : 0));
    return opening.starts_with('{') ||
           (opening.starts_with('[') && (trimmed(opening.substr(1)).empty() ||
                                         trimmed(opening.substr(1)).find_first_of("{[]\"0123456789") == 0));
}

bool isCommentsAlone(std::string_view text) {
    return trimmed(text).starts_with('#') &&
           std::ranges::all_of(split(text, "\n"), [](std::string_view line) {
               return trimmed(line).empty() || trimmed(line).starts_with('#');
           });
}

[[noreturn]] void refuseUnknown(const TextStream& stream) {
    const std::string opening = asciiLower(trimmed(stream.opening()).substr(0, 16));
    if (opening.empty())
        throw Refusal({ProblemCode::Syntax,
                       "the input is empty",
                       {.line = 1, .column = 1},
                       "Check the command that wrote it."});
    if (opening.starts_with("//") || opening.starts_with("/*") || opening.starts_with("```"))
        throw Refusal({ProblemCode::Syntax,
                       "this begins with a comment or a code fence, which JSON does not have",
                       {.line = 1},
                       "Remove it."});
    std::string message = "this is in no format that Stillgreen reads";
    if (opening.starts_with("<!doctype html") || opening.starts_with("<html"))
        message = "this is a web page, perhaps one that asks for a login";
    else if (looksLikeJson(opening))
        message = "this is JSON, but in no format that Stillgreen reads";
    throw Refusal({.code = ProblemCode::UnknownFormat,
                   .message = std::move(message),
                   .help = fmt::format("It reads lists of records, and these, which --as can name: {}.",
                                       fmt::join(formatNames(), ", "))});
}

// A large file's text, its parsed form and what is made of that are each as large again. Each is
// freed as soon as the next exists, so that no more than two are ever held.
class FileReader {
public:
    FileReader(TextStream& stream, const ReadOptions& options)
        : stream_(stream), options_(options), imported_(stream.name(), options) {
        const auto modified = stream_.file().modifiedAt();
        imported_.writtenAt =
            modified ? std::min(options_.now, std::chrono::floor<Duration>(*modified)) : options_.now;
    }

    FileContent read() {
        tables::refuseIfWorkbookOrArchive(stream_);
        const auto table = importers::all();
        const bool isJson = looksLikeJson(stream_.opening());
        const auto chosen = std::ranges::find_if(table, [&](const Importer& each) {
            return options_.format.empty()
                       ? each.recognisesText != nullptr && (!isJson || readsJsonLines(each)) &&
                             each.recognisesText(stream_, options_)
                       : each.name == options_.format;
        });
        importer_ = chosen != table.end() ? &*chosen : nullptr;
        if (importer_ != nullptr && importer_->readText != nullptr &&
            (!isJson || importer_->readDocument == nullptr || readsJsonLines(*importer_))) {
            importer_->readText(stream_, imported_);
            return finish();
        }
        std::string text = orRefuse(stream_.rest());
        if (importer_ == nullptr && isCommentsAlone(text)) {
            importer_ = &importers::crontab;
            imported_.note("It holds nothing but comments.");
            return finish();
        }
        if (!isJson && importer_ == nullptr)
            refuseUnknown(stream_);
        return readJson(std::move(text));
    }

    ImportedFile asImportedFile(const Snapshot& snapshot) {
        importers::addSnapshot(snapshot, imported_);
        return finish();
    }

private:
    static bool readsJsonLines(const Importer& importer) {
        return importer.name == importers::events.name || importer.name == importers::journal.name;
    }

    FileContent readJson(std::string text) {
        auto document = std::make_unique<json::Document>(stream_.name(), options_.assumedZone());
        if (const Result<void> parsed = document->parse(text); !parsed) {
            if (!json::Document().parsePart(json::firstTextOf(text)))
                throw Refusal(parsed.error());
            TextStream pages({stream_.name(), std::move(text)});
            json::forEachText(
                pages, options_.assumedZone(), [&](const json::Value& page) { readDocument(page); },
                [&](Problem problem) { imported_.reject(std::move(problem)); });
            return finish();
        }
        std::string().swap(text);
        const json::Value root = document->root();
        importer_ = importer_ != nullptr ? importer_ : recogniser(root);
        if (importer_ == nullptr && looksLikeRecords(root))
            return orRefuse(readRecordSet(root));
        if (importer_ == nullptr || importer_->name != importers::snapshot.name) {
            readDocument(root);
            return finish();
        }
        UnverifiedSnapshot file = orRefuse(readSnapshot(root));
        document.reset();
        return orRefuse(verify(std::move(file)));
    }

    static const Importer* recogniser(const json::Value& root) {
        for (const Importer& each : importers::all())
            if (each.recognisesDocument != nullptr && each.recognisesDocument(root))
                return &each;
        return nullptr;
    }

    void readDocument(const json::Value& root) {
        const Importer* own = recogniser(root);
        if (own == nullptr)
            importers::refuseIfErrorBody(root);
        importer_ = importer_ != nullptr ? importer_ : own;
        if (importer_ == nullptr)
            refuseUnknown(stream_);
        if (own != nullptr && own != importer_ && options_.format.empty())
            root.refuse(fmt::format("this holds {} after {}", own->title, importer_->title),
                        "Give each as a file of its own.");
        importer_->readDocument(root, imported_);
    }

    /// A file was captured no earlier than its newest event, whatever its own date says.
    void setCaptureTime() {
        // How long a schedule's file has lain untouched says nothing of its runs, so its age makes nothing
        // owed.
        const bool isSchedulesAlone = !imported_.listsRuns && !imported_.dashboard.verdict &&
                                      imported_.events.empty() &&
                                      std::ranges::none_of(imported_.jobs, &FoundJob::isHistory);
        Instant usual = imported_.writtenAt;
        if (imported_.knowsCapture)
            usual = distantPast;
        else if (isSchedulesAlone)
            usual = options_.judgedAt.value_or(options_.now);
        imported_.capturedAt = std::max(imported_.capturedAt, options_.capturedAt.value_or(usual));
    }

    ImportedFile finish() {
        imported_.reading.format = importer_->name;
        imported_.reading.title = importer_->title;
        setCaptureTime();
        imported_.settleUndatedRuns();
        return std::move(imported_);
    }

    TextStream& stream_;
    const ReadOptions& options_;
    ImportedFile imported_;
    const Importer* importer_ = nullptr;
};

template <class Work>
auto reading(const TextStream& stream, Work work) {
    return catching(work).map_error([&](const Problem& problem) { return inFile(problem, stream.name()); });
}

} // namespace

Result<FileContent> readEvidence(TextStream stream, const ReadOptions& options) {
    return reading(stream, [&] { return FileReader(stream, options).read(); });
}

Result<ImportedFile> readImportedFile(TextStream stream, const ReadOptions& options) {
    return reading(stream, [&] {
        FileReader reader(stream, options);
        FileContent content = reader.read();
        if (const auto* snapshot = std::get_if<Snapshot>(&content))
            return reader.asImportedFile(*snapshot);
        const auto* set = std::get_if<RecordSet>(&content);
        if (set == nullptr)
            return std::get<ImportedFile>(std::move(content));
        if (!set->records.empty() || !set->malformed.empty())
            throw Refusal(
                {.code = ProblemCode::UnknownFormat,
                 .message = "expected lanes, runs or a dashboard, found records or a list of something else",
                 .help = "Open a file of records by itself. `stillgreen import --help` lists the formats."});
        ImportedFile nothing(stream.name(), options);
        nothing.reading.title = "an empty list";
        return nothing;
    });
}

Result<Snapshot> readSnapshotFile(TextStream stream, const ReadOptions& options) {
    if (importers::events.recognisesText(stream, options))
        return fail({ProblemCode::UnknownFormat,
                     "expected a snapshot, found events",
                     {.file = stream.name()},
                     "`stillgreen status` judges them, and `stillgreen export` makes a snapshot of them."});
    ReadOptions asSnapshot = options;
    asSnapshot.format = importers::snapshot.name;
    FileContent content = TRY(readEvidence(std::move(stream), asSnapshot));
    if (auto* snapshot = std::get_if<Snapshot>(&content))
        return std::move(*snapshot);
    return fail({ProblemCode::Syntax,
                 "this holds several snapshots",
                 {.file = std::get<ImportedFile>(content).reading.file},
                 "Give each a file of its own."});
}

std::vector<std::string_view> formatNames() {
    std::vector<std::string_view> names;
    std::ranges::transform(importers::all(), std::back_inserter(names), &Importer::name);
    std::ranges::sort(names);
    return names;
}

} // namespace stillgreen
