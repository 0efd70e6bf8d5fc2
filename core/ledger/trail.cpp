#include "core/ledger/trail.h"

#include "core/base/secrets.h"
#include "core/ledger/decoder.h"
#include "core/ledger/listening.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <sstream>

namespace stillgreen {
namespace {

std::string fingerprintOfLine(std::string_view line) {
    return sha256(line).substr(0, 16);
}

} // namespace

Trail Trail::from(std::string_view text) {
    Trail trail;
    std::istringstream lines{std::string(text)};
    Step step;
    for (std::int64_t milliseconds = 0; lines >> step.sequence >> step.fingerprint >> milliseconds;) {
        step.lastAt = Instant(Duration(milliseconds));
        trail.steps_.push_back(step);
    }
    return trail;
}

std::string Trail::text() const {
    std::string lines;
    for (const Step& step : steps_)
        lines += fmt::format("{} {} {}\n", step.sequence, step.fingerprint,
                             step.lastAt.time_since_epoch().count());
    return lines;
}

bool Trail::extend(const FeedPosition& position, Instant now) {
    const Sequence sequence = position.sequence.value_or(0);
    if (sequence == 0)
        return false;
    if (!steps_.empty() && steps_.back().sequence == sequence) {
        steps_.back().lastAt = now;
        return false;
    }
    steps_.push_back({sequence, fingerprintOfLine(position.lastLine), now});
    // A step is removed once its neighbours lie within a quarter of their age of each other. A lost span is
    // then taken to be at most a quarter longer than it was.
    for (std::size_t index = 1; index + 1 < steps_.size(); ++index) {
        const Instant next = steps_[index + 1].lastAt;
        if (next - steps_[index - 1].lastAt <= (now - next) / 4)
            steps_.erase(steps_.begin() + static_cast<std::ptrdiff_t>(index));
    }
    return true;
}

/// The last instant at which the reader saw a state that the ledger still includes.
Instant Trail::lastAgreedAt(Store& store) const {
    for (const Step& step : std::views::reverse(steps_))
        if (const auto line = store.bodyOf(step.sequence);
            line && fingerprintOfLine(*line) == step.fingerprint)
            return step.lastAt;
    return lastWrittenBy(store, lastSeenAt()).value_or(lastSeenAt());
}

std::optional<Outage> Trail::lostIn(Store& store, Instant now) const {
    if (steps_.empty())
        return std::nullopt;
    // An event that is absent below the ledger's last sequence has only been pruned.
    const Step& last = steps_.back();
    const std::optional<std::string> line = store.bodyOf(last.sequence);
    if (line ? fingerprintOfLine(*line) == last.fingerprint : store.lastSequence() > last.sequence)
        return std::nullopt;

    // `restore`, or another server, may have recorded this very loss.
    std::vector<Outage> outages;
    store.eventsOfKind(EventKind::Outage, StoredEventDecoder().into(outages));
    for (const Outage& outage : std::views::reverse(outages))
        if (outage.lost && outage.until > last.lastAt - clockTolerance && outage.at <= last.lastAt &&
            outage.until > lastAgreedAt(store))
            return Outage{outage.at, std::max(outage.until, last.lastAt), true};
    return Outage{std::min(lastAgreedAt(store), now), now, true};
}

std::optional<Instant> lastWrittenBy(Store& store, Instant limit) {
    constexpr Sequence eventsLookedAt = 1000;
    std::optional<Instant> latest;
    const auto note = [&](Instant instant) {
        if (instant > distantPast && instant <= limit)
            latest = std::max(latest.value_or(distantPast), instant);
    };
    note(lastListeningIn(store.leases()));
    StoredEventDecoder decoder;
    store.eventsAfter(store.lastSequence() - eventsLookedAt, [&](Sequence sequence, std::string_view body) {
        note(instantOf(decoder.decode(sequence, body)));
    });
    return latest;
}

} // namespace stillgreen
