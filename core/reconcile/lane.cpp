#include "core/reconcile/lane.h"

#include <algorithm>
#include <tuple>

namespace stillgreen {
namespace {

/// The leading items of a sorted list whose `time` is not after `instant`.
template <class Items, class Time = std::identity>
auto upTo(const Items& items, Instant instant, Time time = {}) {
    return std::span(items.begin(), std::ranges::upper_bound(items, instant, {}, time));
}

} // namespace

Lane::Lane(std::string id, std::vector<Declaration> declarations, std::vector<Mark> marks,
           std::vector<Run> runs, std::vector<Overlay> overlays, std::span<const Outage> outages)
    : id_(std::move(id)), declarations_(std::move(declarations)), overlays_(std::move(overlays)),
      marks_(std::move(marks)), runs_(std::move(runs)) {
    std::ranges::sort(declarations_, {}, &Declaration::at);
    std::ranges::sort(marks_, {}, [](const Mark& mark) { return std::pair(mark.at, mark.kind); });
    const auto byAnchor = [](const Run& left, const Run& right) {
        return left.anchor() != right.anchor() ? left.anchor() < right.anchor() : left < right;
    };
    if (!std::ranges::is_sorted(runs_, byAnchor))
        std::ranges::sort(runs_, byAnchor);

    if (std::ranges::any_of(runs_, &Run::cameByPing))
        outages_.assign(outages.begin(), outages.end());
    for (const Outage& outage : outages_)
        eventTimes_.push_back(outage.at);
    applyOverlays();
    for (const Declaration& declaration : settingsHistory())
        if (declaration.at > distantPast || overlays_.empty())
            eventTimes_.push_back(declaration.at);
    for (const Mark& mark : marks_) {
        eventTimes_.push_back(mark.at);
        if (mark.kind == EventKind::Seen)
            seen_.push_back(mark.at);
        if (!mark.gaps.empty())
            seenWithGaps_.push_back(mark);
    }
    std::erase_if(marks_, [](const Mark& mark) { return mark.kind == EventKind::Seen; });

    Instant latestEnd = distantPast;
    std::string_view lastHost;
    for (const Run& run : runs_) {
        if (!run.host.empty()) {
            hasSeveralHosts_ = hasSeveralHosts_ || (!lastHost.empty() && lastHost != run.host);
            lastHost = run.host;
        }
        latestEnd = std::max(latestEnd, run.endedAt.value_or(distantPast));
        latestEndSoFar_.push_back(latestEnd);
        if (run.startedAt)
            eventTimes_.push_back(*run.startedAt);
        if (!run.endedAt) {
            unfinished_.push_back(&run);
            continue;
        }
        ends_.push_back(*run.endedAt);
        if (!run.isSkipped())
            results_.push_back(&run);
    }
    std::ranges::sort(results_, [](const Run* left, const Run* right) {
        return std::tie(left->endedAt, right->outcome, left) < std::tie(right->endedAt, left->outcome, right);
    });
    std::ranges::copy_if(results_, std::back_inserter(successes_),
                         [](const Run* run) { return run->outcome == Outcome::Success; });
    std::ranges::sort(ends_);
    eventTimes_.insert(eventTimes_.end(), ends_.begin(), ends_.end());
    std::ranges::sort(eventTimes_);
}

void Lane::applyOverlays() {
    if (overlays_.empty())
        return;
    std::ranges::sort(overlays_, {}, &Overlay::at);
    std::set<Instant> changes{distantPast};
    for (const Declaration& declaration : declarations_)
        changes.insert(declaration.at);
    for (const Overlay& overlay : overlays_)
        changes.insert(overlay.at);

    SettingsPatch inForce;
    auto next = overlays_.begin();
    for (const Instant at : changes) {
        for (; next != overlays_.end() && next->at <= at; ++next)
            inForce.add(*next->settings);
        const auto declared = upTo(declarations_, at, &Declaration::at);
        const LaneSettings base = declarations_.empty()
                                      ? LaneSettings()
                                      : (declared.empty() ? declarations_.front() : declared.back()).settings;
        overlaid_.push_back({id_, at, inForce.appliedTo(base)});
    }
}

SettingsPatch Lane::overlayAt(Instant instant) const {
    SettingsPatch inForce;
    for (const Overlay& overlay : upTo(overlays_, instant, &Overlay::at))
        inForce.add(*overlay.settings);
    return inForce;
}

bool Lane::existsAt(Instant instant) const {
    const bool hasBegun = (!declarations_.empty() && declarations_.front().at <= instant) ||
                          (!runs_.empty() && runs_.front().anchor() <= instant);
    return hasBegun && !retiredAt(instant);
}

std::optional<Instant> Lane::retiredAt(Instant instant) const {
    const auto declared = upTo(declarations_, instant, &Declaration::at);
    const Instant lastDeclared = declared.empty() ? distantPast : declared.back().at;
    for (const Mark& mark : upTo(marks_, instant, &Mark::at))
        if (mark.kind == EventKind::Retire && mark.at > lastDeclared)
            return mark.at;
    return std::nullopt;
}

Instant Lane::revivedBy(Instant instant) const {
    Instant revived = distantPast;
    for (const Declaration& declaration : upTo(declarations_, instant, &Declaration::at))
        if (retiredAt(declaration.at - tick))
            revived = declaration.at;
    return revived;
}

const LaneSettings& Lane::settingsAt(Instant instant) const {
    static const LaneSettings defaults;
    if (settingsHistory().empty())
        return defaults;
    const auto declared = upTo(settingsHistory(), instant, &Declaration::at);
    return (declared.empty() ? settingsHistory().front() : declared.back()).settings;
}

const std::string& Lane::labelAt(Instant instant) const {
    const std::string& label = settingsAt(instant).label;
    return label.empty() ? id_ : label;
}

Instant Lane::scheduleChangedBy(Instant instant) const {
    Instant changed = distantPast;
    const Schedule* current = nullptr;
    for (const Declaration& declaration : upTo(settingsHistory(), instant, &Declaration::at)) {
        const Schedule& schedule = declaration.settings.schedule;
        if (current != nullptr && schedule != *current)
            changed = declaration.at;
        if (current != nullptr || schedule.kind() != Schedule::Kind::None)
            current = &schedule;
    }
    return changed;
}

std::vector<Span> Lane::pausesKnownAt(Instant instant) const {
    std::vector<Span> pauses;
    for (const Mark& mark : upTo(marks_, instant, &Mark::at)) {
        const bool paused = !pauses.empty() && mark.at <= pauses.back().to;
        if (mark.kind == EventKind::Pause && paused)
            pauses.back().to = std::max(pauses.back().to, mark.until);
        else if (mark.kind == EventKind::Pause)
            pauses.push_back({mark.at, mark.until});
        else if (mark.kind == EventKind::Resume && paused)
            pauses.back().to = mark.at;
    }
    return pauses;
}

const Outage* Lane::outageDuring(Span span, Instant instant) const {
    const Outage* last = nullptr;
    for (const Outage& outage : outages_)
        if (outage.at <= instant && outage.at < span.to &&
            outage.until > (last != nullptr ? last->until : span.from))
            last = &outage;
    return last;
}

std::optional<Instant> Lane::lastSeenBy(Instant instant) const {
    const auto seen = upTo(seen_, instant);
    return seen.empty() ? std::nullopt : std::optional(seen.back());
}

Gaps Lane::gapsAt(Instant instant) const {
    Gaps gaps;
    if (const auto declared = upTo(declarations_, instant, &Declaration::at); !declared.empty())
        include(gaps, declared.back().gaps);
    if (const auto seen = lastSeenBy(instant))
        for (const Mark& mark : std::ranges::equal_range(seenWithGaps_, *seen, {}, &Mark::at))
            include(gaps, mark.gaps);
    return gaps;
}

std::span<const Run* const> Lane::resultsBy(Instant instant) const {
    return upTo(results_, instant, &Run::endOrNever);
}

const Run* Lane::lastSuccessBy(Instant instant) const {
    const auto successes = upTo(successes_, instant, &Run::endOrNever);
    return successes.empty() ? nullptr : successes.back();
}

std::size_t Lane::countEnded(Instant from, Instant to) const {
    return upTo(ends_, to).size() - upTo(ends_, std::min(from, to)).size();
}

std::vector<const Run*> Lane::runsDuring(Instant from, Instant to) const {
    const Run* const first = runs_.data() + upTo(latestEndSoFar_, from - tick).size();
    std::vector<const Run*> found(unfinished_.begin(), std::ranges::lower_bound(unfinished_, first));
    std::erase_if(found, [&](const Run* run) { return run->anchor() > to; });
    for (const Run& run : std::span(first, runs_.data() + runs_.size())) {
        if (run.anchor() > to)
            break;
        if (run.endOrNever() >= from)
            found.push_back(&run);
    }
    return found;
}

Instant Lane::eventAfter(Instant instant) const {
    const auto next = std::ranges::upper_bound(eventTimes_, instant);
    return next != eventTimes_.end() ? *next : never;
}

Instant Lane::eventBefore(Instant instant) const {
    const auto earlier = upTo(eventTimes_, instant - tick);
    return earlier.empty() ? distantPast : earlier.back();
}

} // namespace stillgreen
