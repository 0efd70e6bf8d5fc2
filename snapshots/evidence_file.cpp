#include "snapshots/evidence_file.h"

#include "snapshots/diagnostic/reader.h"
#include "snapshots/event_file.h"

namespace stillgreen {
namespace {

using ParsedJson = std::unique_ptr<json::Document>;

// A large file's text, its parsed form and what is made of that are each as large again. Each is
// freed as soon as the next exists, so that no more than two are ever held.

Result<ParsedJson> parse(Input& input, const ReadOptions& options) {
    auto document = std::make_unique<json::Document>(input.name, options.assumedZone());
    TRY(document->parse(input.text));
    std::string().swap(input.text);
    return document;
}

Result<Snapshot> verified(ParsedJson document, std::string_view name) {
    UnverifiedSnapshot file = TRY(readSnapshot(document->root()));
    document.reset();
    return verify(std::move(file)).map_error([&](const Problem& problem) { return inFile(problem, name); });
}

} // namespace

Result<FileContent> readEvidence(Input input, const ReadOptions& options) {
    Result<ParsedJson> parsed = parse(input, options);
    if (!parsed && beginsWithEvent(input.text))
        return TRY(readEventLines(input, options));
    ParsedJson document = TRY(std::move(parsed));
    const json::Value root = document->root();
    if (looksLikeSnapshot(root))
        return TRY(verified(std::move(document), input.name));
    if (looksLikeEventList(root))
        return TRY(readEventList(root, options));
    if (looksLikeRecords(root))
        return TRY(readRecordSet(root));
    return fail({.code = ProblemCode::UnknownFormat,
                 .message = "this is JSON, but in no format that Stillgreen reads",
                 .where = {.file = input.name},
                 .help = "It reads snapshots, lists of records, and events, each of which has a \"type\"."});
}

Result<Snapshot> readSnapshotFile(Input input, const ReadOptions& options) {
    Result<ParsedJson> parsed = parse(input, options);
    if (!parsed && beginsWithEvent(input.text))
        return fail({ProblemCode::UnknownFormat,
                     "expected a snapshot, found events",
                     {.file = input.name},
                     "`stillgreen status` judges them, and `stillgreen export` makes a snapshot of them."});
    ParsedJson document = TRY(std::move(parsed));
    return verified(std::move(document), input.name);
}

} // namespace stillgreen
