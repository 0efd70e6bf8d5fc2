#include "app/present/triage.h"

#include "app/present/error_line.h"
#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "app/present/precedent.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/reconcile/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace stillgreen {
namespace {

/// When the lane's present reason arose, as far as its verdict shows. It is `asOf` if that does not.
Instant whenReasonArose(const LaneVerdict& verdict, Instant asOf) {
    const LaneSettings& settings = verdict.lane->settingsAt(asOf);
    const Reason reason = verdict.reason == Reason::Paused ? verdict.butForPause : verdict.reason;
    Instant arose = asOf;
    if (reason == Reason::Hung && verdict.open != nullptr)
        arose = verdict.open->anchor() + settings.maxRuntime;
    else if (reason == Reason::Expired)
        arose = verdict.validUntil;
    else if (stateOf(reason) == LaneState::Missing && verdict.dueAt)
        arose = *verdict.dueAt + settings.grace;
    else if (isBadRun(reason) && verdict.deciding != nullptr)
        arose = *verdict.deciding->endedAt;
    return std::min(arose, asOf);
}

std::optional<Concern::Stage> stageOfLane(const LaneVerdict& verdict, const Incident* open, Instant asOf) {
    using Stage = Concern::Stage;
    if (verdict.reason == Reason::Paused)
        return isPausedInTrouble(verdict, asOf) ? std::optional(Stage::Paused) : std::nullopt;
    if (!isTrouble(verdict.state()))
        return open != nullptr ? std::optional(Stage::Recovering) : std::nullopt;
    if (open == nullptr)
        return Stage::NotAlerted;
    return open->acknowledgementAt(asOf) != nullptr ? Stage::Acknowledged : Stage::Open;
}

/// Whether a pause closed the incident, and the lane has had no success since. Its trouble then goes on.
bool wasOnlyPaused(const Incident& incident, const Lane& lane, Instant asOf) {
    const Run* success = lane.lastSuccessBy(asOf);
    return !incident.isOpen() && incident.closedBy == ClosedBy::Paused &&
           (success == nullptr || *success->endedAt < incident.closedAt);
}

/// The first of the lane's last incidents that only pauses have separated, or null if the last has ended.
const Incident* firstOfUnbrokenTrouble(const LaneIncidents& lane, Instant asOf) {
    const Incident* first = nullptr;
    for (const Incident& incident : std::views::reverse(lane.incidents)) {
        if (!incident.isOpen() && !wasOnlyPaused(incident, *lane.lane, asOf))
            break;
        first = &incident;
    }
    return first;
}

std::vector<Concern> concernsOf(const Status& status, const IncidentList& incidents,
                                std::optional<Instant> lookedAt) {
    const Instant asOf = status.assessment.asOf;
    std::unordered_map<std::string_view, const LaneIncidents*> byLane;
    for (const LaneIncidents& lane : incidents.lanes)
        if (!lane.incidents.empty())
            byLane.emplace(lane.lane->id(), &lane);

    std::vector<Concern> concerns;
    for (const LaneVerdict& verdict : status.assessment.lanes) {
        const Incident* open = nullptr;
        const Incident* first = nullptr;
        if (const auto found = byLane.find(verdict.lane->id()); found != byLane.end()) {
            const Incident& last = found->second->incidents.back();
            open = last.isOpen() ? &last : nullptr;
            first = firstOfUnbrokenTrouble(*found->second, asOf);
        }
        const std::optional<Concern::Stage> stage = stageOfLane(verdict, open, asOf);
        if (!stage)
            continue;
        Concern concern{&verdict, open, *stage};
        concern.since = first != nullptr ? first->troubleSince : whenReasonArose(verdict, asOf);
        const Instant changedAt =
            open != nullptr ? std::max(open->openedAt, open->latestReasonAt) : concern.since;
        concern.isNew = lookedAt && changedAt > *lookedAt && *stage != Concern::Stage::Paused;
        concerns.push_back(concern);
    }
    return concerns;
}

/// Whether the trouble of `input` can explain that of `concern`, which needs it. It cannot if the lane's own
/// runs were already failing while the input was still good.
bool canExplain(const Concern& input, const Concern& concern, Instant asOf) {
    if (input.stage == Concern::Stage::Recovering || !isTrouble(concern.verdict->state()))
        return false;
    const Reason reason = concern.verdict->reason;
    const Run* success = input.lane().lastSuccessBy(asOf);
    if (!isBadRun(reason) || reason == Reason::StaleInput || success == nullptr)
        return true;
    return concern.since >= std::min(*success->endedAt, input.since);
}

/// Sets each concern's `upstream`, and returns the position of the concern that each one follows from. That
/// is its own position if it has no upstream.
std::vector<std::size_t> linkToUpstreams(std::vector<Concern>& concerns, Instant asOf) {
    const NeedsGraph graph(transformed(concerns, [](const Concern& each) { return each.verdict->lane; }));
    std::vector<std::size_t> roots(concerns.size());
    std::iota(roots.begin(), roots.end(), 0);
    for (const std::size_t lane : graph.inputsFirst()) {
        for (const std::size_t input : graph.neededBy(lane, asOf)) {
            if (roots[input] == lane || !canExplain(concerns[input], concerns[lane], asOf))
                continue;
            roots[lane] = roots[input];
            concerns[lane].upstream = concerns[roots[lane]].verdict;
            break;
        }
    }
    // Lanes that once needed one another come in no order, so a lane's root may have found one since.
    for (std::size_t lane = 0; lane < roots.size(); ++lane) {
        while (roots[roots[lane]] != roots[lane]) {
            roots[lane] = roots[roots[lane]];
            concerns[lane].upstream = concerns[roots[lane]].verdict;
        }
    }
    return roots;
}

/// The error of the lane's failed run, also while the lane is paused. If hosts failed in different ways, each
/// error follows the name of its host.
std::string errorOfConcern(const Concern& concern, Instant asOf) {
    constexpr std::size_t mostErrors = 3;
    const LaneVerdict& verdict = *concern.verdict;
    if (verdict.butForPause != Reason::Failed || verdict.deciding == nullptr)
        return {};
    const LaneSettings& settings = concern.lane().settingsAt(asOf);
    std::string error = errorInOneLine(*verdict.deciding, settings);
    if (verdict.hosts.size() < 2)
        return error;
    std::set<std::string> seen;
    std::vector<std::string> parts;
    for (const HostVerdict& host : verdict.hosts) {
        const Run* run = lastResultOn(concern.lane(), host.host, asOf);
        if (run == nullptr || run->outcome != Outcome::Failed || parts.size() == mostErrors)
            continue;
        if (const std::string own = errorInOneLine(*run, settings); !own.empty() && seen.insert(own).second)
            parts.push_back(joinedParts({run->host, own}, ": "));
    }
    return parts.size() > 1 ? joinedParts(parts) : error;
}

/// What errors must share to count as the same: all but their times, sizes and ids. It is empty for an
/// error of too few words to tell one cause from another, such as `exit status 1`.
std::string essenceOfError(std::string_view error) {
    constexpr std::size_t fewestWords = 4;
    std::vector<std::string_view> kept = words(error);
    std::erase_if(kept, [](std::string_view word) { return std::ranges::any_of(word, isDigit); });
    return kept.size() < fewestWords ? "" : fmt::to_string(fmt::join(kept, " "));
}

bool isFromOutage(const Concern& concern) {
    const UnobservedCause cause = concern.verdict->unobservedCause;
    return concern.verdict->reason == Reason::Unobserved &&
           (cause == UnobservedCause::OutageWhenDue || cause == UnobservedCause::OutageWhileRunning);
}

std::vector<CommonCause> groupedByCause(std::vector<Concern> concerns, Instant asOf) {
    using Kind = CommonCause::Kind;
    const std::vector<std::size_t> roots = linkToUpstreams(concerns, asOf);
    for (Concern& concern : concerns)
        concern.error = errorOfConcern(concern, asOf);
    std::vector<CommonCause> causes;
    std::vector<std::size_t> causeOfRoot(concerns.size());
    std::map<std::pair<Kind, std::string>, std::size_t> shared;
    for (std::size_t index = 0; index < concerns.size(); ++index) {
        const Concern& concern = concerns[index];
        if (roots[index] != index)
            continue;
        // A paused lane stands alone, since it is not counted among the problems.
        const std::pair key(isFromOutage(concern) ? Kind::Outage : Kind::SameError,
                            concern.stage == Concern::Stage::Paused ? "" : essenceOfError(concern.error));
        causeOfRoot[index] = causes.size();
        if (key.first == Kind::Outage || !key.second.empty())
            causeOfRoot[index] = shared.try_emplace(key, causes.size()).first->second;
        if (causeOfRoot[index] == causes.size()) {
            causes.push_back({Kind::Alone, {concern}, concern.error, concern.stage});
            continue;
        }
        CommonCause& cause = causes[causeOfRoot[index]];
        cause.kind = key.first;
        cause.stage = std::min(cause.stage, concern.stage);
        cause.concerns.push_back(concern);
    }
    for (std::size_t index = 0; index < concerns.size(); ++index) {
        if (roots[index] == index)
            continue;
        CommonCause& cause = causes[causeOfRoot[roots[index]]];
        if (cause.kind == Kind::Alone)
            cause.kind = Kind::Upstream;
        if (concerns[roots[index]].stage != Concern::Stage::Acknowledged)
            cause.stage = std::min(cause.stage, concerns[index].stage);
        cause.concerns.push_back(concerns[index]);
    }
    return causes;
}

std::string whyNotAlerted(const Concern& concern, const Times& times) {
    const LaneSettings& settings = concern.lane().settingsAt(times.asOf);
    if (isBadRun(concern.verdict->reason) && settings.alertAfter > 1)
        return fmt::format("no alert until {} bad runs in a row", settings.alertAfter);
    if (settings.alertDelay > Duration::zero())
        return "no alert until it has lasted " + lengthInWords(settings.alertDelay);
    return {};
}

/// `Backup failed`
std::string laneAndPredicate(const LaneVerdict& verdict, Instant asOf) {
    return fmt::format("{} {}", shortLabelOf(*verdict.lane, asOf),
                       lanePredicate(verdict.reason, verdict.deciding));
}

std::size_t problemsIn(const CommonCause& cause) {
    return std::ranges::count_if(cause.concerns,
                                 [](const Concern& each) { return isTrouble(each.verdict->state()); });
}

} // namespace

bool CommonCause::hasNews() const {
    return std::ranges::any_of(concerns, &Concern::isNew);
}

const Concern* Triage::concernOf(std::string_view id) const {
    for (const CommonCause& cause : causes)
        for (const Concern& concern : cause.concerns)
            if (concern.lane().id() == id)
                return &concern;
    return nullptr;
}

Triage triageOf(const Status& status, const IncidentList& incidents, std::optional<Instant> lookedAt) {
    Triage triage{status.times, lookedAt};
    if (!status.isKnown())
        return triage;
    triage.causes = groupedByCause(concernsOf(status, incidents, lookedAt), status.assessment.asOf);
    for (CommonCause& cause : triage.causes) {
        std::ranges::stable_sort(cause.concerns, {}, [](const Concern& each) {
            return std::tuple(each.upstream != nullptr, each.stage, !each.isNew, each.since);
        });
        cause.error = cause.concerns.front().error;
    }
    std::ranges::stable_sort(triage.causes, {}, [](const CommonCause& cause) {
        const Concern& lead = cause.concerns.front();
        return std::tuple(cause.stage, !cause.hasNews(), -std::ssize(cause.concerns),
                          toneOf(lead.verdict->reason) != Tone::Bad, lead.since);
    });

    // An incident that a pause closed has not ended while its lane is still among the concerns.
    std::unordered_set<std::string_view> concerned;
    for (const CommonCause& cause : triage.causes)
        for (const Concern& concern : cause.concerns)
            concerned.insert(concern.lane().id());
    const auto hasEnded = [&](const Incident& incident, const Lane& lane) {
        return !incident.isOpen() &&
               !(concerned.contains(lane.id()) && wasOnlyPaused(incident, lane, status.times.asOf));
    };
    for (const LaneIncidents& lane : incidents.lanes)
        for (const Incident& incident : lane.incidents)
            if (lookedAt && hasEnded(incident, *lane.lane) && incident.closedAt > *lookedAt)
                triage.ended.push_back({lane.lane.get(), &incident});
    std::ranges::stable_sort(triage.ended, std::greater(),
                             [](const EndedIncident& each) { return each.incident->closedAt; });
    return triage;
}

std::string shortLabelOf(const Lane& lane, Instant asOf) {
    return shortened(lane.labelAt(asOf), 80);
}

Piece stateInWords(const Concern& concern) {
    if (concern.stage == Concern::Stage::Recovering)
        return {"recovering", Tone::Warning};
    if (concern.stage == Concern::Stage::Paused)
        return {"paused, failing", Tone::Warning};
    return {std::string(reasonInWords(*concern.verdict)), toneOf(concern.verdict->reason)};
}

std::string remarksInWords(const Concern& concern, const Times& times) {
    const Incident* incident = concern.incident;
    std::vector<std::string> parts;
    if (concern.upstream != nullptr)
        parts.push_back("upstream, " + laneAndPredicate(*concern.upstream, times.asOf));
    else if (incident != nullptr && !incident->causedBy.empty())
        parts.push_back(fmt::format("it began while {} was in trouble upstream", incident->causedBy));
    if (concern.stage == Concern::Stage::NotAlerted)
        parts.push_back(whyNotAlerted(concern, times));
    if (concern.stage == Concern::Stage::Recovering)
        parts.push_back(fmt::format("its incident closes after {} in a row",
                                    counted(concern.lane().settingsAt(times.asOf).recoverAfter, "good run")));
    if (const Remark* ack = incident != nullptr ? incident->acknowledgementAt(times.asOf) : nullptr)
        parts.push_back(acknowledgementInWords(*incident, times.asOf) +
                        withPrefix(" until ", times.briefIfAny(unlessNever(ack->until))));
    return joinedParts(parts);
}

std::string causeInWords(const CommonCause& cause, const Times& times) {
    const Concern& lead = cause.concerns.front();
    const std::size_t followers = std::ranges::count_if(cause.concerns, &Concern::upstream);
    const std::size_t leaders = cause.concerns.size() - followers;
    std::string text = laneAndPredicate(*lead.verdict, times.asOf);
    if (cause.kind == CommonCause::Kind::SameError)
        text = fmt::format("{} lanes failed with the same error", leaders);
    else if (cause.kind == CommonCause::Kind::Outage)
        text = fmt::format("{} lanes fell due while the server was down", leaders);
    else if (lead.stage == Concern::Stage::Recovering)
        text = shortLabelOf(lead.lane(), times.asOf) + " is recovering";
    if (followers == 0)
        return text;
    return fmt::format("{}, and {} downstream {} in trouble", text, counted(followers, "lane"),
                       isOrAre(followers));
}

const CommonCause* mainCauseOf(const Triage& triage) {
    const auto largest = std::ranges::max_element(triage.causes, {}, problemsIn);
    return largest != triage.causes.end() && problemsIn(*largest) > 1 ? &*largest : nullptr;
}

std::string mainCauseInWords(const Triage& triage) {
    const CommonCause* largest = mainCauseOf(triage);
    if (largest == nullptr)
        return {};
    std::size_t problems = 0;
    for (const CommonCause& cause : triage.causes)
        problems += problemsIn(cause);
    std::string cause = laneAndPredicate(*largest->concerns.front().verdict, triage.times.asOf);
    if (largest->kind == CommonCause::Kind::SameError)
        cause = "the error “" + largest->error + "”";
    else if (largest->kind == CommonCause::Kind::Outage)
        cause = "the server was down";
    return fmt::format("{} of {} problems have one cause: {}.", problemsIn(*largest), problems, cause);
}

std::string newsInWords(const Triage& triage) {
    if (!triage.lookedAt)
        return {};
    std::size_t problems = 0;
    std::size_t brokeAndPaused = 0;
    for (const CommonCause& cause : triage.causes) {
        for (const Concern& concern : cause.concerns) {
            if (concern.isNew && isTrouble(concern.verdict->state()))
                ++problems;
            else if (concern.stage == Concern::Stage::Paused && concern.since > *triage.lookedAt)
                ++brokeAndPaused;
        }
    }
    std::size_t brokeAndRecovered = 0;
    std::size_t recovered = 0;
    std::size_t closed = 0;
    for (const EndedIncident& ended : triage.ended) {
        if (ended.incident->closedBy != ClosedBy::Recovered)
            ++closed;
        else if (ended.incident->openedAt > *triage.lookedAt)
            ++brokeAndRecovered;
        else
            ++recovered;
    }
    std::vector<std::string> parts;
    if (problems > 0)
        parts.push_back(counted(problems, "new problem"));
    if (brokeAndPaused > 0)
        parts.push_back(fmt::format("{} broke and {} paused", brokeAndPaused, isOrAre(brokeAndPaused)));
    if (brokeAndRecovered > 0)
        parts.push_back(fmt::format("{} broke and recovered", brokeAndRecovered));
    if (recovered > 0)
        parts.push_back(fmt::format("{} recovered", recovered));
    if (closed > 0)
        parts.push_back(fmt::format("{} closed without recovering", closed));
    const std::string when = triage.times.brief(*triage.lookedAt);
    if (parts.empty())
        return fmt::format("Nothing is new since {}.", when);
    return fmt::format("Since {}: {}.", when, fmt::join(parts, ", "));
}

std::string endingInWords(const EndedIncident& ended, const Times& times) {
    const Incident& incident = *ended.incident;
    return joinedParts({fmt::format("{} at {}, {} at {}", reasonsInWords(incident, *ended.lane),
                                    times.brief(incident.openedAt), closingInWords(incident.closedBy),
                                    times.brief(incident.closedAt)),
                        errorOfIncident(incident, *ended.lane)});
}

std::string errorOfIncident(const Incident& incident, const Lane& lane) {
    const auto results = lane.resultsBy(incident.openedAt);
    if (incident.reason != Reason::Failed || results.empty() || results.back()->outcome != Outcome::Failed)
        return {};
    return errorInOneLine(*results.back(), lane.settingsAt(incident.openedAt));
}

const Run* lastResultOn(const Lane& lane, std::string_view host, Instant asOf) {
    for (const Run* run : std::views::reverse(lane.resultsBy(asOf)))
        if (run->host == host)
            return run;
    return nullptr;
}

LaneFocus focusOf(const LaneVerdict& verdict, Instant asOf) {
    LaneVerdict unpaused = verdict;
    if (verdict.reason == Reason::Paused)
        unpaused.reason = verdict.butForPause;
    LaneFocus focus{troubledRunOf(unpaused)};
    if (focus.run != nullptr)
        focus.errorLine = errorLineOf(*focus.run, verdict.lane->settingsAt(asOf));
    else if (unpaused.state() != LaneState::Missing)
        focus.run = verdict.deciding;

    const auto troubled = std::ranges::find(verdict.hosts, unpaused.reason, &HostVerdict::reason);
    if (focus.run != nullptr)
        focus.host = focus.run->host;
    else if (troubled != verdict.hosts.end())
        focus.host = troubled->host;
    return focus;
}

} // namespace stillgreen
