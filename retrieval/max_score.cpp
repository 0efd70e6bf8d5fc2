#include "retrieval/max_score.h"

#include <algorithm>
#include <cstring>

namespace stillgreen::retrieval {
namespace {

/// A segment's ceilings were worked out with its own mean lengths. Where the collection's are
/// greater by some factor, a frequency, and so a saturation, is greater by at most that factor.
double ceilingCorrection(const Totals& segment, const Totals& collection) {
    double factor = 1;
    for (std::size_t kind = 0; kind < kindCount; ++kind)
        for (std::size_t field = 0; field < fieldCount; ++field)
            if (segment.tokens[kind][field] > 0)
                factor =
                    std::max(factor, collection.meanLength(kind, field) / segment.meanLength(kind, field));
    return factor;
}

/// The greatest weight that `term` has in any of the kinds of record that `totals` counts.
double greatestWeight(const Query::Term& term, const Totals& totals) {
    return std::max(totals.writtenRecords() > 0 ? term.inRecords : 0,
                    totals.writtenRecords() < totals.records ? term.inProse : 0);
}

} // namespace

MaxScore::MaxScore(const Index& index, const Request& request)
    : index_(index), request_(request), scorer_(index.totals()) {
    std::size_t blocks = 0;
    for (const Index::Part& part : index.parts()) {
        for (const Query::Term& term : request.query.terms) {
            const bool counts = greatestWeight(term, part.totals) > 0;
            postings_.push_back(counts ? part.segment->postings(term.text) : Segment::Postings());
            blocks += postings_.back().blocks.size();
        }
    }
    idfs_ = idfsOf(request.query, index);
    runs_.reserve(blocks);
    for (std::uint32_t segment = 0; segment < index.parts().size(); ++segment)
        surveySegment(segment);
}

void MaxScore::surveySegment(std::uint32_t segment) {
    const double correction = ceilingCorrection(index_.parts()[segment].segment->totals(), index_.totals());
    std::array<Window, Segment::maxRecords / Segment::windowSize> windows{};
    // Last term first, so that each window's runs come out in the query's order.
    for (auto term = static_cast<std::uint32_t>(idfs_.size()); term-- > 0;) {
        const double most =
            idfs_[term] * greatestWeight(request_.query.terms[term], index_.parts()[segment].totals);
        std::uint32_t first = 0;
        for (const Segment::Block& block : postingsOf(segment, term).blocks) {
            Window& window = windows[block.window];
            const auto count = static_cast<std::uint32_t>(block.postings());
            const double bound = most * std::min(1.0, block.greatestSaturation() * correction);
            runs_.push_back({term, first, count, window.firstRun, bound});
            window = {window.bound + bound, segment, block.window, static_cast<std::uint32_t>(runs_.size())};
            first += count;
        }
    }
    std::ranges::copy_if(windows, std::back_inserter(windows_),
                         [](const Window& window) { return window.firstRun != 0; });
}

std::vector<Hit> MaxScore::best(std::size_t limit, const Filter& filter) {
    TopK top(limit);
    std::ranges::make_heap(windows_, {}, &Window::bound);
    for (auto end = windows_.end(); end != windows_.begin() && top.mayEnter(windows_.front().bound); --end) {
        searchWindow(windows_.front(), filter, top);
        std::ranges::pop_heap(windows_.begin(), end, {}, &Window::bound);
    }
    std::vector<Hit> hits;
    for (const auto& [place, score] : std::move(top).take())
        hits.push_back({&place.record(), score, place.entry().validity.stateAt(request_.asOf)});
    return hits;
}

/// Orders the window's runs by their bounds, and returns how many of the weakest cannot reach the
/// threshold together.
std::size_t MaxScore::splitOffWeakRuns(const Window& window, const TopK& top) {
    byTerm_.clear();
    for (std::uint32_t run = window.firstRun; run != 0; run = byTerm_.back().next)
        byTerm_.push_back(runs_[run - 1]);
    byBound_ = byTerm_;
    std::ranges::sort(byBound_, {}, &Run::bound);

    boundOfWeakest_.assign(1, 0.0);
    for (const Run& run : byBound_) {
        if (top.mayEnter(boundOfWeakest_.back() + run.bound))
            break;
        boundOfWeakest_.push_back(boundOfWeakest_.back() + run.bound);
    }
    return boundOfWeakest_.size() - 1;
}

void MaxScore::searchWindow(const Window& window, const Filter& filter, TopK& top) {
    const Index::Part& part = index_.parts()[window.segment];
    const std::size_t base = window.number * Segment::windowSize;
    const auto isWanted = [&](std::uint8_t place) {
        const Segment::Entry& entry = part.segment->entry(base + place);
        const QualityState state = entry.validity.stateAt(request_.asOf);
        return filter(entry.kind, state) && state == request_.quality.value_or(state) &&
               entry.existsAt(request_.asOf) && part.holds(base + place);
    };
    const std::size_t weak = splitOffWeakRuns(window, top);

    proposed_.clear();
    for (const Run& run : std::span(byBound_).subspan(weak)) {
        const auto places = postingsOf(window.segment, run.term).places;
        for (std::size_t posting = run.first; posting < run.first + run.count; ++posting) {
            const std::uint8_t place = places[posting];
            const double score = scoreOf(window, run, posting);
            if (score > 0 && partial_[place] == 0)
                proposed_.push_back(place);
            partial_[place] += score;
        }
    }

    for (const std::uint8_t place : proposed_) {
        double known = std::exchange(partial_[place], 0);
        if (!top.mayEnter(known + boundOfWeakest_[weak]) || !isWanted(place))
            continue;
        std::size_t unknown = weak;
        while (unknown > 0 && top.mayEnter(known + boundOfWeakest_[unknown]))
            known += lookUp(window, byBound_[--unknown], place);
        if (unknown > 0 || !top.mayEnter(known))
            continue;

        // Sum the terms again in the query's order, so that the score equals `rankExhaustively`'s to the last
        // bit.
        double score = 0;
        for (const Run& run : byTerm_)
            score += lookUp(window, run, place);
        if (const TopK::Candidate candidate{{part.segment.get(), base + place}, score};
            top.admits(candidate) && (!request_.accepts || candidate.place.passes(request_.accepts)))
            top.add(candidate);
    }
}

double MaxScore::scoreOf(const Window& window, const Run& run, std::size_t posting) const {
    const Segment::Postings& postings = postingsOf(window.segment, run.term);
    const Segment::Entry& entry = index_.parts()[window.segment].segment->entry(
        window.number * Segment::windowSize + postings.places[posting]);
    return idfs_[run.term] * request_.query.terms[run.term].weightIn(entry.kind) *
           scorer_.saturation(postings.counts(posting), entry.lengths, entry.kind);
}

/// The score of the run's term for the record at `place`, or zero if the record lacks the term.
double MaxScore::lookUp(const Window& window, const Run& run, std::uint8_t place) const {
    const auto places = postingsOf(window.segment, run.term).places.subspan(run.first, run.count);
    const auto* found = static_cast<const std::uint8_t*>(std::memchr(places.data(), place, places.size()));
    return found != nullptr ? scoreOf(window, run, run.first + (found - places.data())) : 0;
}

} // namespace stillgreen::retrieval
