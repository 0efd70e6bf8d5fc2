#include "app/workspace/reports/shapes.h"
#include "app/workspace/watcher.h"
#include "app/workspace/words/answers.h"
#include "app/workspace/words/lanes.h"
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

Report report(const Transition& transition) {
    return {[&] { return transitionPage(transition); }, [&] { return transitionJson(transition); }};
}

} // namespace stillgreen
