#pragma once

#include "app/workspace/index/cache.h"
#include "app/workspace/workspace.h"

/// Each of these brings a kept index up to date with one kind of source, so that it answers as one built
/// afresh would. It says whether it changed `kept`, which it leaves alone if it fails.
namespace stillgreen {

/// Of a folder of Markdown, or one such file. Only the files whose stamps or commit dates differ are read.
[[nodiscard]] Result<bool> updateFromFolder(KeptIndex& kept, const std::string& path,
                                            const ReadOptions& options);

/// Of a file of any other kind, which is read whole if its content differs. `dating` becomes the file's. The
/// revision stays empty unless it holds records or a snapshot: other files read differently as time passes.
[[nodiscard]] Result<bool> updateFromFile(KeptIndex& kept, const std::string& path,
                                          const ReadOptions& options, Dating& dating);

/// Of the documents that were ingested, but for those of `collectionsLeftOut`.
[[nodiscard]] Result<bool> updateDocuments(KeptIndex& kept, const Ledger& ledger, const Feed& feed,
                                           std::span<const std::string> collectionsLeftOut,
                                           std::optional<Duration> validFor);

/// Of the receipts of finished runs. A lane's runs are read only from the last result before its news.
[[nodiscard]] Result<bool> updateRuns(KeptIndex& kept, const Ledger& ledger, const Feed& feed);

/// Where the feed that those two are given has to begin.
[[nodiscard]] FeedPosition positionOf(const KeptIndex& kept);

/// Of all that a workspace holds, in memory alone.
[[nodiscard]] Result<KeptIndex> indexOfWhole(const Workspace& workspace);

} // namespace stillgreen
