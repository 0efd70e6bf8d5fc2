#pragma once

#include "retrieval/index.h"

namespace stillgreen {

/// The version of what a cached index holds. Raise it with any change to its layout, to the terms of a text,
/// or to the records that a file or a run yields, so that older indexes are built again.
inline constexpr int indexFormat = 1;

/// What a source holds that cannot be searched, and why.
struct Omissions {
    std::vector<MalformedRecord> malformed;
    std::vector<std::string> notes;
};

/// The index of one source, and what is needed to bring it up to date. The default value is an empty index.
struct KeptIndex {
    retrieval::Index postings;
    Omissions omissions;
    std::string revision;            ///< The revision of the source that was indexed.
    retrieval::Column<char> details; ///< Update state, read only after the source changes.
};

/// Where one source's index is kept between processes: a folder under `$XDG_CACHE_HOME/stillgreen/index`,
/// with a manifest and a file for each segment. No file is ever changed, so readers take no lock.
class IndexCache {
public:
    /// `key` names the source and all that bears on how it is read.
    explicit IndexCache(std::string_view key);

    /// Loads the cached index, or an empty one if there is none or its manifest is damaged. Unless `whole`,
    /// most of it is read only as it is used, and may then throw Damaged.
    [[nodiscard]] KeptIndex load(bool whole) const;

    /// Saves the index, and then removes the least recently used ones to keep within the limits. It does
    /// nothing if it cannot write, or if another process is saving the same index.
    void save(const KeptIndex& kept) const;

    /// Moves the large segments of `index` from memory to files, from which they are read as they are used.
    /// The result may throw Damaged. A segment that cannot be written stays in memory.
    [[nodiscard]] retrieval::Index offload(const retrieval::Index& index) const;

private:
    /// Creates the index's folder. False if the cache is off, or cannot be used.
    bool prepareFolder() const;
    std::string pathOf(std::uint64_t segment) const;
    bool write(const KeptIndex& kept) const;

    std::string key_;
    std::string root_;
    std::string folder_;
};

} // namespace stillgreen
