#include "app/workspace/index/cache.h"

#include "core/base/checksum.h"
#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "retrieval/packing.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace stillgreen {
namespace {

namespace fs = std::filesystem;
using retrieval::Index;

/// The first array in a manifest. The second holds the details, and each further one holds a part's removed
/// records.
struct ManifestHead {
    std::string key;
    std::string revision;
    Omissions omissions;
    std::vector<std::pair<std::uint64_t, retrieval::Totals>> parts;
};

auto fieldsOf(Like<ManifestHead> auto& it) {
    return std::tie(it.key, it.revision, it.omissions.malformed, it.omissions.notes, it.parts);
}

std::uintmax_t mostCachedBytes() {
    const std::int64_t mebibytes = parseInteger(environmentValue("STILLGREEN_CACHE_MIB"))
                                       .value_or(limits::cacheBytes / limits::mebibyte);
    return std::clamp<std::int64_t>(mebibytes, 0, std::int64_t{1} << 30U) * limits::mebibyte;
}

/// The cache folder must be private: another user must neither plant an index there nor read our records.
bool isOursAlone(const std::string& folder) {
    struct stat status {};
    return ::stat(folder.c_str(), &status) == 0 && status.st_uid == ::geteuid() &&
           (status.st_mode & 077U) == 0;
}

std::vector<fs::path> entriesOf(const fs::path& folder) {
    std::vector<fs::path> paths;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
        paths.push_back(entry->path());
    return paths;
}

/// Removes the least recently used indexes until the cache is within its limits.
void trimCache(const std::string& root) {
    std::error_code error;
    std::vector<std::pair<fs::file_time_type, fs::path>> indexes;
    for (fs::path& folder : entriesOf(root))
        indexes.emplace_back(fs::last_write_time(folder, error), std::move(folder));
    std::ranges::sort(indexes, std::ranges::greater{});
    std::uintmax_t room = mostCachedBytes();
    std::size_t count = 0;
    for (const auto& [usedAt, folder] : indexes) {
        std::uintmax_t bytes = 0;
        for (const fs::path& file : entriesOf(folder))
            if (const std::uintmax_t size = fs::file_size(file, error); !error)
                bytes += size;
        if (bytes <= room && count++ < limits::cachedIndexes)
            room -= bytes;
        else
            fs::remove_all(folder, error);
    }
}

} // namespace

// Another release may judge runs or read files differently, so each has indexes of its own.
IndexCache::IndexCache(std::string_view key)
    : key_(fmt::format("{} {} {}", version(), indexFormat, key)),
      root_(userFolder("XDG_CACHE_HOME", ".cache") + "/stillgreen/index"),
      folder_(fmt::format("{}/{:016x}", root_, checksumOf(key_))) {}

std::string IndexCache::pathOf(std::uint64_t segment) const {
    return fmt::format("{}/{:016x}.segment", folder_, segment);
}

KeptIndex IndexCache::load(bool whole) const try {
    if (mostCachedBytes() == 0 || !isOursAlone(root_))
        return {};
    const auto open = [&](const std::string& path) {
        auto archive = std::make_shared<const retrieval::Archive>(path);
        if (whole)
            archive->loadAll();
        return archive;
    };
    const auto manifest = open(folder_ + "/manifest");
    const auto arrayAt = [&](std::size_t number) {
        retrieval::Column<char> column;
        column.attach(manifest, number);
        return column;
    };
    auto head = unpacked<ManifestHead>(arrayAt(0).bytes());
    if (head.key != key_)
        return {};

    std::vector<Index::Part> parts;
    for (const auto& [identity, totals] : head.parts) {
        const std::string_view removed = arrayAt(2 + parts.size()).bytes();
        parts.push_back({std::make_shared<const retrieval::Segment>(open(pathOf(identity))),
                         removed.empty()
                             ? nullptr
                             : std::make_shared<const Index::Removed>(unpacked<Index::Removed>(removed)),
                         totals});
    }
    ::utimensat(AT_FDCWD, folder_.c_str(), nullptr, 0);
    return {Index(std::move(parts)), std::move(head.omissions), std::move(head.revision), arrayAt(1)};
} catch (const retrieval::Damaged&) {
    return {};
}

bool IndexCache::write(const KeptIndex& kept) const {
    const std::span<const Index::Part> parts = kept.postings.parts();
    std::atomic<bool> isWritten = true;
    inParallel(parts.size(), 1, [&](std::size_t number) {
        const retrieval::Segment& segment = *parts[number].segment;
        if (const std::string path = pathOf(segment.identity()); stampOf(path).empty() && !segment.save(path))
            isWritten = false;
    });

    ManifestHead head{key_, kept.revision, kept.omissions};
    std::vector<std::string> removed;
    for (const Index::Part& part : parts) {
        head.parts.emplace_back(part.segment->identity(), part.totals);
        removed.push_back(part.removed ? packed(*part.removed) : "");
    }
    const std::string packedHead = packed(head);
    std::vector<std::string_view> arrays{packedHead, kept.details.bytes()};
    arrays.insert(arrays.end(), removed.begin(), removed.end());
    return isWritten && retrieval::Archive::write(folder_ + "/manifest", arrays);
}

bool IndexCache::prepareFolder() const {
    return mostCachedBytes() > 0 && makePrivateFolder(root_) && isOursAlone(root_) &&
           makePrivateFolder(folder_);
}

Index IndexCache::offload(const Index& index) const try {
    constexpr std::size_t leastRecords = 2048;
    std::vector<Index::Part> parts(index.parts().begin(), index.parts().end());
    for (Index::Part& part : parts) {
        if (part.segment->isOpenedFromFile() || part.segment->size() < leastRecords)
            continue;
        if (const std::string path = pathOf(part.segment->identity());
            prepareFolder() && part.segment->save(path))
            part.segment =
                std::make_shared<const retrieval::Segment>(std::make_shared<const retrieval::Archive>(path));
    }
    return Index(std::move(parts));
} catch (const retrieval::Damaged&) {
    // Another process that saved this index has removed the file.
    return index;
}

void IndexCache::save(const KeptIndex& kept) const {
    if (!prepareFolder())
        return;
    const Descriptor lock(::open(folder_.c_str(), O_RDONLY | O_CLOEXEC));
    if (!lock || ::flock(lock.number(), LOCK_EX | LOCK_NB) != 0)
        return;
    std::set<fs::path> wanted;
    if (write(kept)) {
        wanted.insert(folder_ + "/manifest");
        for (const Index::Part& part : kept.postings.parts())
            wanted.insert(pathOf(part.segment->identity()));
    }
    std::error_code error;
    for (const fs::path& file : entriesOf(folder_))
        if (!wanted.contains(file))
            fs::remove_all(file, error);
    trimCache(root_);
}

} // namespace stillgreen
