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
                [&](const Declaration& each) { lanes[each.lane].declarations[each.at] = each.settings; },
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

    Reason ofTheseRuns() const {
        const Reason own = underThisSchedule();
        return own != Reason::Hung && own != Reason::Unobserved && wasMissedBeforeTheChange() ? Reason::Missed
                                                                                              : own;
    }

    bool hasVanished() const {
        return anyMark(EventKind::Gone, [&](const Mark& gone) {
            return gone.at > declaredAt_ &&
                   !anyMark(EventKind::Seen, [&](const Mark& seen) { return seen.at >= gone.at; }) &&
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

    bool isPaused(Instant when) const {
        return anyMark(EventKind::Pause,
                       [&](const Mark& pause) {
                           return pause.from.value_or(pause.at) <= when && when < pause.until &&
                                  !anyMark(EventKind::Resume, [&](const Mark& resume) {
                                      return pause.at <= resume.at && resume.at <= when;
                                  });
                       }) ||
               isInWindow(when);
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
        const PlainRun* best = nullptr;
        for (const PlainRun& run : runs_)
            if (run.isResult(asOf_) && (best == nullptr || rank(run) > rank(*best)))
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
        const auto order = [](const PlainRun& run) {
            return std::tuple(run.anchor(), run.end, badness(run.outcome));
        };
        const auto isInSlot = [&](const PlainRun& run) {
            return run.isResult(asOf_) && slot(run) == slot(*newest);
        };
        std::vector<const PlainRun*> last;
        for (const PlainRun& run : runs_) {
            const auto mends = [&](const PlainRun& later) {
                return isInSlot(later) && order(later) > order(run) && speaksFor(later, run);
            };
            if (isInSlot(run) && !anyRun(mends))
                last.push_back(&run);
        }
        return last;
    }

    bool speaksFor(const PlainRun& later, const PlainRun& run) const {
        return settings_.hosts.rule == Hosts::Rule::Any || later.manual || later.host.empty() ||
               (run.host.empty() && settings_.hosts.rule == Hosts::Rule::WorstOfSlot) ||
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
        return run.isOpen(asOf_) && limit <= asOf_ && !anyRun([&](const PlainRun& other) {
                   return other.isResult(asOf_) && other.anchor() >= limit &&
                          (slot(other) > slot(run) || (slot(other) == slot(run) && speaksFor(other, run)));
               });
    }

    bool hadOutage(Instant from, Instant to) const {
        return std::ranges::any_of(lane_.outages, [&](const Outage& outage) {
            return outage.at <= asOf_ && outage.at < to && outage.until > from;
        });
    }

    bool isExcused(Instant due) const {
        const Instant opens = due - earlyFor(due);
        return isPaused(due) || anyRun([&](const PlainRun& run) {
                   const bool isInSpan = opens <= run.anchor() && run.anchor() < due + settings_.grace;
                   const bool wasSkipped = run.hasEnded(asOf_) && run.outcome == Outcome::Skipped;
                   const bool wasGoing =
                       run.anchor() < due && due - run.anchor() < settings_.maxRuntime && run.isOpen(due);
                   return (isInSpan && run.isOpen(asOf_)) ||
                          (settings_.maySkip && ((isInSpan && wasSkipped) || wasGoing));
               });
    }

    /// The due times after `origin` that are past their grace and not excused.
    std::vector<Instant> overdueAfter(Instant origin) const {
        std::vector<Instant> overdue;
        for (Instant due = origin + gridStep; due + settings_.grace <= asOf_; due += gridStep) {
            const bool isDue = timing().every
                                   ? (due - origin) % *timing().every == 0ms
                                   : !timing().cron.empty() && cronMatches(timing().cron.front(), due);
            if (isDue && !isExcused(due))
                overdue.push_back(due);
        }
        return overdue;
    }

    Reason resultOf(const PlainRun& run) const {
        if (run.outcome != Outcome::Success)
            return run.outcome == Outcome::Failed ? Reason::Failed : Reason::PreservedLocal;
        if (!timing().dueAt && run.start && *run.end - *run.start < settings_.minRuntime.value_or(0ms))
            return Reason::TooShort;
        if (!meetsTheCondition(run))
            return Reason::Unmet;
        if (ranOnBadInput(run))
            return Reason::StaleInput;
        return settings_.validFor && *run.end + *settings_.validFor < asOf_ ? Reason::Expired
                                                                            : Reason::Succeeded;
    }

    Reason underThisSchedule() const {
        const PlainRun* run = deciding();
        if (const auto due = timing().dueAt)
            return *due > asOf_                         ? Reason::New
                   : run == nullptr || *run->end < *due ? Reason::Missed
                                                        : resultOf(*run);
        const auto wasHeard = [&](const PlainRun& each) {
            return !each.pinged || !hadOutage(each.anchor(), each.anchor() + settings_.maxRuntime);
        };
        if (anyRun([&](const PlainRun& each) { return isHung(each); }))
            return anyRun([&](const PlainRun& each) { return isHung(each) && wasHeard(each); })
                       ? Reason::Hung
                       : Reason::Unobserved;
        Instant began = lane_.declarations.empty() ? never : lane_.declarations.begin()->first;
        for (const PlainRun& each : runs_)
            began = lane_.declarations.empty() ? std::min(began, each.anchor()) : began;
        if (settings_.hosts.rule == Hosts::Rule::Each && !host_.empty() && !runs_.empty())
            began = slot(std::ranges::min(runs_, {}, &PlainRun::anchor)) -
                    (timing().cron.empty() ? 0min : gridStep);

        const Instant origin = std::max(revivedAt_, run != nullptr ? slot(*run) : began);
        if (const auto overdue = overdueAfter(std::max(origin, changedAt_.value_or(origin)));
            !overdue.empty()) {
            if (run != nullptr && run->pinged && std::ranges::all_of(overdue, [&](Instant due) {
                    return hadOutage(due - earlyFor(due), due + settings_.grace);
                }))
                return Reason::Unobserved;
            const auto lookedSince = [&](Instant since) {
                return anyMark(EventKind::Seen, [&](const Mark& mark) { return mark.at >= since; });
            };
            return lookedSince(distantPast) && !lookedSince(overdue.front() + settings_.grace)
                       ? Reason::Unobserved
                       : Reason::Missed;
        }
        if (run != nullptr)
            return resultOf(*run);
        const bool hasSchedule = timing().every || !timing().cron.empty();
        return !hasSchedule && !lane_.declarations.empty() &&
                       asOf_ - std::max(revivedAt_, lane_.declarations.begin()->first) >
                           settings_.validFor.value_or(std::chrono::days(7))
                   ? Reason::Missed
                   : Reason::New;
    }

    bool wasMissedBeforeTheChange() const {
        if (!changedAt_ || *changedAt_ <= revivedAt_ || timing().dueAt ||
            anyRun([&](const PlainRun& run) { return run.isResult(asOf_) && run.end >= changedAt_; }))
            return false;
        const PlainRule before(lane_, *changedAt_ - 1ms, host_);
        const Reason then = before.hasVanished() ? Reason::Vanished : before.underThisSchedule();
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

TEST(LaneProperty, TheJudgeAgreesWithThePlainRule) {
    std::set<Reason> reasonsMet;
    checkProperty(300, [&] {
        const std::vector<Event> events = anyEvents();
        const Fleet fleet = orRefuse(fleetFrom(events));
        for (const auto& [id, plain] : lanesIn(events)) {
            const Lane& lane = *fleet.lane(id);
            for (Instant asOf = at("00:00"); asOf < at("14:00"); asOf += gridStep) {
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
    // Only a snapshot's receipt can be invalid, and `keeps_skipping` takes longer than these histories last.
    EXPECT_EQ(reasonsMet.size(), allNames<Reason>.size() - 2);
}

} // namespace
} // namespace stillgreen
