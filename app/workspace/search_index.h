#pragma once

#include "app/workspace/index/cache.h"
#include "app/workspace/workspace.h"

namespace stillgreen {

/// Records, pages and run receipts, indexed. An immutable value that any thread may search at any instant.
struct SearchIndex {
    std::string name; ///< The name of the file, the folder or the ledger.
    retrieval::Index postings;
    Omissions omissions;
    Dating dating;
    bool spansFolders = false; ///< Whether handbooks are searched too, so that an id may come twice.

    std::size_t size() const { return postings.totals().records; }

    /// Finds a record by its id, or else a document by a path or URL that ends with the document's path. Null
    /// if there is none.
    const Record* find(std::string_view id) const;
    /// Finds a document by its id, or by a path or URL that ends with its path. Null if there is none. Unlike
    /// `find`, it never scans all the records.
    const Record* findDocument(std::string_view reference) const;
    /// The documents with this very id, which may be several where each folder has one.
    std::vector<const Record*> documentsCalled(std::string_view id) const;
};

/// Builds an index of all that a workspace holds, without using the cache.
[[nodiscard]] Result<SearchIndex> searchIndexOf(const Workspace& workspace);

/// Keeps search indexes up to date. A call costs only what has changed since the last call or, the first
/// time, since the index was cached. Any thread may use it.
class Indexer {
public:
    /// An indexer for a long-running process. It verifies a cached index when it loads it, so its indexes
    /// never throw Damaged.
    explicit Indexer(ReadOptions options = {}) : Indexer(std::move(options), Trust::OnceChecked) {}

    /// Runs `work` with an indexer that reads only the parts of the cache that are used, which suits a single
    /// search. If one proves damaged, `work` is run again, so it must have no side effects.
    template <class Work>
    static auto once(const ReadOptions& options, const Work& work) {
        try {
            Indexer trusting(options, Trust::AsUsed);
            return work(trusting);
        } catch (const retrieval::Damaged&) {
            Indexer rebuilding(options, Trust::Never);
            return work(rebuilding);
        }
    }

    /// The index of all that the workspace holds. For a ledger it includes the configured handbooks.
    [[nodiscard]] Result<SearchIndex> everythingIn(const Workspace& workspace);

    /// The index of the file or folder that `search --in` names. A file that is already indexed is not
    /// opened.
    [[nodiscard]] Result<SearchIndex> everythingAt(const std::string& path);

    /// The workspace's documents and the configured handbooks. It reads no run.
    [[nodiscard]] Result<SearchIndex> documentsBeside(const Workspace& workspace);

    /// The index of the configured handbooks alone. A handbook that cannot be read gets a note.
    [[nodiscard]] SearchIndex handbooks();

    /// Frees the indexes in memory. The next search starts from the cache again.
    void release();

private:
    enum class Trust { OnceChecked, AsUsed, Never };
    using Update = std::function<Result<bool>(KeptIndex&)>;

    Indexer(ReadOptions options, Trust trust) : options_(std::move(options)), trust_(trust) {}

    /// Adds a source to `index`. `key` identifies the source and how it is read. An empty source gets no file
    /// in the cache unless `keepsEmpty` is set, which suits one that is costly to find empty.
    Result<void> add(SearchIndex& index, const std::string& key, const Update& update,
                     bool keepsEmpty = false);
    Result<void> addFolder(SearchIndex& index, const std::string& path, const ReadOptions& options);
    /// Adds the configured handbooks to `index`, and returns their folders.
    std::vector<std::string> addHandbooks(SearchIndex& index);
    Result<SearchIndex> ofLedger(const Ledger& ledger, bool withRuns);

    const ReadOptions options_;
    const Trust trust_;
    std::mutex mutex_;
    std::map<std::string, KeptIndex> kept_;
};

} // namespace stillgreen
