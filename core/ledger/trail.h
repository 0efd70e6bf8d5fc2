#pragma once

#include "core/ledger/feed.h"

namespace stillgreen {

/// The last events that a reader has seen in a ledger, by which it can tell that the ledger has gone back to
/// an earlier state, and to when. Older steps lie further apart, so a trail of years is about 150 steps.
class Trail {
public:
    /// Parses what `text()` wrote. Stops at the first line that is not a step.
    [[nodiscard]] static Trail from(std::string_view text);
    std::string text() const;

    /// Notes that the ledger stood at `position` at `now`. Returns whether that is a new step.
    bool extend(const FeedPosition& position, Instant now);
    /// When the reader last saw the ledger, or `distantPast`.
    Instant lastSeenAt() const { return steps_.empty() ? distantPast : steps_.back().lastAt; }

    /// The span whose events the ledger has lost by going back to an earlier state. Empty if it has not.
    [[nodiscard]] std::optional<Outage> lostIn(Store& store, Instant now) const;

private:
    struct Step {
        Sequence sequence = 0;
        std::string fingerprint; ///< A hash of the event's JSON line.
        Instant lastAt;          ///< When that event was last seen to be the newest.
    };

    Instant lastAgreedAt(Store& store) const;

    std::vector<Step> steps_;
};

/// The latest instant, not after `limit`, up to which a copy of a ledger shows that it was being written.
/// Empty for a ledger with nothing in it.
[[nodiscard]] std::optional<Instant> lastWrittenBy(Store& store, Instant limit);

} // namespace stillgreen
