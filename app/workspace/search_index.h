#pragma once

#include "app/workspace/workspace.h"
#include "retrieval/index.h"

namespace stillgreen {

/// A workspace's records and run receipts, indexed. A cheap, immutable value that any thread may
/// search at any instant.
struct SearchIndex {
    /// Where the records came from, and what could not be read. Of a ledger that is being followed, its
    /// receipts are those of when it was last read whole: `postings` has the present ones.
    std::shared_ptr<const RecordSet> set;
    retrieval::Index postings;
    bool hasRuns = false; ///< Whether the records that came from no document stand for runs.

    std::size_t size() const { return postings.totals().records; }
    /// Null if there is none.
    const Record* find(std::string_view id) const;
};

[[nodiscard]] Result<SearchIndex> searchIndexOf(const Workspace& workspace);

/// Keeps a ledger's index equal to a fresh one. New runs cost the receipts of their own lanes, which
/// are laid over the index that was last built whole. It is for one thread at a time.
class LedgerIndexer {
public:
    [[nodiscard]] Result<SearchIndex> update(const Ledger& ledger);

private:
    /// How one lane's receipts now differ from those in `whole_`.
    struct Difference {
        std::vector<const Record*> removed;
        std::vector<Record> added;

        bool operator==(const Difference&) const = default;
    };

    Difference differenceOf(const std::string& lane, std::vector<Record> receipts) const;
    /// False if so much differs that the index should be built again.
    Result<bool> updateLanes(const Ledger& ledger, const std::set<std::string>& lanes);

    FeedPosition position_;
    SearchIndex whole_;
    std::map<std::string, Difference> differences_;
    SearchIndex current_;
};

} // namespace stillgreen
