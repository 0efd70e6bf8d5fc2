#include "app/service/poller.h"

#include <fmt/format.h>

namespace stillgreen::service {
namespace {

using namespace std::chrono_literals;

/// Each poll holds a connection to a team's database, so they do not all begin at once.
constexpr int mostStartedInAStep = 10;

/// A failure is tried again soon, and then less and less often, until the usual interval is reached.
Duration waitAfter(const sources::Source& source, bool hasFailed, int failures) {
    if (!hasFailed)
        return source.every;
    return std::min<Duration>(source.every, 10s * (1 << std::clamp(failures - 1, 0, 12)));
}

} // namespace

Poller::Turn Poller::takeTurn(const Ledger& ledger, const sources::Source& source, int failures,
                              bool isEdited, const std::stop_token& stop) {
    const Result<Turn> turn = catching([&]() -> Turn {
        const std::unique_ptr<Leases> lease = orRefuse(sources::tryLeaseOf(ledger, source));
        if (!lease)
            return {clockNow() + std::min<Duration>(source.every, 10s)};
        if (const std::optional<Run> last = orRefuse(sources::lastPollOf(ledger, source)); last && !isEdited)
            if (const Instant due =
                    last->anchor() + waitAfter(source, last->outcome != Outcome::Success, failures);
                due > clockNow())
                return {due,
                        last->outcome == Outcome::Success ? std::optional<std::string>("") : std::nullopt};
        const sources::Polled polled = orRefuse(sources::poll(ledger, source, stop));
        return {polled.at + waitAfter(source, polled.failure.has_value(), failures + 1),
                polled.failure ? polled.failure->message : ""};
    });
    return turn ? *turn : Turn{clockNow() + waitAfter(source, true, failures + 1), describe(turn.error())};
}

void Poller::collect(const std::string& name, Slot& slot) {
    if (!slot.turn.valid() || slot.turn.wait_for(0s) != std::future_status::ready)
        return;
    const Turn turn = slot.turn.get();
    slot.nextAt = turn.nextAt;
    if (!turn.trouble)
        return;
    slot.trouble.clear();
    if (!turn.trouble->empty())
        slot.trouble = fmt::format("a poll of the source {} failed: {}", name, *turn.trouble);
    if (slot.trouble.empty() && slot.failures > 0)
        log_(Severity::News, fmt::format("the source {} answers again", name));
    else if (!slot.trouble.empty() && slot.failures == 0)
        log_(Severity::Warning, slot.trouble);
    slot.failures = slot.trouble.empty() ? 0 : slot.failures + 1;
}

std::vector<std::string> Poller::troubles(std::span<const sources::Source> sources) const {
    std::vector<std::string> all;
    for (const sources::Source& source : sources)
        if (const auto slot = slots_.find(source.name); slot != slots_.end() && !slot->second.trouble.empty())
            all.push_back(slot->second.trouble);
    return all;
}

Instant Poller::step(std::span<const sources::Source> sources, Instant now) {
    Instant wakeAt = never;
    int started = 0;
    for (const sources::Source& source : sources) {
        Slot& slot = slots_.try_emplace(source.name, Slot{source.entry}).first->second;
        collect(source.name, slot);
        if (slot.turn.valid())
            continue;
        const bool isEdited = slot.entry != source.entry;
        const bool clockWentBack = slot.nextAt > now + source.every;
        if ((now >= slot.nextAt || isEdited || clockWentBack) && started++ < mostStartedInAStep) {
            slot.entry = source.entry;
            slot.turn = std::async(std::launch::async, takeTurn, ledger_, source, slot.failures, isEdited,
                                   stop_.get_token());
        } else {
            wakeAt = std::min(wakeAt, slot.nextAt);
        }
    }
    return wakeAt;
}

} // namespace stillgreen::service
