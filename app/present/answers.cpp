#include "app/present/answers.h"

#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace stillgreen {
namespace {

/// `3 newer run receipts supersede it`, or empty.
std::string supersession(const Assessment& assessment) {
    const std::size_t count = assessment.newerReceipts;
    if (count == 0)
        return {};
    if (count == 1)
        return "1 newer receipt supersedes it";
    const std::string_view orMore = count == maxNewerReceiptsCounted ? " or more" : "";
    return fmt::format("{}{} newer receipts supersede it", count, orMore);
}

void describeNaive(const Status& status, Answers& answers) {
    const Assessment& assessment = status.assessment;
    const Dashboard* dashboard = assessment.dashboard;
    if (dashboard == nullptr) {
        answers.naiveSource = "what a list of last results shows";
        answers.naiveDetail = {"With no dashboard, this is a list of last results.",
                               "It cannot see a run that never came."};
        answers.whyNaive = "There is no dashboard, so the naive answer is that of a list of last results: ";
        if (assessment.naive == Verdict::Healthy)
            answers.whyNaive += "none is a failure, however old they are.";
        else
            answers.whyNaive += "one of them is not a success.";
        return;
    }

    const QualityState quality = dashboard->validity.stateAt(assessment.asOf);
    const std::string until = status.times.brief(dashboard->validity.until);
    const std::string superseded = supersession(assessment);
    std::string age = "valid until " + until;
    std::string predicate = "is " + age;
    std::string_view flag = "out of date";
    if (quality == QualityState::Invalid) {
        age = "but its record is invalid";
        predicate = "has an invalid record";
        flag = "invalid";
    } else if (quality == QualityState::Degraded) {
        age = "expired " + status.times.ago(dashboard->validity.until);
        predicate = "expired at " + until;
    }

    answers.naiveSource = "what the dashboard says";
    if (assessment.dashboardIsStale())
        answers.naiveFlag = flag;
    answers.naiveDetail = {fmt::format("Observed {}, {}.", status.times.brief(dashboard->observedAt), age),
                           textOr(superseded, "No receipt is newer") + '.'};
    const bool factsAgree = superseded.empty() == (quality == QualityState::Valid);
    answers.whyNaive = fmt::format("The dashboard {}, {} {}.", predicate, factsAgree ? "and" : "but",
                                   textOr(superseded, "no receipt is newer"));
}

std::string describeRecency(const Assessment& assessment) {
    const bool saysHealthy = assessment.recencyOnly() == Verdict::Healthy;
    if (saysHealthy && assessment.standing == Standing::Healthy)
        return "A recency-only check would say “healthy” too.";
    if (saysHealthy)
        return "A recency-only check would say “healthy”, which the evidence does not support.";
    if (assessment.recencyOnly() == assessment.governed())
        return "A recency-only check would say “attention” too, but could not say which lanes.";
    return "A recency-only check would say “attention”, though no lane needs it.";
}

std::string describeTrouble(std::span<const LaneVerdict* const> trouble, Instant asOf) {
    constexpr std::size_t maxNamed = 3;
    std::vector<std::string> sentences;
    for (const LaneVerdict* verdict : trouble.first(std::min(trouble.size(), maxNamed)))
        sentences.push_back(fmt::format("{} {}.", verdict->lane->labelAt(asOf),
                                        lanePredicate(verdict->reason, verdict->deciding)));
    if (trouble.size() > maxNamed)
        sentences.push_back(fmt::format("And {} more.", trouble.size() - maxNamed));
    return joinedParts(sentences, " ");
}

std::string describeHold(const Status& status) {
    const Assessment& assessment = status.assessment;
    if (assessment.holdsUntil == never)
        return "Holds until new evidence arrives.";
    const auto first = std::ranges::find(assessment.lanes, assessment.holdsUntil, &LaneVerdict::holdsUntil);
    return fmt::format("Holds until {}, when {}, unless new evidence arrives.",
                       status.times.brief(assessment.holdsUntil), nextChange(*first, assessment.asOf));
}

void explainLanes(const Status& status, std::span<const LaneVerdict* const> trouble,
                  std::vector<std::string>& why) {
    constexpr std::size_t maxExplained = 8;
    const Instant asOf = status.assessment.asOf;
    for (const LaneVerdict* verdict : trouble.first(std::min(trouble.size(), maxExplained))) {
        std::string detail = laneDetail(*verdict, status.times);
        if (verdict->state() == LaneState::Attention && verdict->deciding != nullptr)
            detail += inParentheses(verdict->deciding->recordId);
        why.push_back(fmt::format("{}: {}.", verdict->lane->labelAt(asOf), detail));
    }
    if (trouble.size() > maxExplained)
        why.push_back(
            fmt::format("Also in trouble: {}.", counted(trouble.size() - maxExplained, "more lane")));
    if (status.assessment.standing == Standing::Healthy)
        why.emplace_back("Every due lane has a successful run whose receipt is current.");
}

void explainUncounted(const Status& status, std::vector<std::string>& why) {
    const Instant asOf = status.assessment.asOf;
    for (const auto& [reason, state] : {std::pair{Reason::New, "not due"}, {Reason::Paused, "paused"}}) {
        std::vector<std::string> labels;
        for (const LaneVerdict& verdict : status.assessment.lanes)
            if (verdict.reason == reason)
                labels.push_back(verdict.lane->labelAt(asOf));
        if (!labels.empty())
            why.push_back(fmt::format("{} {} {}, so {} not counted as failed.", listed(labels, "and", 4),
                                      isOrAre(labels.size()), state,
                                      labels.size() == 1 ? "it is" : "they are"));
    }
}

std::string tallyOf(const Assessment& assessment, std::size_t pausedInTrouble) {
    std::vector<std::string> parts;
    std::map<std::pair<Reason, std::string_view>, std::size_t> troubles;
    for (const LaneVerdict& verdict : assessment.lanes)
        if (isTrouble(verdict.state()))
            ++troubles[{verdict.reason, reasonInWords(verdict)}];
    for (const auto& [trouble, count] : troubles)
        parts.push_back(fmt::format("{} {}", count, trouble.second));
    if (pausedInTrouble > 0 && pausedInTrouble == assessment.paused)
        parts.push_back(fmt::format("{} paused in trouble", assessment.paused));
    else if (pausedInTrouble > 0)
        parts.push_back(fmt::format("{} paused, {} of them in trouble", assessment.paused, pausedInTrouble));
    else if (assessment.paused > 0)
        parts.push_back(fmt::format("{} paused", assessment.paused));
    if (const std::size_t healthy = assessment.count(LaneState::Healthy); healthy > 0)
        parts.push_back(fmt::format("{} healthy", healthy));
    if (const std::size_t notDue = assessment.count(LaneState::NotDue) - assessment.paused; notDue > 0)
        parts.push_back(fmt::format("{} not due", notDue));
    return joinedParts(parts);
}

} // namespace

std::vector<std::string> Answers::why() const {
    std::vector<std::string> all{whyNaive};
    all.insert(all.end(), whyLanes.begin(), whyLanes.end());
    all.insert(all.end(), whyUncounted.begin(), whyUncounted.end());
    return all;
}

Answers answersFor(const Status& status, bool evidenceLost) {
    if (!status.isKnown())
        return {.naiveSource = "not known",
                .governed = "Not known",
                .governedDetail = fmt::format("This snapshot cannot tell how things stood before {}.",
                                              status.times.brief(status.knownFrom))};
    const Assessment& assessment = status.assessment;
    const std::vector<const LaneVerdict*> lanes = status.troubleFirst();
    const auto trouble = std::span(lanes).first(assessment.troubleCount());

    Answers answers{.recency = describeRecency(assessment),
                    .standing = assessment.standing,
                    .governed = headlineOf(assessment),
                    .holds = describeHold(status)};
    answers.pausedInTrouble = std::ranges::count_if(assessment.lanes, [&](const LaneVerdict& verdict) {
        return isPausedInTrouble(verdict, assessment.asOf);
    });
    answers.tally = tallyOf(assessment, answers.pausedInTrouble);
    describeNaive(status, answers);
    explainLanes(status, trouble, answers.whyLanes);
    explainUncounted(status, answers.whyUncounted);
    if (assessment.standing == Standing::Attention)
        answers.governedDetail = describeTrouble(trouble, assessment.asOf);
    else if (assessment.standing == Standing::Healthy)
        answers.governedDetail = "Each has a successful run whose receipt is current.";
    else if (assessment.hasDoubts())
        answers.governedDetail =
            "No failure is known, but what is missing could hide one. The cautions say what that is.";
    else
        answers.governedDetail = "Nothing has failed, but no lane is due, so nothing shows “healthy” either.";
    if (evidenceLost) {
        answers.standing = Standing::Unverified;
        answers.governedDetail =
            "The evidence can no longer be read. When it last was: " + answers.governed + '.';
        answers.governed = "Cannot be verified";
        answers.holds.clear();
        answers.recency.clear();
        answers.tally.clear();
    }
    return answers;
}

std::string_view standingInWords(Standing standing) {
    return standing == Standing::Unverified ? "cannot be verified" : nameOf(standing);
}

std::string dashboardName(const Assessment& assessment) {
    return assessment.dashboard != nullptr ? assessment.dashboard->name : "Dashboard";
}

std::string dashboardDetail(const Status& status) {
    const Dashboard* dashboard = status.assessment.dashboard;
    if (dashboard == nullptr)
        return "had said nothing yet";
    return fmt::format("said {} at {}", nameOf(dashboard->verdict),
                       status.times.brief(dashboard->observedAt));
}

std::string verificationInWords(const Workspace& workspace) {
    const Snapshot* snapshot = workspace.snapshot();
    if (snapshot == nullptr)
        return {};
    return fmt::format("Recomputed from {}; matches the stored answer",
                       counted(snapshot->records()->records.size(), "record"));
}

std::string falseGreenTotal(std::span<const FalseGreen> spans, Instant until, Instant horizon) {
    if (until <= horizon)
        return "not known";
    std::size_t count = 0;
    Duration total{0};
    for (; count < spans.size() && spans[count].span.from <= until; ++count)
        total += std::min(spans[count].span.to, until) - spans[count].span.from;
    if (count == 0)
        return "none";
    return fmt::format("{}{} in {}", spans.front().span.from <= horizon ? "at least " : "",
                       lengthInWords(total), counted(count, "span"));
}

std::string headlineOf(const AssessmentSummary& summary) {
    const std::size_t due = summary.dueCount();
    if (const std::size_t trouble = summary.troubleCount(); trouble > 0)
        return fmt::format("{} of {} {} attention", trouble, counted(due, "due lane"),
                           trouble == 1 ? "needs" : "need");
    std::string headline = "There are no lanes";
    if (summary.hasDoubts())
        headline = "Incomplete evidence, with no failure among " + counted(due, "due lane");
    else if (due > 1)
        headline = fmt::format("All {} due lanes are healthy", due);
    else if (due == 1)
        headline = "The 1 due lane is healthy";
    else if (summary.count(LaneState::NotDue) > 0)
        headline = "No lane is due";
    // Pausing whatever has failed must not make the headline read as all clear.
    if (summary.paused > 0)
        headline += fmt::format("; {} {} paused", summary.paused, isOrAre(summary.paused));
    if (summary.pausedAfterFailure > 0 && summary.paused == 1)
        headline += " after a failure";
    else if (summary.pausedAfterFailure > 0)
        headline += fmt::format(", {} after a failure", summary.pausedAfterFailure);
    return headline;
}

} // namespace stillgreen
