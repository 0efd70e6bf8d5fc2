#pragma once

#include "retrieval/ranking.h"

/// Freshness decides among the pages that answer a question. A stale page goes after each current one that
/// answers it too, and ahead of those that only share some of its words. docs/search.md gives the test.
namespace stillgreen::retrieval {

/// At least this many current hits are searched for an answer, so that a smaller limit does not change the
/// order.
inline constexpr std::size_t currentHitsWeighed = 20;

/// Whether a degraded record of that kind may go ahead of a current one.
inline bool mayLeadWhenStale(RecordKind kind, const Request& request) {
    return isProse(kind) || request.ordersRecordsAsPages;
}

/// All of `current`, and among them those of `stale` that go ahead of any. Both lists are sorted by score.
[[nodiscard]] std::vector<Hit> mergeByFreshness(std::span<const Hit> current, std::span<const Hit> stale,
                                                const Query& query, const Index& index);

} // namespace stillgreen::retrieval
