#include "ui/lane_look.h"

#include "app/present/lane_words.h"

#include <fmt/format.h>

namespace stillgreen::ui {

Concern concernFor(const LaneVerdict& verdict, Instant asOf, const Triaged& triaged) {
    if (const Concern* concern = triaged.concernOf(verdict))
        return *concern;
    return {&verdict, nullptr,
            isPausedInTrouble(verdict, asOf) ? Concern::Stage::Paused : Concern::Stage::Open};
}

Glyph glyphOfLane(const LaneVerdict& verdict, Instant asOf, const Triaged& triaged) {
    const Concern::Stage stage = concernFor(verdict, asOf, triaged).stage;
    if (stage == Concern::Stage::Paused || stage == Concern::Stage::Recovering)
        return Glyph::Warning;
    return glyphOf(verdict.reason);
}

Piece summaryOfLane(const LaneVerdict& verdict, Instant asOf, const Triaged& triaged) {
    const Concern::Stage stage = concernFor(verdict, asOf, triaged).stage;
    if (stage == Concern::Stage::Paused)
        return {"Paused in trouble: it does not count, and has not been mended.", Tone::Warning};
    if (stage == Concern::Stage::Recovering)
        return {"Recovering: its newest run was good.", Tone::Warning};
    return {laneSummary(verdict), toneOf(verdict.reason)};
}

std::string remarksOnLane(const LaneVerdict& verdict, const Times& times, const Triaged& triaged) {
    const Triaged::Place* place = triaged.placeOf(verdict);
    if (place == nullptr)
        return {};
    return place->concern != nullptr ? remarksInWords(*place->concern, times)
                                     : endingInWords(*place->ended, times);
}

std::string FailingSince::inWords(const Times& times) const {
    if (at == never)
        return {};
    return (isBound ? "≤ " : "") + times.brief(at);
}

FailingSince failingSince(const LaneVerdict& verdict, const Timeline& timeline, const Status& status,
                          const Triaged& triaged) {
    const Instant asOf = status.times.asOf;
    if (!status.isKnown() || (!isTrouble(verdict.state()) && !isPausedInTrouble(verdict, asOf)))
        return {};
    if (const Concern* concern = triaged.concernOf(verdict);
        concern != nullptr && concern->incident != nullptr && !verdict.lane->isSimplified())
        return {concern->incident->troubleSince};
    const std::optional<Instant> since = timeline.troubleSince(*verdict.lane, asOf);
    if (!since)
        return {};
    if (*since > std::max(timeline.readFrom, timeline.workspace.knownFrom()))
        return {*since};
    // The history begins in the middle of the trouble, but the verdict may date it further back.
    if (verdict.reason == Reason::Expired)
        return {std::min(*since, verdict.validUntil), true};
    if (isBadRun(verdict.reason) && verdict.deciding != nullptr)
        return {std::min(*since, *verdict.deciding->endedAt), true};
    return {*since, true};
}

DashboardLook lookOf(const DashboardHistory& dashboard, const Status& status) {
    const Instant asOf = status.times.asOf;
    DashboardLook look{.state = {"", Tone::Muted}, .detail = "says nothing at this instant"};
    for (const Dashboard* each : status.assessment.fleet->dashboardsAt(asOf))
        if (each->name == dashboard.name)
            look.observation = each;
    if (look.observation == nullptr)
        return look;
    look.state.text = fmt::format("said {}", nameOf(look.observation->verdict));
    look.detail = fmt::format("{} at {}", look.state.text, status.times.brief(look.observation->observedAt));
    for (const FalseGreen& each : dashboard.falseGreen)
        if (each.span.contains(asOf))
            look.wrongSince = each.span.from;
    if (look.wrongSince) {
        look.state = {"falsely green", Tone::Bad};
        look.detail += " · green over trouble since " + status.times.brief(*look.wrongSince);
    }
    return look;
}

} // namespace stillgreen::ui
