#pragma once

#include "retrieval/index.h"

namespace stillgreen::retrieval {

/// Keeps the best records by score and then by sort key, and owns the threshold that pruning goes by.
class TopK {
public:
    struct Candidate {
        Place place;
        double score = 0;
    };

    /// `limit` must not be zero.
    explicit TopK(std::size_t limit) : limit_(limit) {}

    /// Whether something that scores at most `bound` could still get in. One that only ties can.
    bool mayEnter(double bound) const { return bound >= threshold_; }

    bool admits(const Candidate& candidate) const;
    /// It has to be admitted.
    void add(const Candidate& candidate);

    /// Best first.
    std::vector<Candidate> take() &&;

private:
    std::size_t limit_;
    std::vector<Candidate> heap_; ///< The worst is on top.
    double threshold_ = 0;
};

} // namespace stillgreen::retrieval
