#include "app/doctor/duties.h"

#include "app/notify/settings.h"
#include "core/base/text.h"
#include "core/ledger/leases.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

/// A poller holds its lease only while it polls, so polling by another process is detected from the sources'
/// lanes.
Piece pollingOf(const Status& present, std::optional<service::Service::Activity> here) {
    const std::string prefix = sources::Source().laneId();
    std::size_t sources = 0;
    std::size_t overdue = 0;
    std::size_t failing = 0;
    for (const LaneVerdict& verdict : present.assessment.lanes) {
        if (!verdict.lane->id().starts_with(prefix))
            continue;
        ++sources;
        if (verdict.state() == LaneState::Missing)
            ++overdue;
        else if (verdict.state() == LaneState::Attention)
            ++failing;
    }
    const std::size_t polledHere = here ? here->sources : 0;
    if (sources + polledHere == 0)
        return {"No source to poll", Tone::Muted};
    if (polledHere == 0 && overdue == sources)
        return {"Nobody is polling", Tone::Bad};
    const std::string words = polledHere > 0
                                  ? fmt::format("Polling {} here", counted(polledHere, "source"))
                                  : fmt::format("Polling {} elsewhere", counted(sources, "source"));
    if (overdue + failing > 0)
        return {fmt::format("{}, {} in trouble", words, overdue + failing), Tone::Bad};
    return {words, Tone::Muted};
}

Piece sendingOf(const Ledger& ledger, std::optional<service::Service::Activity> here) {
    if (here && here->isSender)
        return {"Sending here", Tone::Muted};
    const Result<std::set<std::string>> held = heldLeases(ledger);
    if (!held)
        return {"Sending is unknown", Tone::Warning};
    if (std::ranges::any_of(
            *held, [](const std::string& name) { return name.starts_with(notify::laneOfChannel("")); }))
        return {"Sending elsewhere", Tone::Muted};
    const bool lacksChannels = here && here->channels == 0;
    return {lacksChannels ? "No channel, so nobody is told" : "Nobody is sending", Tone::Warning};
}

} // namespace

Duties dutiesOf(const Ledger& ledger, const Status& present, std::optional<service::Service::Activity> here) {
    return {pollingOf(present, here), sendingOf(ledger, here)};
}

} // namespace stillgreen
