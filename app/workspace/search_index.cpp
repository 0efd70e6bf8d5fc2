#include "app/workspace/search_index.h"

#include "app/config/config_file.h"
#include "app/workspace/handbooks.h"
#include "app/workspace/index/updates.h"
#include "app/workspace/origin.h"
#include "core/base/text.h"
#include "retrieval/packing.h"
#include "snapshots/documents/listing.h"

#include <algorithm>
#include <filesystem>

#include <fcntl.h>
#include <sys/stat.h>

namespace stillgreen {
namespace {

/// The cache key of a path. It includes the path as typed, since the cached messages quote it that way.
std::string keyOfPath(const std::string& path, const ReadOptions& options) {
    return packed(std::vector<std::string>{realPath(path), path, options.encoding,
                                           options.zone ? options.zone->name() : "",
                                           options.validFor ? packed(*options.validFor) : ""});
}

/// The cache key of a ledger. It includes the inode and birth time, since a recreated file is another ledger
/// even if it ends with the same event.
std::string keyOfLedger(const Ledger& ledger) {
    struct statx status {};
    ::statx(AT_FDCWD, ledger.path().c_str(), 0, STATX_INO | STATX_BTIME, &status);
    return ledger.identity() + packed(status.stx_ino) + packed(status.stx_btime.tv_sec) +
           packed(status.stx_btime.tv_nsec);
}

/// Among documents with the same path, prefers the one in the `folder` that the reference names.
const Record* bestDocument(std::span<const retrieval::Place> places, std::string_view folder) {
    const auto rankOf = [&](const retrieval::Place& place) {
        const std::string& own = place.record().folder;
        const bool isNamed =
            !folder.empty() && ('/' + std::string(folder)).ends_with('/' + own.substr(own.rfind('/') + 1));
        return std::tuple<bool, bool, std::string_view>(own != folder, !isNamed, own);
    };
    if (places.empty())
        return nullptr;
    const retrieval::Place& best = *std::ranges::min_element(places, {}, rankOf);
    // Any project has a README.md, so a name alone does not show that a longer reference means this one.
    const bool isDoubtful =
        !folder.empty() && std::get<1>(rankOf(best)) && !contains(best.record().receipt->documentPath, "/");
    return isDoubtful ? nullptr : &best.record();
}

} // namespace

const Record* SearchIndex::findDocument(std::string_view reference) const {
    std::vector<retrieval::Place> places;
    postings.find(retrieval::documentLabel(reference), places);
    const Record* found = bestDocument(places, {});
    for (std::size_t begin = 0; found == nullptr && begin < reference.size();
         begin = std::min(reference.find('/', begin), reference.size()) + 1) {
        places.clear();
        postings.find(retrieval::pathLabel(reference.substr(begin)), places);
        found = bestDocument(places, reference.substr(0, begin > 0 ? begin - 1 : 0));
    }
    return found;
}

std::vector<const Record*> SearchIndex::documentsCalled(std::string_view id) const {
    std::vector<retrieval::Place> places;
    postings.find(retrieval::documentLabel(id), places);
    std::vector<const Record*> documents;
    std::ranges::transform(places, std::back_inserter(documents),
                           [](const retrieval::Place& place) { return &place.record(); });
    return documents;
}

const Record* SearchIndex::find(std::string_view id) const {
    const Record* document = findDocument(id);
    const Record* found = document != nullptr && document->id == id ? document : nullptr;
    if (found == nullptr)
        postings.forEach([&](const retrieval::Place& place) {
            if (found == nullptr && place.id() == id)
                found = &place.record();
        });
    return found != nullptr ? found : document;
}

Result<SearchIndex> searchIndexOf(const Workspace& workspace) {
    KeptIndex whole = TRY(indexOfWhole(workspace));
    return SearchIndex{workspace.name(), std::move(whole.postings), std::move(whole.omissions),
                       workspace.dating()};
}

Result<void> Indexer::add(SearchIndex& index, const std::string& key, const Update& update, bool keepsEmpty) {
    const std::scoped_lock lock(mutex_);
    const IndexCache cache(key);
    const auto [entry, isFirst] = kept_.try_emplace(key);
    KeptIndex& kept = entry->second;
    if (isFirst && trust_ != Trust::Never)
        kept = cache.load(trust_ == Trust::OnceChecked);
    const bool wasEmpty = kept.postings.parts().empty();
    const bool hasChanged = TRY(update(kept));
    const bool staysEmpty = wasEmpty && kept.postings.parts().empty();
    // Only the first update is saved to the cache. A long-running process keeps later ones in memory.
    if (hasChanged && isFirst && (keepsEmpty || !staysEmpty || trust_ == Trust::Never))
        cache.save(kept);
    index.postings = index.postings.with(kept.postings);
    std::ranges::copy(kept.omissions.malformed, std::back_inserter(index.omissions.malformed));
    std::ranges::copy(kept.omissions.notes, std::back_inserter(index.omissions.notes));
    return {};
}

void Indexer::release() {
    const std::scoped_lock lock(mutex_);
    kept_.clear();
}

Result<void> Indexer::addFolder(SearchIndex& index, const std::string& path, const ReadOptions& options) {
    return add(index, "folder" + keyOfPath(path, options),
               [&](KeptIndex& kept) { return updateFromFolder(kept, path, options); });
}

std::vector<std::string> Indexer::addHandbooks(SearchIndex& index) {
    std::vector<std::string>& notes = index.omissions.notes;
    const Result<std::vector<Handbook>> handbooks = readConfiguration(handbooksIn);
    if (!handbooks)
        notes.push_back("no handbook was searched: " + describe(handbooks.error()));
    std::vector<std::string> folders;
    for (const Handbook& handbook : handbooks.value_or(std::vector<Handbook>())) {
        const std::size_t earlierNotes = notes.size();
        const Result<void> added =
            addFolder(index, handbook.folder,
                      {.encoding = options_.encoding,
                       .validFor = options_.validFor ? options_.validFor : handbook.validFor});
        for (std::string& note : std::span(notes).subspan(earlierNotes))
            note.insert(0, handbook.folder + ": ");
        if (added)
            folders.push_back(handbook.folder);
        else
            notes.push_back("a handbook was not searched: " + describe(added.error()));
    }
    index.spansFolders = !folders.empty();
    return folders;
}

SearchIndex Indexer::handbooks() {
    SearchIndex index;
    addHandbooks(index);
    return index;
}

Result<SearchIndex> Indexer::ofLedger(const Ledger& ledger, bool withRuns) {
    SearchIndex index{ledger.path()};
    // A handbook that was also ingested is searched as it stands, and not twice.
    const std::vector<std::string> handbooks = addHandbooks(index);

    // The feed is read first, so that events written during the update are read again next time.
    std::optional<std::pair<std::string, Feed>> read;
    const auto feedFor = [&](const KeptIndex& kept) -> Result<const Feed*> {
        if (!read || read->first != kept.revision)
            read.emplace(kept.revision, TRY(ledger.eventsAfter(positionOf(kept))));
        return &read->second;
    };
    const std::string key = keyOfLedger(ledger);
    Result<void> added = add(
        index, "documents" + key + packed(handbooks) + (options_.validFor ? packed(*options_.validFor) : ""),
        [&](KeptIndex& kept) -> Result<bool> {
            return updateDocuments(kept, ledger, *TRY(feedFor(kept)), handbooks, options_.validFor);
        },
        withRuns);
    // Only an indexer that can recover from Damaged may leave what it has built on the disk.
    const IndexCache runsCache("runs" + key);
    const RunIndexing indexing{.offloadsTo = trust_ == Trust::AsUsed ? &runsCache : nullptr};
    if (added && withRuns)
        added = add(
            index, "runs" + key,
            [&](KeptIndex& kept) -> Result<bool> {
                return updateRuns(kept, ledger, *TRY(feedFor(kept)), indexing);
            },
            true);
    // Somebody who only has handbooks need never make a ledger. One that is named has to be there.
    const bool needsNoLedger =
        !added && added.error().code == ProblemCode::NoLedger && ledger.path() == Ledger::usualPath();
    if (added || (needsNoLedger && !handbooks.empty()))
        return index;
    Problem problem = added.error();
    if (needsNoLedger && !index.omissions.notes.empty())
        problem.message += ", and " + index.omissions.notes.front();
    return fail(problem);
}

Result<SearchIndex> Indexer::everythingIn(const Workspace& workspace) {
    if (workspace.ledger() != nullptr && !workspace.name().empty())
        return ofLedger(*workspace.ledger(), true);
    return workspace.isFolder() ? everythingAt(workspace.name()) : searchIndexOf(workspace);
}

Result<SearchIndex> Indexer::everythingAt(const std::string& path) {
    SearchIndex index{path};
    std::error_code error;
    const Origin origin = Origin::ofPaths({path});
    if (holdsDocuments(path))
        TRY(addFolder(index, path, options_));
    else if (origin.kind == Origin::Kind::Files && path != "-" &&
             std::filesystem::is_regular_file(path, error))
        TRY(add(index, "file" + keyOfPath(path, options_),
                [&](KeptIndex& kept) { return updateFromFile(kept, path, options_, index.dating); }));
    else
        return everythingIn(TRY(origin.open(options_)));
    return index;
}

Result<SearchIndex> Indexer::documentsBeside(const Workspace& workspace) {
    if (workspace.ledger() != nullptr && !workspace.name().empty())
        return ofLedger(*workspace.ledger(), false);
    auto documents = std::make_shared<std::vector<Record>>();
    const auto set = TRY(workspace.records());
    std::ranges::copy_if(set->records, std::back_inserter(*documents),
                         [](const Record& record) { return record.receipt.has_value(); });
    SearchIndex index{workspace.name(), retrieval::Index().with(documents)};
    addHandbooks(index);
    return index;
}

} // namespace stillgreen
