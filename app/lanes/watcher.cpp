#include "app/lanes/watcher.h"

#include "app/lanes/answers.h"
#include "app/lanes/words.h"
#include "core/json/array.h"

namespace stillgreen {
namespace {

Page transitionPage(const Transition& transition) {
    const Standing standing = transition.after ? transition.after->assessment.standing : Standing::Unverified;
    std::vector<Line> lines{Line(formatInstant(transition.at) + "  ", Tone::Muted)
                                .add(standingInWords(standing), toneOf(standing))};
    if (!transition.after) {
        lines.front().add(": " + describe(transition.after.error()));
        return Page().paragraph(std::move(lines));
    }

    const Status& status = *transition.after;
    lines.front()
        .add(": " + answersFor(status).governed)
        .add(" (naive: " + std::string(nameOf(status.assessment.naive)) + ")", Tone::Muted);
    for (const auto& [change, before, after] : transition.lanes) {
        Line line("  " + (after ? after : before)->lane->labelAt(transition.at) + ": ");
        if (before)
            line.add(std::string(stateInWords(before->state())) + " → ", Tone::Muted);
        if (after)
            line.add(stateInWords(after->state()), toneOf(after->reason))
                .add(", " + laneDetail(*after, status.times));
        else
            line.add("retired");
        lines.push_back(std::move(line));
    }
    return Page().paragraph(std::move(lines));
}

Json transitionJson(const Transition& transition) {
    Json json{
        {"at", toJson(transition.at)},
        {"standing", nameOf(transition.after ? transition.after->assessment.standing : Standing::Unverified)},
        {"previousStanding",
         transition.before ? Json(nameOf(transition.before->assessment.standing)) : Json()}};
    if (!transition.after) {
        json["error"] = toJson(transition.after.error());
        return json;
    }

    const Status& status = *transition.after;
    json["governedVerdict"] = nameOf(status.assessment.governed());
    json["naiveVerdict"] = nameOf(status.assessment.naive);
    json["headline"] = answersFor(status).governed;
    json["holdsUntil"] = toJson(unlessNever(status.assessment.holdsUntil));
    json["lanes"] = json::arrayOf(transition.lanes, [&](const Comparison::LanePair& pair) {
        Json lane = pair.after ? laneJson(*pair.after, status.times)
                               : Json{{"id", pair.id()}, {"state", nullptr}, {"reason", "retired"}};
        lane["previousState"] = pair.before ? Json(nameOf(pair.before->state())) : Json();
        lane["previousReason"] = pair.before ? Json(nameOf(pair.before->reason)) : Json();
        return lane;
    });
    return json;
}

} // namespace

std::vector<Transition> Watcher::look(Instant now) {
    std::vector<Transition> transitions;
    const Result<void> caughtUp = catchUp(now, transitions);
    if (!caughtUp && !failing_)
        transitions.push_back({now, std::exchange(current_, std::nullopt), fail(caughtUp.error())});
    failing_ = !caughtUp;
    if (failing_)
        nextChange_ = never;
    return transitions;
}

void Watcher::wait(Instant now) const {
    // A look that finds nothing reads one number. Even a server that tells of changes is looked at now
    // and then, because one that has fallen silent tells of nothing.
    Engine& engine = workspace_.ledger()->engine();
    const Duration interval(engine.tellsOfChanges() ? 2000 : 200);
    engine.awaitChange(std::clamp(nextChange_ - now, Duration::zero(), interval));
}

Result<void> Watcher::catchUp(Instant now, std::vector<Transition>& transitions) {
    // Before reading, so that an event that arrives meanwhile is noticed at the next look.
    std::string revision = TRY(workspace_.ledger()->revision());
    if (current_ && revision == revision_ && current_->now <= now && now < nextChange_)
        return {};

    const Instant since = current_ ? std::min(current_->now, now) : now;
    const auto fleet = TRY(workspace_.fleet({since, now + clockTolerance, query_.lanes}));
    for (Instant at = std::max(since, fleet->horizon);; at = nextChange_) {
        Status status{assess(fleet, at, query_.lanes), {at, query_.zone}, workspace_.name(), now};
        nextChange_ = status.assessment.nextChange();
        moveTo(std::move(status), transitions);
        if (nextChange_ > now)
            break;
    }
    revision_ = std::move(revision);
    return {};
}

void Watcher::moveTo(Status status, std::vector<Transition>& transitions) {
    std::vector<Comparison::LanePair> lanes =
        pairLanes(current_ ? current_->assessment : Assessment(), status.assessment);
    std::erase_if(lanes, [](const Comparison::LanePair& pair) {
        return pair.before && pair.after && pair.before->reason == pair.after->reason;
    });
    if (!current_ || !lanes.empty() || current_->assessment.naive != status.assessment.naive)
        transitions.push_back({status.assessment.asOf, current_, status, std::move(lanes)});
    current_ = std::move(status);
}

Report report(const Transition& transition) {
    return {[&] { return transitionPage(transition); }, [&] { return transitionJson(transition); }};
}

} // namespace stillgreen
