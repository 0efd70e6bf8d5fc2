#include "app/workspace/search_index.h"

#include "snapshots/run_receipts.h"

#include <algorithm>

namespace stillgreen {
namespace {

const std::string& laneOfReceipt(const Record& receipt) {
    return std::get<ReceiptAssertion>(*receipt.claims.front().operational).laneId;
}

} // namespace

const Record* SearchIndex::find(std::string_view id) const {
    for (const auto& segment : postings.segments())
        for (const Record& record : segment->records())
            if (record.id == id && postings.holds(record))
                return &record;
    return nullptr;
}

Result<SearchIndex> searchIndexOf(const Workspace& workspace) {
    const std::shared_ptr<const RecordSet> set = TRY(workspace.recordsAndReceipts());
    return SearchIndex{set, retrieval::Index().with({set, &set->records}),
                       workspace.hasLanes() && workspace.snapshot() == nullptr};
}

Result<SearchIndex> LedgerIndexer::update(const Ledger& ledger) {
    // The feed comes first, so that what is written while we read is read again next time. Should
    // anything fail, the position stays forgotten, and the next update starts over.
    Feed feed = TRY(ledger.eventsAfter(position_));
    position_ = {};
    if (feed.touches(Scope::Records) || !TRY(updateLanes(ledger, feed.lanes()))) {
        *this = {};
        current_ = whole_ = TRY(searchIndexOf(Workspace::of(ledger)));
    }
    position_ = std::move(feed.position);
    return current_;
}

LedgerIndexer::Difference LedgerIndexer::differenceOf(const std::string& lane,
                                                      std::vector<Record> receipts) const {
    // The receipts follow the ingested records, in the order of their lanes.
    const auto indexed = std::ranges::equal_range(
        std::ranges::partition_point(whole_.set->records,
                                     [](const Record& each) { return each.receipt.has_value(); }),
        whole_.set->records.end(), lane, {}, laneOfReceipt);
    std::map<std::string_view, const Record*> unmatched;
    for (const Record& record : indexed)
        unmatched.emplace(record.id, &record);

    Difference difference;
    for (Record& receipt : receipts) {
        if (const auto old = unmatched.find(receipt.id); old != unmatched.end() && *old->second == receipt)
            unmatched.erase(old);
        else
            difference.added.push_back(std::move(receipt));
    }
    for (const auto& [id, record] : unmatched)
        difference.removed.push_back(record);
    return difference;
}

Result<bool> LedgerIndexer::updateLanes(const Ledger& ledger, const std::set<std::string>& lanes) {
    if (lanes.empty())
        return true;
    std::vector<std::string> ids(lanes.begin(), lanes.end());
    std::ranges::move(TRY(ledger.lanesNeeding(ids, true)), std::back_inserter(ids));
    const Fleet fleet = TRY(ledger.read({distantPast, never, ids}));
    std::set<std::string> touched = lanes;
    for (const LanePointer& lane : fleet.lanes)
        touched.insert(lane->id());
    std::map<std::string, std::vector<Record>> receipts;
    for (Record& receipt : runReceipts(fleet)) {
        std::vector<Record>& ofLane = receipts[laneOfReceipt(receipt)];
        ofLane.push_back(std::move(receipt));
    }
    bool changed = false;
    for (const std::string& lane : touched) {
        Difference difference = differenceOf(lane, std::move(receipts[lane]));
        changed = changed || difference != differences_[lane];
        differences_[lane] = std::move(difference);
    }
    if (!changed)
        return true;

    std::vector<const Record*> removed;
    auto added = std::make_shared<std::vector<Record>>();
    for (const auto& [lane, difference] : differences_) {
        removed.insert(removed.end(), difference.removed.begin(), difference.removed.end());
        added->insert(added->end(), difference.added.begin(), difference.added.end());
    }
    // The differences are indexed anew at each change, so they are kept to a small share of the whole.
    if (removed.size() + added->size() > 256 + whole_.size() / 32)
        return false;
    current_.postings = whole_.postings.without(removed).with(added);
    return true;
}

} // namespace stillgreen
