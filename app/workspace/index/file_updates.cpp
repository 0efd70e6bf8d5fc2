#include "app/workspace/index/updates.h"
#include "core/base/byte_stream.h"
#include "core/base/checksum.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "retrieval/packing.h"
#include "snapshots/documents/folder.h"

#include <sys/stat.h>

namespace stillgreen {

auto fieldsOf(Like<DocumentFacts> auto& it) {
    return std::tie(it.path, it.id, it.malformed, it.ignoredKeys, it.notes, it.isPage, it.isUnread,
                    it.isDatedByGit, it.committedAt);
}

auto fieldsOf(Like<GitDates::Walk> auto& it) {
    return std::tie(it.head, it.shallowCommits, it.dates);
}

namespace {

using Clock = std::chrono::system_clock;

struct KnownFile {
    DocumentFacts facts;
    std::optional<FileStamp> stamp; ///< Empty if the file may have changed while it was read.
    bool isOutside = false;
    bool isIndexed = false;
};

auto fieldsOf(Like<KnownFile> auto& it) {
    return std::tie(it.facts, it.stamp, it.isOutside, it.isIndexed);
}

std::string revisionOf(const Listing& listing, const GitDates& git) {
    std::uint64_t sum = checksumOf(packed(std::pair(listing.notes, git.revision())));
    for (const Listing::File& file : listing.files)
        sum = checksumOf({reinterpret_cast<const char*>(&file.stamp), sizeof file.stamp},
                         checksumOf(file.path, sum + (file.isOutside ? 1 : 0)));
    return packed(sum);
}

/// Updates the index of a folder from the files that were known to those that it holds now.
class FolderUpdate {
public:
    FolderUpdate(const Listing& listing, const ReadOptions& options, GitDates& git,
                 Clock::time_point listedAt)
        : listing_(listing), options_(options), git_(git), listedAt_(listedAt),
          folder_(realPath(listing.root)), files_(listing.files.size()), records_(listing.files.size()) {}

    KeptIndex from(const KeptIndex& kept) {
        auto [known, walk] =
            unpacked<std::pair<std::vector<KnownFile>, GitDates::Walk>>(kept.details.bytes());
        git_.resume(std::move(walk));
        const std::vector<std::size_t> changed = takeUnchanged(std::move(known));
        inParallel(changed.size(), 16, [&](std::size_t number) { read(changed[number]); });

        // A file that has not changed may still gain or lose its id to another.
        FolderSurvey survey(listing_);
        std::vector<Record> fresh;
        for (std::size_t number = 0; number < files_.size(); ++number) {
            KnownFile& file = files_[number];
            const bool counts = survey.add(file.facts);
            if (file.isIndexed && !counts)
                goneIds_.push_back(file.facts.id);
            if (counts && !file.isIndexed)
                takeRecord(number, fresh);
            file.isIndexed = counts;
        }
        std::vector<retrieval::Place> old;
        for (const std::string& id : goneIds_)
            kept.postings.find(retrieval::documentLabel(id), old);

        RecordSet set = std::move(survey).finish(&git_).set;
        KeptIndex next{kept.postings.replacing(old, std::move(fresh)),
                       {std::move(set.malformed), std::move(set.notes)}};
        if (git_.fault().empty() &&
            std::ranges::all_of(files_, [](const KnownFile& file) { return file.stamp.has_value(); }))
            next.revision = revisionOf(listing_, git_);
        const std::string details = packed(files_) + packed(git_.walk());
        next.details.items.assign(details.begin(), details.end());
        return next;
    }

private:
    bool isUnchanged(const KnownFile& known, const Listing::File& file) const {
        if (known.facts.path != file.path || known.stamp != file.stamp || known.isOutside != file.isOutside)
            return false;
        return !known.facts.isDatedByGit || known.facts.committedAt == git_.committedAt(file.path);
    }

    /// Keeps what is known of the unchanged files. Returns the positions of the changed ones in the listing.
    std::vector<std::size_t> takeUnchanged(std::vector<KnownFile> known) {
        std::vector<std::size_t> changed;
        auto old = known.begin();
        for (std::size_t number = 0; const Listing::File& file : listing_.files) {
            while (old != known.end() && old->facts.path < file.path)
                ++old;
            if (old != known.end() && isUnchanged(*old, file))
                files_[number] = std::exchange(*old++, {});
            else
                changed.push_back(number);
            ++number;
        }
        for (KnownFile& file : known)
            if (file.isIndexed)
                goneIds_.push_back(std::move(file.facts.id));
        return changed;
    }

    DocumentReading readingOf(const Listing::File& file) const {
        return readDocument(file, readBytes(listing_.pathOf(file.path)), options_, &git_);
    }

    void read(std::size_t number) {
        const Listing::File& file = listing_.files[number];
        Result<std::string> bytes = readBytes(listing_.pathOf(file.path));
        const bool isSure = file.stamp.isSettledAt(listedAt_) && bytes;
        DocumentReading reading = readDocument(file, std::move(bytes), options_, &git_);
        files_[number] = {std::move(reading.facts), isSure ? std::optional(file.stamp) : std::nullopt,
                          file.isOutside};
        if (reading.record)
            records_[number] = std::make_unique<Record>(std::move(*reading.record));
    }

    void takeRecord(std::size_t number, std::vector<Record>& fresh) {
        std::optional<Record> record =
            records_[number] ? std::move(*records_[number]) : readingOf(listing_.files[number]).record;
        // The file may have changed since it was listed. It is then read again next time.
        if (!record || record->id != files_[number].facts.id) {
            files_[number].stamp.reset();
            return;
        }
        record->folder = folder_;
        fresh.push_back(std::move(*record));
    }

    const Listing& listing_;
    const ReadOptions& options_;
    GitDates& git_;
    Clock::time_point listedAt_;
    std::string folder_;
    std::vector<KnownFile> files_;
    std::vector<std::unique_ptr<Record>> records_; ///< The records of the files just read.
    std::vector<std::string> goneIds_;
};

struct FileRevision {
    std::optional<FileStamp> stamp; ///< Empty if the file may have changed while it was read.
    std::optional<std::uint64_t> content;
    Dating dating;
};

std::optional<FileStamp> stampOfFile(const std::string& path) {
    struct stat status {};
    return ::stat(path.c_str(), &status) == 0 ? std::optional(FileStamp::of(status)) : std::nullopt;
}

Result<std::uint64_t> checksumOfFile(const std::string& path) {
    ByteStream file = TRY(ByteStream::open(path));
    std::uint64_t sum = 0;
    for (std::string bytes; !file.ended(); bytes.clear()) {
        TRY(file.read(bytes, limits::mebibyte / 4));
        sum = checksumOf(bytes, sum);
    }
    return sum;
}

} // namespace

Result<bool> updateFromFolder(KeptIndex& kept, const std::string& path, const ReadOptions& options) {
    const Clock::time_point listedAt = Clock::now();
    auto asked = std::async([&] { return std::make_unique<GitDates>(rootOfDocuments(path)); });
    const Listing listing = TRY(listDocuments(path));
    const std::unique_ptr<GitDates> git = asked.get();
    if (kept.revision == revisionOf(listing, *git))
        return false;
    KeptIndex next = FolderUpdate(listing, options, *git, listedAt).from(kept);
    const bool differs =
        next.revision != kept.revision || next.details.bytes() != kept.details.bytes() ||
        !std::ranges::equal(next.postings.parts(), kept.postings.parts(), {},
                            &retrieval::Index::Part::segment, &retrieval::Index::Part::segment);
    kept = std::move(next);
    return differs;
}

Result<bool> updateFromFile(KeptIndex& kept, const std::string& path, const ReadOptions& options,
                            Dating& dating) {
    const Clock::time_point now = Clock::now();
    const std::optional<FileStamp> stamp = stampOfFile(path);
    auto revision = unpacked<FileRevision>(kept.revision);
    dating = revision.dating;
    if (stamp && revision.stamp == stamp)
        return false;

    const std::uint64_t content = TRY(checksumOfFile(path));
    bool isLasting = true;
    if (revision.content != content) {
        const Workspace workspace = TRY(Workspace::ofFiles({&path, 1}, options));
        kept = TRY(indexOfWhole(workspace));
        dating = workspace.dating();
        isLasting = workspace.snapshot() != nullptr || !workspace.hasLanes();
    }
    revision = {stamp && stamp->isSettledAt(now) ? stamp : std::nullopt, content, dating};
    kept.revision = isLasting && stampOfFile(path) == stamp ? packed(revision) : "";
    return !kept.revision.empty();
}

Result<KeptIndex> indexOfWhole(const Workspace& workspace) {
    const std::shared_ptr<const RecordSet> set = TRY(workspace.recordsAndReceipts());
    return KeptIndex{retrieval::Index().with({set, &set->records}), {set->malformed, set->notes}};
}

} // namespace stillgreen
