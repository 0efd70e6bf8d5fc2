#include "core/reconcile/lane.h"

#include "core/reconcile/rhythm.h"
#include "core/reconcile/schedule_changes.h"

#include <algorithm>
#include <tuple>

namespace stillgreen {
namespace {

/// The leading items of a sorted list whose `time` is not after `instant`.
template <class Items, class Time = std::identity>
auto upTo(const Items& items, Instant instant, Time time = {}) {
    return std::span(items.begin(), std::ranges::upper_bound(items, instant, {}, time));
}

/// The last of the sorted `times` that is not after `instant`, or `distantPast`.
Instant lastBy(const std::vector<Instant>& times, Instant instant) {
    const auto passed = upTo(times, instant);
    return passed.empty() ? distantPast : passed.back();
}

} // namespace

std::vector<Declaration> settingsOverTime(std::vector<Declaration> declarations,
                                          std::vector<Overlay> overlays, const HolidayLists& holidays) {
    std::ranges::sort(declarations, {}, &Declaration::at);
    if (overlays.empty())
        return holidays.appliedTo(std::move(declarations));
    std::ranges::sort(overlays, {}, &Overlay::at);
    std::set<Instant> changes{distantPast};
    for (const Declaration& declaration : declarations)
        changes.insert(declaration.at);
    for (const Overlay& overlay : overlays)
        changes.insert(overlay.at);

    std::vector<Declaration> history;
    history.reserve(changes.size());
    const LaneSettings defaults;
    SettingsPatch inForce;
    auto next = overlays.begin();
    for (const Instant at : changes) {
        for (; next != overlays.end() && next->at <= at; ++next)
            inForce.add(*next->settings);
        const auto declared = upTo(declarations, at, &Declaration::at);
        const LaneSettings* base = &defaults;
        if (!declarations.empty())
            base = &(declared.empty() ? declarations.front() : declared.back()).settings;
        history.push_back({overlays.front().lane, at, inForce.appliedTo(*base)});
    }
    return holidays.appliedTo(std::move(history));
}

Lane::Lane(std::string id, LaneEvents events, std::string host)
    : id_(std::move(id)), host_(std::move(host)), formerIds_(std::move(events.formerIds)),
      declarations_(std::move(events.declarations)), overlays_(std::move(events.overlays)),
      marks_(std::move(events.marks)), remarks_(std::move(events.remarks)), runs_(std::move(events.runs)),
      holidays_(std::move(events.holidays)), atHorizon_(events.atHorizon),
      isSimplified_(events.isSimplified) {
    std::ranges::sort(declarations_, {}, &Declaration::at);
    std::ranges::sort(overlays_, {}, &Overlay::at);
    std::ranges::sort(remarks_, {}, [](const Remark& remark) { return std::tie(remark.at, remark); });
    remarks_.erase(std::ranges::unique(remarks_).begin(), remarks_.end());
    isFromHealthchecks_ = !events.healthchecksAliases.empty() ||
                          std::ranges::count(declarations_, healthchecksSystem, &Declaration::system) > 0;
    bool holidaysChanged = false;
    for (Declaration& declaration : declarations_) {
        holidays_.giveTo(declaration.settings.schedule, declaration.at);
        for (const std::string& name : declaration.settings.schedule.timing().holidays)
            holidaysChanged |= holidays_.versionAt(name, distantPast) != holidays_.versionAt(name, never);
    }
    if (!overlays_.empty() || holidaysChanged)
        overlaid_ = settingsOverTime(declarations_, overlays_, holidays_);

    indexSettings();
    indexOutages(events.outages);
    if (host_.empty() && std::ranges::any_of(settingsHistory(), [](const Declaration& each) {
            return each.settings.hosts.areJudgedApart();
        }))
        splitByHost({declarations_, marks_, {}, overlays_, {}, events.outages}, events.furtherEnds);
    indexMarks();
    indexFindings(std::move(events.doubts), std::move(events.nextDues));
    indexRuns();
    indexResultEnds(std::move(events.furtherEnds[""]));
    std::ranges::sort(eventTimes_);
}

/// Fills `byHost_`. `events` holds the events that all hosts share.
void Lane::splitByHost(const LaneEvents& events, std::map<std::string, std::vector<Instant>>& furtherEnds) {
    std::map<std::string, std::vector<Run>> runsByHost;
    for (const Declaration& declaration : settingsHistory())
        for (const std::string& name : declaration.settings.hosts.names)
            runsByHost.try_emplace(name);
    for (const Run& run : runs_)
        if (!run.host.empty())
            runsByHost[run.host].push_back(run);
    for (auto& [name, runs] : runsByHost) {
        LaneEvents own = events;
        own.holidays = holidays_;
        own.runs = std::move(runs);
        own.furtherEnds[""] = std::move(furtherEnds[name]);
        byHost_.emplace_back(id_, std::move(own), name);
    }
}

void Lane::indexSettings() {
    std::set<std::string> needed;
    for (const Declaration& declaration : settingsHistory()) {
        needed.insert(declaration.settings.needs.begin(), declaration.settings.needs.end());
        if (declaration.at > distantPast || overlaid_.empty())
            eventTimes_.push_back(declaration.at);
        hasMaintenance_ = hasMaintenance_ || !declaration.settings.maintenance.empty();
    }
    scheduleChanges_ = scheduleChangesIn(settingsHistory());
    everNeeded_.assign(needed.begin(), needed.end());
    for (const Declaration& declaration : declarations_)
        if (!declaration.source.empty())
            needed.insert(declaration.source);
    everUpstream_.assign(needed.begin(), needed.end());
}

void Lane::indexOutages(std::span<const Outage> outages) {
    const bool isPinged = std::ranges::any_of(runs_, &Run::cameByPing);
    std::ranges::copy_if(outages, std::back_inserter(outages_),
                         [&](const Outage& outage) { return isPinged || outage.lost; });
    std::ranges::stable_sort(outages_, {}, &Outage::at);
    for (const Outage& outage : outages_) {
        eventTimes_.push_back(outage.at);
        if (furthestOutages_.empty() || outage.until > furthestOutages_.back()->until)
            furthestOutages_.push_back(&outage);
        if (outage.lost && (furthestLosses_.empty() || outage.until > furthestLosses_.back()->until))
            furthestLosses_.push_back(&outage);
    }
}

void Lane::indexMarks() {
    std::ranges::sort(marks_, {}, [](const Mark& mark) { return std::pair(mark.at, mark.kind); });
    for (const Mark& mark : marks_) {
        eventTimes_.push_back(mark.at);
        if (mark.kind == EventKind::Seen)
            seen_.push_back(mark.at);
        if (mark.kind == EventKind::Seen && (!mark.gaps.empty() || mark.from))
            seenWithFindings_.push_back(mark);
    }
    std::erase_if(marks_, [](const Mark& mark) { return mark.kind == EventKind::Seen; });
    pauses_ = pausesFrom(marks_, declarations_);
    pauseIndex_ = PauseIndex(pauses_);

    for (const Mark& mark : marks_) {
        if (mark.kind == EventKind::Retire && mark.host.empty())
            retirements_.push_back(mark.at);
        else if (mark.kind == EventKind::Retire && mark.host == host_)
            hostRetirements_.push_back(mark.at);
        else if (mark.kind == EventKind::Gone)
            goneTimes_.push_back(mark.at);
        else if (mark.kind == EventKind::Lost)
            lostMarks_.push_back(&mark);
    }
    for (const Declaration& declaration : declarations_)
        if (retiredAt(declaration.at - tick))
            revivals_.push_back(declaration.at);
}

/// Sorts the doubts and announced due times. On a tie the least reassuring comes last, and so wins: the doubt
/// with gaps, and the earlier due time.
void Lane::indexFindings(std::vector<Doubt> doubts, std::vector<NextDue> nextDues) {
    doubts_ = std::move(doubts);
    nextDues_ = std::move(nextDues);
    std::ranges::sort(doubts_, {},
                      [](const Doubt& each) { return std::tie(each.at, each.gaps, each.cause); });
    std::ranges::sort(nextDues_, [](const NextDue& left, const NextDue& right) {
        return std::tie(left.at, right.dueAt) < std::tie(right.at, left.dueAt);
    });
    std::ranges::transform(doubts_, std::back_inserter(doubtTimes_), &Doubt::countsFrom);
    std::ranges::sort(doubtTimes_);
    eventTimes_.insert(eventTimes_.end(), doubtTimes_.begin(), doubtTimes_.end());
    std::ranges::transform(nextDues_, std::back_inserter(eventTimes_), &NextDue::at);

    std::map<std::string_view, std::vector<const Doubt*>> byInput;
    for (const Doubt& doubt : doubts_) {
        std::vector<const Doubt*>& latest = byInput[doubt.input];
        while (!latest.empty() && latest.back()->countsFrom() >= doubt.countsFrom())
            latest.pop_back();
        latest.push_back(&doubt);
    }
    for (auto& [input, latest] : byInput)
        doubtsByInput_.push_back(std::move(latest));
}

void Lane::indexRuns() {
    const auto byAnchor = [](const Run& left, const Run& right) {
        if (left.anchor() != right.anchor())
            return left.anchor() < right.anchor();
        return left < right;
    };
    if (!std::ranges::is_sorted(runs_, byAnchor))
        std::ranges::sort(runs_, byAnchor);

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
        if (run.isSkipped())
            skippedAnchors_.push_back(run.anchor());
        else
            results_.push_back(&run);
    }
    std::ranges::sort(results_, [](const Run* left, const Run* right) {
        return std::tie(left->endedAt, right->outcome, left) < std::tie(right->endedAt, left->outcome, right);
    });
    std::ranges::copy_if(results_, std::back_inserter(successes_),
                         [](const Run* run) { return run->outcome == Outcome::Success; });
    std::ranges::sort(ends_);
    eventTimes_.insert(eventTimes_.end(), ends_.begin(), ends_.end());
}

void Lane::indexResultEnds(std::vector<Instant> further) {
    if (!settingsHistory().empty() &&
        std::ranges::none_of(settingsHistory(), isHeldToRhythm, &Declaration::settings))
        return;
    resultEnds_ = std::move(further);
    std::ranges::transform(results_, std::back_inserter(resultEnds_), &Run::endOrNever);
    std::ranges::sort(resultEnds_);
}

bool Lane::isAmong(const std::unordered_set<std::string_view>& ids) const {
    return ids.contains(id_) ||
           std::ranges::any_of(formerIds_, [&](const std::string& id) { return ids.contains(id); });
}

bool Lane::hostIsRetiredAt(Instant instant) const {
    const auto begun = upTo(runs_, instant, &Run::anchor);
    const auto retired = upTo(hostRetirements_, instant);
    return !retired.empty() && (begun.empty() || retired.back() >= begun.back().anchor());
}

std::span<const InputFinding> Lane::inputsOf(const Run& run) const {
    const auto found = inputs_.find({run.anchor(), run.scheduledAt});
    return found != inputs_.end() ? found->second : std::span<const InputFinding>();
}

void Lane::noteInput(const Run& run, InputFinding finding) {
    std::vector<InputFinding>& findings = inputs_[{run.anchor(), run.scheduledAt}];
    if (std::ranges::count(findings, finding.lane, &InputFinding::lane) == 0)
        findings.push_back(std::move(finding));
}

std::string_view Lane::sourceIdAt(Instant instant) const {
    const auto declared = upTo(declarations_, instant, &Declaration::at);
    return declared.empty() ? std::string_view() : declared.back().source;
}

const Lane* Lane::sourceAt(Instant instant) const {
    const auto found = sources_.find(sourceIdAt(instant));
    return found != sources_.end() ? found->second.get() : nullptr;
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
    const auto first = std::ranges::upper_bound(retirements_, lastDeclared);
    if (first == retirements_.end() || *first > instant)
        return std::nullopt;
    return *first;
}

bool Lane::isRetiredByPersonAt(Instant instant) const {
    const std::optional<Instant> since = retiredAt(instant);
    return since && std::ranges::any_of(upTo(marks_, instant, &Mark::at), [&](const Mark& mark) {
               return mark.kind == EventKind::Retire && mark.host.empty() && mark.source.empty() &&
                      mark.at >= *since;
           });
}

Instant Lane::revivedBy(Instant instant) const {
    return lastBy(revivals_, instant);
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
    return lastBy(scheduleChanges_, instant);
}

std::vector<Span> Lane::pausesKnownAt(Instant instant) const {
    std::vector<Span> pauses;
    for (const Pause& pause : upTo(pauses_, instant, &Pause::plannedAt))
        pauses.push_back(pause.knownAt(instant));
    return mergedSpans(std::move(pauses));
}

const Outage* Lane::outageDuring(Span span, bool byPing, Instant instant) const {
    const auto begun =
        upTo(byPing ? furthestOutages_ : furthestLosses_, std::min(instant, span.to - tick), &Outage::at);
    return !begun.empty() && begun.back()->until > span.from ? begun.back() : nullptr;
}

bool Lane::hasLostTroubleAt(Instant instant) const {
    return std::ranges::any_of(upTo(lostMarks_, instant, &Mark::at), [&](const Mark* mark) {
        if (revivedBy(instant) > mark->until)
            return false;
        const auto results = resultsBy(instant);
        return results.empty() || *results.back()->endedAt <= mark->until;
    });
}

std::optional<Instant> Lane::lastSeenBy(Instant instant) const {
    const auto seen = upTo(seen_, instant);
    return seen.empty() ? std::nullopt : std::optional(seen.back());
}

Instant Lane::announcedDueAt(Instant instant) const {
    const auto announced = upTo(nextDues_, instant, &NextDue::at);
    return announced.empty() ? never : announced.back().dueAt;
}

Instant Lane::owesSince(Instant instant) const {
    if (const auto seen = lastSeenBy(instant)) {
        Instant since = never;
        for (const Mark& mark : std::ranges::equal_range(seenWithFindings_, *seen, {}, &Mark::at))
            since = std::min(since, mark.from.value_or(never));
        if (since < never)
            return since;
    }
    if (declarations_.empty())
        return runs_.empty() ? never : runs_.front().anchor();
    const Declaration& first = declarations_.front();
    return first.firstDueAt ? std::max(first.at, *first.firstDueAt - tick) : first.at;
}

bool Lane::hasVanishedBy(Instant instant) const {
    const Instant gone = lastBy(goneTimes_, instant);
    if (gone == distantPast)
        return false;
    const auto declared = upTo(declarations_, instant, &Declaration::at);
    return (declared.empty() || declared.back().at < gone) && !hasEvidenceBetween(gone - tick, instant);
}

bool Lane::hasEvidenceBetween(Instant from, Instant to) const {
    const bool wasReadAgain = upTo(doubtTimes_, to).size() > upTo(doubtTimes_, from).size();
    return wasReadAgain || lastSeenBy(to) > from || countEnded(from, to) > 0 ||
           !runsAnchoredIn({from + tick, to + tick}).empty();
}

std::span<const Run> Lane::runsAnchoredIn(Span span) const {
    const auto begun = upTo(runs_, span.to - tick, &Run::anchor);
    return begun.subspan(upTo(begun, span.from - tick, &Run::anchor).size());
}

std::size_t Lane::countSkippedIn(Span span) const {
    const auto begun = upTo(skippedAnchors_, span.to - tick);
    return begun.size() - upTo(begun, span.from - tick).size();
}

Gaps Lane::gapsAt(Instant instant) const {
    Gaps gaps;
    if (const auto declared = upTo(declarations_, instant, &Declaration::at); !declarations_.empty())
        include(gaps, (declared.empty() ? declarations_.front() : declared.back()).gaps);
    if (const auto seen = lastSeenBy(instant))
        for (const Mark& mark : std::ranges::equal_range(seenWithFindings_, *seen, {}, &Mark::at))
            include(gaps, mark.gaps);
    return gaps;
}

std::string_view Lane::causeSeenAt(Instant instant) const {
    std::string_view cause;
    if (const auto seen = lastSeenBy(instant))
        for (const Mark& mark : std::ranges::equal_range(seenWithFindings_, *seen, {}, &Mark::at))
            cause = std::max<std::string_view>(cause, mark.cause);
    return cause;
}

std::vector<const Doubt*> Lane::doubtsAt(Instant instant) const {
    std::vector<const Doubt*> unsettled;
    for (const std::vector<const Doubt*>& ofInput : doubtsByInput_)
        if (const auto counted = upTo(ofInput, instant, &Doubt::countsFrom);
            !counted.empty() && !counted.back()->gaps.empty())
            unsettled.push_back(counted.back());
    return unsettled;
}

std::span<const Run* const> Lane::resultsBy(Instant instant) const {
    return upTo(results_, instant, &Run::endOrNever);
}

std::span<const Instant> Lane::resultEndsBy(Instant instant) const {
    return upTo(resultEnds_, instant);
}

std::span<const Run* const> Lane::successesBy(Instant instant) const {
    return upTo(successes_, instant, &Run::endOrNever);
}

const Run* Lane::lastSuccessBy(Instant instant) const {
    const auto successes = successesBy(instant);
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
