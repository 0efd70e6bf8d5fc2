#include "app/http/healthchecks_lanes.h"

#include "app/sources/healthchecks_check.h"
#include "core/base/limits.h"
#include "core/base/secrets.h"
#include "core/time/duration.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::web {
namespace {

class PingConsequences {
public:
    PingConsequences(const Run& ping, const Lane& lane, const Ledger& ledger)
        : ping_(ping), lane_(lane), ledger_(ledger), now_(ping.anchor()), settings_(lane.settingsAt(now_)) {}

    /// Returns the extra events. Throws a Refusal if the ledger cannot be read.
    std::vector<Event> all() && {
        endPause();
        if (!lane_.isFromHealthchecks())
            return std::move(events_);
        settleDoubt();
        if (ping_.endedAt && ping_.outcome == Outcome::Failed)
            keepLateFailure();
        else if (ping_.id.empty() && ping_.endedAt)
            abandonStaleStarts();
        else if (ping_.id.empty())
            replaceOpenStarts();
        return std::move(events_);
    }

private:
    /// The open runs, and those that ended at `from` or later, under any id of the lane.
    std::vector<Run> runsSince(Instant from) const {
        std::vector<Run> runs = orRefuse(ledger_.runsSince(lane_.id(), from));
        for (const std::string& id : lane_.formerIds())
            std::ranges::move(orRefuse(ledger_.runsSince(id, from)), std::back_inserter(runs));
        std::ranges::stable_sort(runs, {}, &Run::anchor);
        return runs;
    }

    /// The starts that came by ping with no `rid` and have no end, the oldest first.
    std::vector<Run> openBareStarts() const {
        std::vector<Run> starts = runsSince(never);
        std::erase_if(starts, [&](const Run& run) {
            return run.endedAt || !run.id.empty() || run.via != "ping" || run.anchor() >= now_;
        });
        return starts;
    }

    bool isOverdue(const Run& start) const { return start.anchor() + settings_.maxRuntime <= now_; }

    bool hasResultAfter(const Run& start) const {
        return std::ranges::any_of(runsSince(start.anchor()), [&](const Run& run) {
            return run.isResultAt(now_) && run.anchor() > start.anchor();
        });
    }

    /// Adds an end for `starts[index]`. An end with no id closes the newest open start, so it is dated just
    /// before the next start.
    void close(std::span<const Run> starts, std::size_t index, Outcome outcome, std::string summary) {
        const Instant next = index + 1 < starts.size() ? starts[index + 1].anchor() : now_;
        events_.emplace_back(Run{.lane = starts[index].lane,
                                 .endedAt = std::max(starts[index].anchor(), next - tick),
                                 .outcome = outcome,
                                 .summary = std::move(summary),
                                 .via = "ping",
                                 .nonce = randomHex(4)});
    }

    /// A check whose start has run out of time stays down until a good ping, so a new start must not clear
    /// `hung`. Such a start is closed as a failure, which the new run's success mends.
    void replaceOpenStarts() {
        const std::vector<Run> starts = openBareStarts();
        for (std::size_t index = 0; index < starts.size(); ++index) {
            if (isOverdue(starts[index]) && !hasResultAfter(starts[index]))
                close(starts, index, Outcome::Failed,
                      fmt::format("It did not end within {}, and a new start replaced it.",
                                  formatDuration(settings_.maxRuntime)));
            else
                close(starts, index, Outcome::Skipped, "A new start replaced it.");
        }
    }

    /// A success counts from when it arrives. Paired with a start from before the last due time, it would
    /// leave that due time missed.
    void abandonStaleStarts() {
        const std::vector<Run> starts = openBareStarts();
        if (starts.empty() || !isOverdue(starts.back()))
            return;
        const Instant began = starts.back().anchor();
        if (settings_.schedule.after(began + settings_.early, began) > now_)
            return;
        for (std::size_t index = 0; index < starts.size(); ++index)
            close(starts, index, Outcome::Skipped, "It had not ended when the next run was due.");
    }

    /// Of overlapping runs the last to start decides here, and the last to end in Healthchecks. A failure
    /// that ends last is therefore stored once more, as a run of this instant.
    void keepLateFailure() {
        const std::vector<Run> open = runsSince(never);
        const auto start =
            std::find_if(open.rbegin(), open.rend(), [&](const Run& run) { return run.id == ping_.id; });
        if (start == open.rend() || !hasResultAfter(*start))
            return;
        Run again = ping_;
        again.id = (ping_.id.empty() ? ping_.nonce : ping_.id) + "-late";
        again.summary = fmt::format("The run that began at {} failed after a later one had ended.",
                                    formatInstant(start->anchor()));
        events_.emplace_back(std::move(again));
    }

    /// Ends the pauses that a ping would have ended in Healthchecks. The import and the management API
    /// mark them with that source.
    void endPause() {
        if (std::ranges::count(settings_.tags, manualResumeTag) > 0)
            return;
        for (const Pause& pause : lane_.pauses())
            if (pause.source == healthchecksSystem && pause.isInForceAt(now_))
                events_.emplace_back(
                    Mark{.kind = EventKind::Resume, .lane = lane_.id(), .at = now_, .pauses = {pause.id}});
    }

    /// After a new result, it no longer matters that the import could not read the check's earlier pings.
    void settleDoubt() {
        for (const Doubt* doubt : lane_.doubtsAt(now_))
            if (ping_.endedAt && doubt->input == healthchecksSystem)
                events_.emplace_back(Doubt{.lane = lane_.id(), .at = now_, .input = doubt->input});
    }

    const Run& ping_;
    const Lane& lane_;
    const Ledger& ledger_;
    Instant now_;
    const LaneSettings& settings_;
    std::vector<Event> events_;
};

} // namespace

bool isSlug(std::string_view text) {
    return text.size() <= limits::labelBytes && !text.empty() &&
           text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string_view::npos;
}

Declaration declarationOfNewCheck(const std::string& lane, Instant now) {
    return {.lane = lane,
            .at = now,
            .settings = orRefuse(sources::settingsOfNewCheck().parsed()),
            .dated = false,
            .system = std::string(healthchecksSystem)};
}

Result<std::vector<Event>> consequencesOfPing(const Run& ping, const Lane& lane, const Ledger& ledger) {
    return catching([&] { return PingConsequences(ping, lane, ledger).all(); });
}

} // namespace stillgreen::web
