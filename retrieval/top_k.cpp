#include "retrieval/top_k.h"

#include "retrieval/folding.h"

#include <algorithm>

namespace stillgreen::retrieval {

bool scoresAhead(const Hit& left, const Hit& right) {
    if (left.score != right.score)
        return left.score > right.score;
    const int byTitle = left.record->title == right.record->title
                            ? 0
                            : caseFolded(left.record->title).compare(caseFolded(right.record->title));
    return byTitle != 0 ? byTitle < 0 : left.record->id < right.record->id;
}

void TopK::offer(const Hit& hit) {
    if (heap_.size() == limit_) {
        if (!scoresAhead(hit, heap_.front()))
            return;
        std::ranges::pop_heap(heap_, scoresAhead);
        heap_.pop_back();
    }
    heap_.push_back(hit);
    std::ranges::push_heap(heap_, scoresAhead);

    // A bound is summed in another order than a score, so it may fall short of it by a rounding.
    constexpr double roundingMargin = 1 - 1e-9;
    if (heap_.size() == limit_)
        threshold_ = heap_.front().score * roundingMargin;
}

std::vector<Hit> TopK::take() && {
    std::ranges::sort_heap(heap_, scoresAhead);
    return std::move(heap_);
}

} // namespace stillgreen::retrieval
