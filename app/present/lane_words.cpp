#include "app/present/lane_words.h"

#include "app/present/phrases.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/json/array.h"
#include "core/reconcile/hints.h"
#include "core/reconcile/run_verdict.h"
#include "core/time/duration.h"
#include "snapshots/diagnostic/draft.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <ranges>

namespace stillgreen {
namespace {

struct Wording {
    std::string_view word;
    std::string_view predicate;
    std::string_view summary;
};

constexpr Wording wordingOf(Reason reason) {
    switch (reason) {
    case Reason::Unobserved:
        return {"not observed", "was not observed", "nothing shows whether it has run as it should"};
    case Reason::Paused: return {"paused", "is paused", "it is paused, so it does not count"};
    case Reason::Vanished:
        return {"vanished", "is no longer listed by its scheduler", "its scheduler no longer lists it"};
    case Reason::Hung:
        return {"hung", "started and has not finished", "a run started and did not finish in time"};
    case Reason::Missed: return {"missed", "missed its run", "no run has met its due time"};
    case Reason::New: return {"not due yet", "is not due", "no run is expected yet, so it does not count"};
    case Reason::Failed: return {"failed", "failed", "its newest run failed"};
    case Reason::PreservedLocal:
        return {"not published", "finished but was not published",
                "its newest run finished but was not published"};
    case Reason::TooShort:
        return {"too short", "finished too soon to be believed",
                "its newest run finished too soon to be believed"};
    case Reason::Unmet:
        return {"failed a check", "did not meet its requirements",
                "its newest run did not do what the lane requires"};
    case Reason::StaleInput:
        return {"stale input", "ran on bad input", "its newest run began without good input"};
    case Reason::InvalidEvidence:
        return {"invalid evidence", "has only an invalid receipt",
                "its newest run succeeded, but the receipt is invalid"};
    case Reason::Expired:
        return {"expired", "has only an expired receipt",
                "its newest run succeeded, but the receipt has expired"};
    case Reason::KeepsSkipping:
        return {"keeps skipping", "keeps skipping its work", "it has skipped its work for too long"};
    case Reason::Succeeded:
        return {"succeeded", "succeeded", "its newest run succeeded, and the receipt is current"};
    }
    return {};
}

constexpr Wording tooSmall{"too small", "wrote a file that is too small",
                           "its newest run wrote a file that is too small"};

/// The wording of `reason`, made more exact by `run`, which is the run that the reason is about or null.
Wording wordingOf(Reason reason, const Run* run) {
    const bool isTooSmall = reason == Reason::PreservedLocal && run != nullptr && run->fileIsTooSmall;
    return isTooSmall ? tooSmall : wordingOf(reason);
}

std::string whyUnreadable(const Lane& lane, Instant asOf) {
    for (const Doubt* doubt : lane.doubtsAt(asOf))
        if (has(doubt->gaps, Gap::Unreadable) && !doubt->cause.empty())
            return "could not be read: " + doubt->cause;
    return "could not be read";
}

std::string whySwitchedOff(const Lane& lane, Instant asOf) {
    return "switched off by its scheduler" + withPrefix(" ", lane.causeSeenAt(asOf));
}

std::string shortfallInWords(const Shortfall& shortfall) {
    if (const Condition* condition = shortfall.condition) {
        if (!shortfall.value)
            return fmt::format("it requires {} and reported no {}", condition->text, condition->metric);
        return fmt::format("it requires {} and had {}", condition->text,
                           measureInWords(condition->metric, *shortfall.value));
    }
    if (shortfall.failureKeyword.empty())
        return "its output has no success keyword";
    return "its output has " + inQuotes(shortfall.failureKeyword);
}

std::string badInputInWords(const LaneVerdict& verdict, const LaneSettings& settings) {
    std::vector<std::string> parts;
    for (const InputFinding& input : inputsOf(*verdict.lane, *verdict.deciding, settings))
        if (input.kind == InputFinding::Kind::InTrouble)
            parts.push_back(input.lane + " was in trouble");
        else if (input.isBad())
            parts.push_back(input.lane + " had not finished its run");
    return listed(parts, "and", 3);
}

/// Explains why a successful run does not count: it missed a requirement, or began with stale input.
std::string howItFellShort(const LaneVerdict& verdict, const Times& times) {
    const LaneSettings& settings = verdict.lane->settingsAt(times.asOf);
    if (verdict.deciding == nullptr)
        return {};
    if (const auto shortfall = shortfallOf(*verdict.deciding, settings))
        return fmt::format("finished {}, but {}", times.brief(*verdict.deciding->endedAt),
                           shortfallInWords(*shortfall));
    return fmt::format("began {}, when {}", times.brief(verdict.deciding->anchor()),
                       badInputInWords(verdict, settings));
}

std::string whyUnobserved(const LaneVerdict& verdict, const std::string& due, const Times& times) {
    switch (verdict.unobservedCause) {
    case UnobservedCause::Unreadable: return whyUnreadable(*verdict.lane, times.asOf);
    case UnobservedCause::LostTrouble:
        return "was in trouble when the ledger was restored, and has not run since";
    case UnobservedCause::LostSpan: return "its last report may have been lost when the ledger was restored";
    case UnobservedCause::OutageWhileRunning:
        return "the server was down, and may have missed the end of its run";
    case UnobservedCause::OutageWhenDue: return fmt::format("due {}, while the server was down", due);
    default: break;
    }
    if (const std::string_view why = whyUnseen(verdict.gaps); !why.empty())
        return fmt::format("due {}, {}", due, why);
    if (verdict.unobservedCause == UnobservedCause::NoPoll)
        return fmt::format("{} has not looked since it was due to {}", verdict.lane->sourceIdAt(times.asOf),
                           verdict.running() ? "end" : "run at " + due);
    return fmt::format("due {}, last looked at {}", due, times.brief(*verdict.lane->lastSeenBy(times.asOf)));
}

/// The instant that the verdict's reason dates from, if it has one.
std::optional<Instant> timeOfReason(const LaneVerdict& verdict) {
    if (verdict.reason == Reason::Hung)
        return verdict.open->anchor();
    if (verdict.reason == Reason::Expired)
        return verdict.validUntil;
    if (verdict.state() == LaneState::Missing)
        return verdict.dueAt;
    if (verdict.state() == LaneState::NotDue || verdict.deciding == nullptr)
        return std::nullopt;
    return verdict.deciding->endedAt;
}

std::string whatHappened(const LaneVerdict& verdict, const Times& times) {
    const std::string ended = verdict.deciding != nullptr ? times.brief(*verdict.deciding->endedAt) : "";
    const Duration took = verdict.deciding != nullptr ? verdict.deciding->length() : Duration();
    const std::string due = times.briefIfAny(verdict.dueAt);
    switch (verdict.reason) {
    case Reason::Unobserved: return whyUnobserved(verdict, due, times);
    case Reason::Paused:
        return (verdict.inMaintenance ? "in maintenance" : "paused") +
               withPrefix(" until ", times.briefIfAny(unlessNever(verdict.pausedUntil)));
    case Reason::Vanished: return "its scheduler no longer lists it";
    case Reason::Hung: return fmt::format("started {}, never finished", times.brief(verdict.open->anchor()));
    case Reason::Missed:
        if (has(verdict.gaps, Gap::SwitchedOff))
            return whySwitchedOff(*verdict.lane, times.asOf);
        if (!verdict.dueAt)
            return verdict.lane->scheduleChangedBy(times.asOf) > distantPast
                       ? "has finished no run since its schedule changed"
                       : "has never reported a run";
        return "missed its run due " + due;
    case Reason::New:
        if (!verdict.dueAt)
            return "no result yet";
        if (*verdict.dueAt > times.asOf)
            return "not due until " + due;
        return fmt::format("due {}, within its grace", due);
    case Reason::Failed: return "failed at " + ended;
    case Reason::PreservedLocal: return fmt::format("finished {}, {}", ended, reasonInWords(verdict));
    case Reason::TooShort: return fmt::format("finished {} after only {}", ended, lengthInWords(took));
    case Reason::Unmet:
    case Reason::StaleInput: return howItFellShort(verdict, times);
    case Reason::InvalidEvidence: return fmt::format("succeeded at {}, receipt invalid", ended);
    case Reason::Expired:
        return fmt::format("succeeded at {}, expired {}{}", ended, times.brief(verdict.validUntil),
                           withPrefix(": ", textIfAny(verdict.rhythm, rhythmInWords)));
    case Reason::KeepsSkipping: {
        const std::string last =
            textOr(withPrefix("last succeeded at ", ended), "and has never done its work");
        if (keepsSkipping(verdict))
            return fmt::format("skipped {} times in a row, {}", verdict.skippedInARow, last);
        return "keeps falling due in maintenance, " + last;
    }
    case Reason::Succeeded: return "succeeded at " + ended;
    }
    return {};
}

} // namespace

std::string_view whyUnseen(const Gaps& gaps) {
    if (has(gaps, Gap::UnknownZone))
        return "but its runs keep another zone's time: set the lane's `tz`, or import it with its zone";
    if (has(gaps, Gap::NoOutcome))
        return "but systemd logged no outcome: make it Type=oneshot, with no LogLevelMax below info";
    if (has(gaps, Gap::Ambiguous))
        return "but its runs could be those of another job with the same name: list them with their "
               "workflow's path, or their host";
    if (has(gaps, Gap::RunsCut))
        return "but the list of runs was cut short: fetch every page, newest first";
    if (has(gaps, Gap::NotReached))
        return "but the history does not reach back that far: list this job's own runs";
    return {};
}

std::string_view stateInWords(LaneState state) {
    return state == LaneState::NotDue ? "not due" : nameOf(state);
}

std::string_view reasonInWords(Reason reason) {
    return wordingOf(reason).word;
}

std::string_view outcomeInWords(Outcome outcome) {
    return nameList("failed", "not published", "succeeded", "skipped").at(static_cast<std::size_t>(outcome));
}

std::string_view reasonInWords(const LaneVerdict& verdict) {
    return wordingOf(verdict.reason, verdict.deciding).word;
}

std::string_view reasonInWords(Reason reason, const Lane& lane, Instant instant) {
    for (const Run* run : std::views::reverse(lane.resultsBy(instant)))
        if (reason != Reason::PreservedLocal || run->outcome == Outcome::PreservedLocal)
            return wordingOf(reason, run).word;
    return reasonInWords(reason);
}

std::string_view outcomeInWords(const Run& run) {
    return run.fileIsTooSmall ? tooSmall.word : outcomeInWords(run.outcome);
}

std::string laneDetail(const LaneVerdict& verdict, const Times& times) {
    std::string detail = whatHappened(verdict, times);
    if (const std::vector<std::string> names = hostsInThatState(verdict);
        isTrouble(verdict.state()) && !names.empty())
        detail += fmt::format(" on {} of {}: {}", names.size(), counted(verdict.hosts.size(), "host"),
                              listed(names, "and", 4));
    if (verdict.state() == LaneState::Healthy && verdict.isInDoubt())
        detail += " · evidence incomplete";
    // An export with no history gives a paused lane as new, a hung one as missed and an unmet one as expired.
    if (verdict.lane->isSimplified() && (verdict.reason == Reason::New || verdict.reason == Reason::Missed ||
                                         verdict.reason == Reason::Expired))
        detail += " · exact reason not known";
    if (verdict.restsOnAgent())
        detail += " · reported by an agent";
    if (verdict.running() && verdict.reason != Reason::Hung)
        return detail + " · running since " + times.brief(verdict.open->anchor());
    if (verdict.dueAt && (verdict.reason == Reason::Failed || verdict.reason == Reason::Succeeded))
        return detail + " · due " + times.brief(*verdict.dueAt);
    return detail;
}

std::vector<std::string> hostsInThatState(const LaneVerdict& verdict) {
    std::vector<std::string> names;
    for (const auto& [host, reason] : verdict.hosts)
        if (reason == verdict.reason)
            names.push_back(textOr(host, "an unnamed one"));
    return names;
}

std::string howLongAgo(const LaneVerdict& verdict, const Times& times) {
    if (const std::optional<Instant> when = timeOfReason(verdict); when && *when <= times.asOf)
        return fmt::format("{} {}", verdict.reason == Reason::Hung ? "started" : reasonInWords(verdict),
                           times.ago(*when));
    return verdict.nextDueAt ? "due in " + lengthInWords(*verdict.nextDueAt - times.asOf) : "";
}

std::string measureInWords(std::string_view metric, double value) {
    if (metric == Condition::duration)
        return lengthInWords(std::chrono::round<Duration>(std::chrono::duration<double>(value)));
    return fmt::to_string(value);
}

std::string_view lanePredicate(Reason reason, const Run* run) {
    return wordingOf(reason, run).predicate;
}

std::string laneSummary(const LaneVerdict& verdict) {
    constexpr auto openings = nameList("Needs attention", "Missing", "Healthy", "Not due");
    return fmt::format("{}: {}.", openings.at(static_cast<std::size_t>(verdict.state())),
                       wordingOf(verdict.reason, verdict.deciding).summary);
}

std::string nextChange(const LaneVerdict& verdict, Instant asOf) {
    const std::string& label = verdict.lane->labelAt(asOf);
    if (verdict.holdsUntil == verdict.pausedUntil)
        return fmt::format("the pause of {} ends", label);
    if (verdict.next == Reason::Paused)
        return fmt::format("a pause of {} begins", label);
    if (verdict.next == Reason::Expired)
        return fmt::format("the receipt of {} expires", label);
    if (verdict.next == Reason::KeepsSkipping)
        return fmt::format("{} will have skipped for too long", label);
    if (verdict.next == Reason::Hung)
        return fmt::format("{} will have run too long", label);
    return label + (verdict.dueAt == verdict.holdsUntil ? " falls due" : " will be overdue");
}

std::string rhythmInWords(const Rhythm& rhythm) {
    if (rhythm.longestGap == Duration::zero())
        return "it has run too seldom to show a usual interval";
    return "lately it has run at least every " + lengthInWords(rhythm.longestGap);
}

namespace {

std::string dueTimesInWords(const Schedule& schedule) {
    const Timing& timing = schedule.timing();
    if (timing.every)
        return "every " + formatDuration(*timing.every);
    if (timing.dueAt)
        return "once, at " + formatInstant(*timing.dueAt);
    if (schedule.kind() == Schedule::Kind::None)
        return "no schedule";
    if (!timing.rrule.empty())
        return fmt::format("{} ({})", fmt::join(words(timing.rrule), " "), schedule.zone().name());
    if (timing.cron.empty())
        return fmt::format("calendar {} ({})", fmt::join(timing.calendar, "; "), schedule.zone().name());
    return fmt::format("cron {} ({})", fmt::join(timing.cron, "; "), schedule.zone().name());
}

} // namespace

std::string scheduleInWords(const Schedule& schedule) {
    constexpr auto rules = nameList("not on the holidays {}", "on the working day after the holidays {}",
                                    "on the working day before the holidays {}");
    const Timing& timing = schedule.timing();
    if (timing.holidays.empty() || timing.dueAt || schedule.kind() == Schedule::Kind::None)
        return dueTimesInWords(schedule);
    return dueTimesInWords(schedule) + ", but " +
           fmt::format(fmt::runtime(rules.at(static_cast<std::size_t>(timing.onHoliday))),
                       listed(timing.holidays));
}

Line stateLine(Reason reason) {
    return {stateInWords(stateOf(reason)), toneOf(reason)};
}

Json laneJson(const LaneVerdict& verdict, const Times& times) {
    const Run* deciding = verdict.deciding;
    const Run* success = verdict.lane->lastSuccessBy(times.asOf);
    const LaneSettings& settings = verdict.lane->settingsAt(times.asOf);
    Json lane{{"id", verdict.lane->id()},
              {"label", verdict.lane->labelAt(times.asOf)},
              {"state", nameOf(verdict.state())},
              {"reason", nameOf(verdict.reason)},
              {"detail", laneDetail(verdict, times)},
              {"running", verdict.running()},
              {"outcome", valueOrNull(deciding, [](const Run& run) { return nameOf(run.outcome); })},
              {"dueAt", toJson(verdict.dueAt)},
              {"nextDueAt", toJson(verdict.nextDueAt)},
              {"lastSuccessAt", valueOrNull(success, [](const Run& run) { return toJson(run.endedAt); })},
              {"holdsUntil", toJson(unlessNever(verdict.holdsUntil))},
              {"evidenceRecordId", valueOrNull(deciding, receiptId)}};
    // The keys below are left out when empty, which they are for most lanes, to keep a large answer short.
    if (deciding != nullptr && verdict.restsOnAgent())
        lane["via"] = deciding->via;
    if (!settings.tags.empty())
        lane["tags"] = settings.tags;
    if (!settings.owner.empty())
        lane["owner"] = settings.owner;
    if (!verdict.hosts.empty())
        lane["hosts"] = json::arrayOf(verdict.hosts, [](const HostVerdict& each) -> Json {
            return {{"host", textOrNull(each.host)}, {"reason", nameOf(each.reason)}};
        });
    return lane;
}

std::string settingInWords(const Json& value) {
    if (value.empty())
        return "none";
    if (!value.is_structured())
        return value.is_string() ? value.get<std::string>() : value.dump();
    // The only object is a maintenance window: an expression, then a length.
    return fmt::to_string(fmt::join(transformed(value, settingInWords), value.is_object() ? " for " : ", "));
}

} // namespace stillgreen
