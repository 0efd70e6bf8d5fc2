#include "core/base/overloaded.h"
#include "tests/support/fleets.h"
#include "tests/support/properties.h"
#include "tests/support/values.h"

#include <map>
#include <set>

// The rule of docs/verdicts.md, written a second time. It takes only the members of the events, and
// calls nothing of the product's: not its joining of reports, its schedules, its lanes or its helpers.
// It has no index and no deadline, and looks at every run and every due time for each answer.
namespace stillgreen {
namespace {

/// Generated events lie on a grid of five minutes, and generated schedules on the same.
using GridSteps = std::chrono::duration<int, std::ratio<300>>;
constexpr std::chrono::minutes gridStep = GridSteps(1);
constexpr Duration week = std::chrono::days(7);

/// The expressions that tests/support/fleets.cpp generates, as their plain meanings.
bool cronMatches(const std::string& cron, Instant instant) {
    const auto sinceMidnight =
        std::chrono::floor<std::chrono::minutes>(instant - std::chrono::floor<std::chrono::days>(instant))
            .count();
    const auto hour = sinceMidnight / 60;
    const auto minute = sinceMidnight % 60;
    if (cron == "0 * * * *")
        return minute == 0;
    if (cron == "*/15 * * * *")
        return minute % 15 == 0;
    if (cron == "30 */2 * * *")
        return minute == 30 && hour % 2 == 0;
    if (cron == "0,10 3,7 * * *")
        return (minute == 0 || minute == 10) && (hour == 3 || hour == 7);
    if (cron == "0 2 * * *")
        return minute == 0 && hour == 2;
    throw std::logic_error("the plain rule does not know " + cron);
}

struct PlainRun {
    std::optional<Instant> start;
    std::optional<Instant> end;
    Outcome outcome = Outcome::Failed;
    std::optional<Instant> scheduled;
    std::string host;
    bool manual = false;
    bool pinged = false;
    std::optional<double> rows;

    Instant anchor() const { return start ? *start : *end; }
    bool hasEnded(Instant by) const { return end && *end <= by; }
    bool isOpen(Instant when) const { return anchor() <= when && !hasEnded(when); }
    bool isResult(Instant by) const { return hasEnded(by) && outcome != Outcome::Skipped; }

    /// The order in which reports with no id are taken.
    auto order() const { return std::tuple(anchor(), end.has_value(), outcome, start, end, scheduled); }
    bool operator<(const PlainRun& other) const { return order() < other.order(); }
};

int badness(Outcome outcome) {
    return outcome == Outcome::Failed           ? 3
           : outcome == Outcome::PreservedLocal ? 2
           : outcome == Outcome::Success        ? 1
                                                : 0;
}

/// Two reports of one run: the earliest start and the worst end.
PlainRun joined(PlainRun one, const PlainRun& other) {
    if (other.end && (!one.end || std::pair(-badness(other.outcome), other.end) <
                                      std::pair(-badness(one.outcome), one.end))) {
        one.end = other.end;
        one.outcome = other.outcome;
        one.rows = other.rows;
    }
    if (other.start)
        one.start = std::min(one.start.value_or(never), *other.start);
    if (other.scheduled)
        one.scheduled = std::min(one.scheduled.value_or(never), *other.scheduled);
    return one;
}

std::vector<PlainRun> runsOf(const std::map<std::string, std::set<PlainRun>>& reportsById) {
    std::vector<PlainRun> runs;
    std::vector<PlainRun> openStarts;
    for (const auto& [id, reports] : reportsById) {
        for (const PlainRun& report : reports) {
            if (!id.empty() && &report != &*reports.begin()) {
                runs.back() = joined(runs.back(), report);
            } else if (id.empty() && !report.end) {
                openStarts.push_back(report);
            } else if (id.empty() && !report.start && !openStarts.empty()) {
                runs.push_back(joined(openStarts.back(), report));
                openStarts.pop_back();
            } else {
                runs.push_back(report);
            }
        }
    }
    for (PlainRun& run : runs)
        if (run.start && run.end)
            run.start = std::min(*run.start, *run.end);
    runs.insert(runs.end(), openStarts.begin(), openStarts.end());
    return runs;
}

struct PlainLane {
    std::map<Instant, LaneSettings> declarations;
    std::optional<Overlay> overlay; ///< At most one is generated.
    std::vector<Mark> marks;
    std::vector<PlainRun> runs;
    std::vector<Outage> outages;
    std::string source; ///< The same in every declaration.
    std::map<Instant, bool> isUnreadableFrom;
    std::set<std::string> undone;
    std::map<std::string, const PlainLane*> fleet;
    mutable std::map<std::pair<Instant, std::optional<Instant>>, std::map<std::string, bool>> badInputs;
};

std::map<std::string, PlainLane> lanesIn(const std::vector<Event>& events) {
    std::map<std::string, PlainLane> lanes;
    std::vector<Outage> outages;
    std::map<std::string, std::map<std::string, std::set<PlainRun>>> reports;
    for (const Event& event : events)
        std::visit(
            Overloaded{
                [&](const Declaration& each) {
                    lanes[each.lane].declarations[each.at] = each.settings;
                    lanes[each.lane].source = each.source;
                },
                [&](const Doubt& each) { lanes[each.lane].isUnreadableFrom[each.at] = !each.gaps.empty(); },
                [&](const Undo& each) { lanes[each.lane].undone.insert(each.mark); },
                [&](const Outage& each) { outages.push_back(each); },
                [&](const Overlay& each) { lanes[each.lane].overlay = each; },
                [&](const Mark& each) { lanes[each.lane].marks.push_back(each); },
                [&](const Run& each) {
                    reports[each.lane][each.id].insert(
                        {each.startedAt, each.endedAt, each.outcome, each.scheduledAt, each.host, each.manual,
                         each.via == "ping",
                         each.metrics.empty() ? std::nullopt : std::optional(each.metrics.at("rows"))});
                },
                [](const auto& /*other*/) {}},
            event);
    for (const auto& [id, byRunId] : reports)
        lanes[id].runs = runsOf(byRunId);
    for (auto& [id, lane] : lanes) {
        lane.outages = outages;
        std::erase_if(lane.marks,
                      [&, &undone = lane.undone](const Mark& mark) { return undone.contains(mark.id); });
        for (const auto& [otherId, other] : lanes)
            lane.fleet[otherId] = &other;
    }
    return lanes;
}

class PlainRule {
public:
    /// With a `host`, it sees that host's runs alone.
    PlainRule(const PlainLane& lane, Instant asOf, std::string host = {})
        : lane_(lane), asOf_(asOf), host_(std::move(host)) {
        std::ranges::copy_if(lane.runs, std::back_inserter(runs_),
                             [&](const PlainRun& run) { return host_.empty() || run.host == host_; });
        std::set<Instant> changes{distantPast};
        for (const auto& [declaredAt, settings] : lane.declarations)
            changes.insert(declaredAt);
        if (lane.overlay)
            changes.insert(lane.overlay->at);
        for (const Instant when : changes)
            if (when <= asOf)
                takeSettingsOf(when);
    }

    /// Empty if the lane does not exist.
    std::optional<Reason> reason() const {
        const bool hasBegun = declaredAt_ || anyRun([](const PlainRun&) { return true; });
        const bool isRetired = anyMark(
            EventKind::Retire, [&](const Mark& mark) { return mark.host.empty() && mark.at > declaredAt_; });
        if (!hasBegun || isRetired)
            return std::nullopt;
        return isPaused(asOf_) ? Reason::Paused : butForPause();
    }

private:
    const Timing& timing() const { return timing_; }

    Reason butForPause() const {
        if (hasVanished())
            return Reason::Vanished;
        if (const auto later = lane_.isUnreadableFrom.upper_bound(asOf_);
            later != lane_.isUnreadableFrom.begin() && std::prev(later)->second)
            return Reason::Unobserved;
        const std::set<std::string> hosts = hostsThatOwe();
        if (hosts.empty())
            return ofTheseRuns();
        Reason worst = Reason::Succeeded;
        for (const std::string& host : hosts)
            worst = std::min(worst, PlainRule(lane_, asOf_, host).ofTheseRuns());
        for (const PlainRun* run : lastOfEachHost())
            if (const Reason own = resultOf(*run);
                own < Reason::Expired && !hosts.contains(run->host) && !isRetired(run->host))
                worst = std::min(worst, own);
        return worst;
    }

    bool hasLostTrouble() const {
        return anyMark(EventKind::Lost, [&](const Mark& lost) {
            return revivedAt_ <= lost.until &&
                   !anyRun([&](const PlainRun& run) { return run.isResult(asOf_) && run.end > lost.until; });
        });
    }

    Reason ofTheseRuns() const {
        if (hasLostTrouble())
            return Reason::Unobserved;
        const Reason own = isPolled() ? byWhatPollsSaw() : underThisSchedule();
        if (own != Reason::Hung && own != Reason::Unobserved && wasMissedBeforeTheChange())
            return Reason::Missed;
        return own == Reason::Expired && mayHaveLostASuccess() ? Reason::Unobserved : own;
    }

    bool mayHaveLostASuccess() const {
        const Instant ended = *deciding()->end;
        const Duration validity = settings_.validFor ? *settings_.validFor : validityByRhythm();
        return std::ranges::any_of(lane_.outages, [&](const Outage& outage) {
            return outage.lost && outage.at < ended + validity && outage.until > ended &&
                   asOf_ <= outage.until + validity;
        });
    }

    bool hasVanished() const {
        return anyMark(EventKind::Gone, [&](const Mark& gone) {
            return gone.at > declaredAt_ &&
                   !anyMark(EventKind::Seen, [&](const Mark& seen) { return seen.at >= gone.at; }) &&
                   lane_.isUnreadableFrom.lower_bound(gone.at) == lane_.isUnreadableFrom.upper_bound(asOf_) &&
                   !anyRun([&](const PlainRun& run) {
                       return run.anchor() >= gone.at || (run.hasEnded(asOf_) && run.end >= gone.at);
                   });
        });
    }

    bool isRetired(const std::string& host) const {
        return !host.empty() && anyMark(EventKind::Retire, [&](const Mark& mark) {
            return mark.host == host &&
                   !anyRun([&](const PlainRun& run) { return run.host == host && run.anchor() > mark.at; });
        });
    }

    std::set<std::string> hostsThatOwe() const {
        std::set<std::string> hosts(settings_.hosts.names.begin(), settings_.hosts.names.end());
        for (const PlainRun& run : runs_)
            if (settings_.hosts.rule == Hosts::Rule::Each && run.anchor() <= asOf_ && !run.host.empty() &&
                !isRetired(run.host))
                hosts.insert(run.host);
        return timing().dueAt ? std::set<std::string>() : hosts;
    }

    void takeSettingsOf(Instant when) {
        if (lane_.declarations.contains(when)) {
            if (anyMark(EventKind::Retire, [&](const Mark& mark) {
                    return mark.host.empty() && mark.at > declaredAt_ && mark.at < when;
                }))
                revivedAt_ = when;
            declaredAt_ = when;
        }
        if (!lane_.declarations.empty())
            settings_ =
                declaredAt_ ? lane_.declarations.at(*declaredAt_) : lane_.declarations.begin()->second;
        Timing now = settings_.schedule.timing();
        if (lane_.overlay && lane_.overlay->at <= when) {
            const auto& [values, given, withdrawn] = *lane_.overlay->settings;
            settings_.grace = given.contains("grace") ? values.grace : settings_.grace;
            settings_.maxRuntime = given.contains("maxRuntime") ? values.maxRuntime : settings_.maxRuntime;
            settings_.early = given.contains("early") ? values.early : settings_.early;
            settings_.maySkip = given.contains("maySkip") ? values.maySkip : settings_.maySkip;
            now = given.contains("every") ? Timing{.every = values.every} : now;
        }
        const bool hadSchedule = changedAt_ || timing_.every || timing_.dueAt || !timing_.cron.empty();
        if (hadSchedule && now != timing_)
            changedAt_ = when;
        timing_ = now;
    }

    bool anyRun(const std::function<bool(const PlainRun&)>& test) const {
        return std::ranges::any_of(runs_,
                                   [&](const PlainRun& run) { return run.anchor() <= asOf_ && test(run); });
    }

    bool anyMark(EventKind kind, const std::function<bool(const Mark&)>& test) const {
        return std::ranges::any_of(lane_.marks, [&](const Mark& mark) {
            return mark.kind == kind && mark.at <= asOf_ && test(mark);
        });
    }

    bool isPaused(Instant when) const { return isInPause(when) || isInWindow(when); }

    bool isInPause(Instant when) const {
        return anyMark(EventKind::Pause, [&](const Mark& pause) {
            return pause.from.value_or(pause.at) <= when && when < pause.until &&
                   !anyMark(EventKind::Resume, [&](const Mark& resume) {
                       const bool endsIt = resume.pauses.empty() || resume.pauses.front() == pause.id;
                       return endsIt && pause.at <= resume.at && resume.at <= when;
                   });
        });
    }

    bool isInWindow(Instant when) const {
        if (lane_.declarations.empty())
            return false;
        const auto later = lane_.declarations.upper_bound(when);
        const auto declared = later == lane_.declarations.begin() ? later : std::prev(later);
        for (const MaintenanceWindow& window : declared->second.maintenance)
            for (Instant start = std::chrono::floor<GridSteps>(when); when < start + window.length;
                 start -= gridStep)
                if (cronMatches(window.cron, start))
                    return true;
        return false;
    }

    Instant cronTimeBefore(Instant when) const {
        when -= gridStep;
        while (!cronMatches(timing().cron.front(), when))
            when -= gridStep;
        return when;
    }

    Duration earlyFor(Instant due) const {
        return std::min(settings_.early, (timing().every ? *timing().every : due - cronTimeBefore(due)) / 4);
    }

    Instant slot(const PlainRun& run) const {
        Instant due = run.anchor();
        if (!timing().cron.empty()) {
            due = cronTimeBefore(run.anchor() + settings_.early + gridStep);
            while (due - earlyFor(due) > run.anchor())
                due = cronTimeBefore(due);
        }
        return std::min(due, run.scheduled.value_or(never));
    }

    const PlainRun* newestResult() const {
        const auto rank = [&](const PlainRun& run) {
            return timing().dueAt ? std::tuple(*run.end, *run.end, *run.end, badness(run.outcome))
                                  : std::tuple(slot(run), run.anchor(), *run.end, badness(run.outcome));
        };
        const auto outranks = [&](const PlainRun& run, const PlainRun& other) {
            return rank(run) > rank(other) || (rank(run) == rank(other) && resultOf(run) < resultOf(other));
        };
        const PlainRun* best = nullptr;
        for (const PlainRun& run : runs_)
            if (run.isResult(asOf_) && (best == nullptr || outranks(run, *best)))
                best = &run;
        return best;
    }

    /// Of the last results of each host for the newest slot, the one with the earliest row.
    const PlainRun* deciding() const {
        const PlainRun* worst = newestResult();
        if (!timing().dueAt && settings_.hosts.rule != Hosts::Rule::Any)
            for (const PlainRun* run : lastOfEachHost())
                if (resultOf(*run) < resultOf(*worst))
                    worst = run;
        return worst;
    }

    std::vector<const PlainRun*> lastOfEachHost() const {
        const PlainRun* newest = newestResult();
        const auto order = [&](const PlainRun& run) {
            return std::tuple(slot(run), run.anchor(), run.end, badness(run.outcome));
        };
        const auto isInSlot = [&](const PlainRun& run) {
            return run.isResult(asOf_) &&
                   (slot(run) == slot(*newest) ||
                    (timing().cron.empty() && *run.end >= *newest->end - halfPeriod()));
        };
        std::vector<const PlainRun*> last;
        for (const PlainRun& run : runs_) {
            const auto mends = [&](const PlainRun& later) {
                return isInSlot(later) && order(later) > order(run) && speaksFor(later, run);
            };
            if (isInSlot(run) && (slot(run) == slot(*newest) || namesHost(run)) && !anyRun(mends))
                last.push_back(&run);
        }
        return last;
    }

    Duration halfPeriod() const { return timing().every ? *timing().every / 2 : 1h; }

    bool namesHost(const PlainRun& run) const {
        const bool asksForEach = settings_.hosts.rule == Hosts::Rule::Each || !settings_.hosts.names.empty();
        return !run.host.empty() && (!run.pinged || !timing().cron.empty() || asksForEach);
    }

    bool speaksFor(const PlainRun& later, const PlainRun& run) const {
        return settings_.hosts.rule == Hosts::Rule::Any || later.manual || !namesHost(later) ||
               (!namesHost(run) && settings_.hosts.rule == Hosts::Rule::WorstOfSlot) ||
               later.host == run.host;
    }

    /// The newest slot that has a result, from every host that owes one.
    Instant servedSlot() const {
        const std::set<std::string> hosts = host_.empty() ? hostsThatOwe() : std::set<std::string>();
        Instant served = !hosts.empty() ? never : deciding() != nullptr ? slot(*deciding()) : distantPast;
        for (const std::string& host : hosts)
            served = std::min(served, PlainRule(lane_, asOf_, host).servedSlot());
        return served;
    }

    /// Whether `input`, as it stood when a run began, had yet to serve a due time in [from, to).
    static bool owesFor(const PlainRule& input, Instant from, Instant to) {
        const Instant served = input.servedSlot();
        bool isOwed = false;
        for (Instant due = from; due < to; due += gridStep) {
            if (!cronMatches(input.timing().cron.front(), due) ||
                due <= input.lane_.declarations.begin()->first)
                continue;
            if (served >= due)
                return false;
            isOwed = isOwed || !input.anyRun([&](const PlainRun& run) {
                return run.hasEnded(input.asOf_) && run.outcome == Outcome::Skipped &&
                       due - input.earlyFor(due) <= run.anchor() &&
                       run.anchor() < due + input.settings_.grace;
            });
        }
        return isOwed;
    }

    bool isBadInput(const std::string& id, const PlainRun& run) const {
        const PlainRule input(*lane_.fleet.at(id), run.anchor());
        if (!input.reason())
            return false;
        if (const Reason reason = input.butForPause(); reason != Reason::New && reason != Reason::Succeeded)
            return true;
        const PlainRule then(lane_, run.anchor());
        return !then.timing().cron.empty() && !input.timing().cron.empty() &&
               owesFor(input, then.cronTimeBefore(then.slot(run)), then.slot(run));
    }

    bool ranOnBadInput(const PlainRun& run) const {
        std::map<std::string, bool>& known = lane_.badInputs[{run.anchor(), run.scheduled}];
        return std::ranges::any_of(settings_.needs, [&](const std::string& id) {
            if (!known.contains(id))
                known[id] = lane_.fleet.contains(id) && isBadInput(id, run);
            return known[id];
        });
    }

    bool meetsTheCondition(const PlainRun& run) const {
        return settings_.require.empty() ||
               (settings_.require.front().text == "rows >= 1" ? run.rows >= 1
                                                              : run.start && *run.end - *run.start < 30min);
    }

    bool isHung(const PlainRun& run) const {
        const Instant limit = run.anchor() + settings_.maxRuntime;
        const Instant slotEnds = slot(run) + (timing().cron.empty() ? halfPeriod() : 0ms);
        return run.isOpen(asOf_) && limit <= asOf_ && !anyRun([&](const PlainRun& other) {
                   return other.isResult(asOf_) && other.anchor() >= limit &&
                          (slot(other) > slotEnds ||
                           (slot(other) >= slot(run) && (!namesHost(run) || speaksFor(other, run))));
               });
    }

    bool hadOutage(Instant from, Instant to, bool pinged) const {
        return std::ranges::any_of(lane_.outages, [&](const Outage& outage) {
            return (pinged || outage.lost) && outage.at <= asOf_ && outage.at < to && outage.until > from;
        });
    }

    bool isAnchoredNear(const PlainRun& run, Instant due) const {
        return run.anchor() < due + settings_.grace && due - settings_.early <= run.anchor() &&
               due - earlyFor(due) <= run.anchor();
    }

    bool isBeingServed(Instant due) const {
        return anyRun([&](const PlainRun& run) { return run.isOpen(asOf_) && isAnchoredNear(run, due); });
    }

    bool wasSkipped(Instant due) const {
        return settings_.maySkip && anyRun([&](const PlainRun& run) {
                   const bool isSkip = run.hasEnded(asOf_) && run.outcome == Outcome::Skipped;
                   const bool wasGoing =
                       run.anchor() < due && due - run.anchor() < settings_.maxRuntime && run.isOpen(due);
                   return (isSkip && isAnchoredNear(run, due)) || wasGoing;
               });
    }

    bool isExcused(Instant due) const { return isPaused(due) || isBeingServed(due) || wasSkipped(due); }

    /// The instant after which due times are owed.
    Instant origin() const {
        Instant began = lane_.declarations.empty() ? never : lane_.declarations.begin()->first;
        for (const PlainRun& each : runs_)
            began = lane_.declarations.empty() ? std::min(began, each.anchor()) : began;
        if (settings_.hosts.rule == Hosts::Rule::Each && !host_.empty() &&
            anyRun([&](const PlainRun& run) { return run.anchor() <= asOf_; }))
            began = slot(std::ranges::min(runs_, {}, &PlainRun::anchor)) -
                    (timing().cron.empty() ? 0min : gridStep);
        const PlainRun* newest = newestResult();
        return std::max(
            {revivedAt_, changedAt_.value_or(distantPast), newest != nullptr ? slot(*newest) : began});
    }

    /// The due times that have been owed so far.
    std::vector<Instant> dueTimes() const {
        std::vector<Instant> times;
        if (!timing().every && timing().cron.empty())
            return times;
        const Instant from = origin();
        for (Instant due = from + gridStep; due <= asOf_; due += gridStep)
            if (timing().every ? (due - from) % *timing().every == 0ms
                               : cronMatches(timing().cron.front(), due))
                times.push_back(due);
        return times;
    }

    /// Those that are past their grace and not excused.
    std::vector<Instant> overdue() const {
        std::vector<Instant> times = dueTimes();
        std::erase_if(times, [&](Instant due) { return due + settings_.grace > asOf_ || isExcused(due); });
        return times;
    }

    bool keepsSkipping(const PlainRun* run) const {
        const Duration tolerated = std::max<Duration>(week, settings_.validFor.value_or(week));
        if (asOf_ - (run != nullptr ? *run->end : origin()) <= tolerated)
            return false;
        return std::ranges::count_if(dueTimes(), [&](Instant due) {
                   return !isInPause(due) && (isInWindow(due) || (!isBeingServed(due) && wasSkipped(due)));
               }) > 3;
    }

    Duration validityByRhythm() const {
        std::vector<Instant> ends;
        for (const PlainRun& run : runs_)
            if (run.isResult(asOf_))
                ends.push_back(*run.end);
        std::ranges::sort(ends);
        while (ends.size() > 8 && ends.back() - ends.front() > std::chrono::days(15))
            ends.erase(ends.begin());
        std::vector<Duration> gaps;
        for (std::size_t index = 1; index < ends.size(); ++index)
            gaps.push_back(ends[index] - ends[index - 1]);
        std::ranges::sort(gaps, std::greater{});

        Duration longest = gaps.empty() ? 0ms : gaps[0];
        if (gaps.size() == 1)
            longest = std::min<Duration>(longest, std::chrono::days(31));
        if (gaps.size() > 1 && gaps[0] > week && gaps[0] > 2 * gaps[1])
            longest = gaps[1];
        const Duration validity = longest + longest / 2 + settings_.grace;
        return ends.size() >= 8 && ends.back() - ends.front() >= week ? validity : std::max(validity, week);
    }

    bool hasSchedule() const { return timing().every || timing().dueAt || !timing().cron.empty(); }

    Reason resultOf(const PlainRun& run) const {
        if (run.outcome != Outcome::Success)
            return run.outcome == Outcome::Failed ? Reason::Failed : Reason::PreservedLocal;
        if (!timing().dueAt && run.start && *run.end - *run.start < settings_.minRuntime.value_or(0ms))
            return Reason::TooShort;
        if (!meetsTheCondition(run))
            return Reason::Unmet;
        if (ranOnBadInput(run))
            return Reason::StaleInput;
        if (!settings_.validFor && hasSchedule())
            return Reason::Succeeded;
        const Duration validity = settings_.validFor ? *settings_.validFor : validityByRhythm();
        return *run.end + validity < asOf_ ? Reason::Expired : Reason::Succeeded;
    }

    bool wasLookedAtSince(Instant since) const {
        return anyMark(EventKind::Seen, [&](const Mark& mark) { return mark.at >= since; });
    }

    /// When the lane came to have missed a run, if it has.
    std::optional<Instant> missedSince() const {
        const PlainRun* run = deciding();
        if (const auto due = timing().dueAt)
            return *due <= asOf_ && (run == nullptr || *run->end < *due) ? due : std::nullopt;
        if (const std::vector<Instant> times = overdue(); !times.empty())
            return times.front() + settings_.grace;
        if (hasSchedule() || run != nullptr || lane_.declarations.empty())
            return std::nullopt;
        const Instant limit =
            std::max(revivedAt_, lane_.declarations.begin()->first) + settings_.validFor.value_or(week);
        return asOf_ > limit ? std::optional(limit + 1ms) : std::nullopt;
    }

    /// The reason of a lane that is neither hung nor missed.
    Reason byItsResult() const {
        const PlainRun* run = deciding();
        if (run != nullptr && run->end < timing().dueAt)
            return Reason::New;
        const Reason own = run != nullptr ? resultOf(*run) : Reason::New;
        return own > Reason::KeepsSkipping && keepsSkipping(run) ? Reason::KeepsSkipping : own;
    }

    Reason underThisSchedule() const {
        const auto wasHeard = [&](const PlainRun& each) {
            return !hadOutage(each.anchor(), each.anchor() + settings_.maxRuntime, each.pinged);
        };
        if (!timing().dueAt && anyRun([&](const PlainRun& each) { return isHung(each); }))
            return anyRun([&](const PlainRun& each) { return isHung(each) && wasHeard(each); })
                       ? Reason::Hung
                       : Reason::Unobserved;
        const std::optional<Instant> missed = missedSince();
        if (!missed)
            return byItsResult();
        if (timing().dueAt || !hasSchedule())
            return Reason::Missed;
        if (isAllExcusedByOutages())
            return Reason::Unobserved;
        return wasLookedAtSince(distantPast) && !wasLookedAtSince(*missed) ? Reason::Unobserved
                                                                           : Reason::Missed;
    }

    bool isAllExcusedByOutages() const {
        const PlainRun* newest = newestResult();
        return !timing().dueAt && hasSchedule() && std::ranges::all_of(overdue(), [&](Instant due) {
            return hadOutage(due - earlyFor(due), due + settings_.grace, newest != nullptr && newest->pinged);
        });
    }

    bool isPolled() const { return !lane_.source.empty() && declaredAt_ && wasLookedAtSince(distantPast); }

    /// Whether the source is healthy, and has not been polled since `deadline`.
    bool awaitsPollAfter(Instant deadline) const {
        const PlainRule source(*lane_.fleet.at(lane_.source), asOf_);
        return source.reason() == Reason::Succeeded && source.deciding()->anchor() < deadline;
    }

    /// Only a poll that looked after a deadline can call the lane hung or missed.
    Reason byWhatPollsSaw() const {
        Instant hungSince = never;
        Instant unheardSince = never;
        for (const PlainRun& run : runs_) {
            const Instant limit = run.anchor() + settings_.maxRuntime;
            Instant& since = hadOutage(run.anchor(), limit, run.pinged) ? unheardSince : hungSince;
            if (!timing().dueAt && isHung(run))
                since = std::min(since, limit);
        }
        if (wasLookedAtSince(hungSince))
            return Reason::Hung;
        const Instant missed = missedSince().value_or(never);
        if (unheardSince < hungSince || (missed < never && isAllExcusedByOutages()))
            return Reason::Unobserved;
        const Instant unseen = std::min(hungSince, wasLookedAtSince(missed) ? never : missed);
        if (unseen < never && !awaitsPollAfter(unseen))
            return Reason::Unobserved;
        return wasLookedAtSince(missed) ? Reason::Missed : byItsResult();
    }

    bool wasMissedBeforeTheChange() const {
        if (!changedAt_ || *changedAt_ <= revivedAt_ || timing().dueAt ||
            anyRun([&](const PlainRun& run) { return run.isResult(asOf_) && run.end >= changedAt_; }))
            return false;
        const PlainRule before(lane_, *changedAt_ - 1ms, host_);
        const Reason then =
            PlainRule(lane_, before.asOf_).hasVanished() ? Reason::Vanished : before.underThisSchedule();
        return then == Reason::Missed || then == Reason::Unobserved ||
               (then != Reason::Hung && before.wasMissedBeforeTheChange());
    }

    const PlainLane& lane_;
    Instant asOf_;
    std::string host_;
    std::vector<PlainRun> runs_;
    LaneSettings settings_;
    Timing timing_;
    std::optional<Instant> declaredAt_; ///< Of the newest declaration so far.
    Instant revivedAt_ = distantPast;
    std::optional<Instant> changedAt_; ///< When the schedule last changed.
};

/// Compares the two rules on generated histories, every `step` up to `end`. Returns the reasons that were
/// met.
std::set<Reason> compareWithPlainRule(int cases, std::vector<Event> (*generate)(), Duration step,
                                      Instant end) {
    std::set<Reason> reasonsMet;
    checkProperty(cases, [&] {
        const std::vector<Event> events = generate();
        const Fleet fleet = orRefuse(fleetFrom(events));
        for (const auto& [id, plain] : lanesIn(events)) {
            const Lane& lane = *fleet.lane(id);
            for (Instant asOf = at("00:00"); asOf < end; asOf += step) {
                const std::optional<Reason> expected = PlainRule(plain, asOf).reason();
                if (expected !=
                    (lane.existsAt(asOf) ? std::optional(judge(lane, asOf).reason) : std::nullopt))
                    require(false, id + " at " + formatInstant(asOf) + " should be " +
                                       std::string(expected ? nameOf(*expected) : "absent") + '\n' +
                                       linesOf(events));
                if (expected)
                    reasonsMet.insert(*expected);
            }
        }
    });
    return reasonsMet;
}

TEST(LaneProperty, TheJudgeAgreesWithThePlainRule) {
    // Only a snapshot's receipt can be invalid, and `keeps_skipping` takes longer than these histories last.
    EXPECT_EQ(compareWithPlainRule(300, anyEvents, gridStep, at("14:00")).size(),
              allNames<Reason>.size() - 2);
}

TEST(LaneProperty, TheJudgeAgreesWithThePlainRuleOnPolledLanes) {
    EXPECT_THAT(compareWithPlainRule(100, anyPolledEvents, gridStep, at("14:00")),
                testing::IsSupersetOf({Reason::Unobserved, Reason::Missed, Reason::Hung, Reason::Succeeded}));
}

TEST(LaneProperty, TheJudgeAgreesWithThePlainRuleOnRhythmsAndLongSkipping) {
    const Instant end = at("00:00") + std::chrono::days(longHistoryDays + 15);
    EXPECT_THAT(
        compareWithPlainRule(20, anyLongEvents, 19h + 15min, end),
        testing::IsSupersetOf({Reason::KeepsSkipping, Reason::Expired, Reason::Missed, Reason::Succeeded}));
}

} // namespace
} // namespace stillgreen
