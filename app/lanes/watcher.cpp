#include "app/lanes/watcher.h"

#include "app/lanes/comparison.h"
#include "app/present/answers.h"
#include "app/present/lane_words.h"
#include "core/json/array.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace stillgreen {
namespace {

Change changeOf(const LaneTransition& lane) {
    if (!lane.before || !lane.after)
        return lane.after ? Change::Added : Change::Removed;
    return stateOf(*lane.before) != lane.after->state() ? Change::State : Change::Evidence;
}

Standing standingAfter(const Transition& transition) {
    return transition.after ? transition.after->standing : Standing::Unverified;
}

Page transitionPage(const Transition& transition) {
    const Standing standing = standingAfter(transition);
    std::vector<Line> lines{Line(formatInstant(transition.times.asOf) + "  ", Tone::Muted)
                                .add(standingInWords(standing), toneOf(standing))};
    if (!transition.after) {
        lines.front().add(": " + describe(transition.after.error()));
        return Page().paragraph(std::move(lines));
    }
    lines.front()
        .add(": " + headlineOf(*transition.after))
        .add(" (naive: " + std::string(nameOf(transition.after->naive)) + ")", Tone::Muted);
    for (const auto& [lane, before, after] : transition.lanes) {
        Line line("  " + lane->labelAt(transition.times.asOf) + ": ");
        if (before)
            line.add(std::string(stateInWords(stateOf(*before))) + " → ", Tone::Muted);
        if (after)
            line.add(stateInWords(after->state()), toneOf(after->reason))
                .add(", " + laneDetail(*after, transition.times));
        else
            line.add("retired");
        lines.push_back(std::move(line));
    }
    return Page().paragraph(std::move(lines));
}

Json transitionJson(const Transition& transition) {
    Json json{{"at", toJson(transition.times.asOf)},
              {"standing", nameOf(standingAfter(transition))},
              {"previousStanding", transition.before ? Json(nameOf(*transition.before)) : Json()}};
    if (!transition.after) {
        json["error"] = toJson(transition.after.error());
        return json;
    }
    const AssessmentSummary& summary = *transition.after;
    json["governedVerdict"] = nameOf(summary.standing);
    json["naiveVerdict"] = nameOf(summary.naive);
    json["headline"] = headlineOf(summary);
    json["holdsUntil"] = toJson(unlessNever(summary.holdsUntil));
    json["lanes"] = json::arrayOf(transition.lanes, [&](const LaneTransition& each) {
        Json lane = each.after ? laneJson(*each.after, transition.times)
                               : Json{{"id", each.lane->id()}, {"state", nullptr}, {"reason", "retired"}};
        lane["previousState"] = each.before ? Json(nameOf(stateOf(*each.before))) : Json();
        lane["previousReason"] = each.before ? Json(nameOf(*each.before)) : Json();
        return lane;
    });
    return json;
}

} // namespace

std::vector<Transition> Watcher::look(Instant now) {
    std::vector<Transition> transitions;
    const Result<void> caughtUp = catchUp(now, transitions);
    if (!caughtUp && !failing_)
        transitions.push_back(
            {{now, zone_}, told_ ? std::optional(told_->standing) : std::nullopt, fail(caughtUp.error())});
    failing_ = !caughtUp;
    if (failing_)
        told_.reset();
    return transitions;
}

void Watcher::wait(Instant now) {
    constexpr Duration interval(200);
    std::this_thread::sleep_for(
        told_ ? std::clamp(follower_->live().nextDeadline() - now, Duration::zero(), interval) : interval);
}

/// Whether the selector may pick other lanes after `feed`, as when a lane is given the tag that is watched.
bool Watcher::mayChangeSelection(const Feed& feed) const {
    const auto mayChangeIt = [&](const Event& event) {
        if (const auto* run = std::get_if<Run>(&event))
            return selector_.matches(run->lane, {}) && !std::ranges::binary_search(lanes_, run->lane);
        return rulesOf(kindOf(event)).isAboutLane;
    };
    return !selector_.isFixed() && (feed.startsOver || std::ranges::any_of(feed.events, mayChangeIt));
}

/// Catches the follower up, and replaces it whenever the selector picks other lanes.
Result<Follower::Update> Watcher::follow(Instant now) {
    const auto select = [&] { return selectLanes(Workspace::of(ledger_), selector_, now + clockTolerance); };
    for (;; told_.reset()) {
        if (!told_) {
            lanes_ = TRY(select());
            follower_.emplace(ledger_, lanes_);
        }
        // The follower's instant stands still while nothing happens, so that events which were stored a
        // little after their own times are still gone through one by one.
        const Instant since = told_ ? std::min(follower_->live().asOf(), now) : now;
        Result<Follower::Update> update = follower_->catchUp(since, since);
        const bool mayDiffer =
            update ? mayChangeSelection(update->feed) : update.error().code == ProblemCode::UnknownLane;
        if (!mayDiffer || TRY(select()) == lanes_)
            return update;
    }
}

Result<void> Watcher::catchUp(Instant now, std::vector<Transition>& transitions) {
    Follower::Update update = TRY(follow(now));
    LiveAssessment& live = follower_->live();
    note(std::move(update.transitions), transitions);
    const bool isMoving = !update.feed.isEmpty() || live.nextDeadline() <= now;
    while (live.nextDeadline() <= now)
        note(live.moveTo(live.nextDeadline()), transitions);
    if (isMoving)
        live.moveTo(std::max(now, live.asOf()));
    return {};
}

void Watcher::note(std::vector<LaneTransition> lanes, std::vector<Transition>& transitions) {
    const LiveAssessment& live = follower_->live();
    std::ranges::sort(lanes, {}, [](const LaneTransition& each) {
        return std::pair(changeOf(each), std::string_view(each.lane->id()));
    });
    if (!told_ || !lanes.empty() || told_->naive != live.summary().naive ||
        told_->standing != live.summary().standing)
        transitions.push_back({{live.asOf(), zone_},
                               told_ ? std::optional(told_->standing) : std::nullopt,
                               live.summary(),
                               std::move(lanes)});
    told_ = live.summary();
}

Report report(const Transition& transition) {
    return {[&] { return transitionPage(transition); }, [&] { return transitionJson(transition); }};
}

} // namespace stillgreen
