#include "app/present/handover.h"

#include "app/present/answers.h"
#include "app/present/cautions.h"
#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/json/array.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

constexpr std::size_t mostCausesHandedOver = 10;
constexpr std::size_t mostItemsHandedOver = 5;

/// A pause that is in force or planned, or a maintenance window that is in force.
struct PausedLane {
    const LaneVerdict* verdict = nullptr;
    Span span;
    const Mark* mark = nullptr; ///< Null for a maintenance window.
};

std::vector<PausedLane> pausedLanesOf(const Assessment& assessment) {
    std::vector<PausedLane> paused;
    for (const LaneVerdict& verdict : assessment.lanes) {
        if (verdict.inMaintenance)
            paused.push_back({&verdict, {assessment.asOf, verdict.pausedUntil}});
        for (const Pause& pause : verdict.lane->pauses()) {
            const bool isInForce = pause.plannedAt <= assessment.asOf && pause.isInForceAt(assessment.asOf);
            if (!isInForce && !pause.isAheadAt(assessment.asOf))
                continue;
            paused.push_back({&verdict, pause.planned, markOf(pause, *verdict.lane)});
        }
    }
    std::ranges::stable_sort(paused, {}, [&](const PausedLane& each) {
        return std::tuple(each.span.from > assessment.asOf,
                          !isPausedInTrouble(*each.verdict, assessment.asOf), each.span.to);
    });
    return paused;
}

/// The lanes that fall due next, soonest first, and those in trouble ahead of the others.
std::vector<const LaneVerdict*> dueNextIn(const Assessment& assessment) {
    std::vector<const LaneVerdict*> due;
    for (const LaneVerdict& verdict : assessment.lanes)
        if (verdict.nextDueAt && verdict.reason != Reason::Paused)
            due.push_back(&verdict);
    std::ranges::stable_sort(due, {}, [](const LaneVerdict* each) { return *each->nextDueAt; });
    // The next chances of lanes in trouble matter most, but must not crowd out all that comes sooner.
    constexpr std::size_t mostInTrouble = 3;
    std::vector<const LaneVerdict*> chosen;
    for (const LaneVerdict* verdict : due)
        if (isTrouble(verdict->state()) && chosen.size() < mostInTrouble)
            chosen.push_back(verdict);
    for (const LaneVerdict* verdict : due)
        if (!isTrouble(verdict->state()) && chosen.size() < mostItemsHandedOver)
            chosen.push_back(verdict);
    std::ranges::stable_sort(chosen, {}, [](const LaneVerdict* each) { return *each->nextDueAt; });
    return chosen;
}

/// A note, and the lanes on which its author left the same words.
struct SharedNote {
    const Remark* remark = nullptr;
    std::vector<std::string> lanes;
};

/// The notes on the incidents that are open or have ended since, newest first.
std::vector<SharedNote> notesIn(const Handover& handover) {
    std::map<std::pair<std::string_view, std::string_view>, SharedNote> byWords;
    for (const Incident* incident : handover.incidents.inOrder()) {
        for (const Remark& remark : incident->remarks) {
            if (remark.note.empty())
                continue;
            SharedNote& note = byWords[{remark.note, remark.saidBy()}];
            if (note.remark == nullptr || remark.at > note.remark->at)
                note.remark = &remark;
            if (note.lanes.empty() || note.lanes.back() != remark.lane)
                note.lanes.push_back(remark.lane);
        }
    }
    std::vector<SharedNote> notes = transformed(byWords, [](const auto& each) { return each.second; });
    std::ranges::stable_sort(notes, std::greater(), [](const SharedNote& each) { return each.remark->at; });
    return notes;
}

template <class Item, class InWords>
std::vector<std::string> firstInWords(const std::vector<Item>& items, std::size_t most, InWords inWords) {
    const std::size_t shown = items.size() > most + 1 ? most : items.size();
    std::vector<std::string> lines = transformed(std::span(items).first(shown), inWords);
    if (shown < items.size())
        lines.push_back(fmt::format("And {} more.", items.size() - shown));
    return lines;
}

std::string whoHas(const CommonCause& cause, const Times& times) {
    const Concern& lead = cause.concerns.front();
    std::map<std::string, std::vector<std::string>> lanesByHolder;
    for (const Concern& concern : cause.concerns)
        if (concern.stage == Concern::Stage::Acknowledged)
            lanesByHolder[acknowledgementInWords(*concern.incident, times.asOf)].push_back(
                shortLabelOf(concern.lane(), times.asOf));
    if (cause.concerns.size() == 1 || lanesByHolder.empty())
        return joinedParts(
            {remarksInWords(lead, times), lead.stage == Concern::Stage::Open ? "nobody has it" : ""});
    std::vector<std::string> parts;
    for (const auto& [holder, lanes] : lanesByHolder) {
        if (lanes.size() == cause.concerns.size())
            return fmt::format("all {} {}", lanes.size(), holder);
        parts.push_back(listed(lanes, "and", 4) + ' ' + holder);
    }
    if (cause.stage == Concern::Stage::Open)
        parts.emplace_back("nobody has the rest");
    return joinedParts(parts);
}

/// When the trouble began, and the hosts of all the lanes that lead the cause.
std::string whenAndWhere(const CommonCause& cause, const Times& times) {
    const Concern& lead = cause.concerns.front();
    const bool isHung = lead.verdict->reason == Reason::Hung && lead.verdict->open != nullptr;
    const std::string when =
        isHung ? "started " + times.brief(lead.verdict->open->anchor()) : "since " + times.brief(lead.since);
    std::set<std::string> hosts;
    for (const Concern& concern : cause.concerns) {
        if (concern.upstream != nullptr)
            continue;
        const std::vector<std::string> troubled = hostsInThatState(*concern.verdict);
        hosts.insert(troubled.begin(), troubled.end());
        if (troubled.empty())
            hosts.insert(focusOf(*concern.verdict, times.asOf).host);
    }
    hosts.erase("");
    return joinedParts({when, withPrefix("on ", listed(std::vector(hosts.begin(), hosts.end()), "and", 4))});
}

std::string quotedError(const std::string& error) {
    return error.empty() ? "" : "“" + shortened(error, 300) + "”";
}

std::string openCauseInWords(const CommonCause& cause, const Times& times) {
    std::vector<std::string> names;
    for (const Concern& concern : cause.concerns)
        if (cause.kind > CommonCause::Kind::Upstream || concern.upstream != nullptr)
            names.push_back(shortLabelOf(concern.lane(), times.asOf));
    return joinedParts({(cause.hasNews() ? "New: " : "") + causeInWords(cause, times) +
                            inParentheses(listed(names, "and", 4)),
                        whenAndWhere(cause, times), quotedError(cause.error), whoHas(cause, times)});
}

std::string pauseInWords(const PausedLane& paused, const Triage& triage) {
    const Times& times = triage.times;
    const LaneVerdict& verdict = *paused.verdict;
    std::string text =
        shortLabelOf(*verdict.lane, times.asOf) + (paused.mark == nullptr ? ", in maintenance" : "");
    if (paused.span.from > times.asOf)
        text += ", from " + times.brief(paused.span.from);
    text += ", until " + textOr(times.briefIfAny(unlessNever(paused.span.to)), "somebody resumes it");
    std::vector<std::string> parts{text};
    if (isPausedInTrouble(verdict, times.asOf))
        parts.push_back(stateOf(verdict.butForPause) == LaneState::Missing
                            ? fmt::format("still {}", reasonInWords(verdict.butForPause))
                            : "still failing");
    if (paused.mark != nullptr)
        parts.push_back(whoPausedInWords(*paused.mark));
    for (const CommonCause& cause : triage.causes)
        if (cause.concerns.front().verdict == &verdict && verdict.reason == Reason::Paused)
            parts.push_back(quotedError(cause.error));
    return joinedParts(parts);
}

Page handoverPage(const Handover& handover) {
    const Status& status = handover.status;
    const Times& times = status.times;
    const Triage triage = triageOf(status, handover.incidents, handover.from);
    const Answers answers = answersFor(status);
    Page page;
    page.heading("Handover, " + times.full(times.asOf))
        .line(Line(answers.governed + '.', answers.tone())
                  .add(withPrefix(" ", mainCauseInWords(triage)) + ' ' + newsInWords(triage)));

    // A lane that is only paused is listed with the pauses.
    std::vector<CommonCause> open = triage.causes;
    std::erase_if(open, [](const CommonCause& cause) { return cause.stage == Concern::Stage::Paused; });
    const auto labelOfLane = [&](const std::string& id) {
        const Lane* lane = status.assessment.fleet->lane(id);
        return lane != nullptr ? shortLabelOf(*lane, times.asOf) : id;
    };
    const auto noteInWords = [&](const SharedNote& shared) {
        const Remark* note = shared.remark;
        return fmt::format("{}, {}{}: {}", listed(transformed(shared.lanes, labelOfLane), "and", 3),
                           times.brief(note->at), withPrefix(", ", note->saidBy()),
                           shortened(note->note, 300));
    };
    const auto endedInWords = [&](const EndedIncident& ended) {
        return shortLabelOf(*ended.lane, times.asOf) + ": " + endingInWords(ended, times);
    };
    const auto dueInWords = [&](const LaneVerdict* verdict) {
        return fmt::format("{} at {}{}", shortLabelOf(*verdict->lane, times.asOf),
                           times.brief(*verdict->nextDueAt),
                           isTrouble(verdict->state()) ? ", its next chance to recover" : "");
    };
    const std::vector<const LaneVerdict*> due = dueNextIn(status.assessment);
    std::vector<std::string> dueNext = transformed(due, dueInWords);
    const auto hasNextChance = [](const LaneVerdict& each) {
        return each.nextDueAt && isTrouble(each.state());
    };
    const auto later =
        std::ranges::count_if(status.assessment.lanes, hasNextChance) -
        std::ranges::count_if(due, [&](const LaneVerdict* each) { return hasNextChance(*each); });
    if (later > 0)
        dueNext.push_back(
            fmt::format("Not listed: the later chances of {} in trouble.", counted(later, "more lane")));
    return page
        .bullets("Open", firstInWords(open, mostCausesHandedOver,
                                      [&](const CommonCause& each) { return openCauseInWords(each, times); }))
        .bullets("Notes", firstInWords(notesIn(handover), mostCausesHandedOver, noteInWords))
        .bullets("Recovered or closed", firstInWords(triage.ended, mostItemsHandedOver, endedInWords))
        .bullets("Paused", firstInWords(pausedLanesOf(status.assessment), mostItemsHandedOver,
                                        [&](const PausedLane& each) { return pauseInWords(each, triage); }))
        .bullets("Due next", std::move(dueNext))
        .bullets("Cautions", firstInWords(overallCautions(status), 2,
                                          [](const Caution& caution) { return caution.message; }));
}

Json openConcernsJson(const Triage& triage) {
    constexpr auto stages = nameList("open", "not_alerted", "acknowledged", "paused", "recovering");
    Json open = Json::array();
    for (const CommonCause& cause : triage.causes) {
        for (const Concern& concern : cause.concerns) {
            const auto idOfLane = [](const LaneVerdict& verdict) { return verdict.lane->id(); };
            const auto incidentJson = [&](const Incident& each) { return toJson(each, triage.times.asOf); };
            open.push_back({{"lane", concern.lane().id()},
                            {"reason", nameOf(concern.verdict->reason)},
                            {"stage", stages.at(static_cast<std::size_t>(concern.stage))},
                            {"since", toJson(concern.since)},
                            {"new", concern.isNew},
                            {"cause", causeInWords(cause, triage.times)},
                            {"upstream", valueOrNull(concern.upstream, idOfLane)},
                            {"error", textOrNull(concern.error)},
                            {"incident", valueOrNull(concern.incident, incidentJson)}});
        }
    }
    return open;
}

Json handoverJson(const Handover& handover) {
    const Assessment& assessment = handover.status.assessment;
    const Triage triage = triageOf(handover.status, handover.incidents, handover.from);
    const auto endedJson = [&](const EndedIncident& each) { return toJson(*each.incident, assessment.asOf); };
    const auto pausedJson = [](const PausedLane& each) -> Json {
        return {{"lane", each.verdict->lane->id()},
                {"from", toJson(each.span.from)},
                {"until", toJson(unlessNever(each.span.to))},
                {"by", textOrNull(each.mark != nullptr ? each.mark->by.name : "")},
                {"note", textOrNull(each.mark != nullptr ? each.mark->note : "")}};
    };
    const auto dueJson = [](const LaneVerdict* each) -> Json {
        return {{"lane", each->lane->id()}, {"dueAt", toJson(each->nextDueAt)}};
    };
    return {{"asOf", toJson(assessment.asOf)},
            {"from", toJson(handover.from)},
            {"standing", nameOf(assessment.standing)},
            {"headline", headlineOf(assessment)},
            {"open", openConcernsJson(triage)},
            {"closed", json::arrayOf(triage.ended, endedJson)},
            {"paused", json::arrayOf(pausedLanesOf(assessment), pausedJson)},
            {"dueNext", json::arrayOf(dueNextIn(assessment), dueJson)}};
}

} // namespace

const Mark* markOf(const Pause& pause, const Lane& lane) {
    for (const Mark& mark : lane.marks())
        if (mark.kind == EventKind::Pause && idOf(mark) == pause.id)
            return &mark;
    return nullptr;
}

std::string whoPausedInWords(const Mark& pause) {
    return joinedParts({withPrefix("by ", textOr(pause.by.name, pause.source)), shortened(pause.note, 160)},
                       ": ");
}

Result<Handover> handoverOf(const Workspace& workspace, const StatusQuery& query,
                            std::optional<Instant> from) {
    Status status = TRY(statusOf(workspace, query));
    const Instant asOf = status.assessment.asOf;
    if (from > asOf)
        return fail(ProblemCode::Usage, fmt::format("the handover would begin at {}, which is after {}",
                                                    formatInstant(*from), formatInstant(asOf)));
    const Instant begins = from.value_or(asOf - newByDefault);
    IncidentList incidents = TRY(incidentsOf(workspace, query, begins));
    return Handover{std::move(status), std::move(incidents), begins};
}

Report report(const Handover& handover) {
    const Assessment& assessment = handover.status.assessment;
    return Report{[&] { return handoverPage(handover); }, [&] { return handoverJson(handover); }}.dated(
        assessment.asOf, assessment.holdsUntil);
}

} // namespace stillgreen
