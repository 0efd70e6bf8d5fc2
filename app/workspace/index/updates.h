#pragma once

#include "app/workspace/index/cache.h"
#include "app/workspace/workspace.h"

/// Each update function brings a kept index up to date with one kind of source, so that it answers as a fresh
/// index would. It returns whether it changed `kept`, and leaves `kept` alone if it fails.
namespace stillgreen {

/// Indexes a folder of Markdown, or one such file. Only files whose stamps or commit dates changed are read.
[[nodiscard]] Result<bool> updateFromFolder(KeptIndex& kept, const std::string& path,
                                            const ReadOptions& options);

/// Indexes a file of any other kind, and sets `dating` to the file's. The file is read whole if its content
/// changed. The revision stays empty unless the file holds records or a snapshot, since other files read
/// differently as time passes.
[[nodiscard]] Result<bool> updateFromFile(KeptIndex& kept, const std::string& path,
                                          const ReadOptions& options, Dating& dating);

/// Indexes the ledger's ingested documents, except those of `collectionsLeftOut`.
[[nodiscard]] Result<bool> updateDocuments(KeptIndex& kept, const Ledger& ledger, const Feed& feed,
                                           std::span<const std::string> collectionsLeftOut,
                                           std::optional<Duration> validFor);

/// How `updateRuns` bounds its memory.
struct RunIndexing {
    std::size_t runsAtOnce = 32'768;
    const IndexCache* offloadsTo =
        nullptr; ///< Where each batch's segments go once they are built, if anywhere.
};

/// Indexes finished runs and incidents' notes, a batch at a time. A lane's runs are read only from the last
/// result before its new events.
[[nodiscard]] Result<bool> updateRuns(KeptIndex& kept, const Ledger& ledger, const Feed& feed,
                                      const RunIndexing& indexing);

/// The position from which to read the feed for `updateDocuments` and `updateRuns`.
[[nodiscard]] FeedPosition positionOf(const KeptIndex& kept);

/// Indexes all that a workspace holds, in memory only.
[[nodiscard]] Result<KeptIndex> indexOfWhole(const Workspace& workspace);

} // namespace stillgreen
