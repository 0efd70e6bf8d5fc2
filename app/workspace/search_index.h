#pragma once

#include "app/workspace/index/cache.h"
#include "app/workspace/workspace.h"

namespace stillgreen {

/// Records, pages and run receipts, indexed. An immutable value that any thread may search at any instant.
struct SearchIndex {
    std::string name; ///< Of the file, the folder or the ledger.
    retrieval::Index postings;
    Omissions omissions;
    Dating dating;
    bool spansFolders = false; ///< Whether handbooks are searched too, so that an id may come twice.

    std::size_t size() const { return postings.totals().records; }

    /// By its id; else a document by a path or a URL that ends with its own path. Null if there is none.
    const Record* find(std::string_view id) const;
    /// The same among the documents alone, which is quick however many there are.
    const Record* findDocument(std::string_view reference) const;
    /// The documents with this very id, which may be several where each folder has one.
    std::vector<const Record*> documentsCalled(std::string_view id) const;
};

/// Of all that a workspace holds, built afresh and kept nowhere.
[[nodiscard]] Result<SearchIndex> searchIndexOf(const Workspace& workspace);

/// Gives each source's index as it stands now, at the cost of what has changed since it was last asked or,
/// the first time, since it was cached. Any thread may use it.
class Indexer {
public:
    /// For a process that asks again and again. It checks all that it takes from the cache at once, so
    /// nothing that it gives out throws Damaged.
    explicit Indexer(ReadOptions options = {}) : Indexer(std::move(options), Trust::OnceChecked) {}

    /// For a process that asks once: `work` gets an indexer that reads only what is used. If that proves
    /// damaged, `work` is run again, so it must have no effect but its result.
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

    /// Of a ledger, the configured handbooks too.
    [[nodiscard]] Result<SearchIndex> everythingIn(const Workspace& workspace);

    /// The same for what `search --in` names. A file that is indexed already is not opened.
    [[nodiscard]] Result<SearchIndex> everythingAt(const std::string& path);

    /// The workspace's documents and the configured handbooks. It reads no run.
    [[nodiscard]] Result<SearchIndex> documentsBeside(const Workspace& workspace);

    /// Those alone. One that cannot be read is noted.
    [[nodiscard]] SearchIndex handbooks();

    /// Frees what it holds in memory. The next search starts from the cache again.
    void release();

private:
    enum class Trust { OnceChecked, AsUsed, Never };
    using Update = std::function<Result<bool>(KeptIndex&)>;

    Indexer(ReadOptions options, Trust trust) : options_(std::move(options)), trust_(trust) {}

    /// Adds a source to `index`. `key` names it, and how it is read. A source with nothing in it gets no
    /// file in the cache, unless `keepsEmpty` says that finding that out again would cost more.
    Result<void> add(SearchIndex& index, const std::string& key, const Update& update,
                     bool keepsEmpty = false);
    Result<void> addFolder(SearchIndex& index, const std::string& path, const ReadOptions& options);
    /// Returns their folders.
    std::vector<std::string> addHandbooks(SearchIndex& index);
    Result<SearchIndex> ofLedger(const Ledger& ledger, bool withRuns);

    const ReadOptions options_;
    const Trust trust_;
    std::mutex mutex_;
    std::map<std::string, KeptIndex> kept_;
};

} // namespace stillgreen
