#pragma once

#include "retrieval/ranking.h"
#include "retrieval/top_k.h"

namespace stillgreen::retrieval {

/// Block-max MaxScore. The blocks' ceilings bound what any record in a window can score, so windows
/// are taken best first until none can reach the threshold. Within a window, terms too weak to
/// reach it together propose no records, and are looked up only for those that others propose.
///
/// It refers to the index and the request, and is for one thread.
class MaxScore {
public:
    MaxScore(const Index& index, const Request& request);

    using Filter = std::function<bool(RecordKind, QualityState)>;

    /// The `limit` best-scoring records that both the request and `filter` accept.
    [[nodiscard]] std::vector<Hit> best(std::size_t limit, const Filter& filter);

private:
    /// One term's postings in one window.
    struct Run {
        std::uint32_t term = 0;
        std::uint32_t first = 0;
        std::uint32_t count = 0;
        std::uint32_t next = 0; ///< The window's next run, counted from 1; 0 after its last.
        double bound = 0;
    };

    struct Window {
        double bound = 0;
        std::uint32_t segment = 0;
        std::uint32_t number = 0;
        std::uint32_t firstRun = 0;
    };

    void surveySegment(std::uint32_t segment);
    void searchWindow(const Window& window, const Filter& filter, TopK& top);
    std::size_t splitOffWeakRuns(const Window& window, const TopK& top);
    double scoreOf(const Window& window, const Run& run, std::size_t posting) const;
    double lookUp(const Window& window, const Run& run, std::uint8_t place) const;

    const Segment::Postings& postingsOf(std::size_t segment, std::size_t term) const {
        return postings_[segment * idfs_.size() + term];
    }

    const Index& index_;
    const Request& request_;
    Scorer scorer_;
    std::vector<double> idfs_;
    std::vector<Segment::Postings> postings_;
    std::vector<Window> windows_;
    std::vector<Run> runs_;

    // Scratch space for the window being searched.
    std::vector<Run> byTerm_;
    std::vector<Run> byBound_;
    std::vector<double> boundOfWeakest_; ///< Element n is the sum of the first n bounds in `byBound_`.
    std::array<double, Segment::windowSize> partial_{};
    std::vector<std::uint8_t> proposed_;
};

} // namespace stillgreen::retrieval
