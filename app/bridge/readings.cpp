#include "app/bridge/readings.h"

#include <algorithm>

namespace stillgreen::bridge {
namespace {

/// The kind of value counts as well as its content, so that the text `1` differs from the number.
probes::ProbeResult probeResultIn(const json::Value& reading) {
    return {.bytes = std::string(reading.textAt("content")),
            .frame = reading.at("kind").string(),
            .summary = counted(reading.at("bytes").integer(), "byte")};
}

std::optional<ReaderResult> readerResultIn(const json::Value& reading) {
    if (reading.is(json::Kind::Null))
        return std::nullopt;
    const Duration took(reading.at("tookMs").integer());
    if (reading.has("error"))
        return ReaderResult{fail(ProblemCode::Probe, shortened(reading.textAt("error"), 500)), took};
    return ReaderResult{probeResultIn(reading), took};
}

} // namespace

Readings::Readings(const json::Value& message)
    : hasReaders_(message.has("readings")), readsMore_(message.flagAt("readsMore")),
      first_(message.maybe("reading", probeResultIn)) {
    if (!hasReaders_)
        return;
    message.at("readings").forEachMember([&](std::string_view id, const json::Value& reading) {
        given_.emplace(id, readerResultIn(reading));
    });
    const std::chrono::duration<double> since(message.at("readingSince").number());
    spent_ = std::max(std::chrono::floor<Duration>(Deadline::Clock::now().time_since_epoch() - since),
                      Duration::zero());
}

void Readings::offerTo(CheckOptions& options) {
    if (first_)
        options.extraProbes[std::string(readerProbe)] = [probed = *first_](const probes::Request&) {
            return probed;
        };
    if (!hasReaders_)
        return;
    // A result is good for as long as a check may last, which is its budget to within a second.
    const Deadline expiry(options.budget - spent_ + std::chrono::seconds(1));
    options.budget = std::max(options.budget - spent_, tick);
    options.askReaders = [this, expiry](const std::vector<std::string>& observations) {
        return take(observations, expiry);
    };
}

Result<ReaderResults> Readings::take(const std::vector<std::string>& observations, Deadline expiry) {
    // Each result serves one check, so a guard that waits has its sources read again.
    auto given = std::exchange(given_, {});
    if (expiry.passed())
        given.clear();
    const auto isGiven = [&](const std::string& id) { return given.contains(id); };
    if (readsMore_ && !std::ranges::all_of(observations, isGiven)) {
        wanted_ = observations;
        return fail(ProblemCode::Probe, "a reader has yet to be called");
    }
    ReaderResults results;
    for (const std::string& id : observations) {
        if (!isGiven(id))
            results[id] = {fail(ProblemCode::Probe, "the time budget was spent before its reader answered")};
        else if (std::optional<ReaderResult>& result = given[id])
            results[id] = std::move(*result);
    }
    return results;
}

} // namespace stillgreen::bridge
