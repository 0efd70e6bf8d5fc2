#include "evals/harness/decision_chain.h"

#include "core/decisions/entries.h"
#include "core/events/event_kinds.h"

#include <fmt/format.h>

namespace stillgreen::harness {

std::string decisionChain(int length) {
    using namespace std::chrono_literals;
    const Instant start = orRefuse(parseInstant("2026-07-01T00:00Z"));
    Fact root{{}, "root", "is", "sound"};
    root.id = root.ownId();
    std::string lines = eventLine(entryOf(root, start)) + '\n';
    Premise below{PremiseKind::Fact, root.id};
    for (int index = 0; index < length; ++index) {
        Decision decision{{}, fmt::format("decision-{}", index), "Keep it.", {below}};
        decision.id = decision.ownId();
        below = {PremiseKind::Decision, decision.label, decision.id};
        lines += eventLine(entryOf(std::move(decision), start + 1h)) + '\n';
    }
    root.retracted = true;
    return lines + eventLine(entryOf(root, start + 2h)) + '\n';
}

} // namespace stillgreen::harness
