#pragma once

#include "core/evidence/quality.h"

namespace stillgreen::retrieval {

struct Hit {
    const Record* record = nullptr;
    double score = 0;
    QualityState state = QualityState::Invalid;

    bool operator==(const Hit&) const = default;
};

/// By score, then case-folded title, then id.
[[nodiscard]] bool scoresAhead(const Hit& left, const Hit& right);

/// Keeps the best hits by `scoresAhead`, and owns the threshold that pruning goes by.
class TopK {
public:
    /// `limit` must not be zero.
    explicit TopK(std::size_t limit) : limit_(limit) {}

    /// Whether something that scores at most `bound` could still get in. One that only ties can.
    bool mayEnter(double bound) const { return bound >= threshold_; }

    void offer(const Hit& hit);

    /// Best first.
    std::vector<Hit> take() &&;

private:
    std::size_t limit_;
    std::vector<Hit> heap_; ///< The worst is on top.
    double threshold_ = 0;
};

} // namespace stillgreen::retrieval
