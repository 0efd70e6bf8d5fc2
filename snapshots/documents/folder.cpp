#include "snapshots/documents/folder.h"

#include "core/base/parallel.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace stillgreen {

FolderSurvey::FolderSurvey(const Listing& listing) : listing_(listing) {
    folder_.set.notes = listing.notes;
    folder_.unread = listing.unlisted;
    pathOfId_.reserve(listing.files.size());
}

bool FolderSurvey::add(const DocumentFacts& facts, std::span<const Problem> evidenceErrors) {
    RecordSet& set = folder_.set;
    const std::size_t position = pathOfId_.size() + set.malformed.size();
    std::optional<MalformedRecord> malformed = facts.malformed;
    if (!facts.id.empty())
        if (const auto [first, isNew] = pathOfId_.emplace(facts.id, facts.path); !isNew)
            malformed = {
                .id = facts.id,
                .problem = {ProblemCode::DuplicateId,
                            fmt::format("the id {} is also that of {}", inQuotes(facts.id), first->second),
                            {.path = "id"},
                            "Give each document an id of its own."}};
    for (const std::string& key : facts.ignoredKeys)
        filesWithKey_[key].push_back(facts.path);
    for (const std::string& note : facts.notes)
        set.notes.push_back(fmt::format("{}: {}", facts.path, note));
    for (const Problem& problem : evidenceErrors)
        folder_.problems.push_back(inFile(problem, listing_.pathOf(facts.path)));
    if (facts.isUnread)
        folder_.unread.push_back(facts.path);
    if (malformed) {
        malformed->position = position;
        malformed->problem.where.file = listing_.pathOf(facts.path);
        folder_.problems.push_back(malformed->problem);
        set.malformed.push_back(*malformed);
    }
    return !facts.id.empty() && !malformed;
}

DocumentFolder FolderSurvey::finish(const GitDates* git) && {
    for (const auto& [key, files] : filesWithKey_)
        folder_.set.notes.push_back(fmt::format("the key {} is no part of a record, and was ignored in {}",
                                                inQuotes(key), listed(files, "and", 3)));
    if (git != nullptr && !git->fault().empty())
        folder_.set.notes.push_back("no page is dated by its commits, because Git failed: " + git->fault());
    return std::move(folder_);
}

Result<DocumentFolder> readDocuments(const std::string& path, const ReadOptions& options) {
    const Listing listing = TRY(listDocuments(path));
    if (!options.readsPages && !listing.unlisted.empty())
        return fail({ProblemCode::Io,
                     "cannot list this folder, which may hold records",
                     {.file = listing.pathOf(listing.unlisted.front())},
                     "Check its permissions."});
    std::unique_ptr<GitDates> git;
    if (options.readsPages)
        git = std::make_unique<GitDates>(listing.root);
    std::vector<DocumentReading> readings(listing.files.size());
    inParallel(readings.size(), 16, [&, caller = std::this_thread::get_id()](std::size_t number) {
        const Listing::File& file = listing.files[number];
        readings[number] = readDocument(file, readBytes(listing.pathOf(file.path)), options, git.get());
        if (std::this_thread::get_id() == caller)
            options.progress("Reading", number + 1, readings.size());
    });

    FolderSurvey survey(listing);
    std::vector<Record> records;
    std::size_t pages = 0;
    for (DocumentReading& reading : readings) {
        if (survey.add(reading.facts, reading.evidenceErrors))
            records.push_back(std::move(*reading.record));
        if (reading.facts.isPage && !options.readsPages)
            ++pages;
    }
    DocumentFolder folder = std::move(survey).finish(git.get());
    folder.set.records = std::move(records);
    folder.pagesPassedOver = pages;
    if (folder.pagesPassedOver > 0)
        folder.set.notes.push_back(mentionOfPages(pages));
    return folder;
}

std::string mentionOfPages(std::size_t count) {
    return fmt::format("Give --pages to take in the {} here: Markdown that is not written as a record.",
                       counted(count, "page"));
}

} // namespace stillgreen
