#include "snapshots/importers/incomplete_inputs.h"

#include "core/base/byte_stream.h"
#include "core/base/files.h"
#include "core/base/redaction.h"
#include "core/base/text.h"
#include "core/reconcile/fleet.h"
#include "snapshots/importers/doubts.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::importers {
namespace {

bool isStandardInput(std::string_view name) {
    return name == displayName("-");
}

/// Describes `file` as an input, with gaps if it is incomplete. What a file lacks could be from any time that
/// it covers, so this counts from its oldest run. A poll's response counts from the poll.
IncompleteInput describeInput(const ImportedFile& file, const std::string& source) {
    const std::string& name = file.reading.file;
    IncompleteInput input{.at = file.capturedAt,
                          .from = file.capturedAt,
                          .input = isStandardInput(name) ? name : realPath(name),
                          .format = std::string(file.reading.format)};
    std::set<std::string_view> lanes;
    const auto addRun = [&](const Run& run) {
        input.from = std::min(*input.from, run.anchor());
        input.through = std::max(input.through.value_or(distantPast), run.endedAt.value_or(run.anchor()));
    };
    for (const FoundJob& job : file.jobs) {
        if (job.settings || !job.runs.empty() || !job.secondHand.empty())
            lanes.insert(job.lane);
        std::ranges::for_each(job.runs, addRun);
        std::ranges::for_each(job.secondHand, addRun);
    }
    for (const Event& event : file.events) {
        lanes.insert(laneOf(event));
        if (const auto* run = std::get_if<Run>(&event))
            addRun(*run);
    }
    lanes.erase("");
    input.lanes.assign(lanes.begin(), lanes.end());
    if (!source.empty()) {
        input.input = source;
        input.from.reset();
    }
    if (!file.warning.empty()) {
        input.gaps = {Gap::Partial};
        input.cause = fmt::format("The answer in {} may be incomplete: it says {}", name,
                                  inQuotes(redacted(file.warning)));
    }
    if (const std::size_t count = file.reading.skipped.size(); count > 0) {
        input.gaps = {Gap::SkippedInput};
        input.cause = fmt::format("{} of {} could not be read", counted(count, "part"), name);
    }
    return input;
}

/// Whether `whole` takes the place of `earlier`: it is the same file or source, or a copy that covers as
/// much.
bool settlesInput(const IncompleteInput& whole, const IncompleteInput& earlier, bool isPoll) {
    if (whole.format != earlier.format || isTooOldToSettle(whole.at, earlier.at))
        return false;
    if (whole.input == earlier.input && !isStandardInput(whole.input))
        return true;
    if (isPoll)
        return false;
    const bool reachesAsFar = whole.through >= earlier.through;
    if (whole.input == earlier.input) {
        const auto shared = std::ranges::find_first_of(earlier.lanes, whole.lanes);
        return reachesAsFar && (earlier.lanes.empty() || shared != earlier.lanes.end());
    }
    if (earlier.lanes.empty())
        return has(earlier.gaps, Gap::Partial);
    const bool reachesBack = !earlier.through || whole.countsFrom() <= earlier.countsFrom();
    return reachesAsFar && reachesBack && std::ranges::includes(whole.lanes, earlier.lanes);
}

/// An instant after every known event about the input, so that a new event replaces them.
Instant afterAllAbout(const IncompleteInput& input, std::span<const IncompleteInput> known) {
    Instant at = input.at;
    for (const IncompleteInput& each : known)
        if (each.input == input.input && each.format == input.format)
            at = std::max(at, each.at + tick);
    return at;
}

} // namespace

std::vector<IncompleteInput> newsOfCompleteness(const ImportedFile& file, const std::string& source,
                                                std::span<const IncompleteInput> known) {
    const std::vector<const IncompleteInput*> unsettled = unsettledAt(known, never);
    if (file.reading.skipped.empty() && file.warning.empty() && unsettled.empty())
        return {};
    IncompleteInput own = describeInput(file, source);
    if (!own.gaps.empty()) {
        const bool isKnown = std::ranges::any_of(unsettled, [&](const IncompleteInput* each) {
            return std::tie(each->input, each->format, each->cause, each->lanes, each->through) ==
                   std::tie(own.input, own.format, own.cause, own.lanes, own.through);
        });
        if (isKnown)
            return {};
        own.at = afterAllAbout(own, known);
        return {own};
    }

    // A dump of the ledger has every lane and run, but is no more complete than the ledger.
    if (std::ranges::any_of(file.events,
                            [](const Event& each) { return std::holds_alternative<IncompleteInput>(each); }))
        return {};
    std::vector<IncompleteInput> settled;
    for (const IncompleteInput* earlier : unsettled) {
        if (!settlesInput(own, *earlier, !source.empty()))
            continue;
        IncompleteInput& settlement = settled.emplace_back(IncompleteInput{
            .at = own.at, .from = own.from, .input = earlier->input, .format = earlier->format});
        settlement.at = afterAllAbout(settlement, known);
    }
    return settled;
}

} // namespace stillgreen::importers
