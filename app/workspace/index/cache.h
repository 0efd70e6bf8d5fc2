#pragma once

#include "retrieval/index.h"

namespace stillgreen {

/// What a source holds that cannot be searched, and why.
struct Omissions {
    std::vector<MalformedRecord> malformed;
    std::vector<std::string> notes;
};

/// The index of one source, and what is needed to bring it up to date. The default is that of nothing.
struct KeptIndex {
    retrieval::Index postings;
    Omissions omissions;
    std::string revision;            ///< Of the source, as far as it has been indexed.
    retrieval::Column<char> details; ///< Read only once the source has changed.
};

/// Where one source's index is kept between processes: a folder under `$XDG_CACHE_HOME/stillgreen/index`,
/// with a manifest and a file for each segment. No file is ever changed, so readers take no lock.
class IndexCache {
public:
    /// `key` names the source and all that bears on how it is read.
    explicit IndexCache(std::string_view key);

    /// That of nothing, if none is kept or its manifest is damaged. Unless `whole`, most of it is read only
    /// as it is used, and may then throw Damaged.
    [[nodiscard]] KeptIndex load(bool whole) const;

    /// Does nothing if it cannot, or if another process is doing the same. The indexes that were used longest
    /// ago are then removed, to keep within the limits.
    void save(const KeptIndex& kept) const;

private:
    std::string pathOf(std::uint64_t segment) const;
    bool write(const KeptIndex& kept) const;

    std::string key_;
    std::string root_;
    std::string folder_;
};

} // namespace stillgreen
