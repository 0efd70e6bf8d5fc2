#include "core/reconcile/pause_index.h"

#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>

namespace stillgreen {
namespace {

Instant finalEndOf(const Pause& pause) {
    return pause.knownAt(never).to;
}

} // namespace

PauseIndex::PauseIndex(std::span<const Pause> pauses) {
    std::vector<Span> spans;
    for (const Pause& pause : pauses) {
        entries_.push_back({&pause});
        spans.push_back({std::max(pause.planned.from, pause.plannedAt), finalEndOf(pause)});
    }
    inForce_ = mergedSpans(std::move(spans));

    std::ranges::sort(entries_, {}, [](const Entry& entry) { return entry.pause->planned.from; });
    const Entry* previous = nullptr;
    for (Entry& entry : entries_) {
        while (previous != nullptr && finalEndOf(*previous->pause) <= finalEndOf(*entry.pause))
            previous = previous->previousEndingLater;
        entry.previousEndingLater = std::exchange(previous, &entry);
    }
    const Entry* next = nullptr;
    for (Entry& entry : std::views::reverse(entries_)) {
        while (next != nullptr && next->pause->plannedAt >= entry.pause->plannedAt)
            next = next->nextPlannedEarlier;
        entry.nextPlannedEarlier = std::exchange(next, &entry);
    }
}

/// The latest end among the pauses known at `asOf` that cover `instant`, or `instant` if none does.
Instant PauseIndex::latestEndCovering(Instant instant, Instant asOf) const {
    const auto before = [&](const Entry* entry) { return entry != entries_.data() ? entry - 1 : nullptr; };
    const auto later = std::ranges::upper_bound(entries_, instant, {},
                                                [](const Entry& entry) { return entry.pause->planned.from; });
    Instant end = instant;
    for (const Entry* entry = before(std::to_address(later)); entry != nullptr && end < never;) {
        // A pause that is resumed after `asOf` seemed then to last longer than it did.
        if (finalEndOf(*entry->pause) <= std::min(end, asOf)) {
            entry = entry->previousEndingLater;
            continue;
        }
        if (entry->pause->plannedAt <= asOf)
            end = std::max(end, entry->pause->knownAt(asOf).to);
        entry = before(entry);
    }
    return end;
}

Instant PauseIndex::endOf(Instant instant, Instant asOf) const {
    for (Instant reached = instant;; instant = reached) {
        if (const auto span = std::ranges::upper_bound(inForce_, instant, {}, &Span::to);
            instant < asOf && span != inForce_.end() && span->contains(instant))
            reached = std::min(span->to, asOf);
        else
            reached = latestEndCovering(instant, asOf);
        if (reached == instant)
            return instant;
    }
}

Instant PauseIndex::nextStart(Instant instant, Instant asOf) const {
    const auto later = std::ranges::upper_bound(entries_, endOf(instant, asOf), {},
                                                [](const Entry& entry) { return entry.pause->planned.from; });
    const Entry* const end = std::to_address(entries_.end());
    for (const Entry* entry = std::to_address(later); entry != nullptr && entry != end;) {
        if (entry->pause->plannedAt > asOf)
            entry = entry->nextPlannedEarlier;
        else if (const Span span = entry->pause->knownAt(asOf); span.from < span.to)
            return span.from;
        else
            ++entry;
    }
    return never;
}

} // namespace stillgreen
