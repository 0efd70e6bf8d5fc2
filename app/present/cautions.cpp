#include "app/present/cautions.h"

#include "app/present/lane_words.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/ledger/spool_files.h"
#include "core/reconcile/hints.h"
#include "core/reconcile/run_verdict.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {
namespace {

Caution withCommand(Caution caution, std::string_view advice) {
    caution.message += advice;
    caution.commandAdvice = advice.size();
    return caution;
}

/// Adds one caution for each gap that affects a whole imported listing, however many lanes have it.
void addListingCautions(const Assessment& assessment, std::vector<Caution>& cautions) {
    const auto add = [&](Gap gap, std::string_view code, std::string_view message,
                         std::string_view command = {}) {
        if (std::ranges::any_of(assessment.lanes,
                                [&](const LaneVerdict& each) { return has(each.gaps, gap); }))
            cautions.push_back(withCommand({code, {}, std::string(message)}, command));
    };
    add(Gap::JobsCut, "truncated",
        "A list of jobs was cut short, and one of the others may be failing. Fetch every page.");
    add(Gap::RunsCut, "truncated",
        "A list of runs was cut short, so it says nothing of the runs on its other pages.");
    add(Gap::NewestRunsCut, "truncated",
        "The newest runs may be on the pages that were cut off. Fetch every page, or the newest first.");
    add(Gap::FailedUnit, "failed_unit",
        "A unit whose last start failed was left out, as it may be a daemon. Import its timer too.",
        " Or give --all.");
}

void addInputCautions(const Assessment& assessment, std::vector<Caution>& cautions) {
    for (const IncompleteInput* input : assessment.fleet->incompleteAt(assessment.asOf)) {
        Caution caution{has(input->gaps, Gap::SkippedInput) ? "skipped_input" : "partial",
                        {},
                        input->cause + ", which could hide a failure."};
        if (input->format == spoolFormat)
            caution = withCommand(caution, " Mend the file, or delete it with `stillgreen flush --discard`.");
        else
            caution.message += " Importing it whole settles this.";
        cautions.push_back(std::move(caution));
    }
}

std::string withoutScheduleInWords(const LaneVerdict& verdict, const LaneSettings& settings) {
    if (!verdict.rhythm)
        return "has no schedule, so a missed run cannot be seen until its last success expires.";
    return fmt::format("has no schedule, and {}, so a missed run shows only after {} of silence.",
                       rhythmInWords(*verdict.rhythm),
                       lengthInWords(verdict.rhythm->validity(settings.grace)));
}

} // namespace

std::vector<Caution> overallCautions(const Status& status) {
    const Assessment& assessment = status.assessment;
    std::vector<Caution> cautions;
    const auto add = [&](std::string_view code, std::string message, std::string_view command = {}) {
        cautions.push_back(withCommand({code, {}, std::move(message)}, command));
    };
    if (assessment.lanes.empty())
        add("no_lanes", "There are no lanes, so nothing can be verified.",
            " Begin with `stillgreen lane add "
            "backup --cron '0 2 * * *'`, then put `stillgreen run backup --` in front of the job.");
    else if (assessment.dueCount() == 0)
        add("nothing_due", "No lane is due, so there is no run to judge by: “healthy” cannot be verified.");
    addListingCautions(assessment, cautions);
    addInputCautions(assessment, cautions);
    for (const Lane* lane : assessment.absent)
        if (const Run* run = runSinceRetirement(*lane, assessment.asOf))
            cautions.push_back(withCommand(
                {"retired_but_reporting", lane->id(),
                 fmt::format("{} is retired, but still runs: {} at {}.", lane->labelAt(assessment.asOf),
                             run->isOpenAt(assessment.asOf) ? "started" : outcomeInWords(run->outcome),
                             status.times.brief(run->anchor()))},
                " `stillgreen lane add` declares it again."));
    if (!assessment.lanes.empty() && assessment.lanes.front().lane->isSimplified())
        add("no_history",
            "This export carries no history, so it has each lane's state but not its exact reason. "
            "A lane that is not due may have been paused after a failure.");
    if (status.takenAt && *status.takenAt <= status.now && assessment.holdsUntil <= status.now)
        add("answer_expired",
            fmt::format("This snapshot is {} old, and this answer held only until {}. It does not say how "
                        "things stand now.",
                        lengthInWords(status.now - *status.takenAt),
                        status.times.full(assessment.holdsUntil)));
    return cautions;
}

std::vector<Caution> cautionsFor(const Status& status) {
    std::vector<Caution> cautions = overallCautions(status);
    for (const LaneVerdict& verdict : status.assessment.lanes)
        std::ranges::move(cautionsFor(verdict, status.times), std::back_inserter(cautions));
    return cautions;
}

std::vector<Caution> cautionsFor(const LaneVerdict& verdict, const Times& times) {
    const Lane& lane = *verdict.lane;
    std::vector<Caution> cautions;
    const auto add = [&](std::string_view code, std::string_view predicate, std::string_view command = {}) {
        cautions.push_back(withCommand(
            {code, lane.id(), fmt::format("{} {}", lane.labelAt(times.asOf), predicate)}, command));
    };

    if (const Run* run = uncountedFailure(verdict, times.asOf))
        add("last_run_failed", fmt::format("is not due, but its last run {} at {}.",
                                           run->outcome == Outcome::Failed ? "failed" : "went unpublished",
                                           times.brief(*run->endedAt)));
    if (verdict.reason == Reason::Hung)
        add("hung_run", "has a run that never ended.",
            fmt::format(" If it is dead, close it: stillgreen report {} failed{}", shellWord(lane.id()),
                        verdict.open->id.empty() ? "" : " --run " + shellWord(verdict.open->id)));
    const LaneSettings& settings = lane.settingsAt(times.asOf);
    const std::size_t alike = hostsInThatState(verdict).size();
    const bool hostsDisagree = alike > 0 && alike < verdict.hosts.size();
    if (hostsDisagree && isTrouble(verdict.state()) && !settings.hosts.areJudgedApart())
        add("hosts_disagree", "had different results on its hosts, and the worst decides.",
            fmt::format(" If any one host will do: stillgreen lane set {} --hosts any",
                        shellWord(lane.id())));
    if (const auto offset = suspectedZoneOffset(lane, times.asOf))
        add("zone_offset",
            fmt::format("keeps running {} {} its due time. Is {} the zone that it really runs in?",
                        lengthInWords(abs(*offset)), *offset > Duration::zero() ? "after" : "before",
                        settings.schedule.zone().name()));
    if (keepsSkipping(verdict))
        add("keeps_skipping", fmt::format("has been skipped {} times in a row.", verdict.skippedInARow));
    if (verdict.state() == LaneState::Healthy && verdict.restsOnAgent())
        add("reported_by_agent", "is healthy on the word of an AI agent, which reported its last run.");
    if (ranOnlyByHand(verdict, times.asOf))
        add("ran_by_hand", "was run by hand, and its scheduler started nothing. Its schedule may be broken.");
    std::vector<InputFinding> inputs;
    if (verdict.deciding != nullptr)
        inputs = inputsOf(lane, *verdict.deciding, settings);
    for (const InputFinding& input : inputs) {
        if (input.kind == InputFinding::Kind::StillRunning)
            add("input_still_running",
                fmt::format("began while a run of {} was still going, so it read an earlier one's work.",
                            input.lane));
        if (input.kind == InputFinding::Kind::Absent)
            add("input_absent", fmt::format("needs {}, which did not exist when it ran.", input.lane));
    }
    for (const auto& [metric, value, usual] : unusualMeasures(lane, times.asOf))
        add("unusual",
            fmt::format("had an unusual {} in its last run: {}, where {} is usual.",
                        metric == Condition::duration ? "duration" : fmt::format("value of {}", metric),
                        measureInWords(metric, value), measureInWords(metric, usual)));
    if (const std::string_view why = whyUnseen(verdict.gaps);
        verdict.isInDoubt() && verdict.state() == LaneState::Healthy && !why.empty())
        add("incomplete_evidence", fmt::format("has a good result, {}.", why));
    if (has(verdict.gaps, Gap::HiddenInput))
        add("hidden_input", "needs a lane that this token cannot see, so bad input would not show here.");
    if (has(verdict.gaps, Gap::HiddenStatus))
        add("hidden_status",
            "has a crontab line that can exit 0 though the job failed, so its successes prove "
            "nothing.",
            " `stillgreen discover --adopt`, or an import of that crontab, offers "
            "the mended line, and settles this once it is in place.");
    if (has(verdict.gaps, Gap::UnsearchedOutput))
        add("unsearched_output", "wrote more than was kept, and the rest was not searched for its failure "
                                 "keywords. Its next run settles this.");
    if (!verdict.nextDueAt && settings.schedule.kind() == Schedule::Kind::Clock &&
        settings.schedule.after(times.asOf, distantPast) == never)
        add("schedule_ended", "is never due again by its schedule, so its last result stands for good.",
            fmt::format(" Give it a new one, or retire it: stillgreen lane retire {}", shellWord(lane.id())));
    if (has(verdict.gaps, Gap::UnknownSchedule))
        add("unknown_schedule", "has a schedule that cannot be followed, so a missed run cannot be seen.",
            fmt::format(" Give it one: stillgreen lane set {} --cron '0 2 * * *'", shellWord(lane.id())));
    else if (settings.schedule.kind() == Schedule::Kind::None &&
             !has(lane.gapsAt(times.asOf), Gap::UnknownSchedule))
        add("no_schedule", withoutScheduleInWords(verdict, settings));
    return cautions;
}

std::vector<std::string> messagesOf(const std::vector<Caution>& cautions) {
    return transformed(cautions, &Caution::message);
}

} // namespace stillgreen
