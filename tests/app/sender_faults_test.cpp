#include "app/notify/message_text.h"
#include "app/workspace/incident_reading.h"
#include "tests/support/properties.h"
#include "tests/support/sending.h"

#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

/// Generated histories arrive late and out of order, while receivers, the sender and the clock all misbehave.
struct SendingUnderFaults : Sending {
    std::mt19937 random;
    std::atomic<int> faults = 0;

    static int below(int limit, std::mt19937& dice) {
        return std::uniform_int_distribution(0, limit - 1)(dice);
    }
    bool chance(int inHowMany) { return below(inHowMany, random) == 0; }

    /// A failure may be a time-out that came after the message had been taken, so each attempt counts as
    /// seen.
    void misbehave(Inbox& inbox) {
        inbox = {[this, dice = std::mt19937(random())]() mutable {
            const auto kind = static_cast<Reply::Kind>(std::min(below(6, dice), 3));
            faults += kind != Reply::Kind::Accepted ? 1 : 0;
            return Reply{kind, "fault", kind == Reply::Kind::SlowDown ? 1min * below(30, dice) : 0min};
        }};
    }

    void live(const std::vector<Event>& events) {
        std::multimap<Instant, Event> arrivals;
        for (const Event& event : events)
            arrivals.emplace(instantOf(event) + (chance(4) ? 1min * below(30, random) : 0min), event);
        for (now = at("00:00"); now < at("14:00"); now += 1s * below(400, random)) {
            for (; !arrivals.empty() && arrivals.begin()->first <= now; arrivals.erase(arrivals.begin()))
                add(arrivals.begin()->second);
            // The sender dies between steps, and so also between a receiver's answer and the record of it.
            if (!sender || chance(12)) {
                sender.emplace(ledger, settings);
                ++faults;
            }
            if (chance(60)) {
                now += chance(2) ? -20min : 2h;
                ++faults;
                continue;
            }
            orRefuse(sender->step(now));
            sender->awaitAttempts(1min);
        }
        for (const auto& [instant, event] : arrivals)
            add(event);
    }

    /// Whether it takes evidence that may have arrived over an hour after its end, which makes it history. An
    /// earlier, shorter form of the incident does not count if that came to light late too.
    static bool cameToLightLate(const Incident& incident, std::vector<Event> events) {
        std::erase_if(events,
                      [&](const Event& event) { return instantOf(event) > incident.closedAt + 30min; });
        for (const LaneIncidents& found :
             incidentsOf(orRefuse(fleetFrom(events)), distantPast, incident.closedAt))
            for (const Incident& known : found.incidents)
                if (known.lane == incident.lane && known.closedAt > incident.openedAt &&
                    (known.closedAt >= incident.closedAt || !cameToLightLate(known, events)))
                    return false;
        return true;
    }

    static bool listsAsCaused(const Notice& notice, const std::string& lane) {
        const auto lanes = Json::parse(notice.details).value("caused", std::vector<std::string>());
        return std::ranges::count(lanes, lane) > 0;
    }

    /// Whether a `notice` that was written at `writtenAt` tells of `incident`, by itself or under its cause.
    /// Late evidence may split an incident, move its opening and so change its id, or remove its cause. So a
    /// notice also counts if it names the lane, or closes its cause, and speaks of a time when the incident
    /// was open.
    static bool tellsOf(const Notice& notice, Instant writtenAt, const Incident& incident) {
        if (std::ranges::count(notice.caused, incident.id) > 0)
            return true;
        const bool namesLane = notice.subject == incident.lane || listsAsCaused(notice, incident.lane);
        const bool closesCause =
            notice.kind == NoticeKind::Closed && (notice.subject == incident.causedBy ||
                                                  (notice.topic == Topic::Outage && incident.causedByOutage));
        return (namesLane || closesCause) && notice.openedAt <= incident.closedAt &&
               unlessNever(notice.closedAt).value_or(writtenAt) >= incident.openedAt;
    }

    static bool wasTold(const Inbox& inbox, const Incident& incident) {
        for (const auto& [instant, message] : inbox.attempts)
            for (const Notice& notice : message.notices)
                if (notice.topic != Topic::Report && tellsOf(notice, message.at, incident))
                    return true;
        return false;
    }

    /// Repeats are of the newest message alone, and each incident opens once before it closes once.
    static std::vector<Notice> noticesInOrder(const Inbox& inbox, const std::string& history) {
        std::vector<Notice> notices;
        std::set<std::string> seen;
        std::set<std::string> open;
        std::string last;
        for (const auto& [instant, message] : inbox.attempts) {
            if (std::exchange(last, eventLine(message)) == eventLine(message))
                continue;
            require(seen.insert(message.id).second, "a repeat differs, or is out of order\n" + history);
            notices.insert(notices.end(), message.notices.begin(), message.notices.end());
            for (const Notice& notice : message.notices)
                require(notice.kind == NoticeKind::Opened ? open.insert(notice.incident).second
                        : notice.kind == NoticeKind::Closed
                            ? open.erase(notice.incident) == 1 || notice.thread == message.id
                            : open.contains(notice.incident),
                        "out of turn: " + notice.headline + '\n' + history);
        }
        require(open.empty(), "an opening has no closing\n" + history);
        for (const auto& [instant, message] : inbox.accepted)
            seen.erase(message.id);
        require(seen.empty(), "a message was given up\n" + history);
        return notices;
    }

    void requireWithinHours(const Inbox& inbox, const std::string& history) const {
        if (settings->routes.empty() || !settings->routes.front().hours)
            return;
        const notify::Route& route = settings->routes.front();
        for (const auto& [instant, message] : inbox.attempts)
            for (const Notice& notice : message.notices)
                require(notice.topic != Topic::Lane || !route.lanes.matches(notice.subject, {}) ||
                            route.hours->openingFrom(message.at, {}) == message.at,
                        "outside the hours: " + notice.headline + '\n' + history);
    }

    /// The reports' periods follow one another with no gap and no overlap, up to the last due time.
    void requireEveryPeriodOnce(const std::vector<Notice>& notices, const std::string& history) const {
        std::optional<Instant> end;
        for (const Notice& notice : notices) {
            if (notice.topic != Topic::Report)
                continue;
            require(notice.openedAt == end.value_or(notice.openedAt),
                    "a period is missing or repeated\n" + history);
            end = notice.closedAt;
        }
        require(end == settings->reports.front().schedule.before(now),
                "the last report is missing\n" + history);
    }
};

TEST_F(SendingUnderFaults, EveryIncidentIsToldAndClosedInOrderAndARepeatIsTheSame) {
    int cases = 0;
    checkProperty(60, [&] {
        std::vector<Event> events = anyEvents();
        random.seed(anyInt(0, 1'000'000));
        sender.reset();
        ledger = Ledger(box.path(fmt::format("{}.db", ++cases)));
        ledger.engine().keepConnections(true);
        add(LogLine{"first", at("00:00"), "so that the ledger exists"});
        useMailboxes(chance(2) ? std::vector<std::string>{"a", "b", "c"} : std::vector<std::string>());
        const auto routes = anyOf<std::string>(
            {"[]", "[{to: [ops, pager], wait: 0s, remind: 1h}]", "[{to: [ops, pager], wait: 10m}]",
             "[{to: [ops, pager], hours: [03:00-04:00, 09:00-09:20, 13:00-00:00]}]",
             "[{match: {lane: lane-1}, to: [ops, pager], hours: 13:00-00:00}]"});
        const bool hasReports = chance(2);
        route(routes + (hasReports ? "\nreports: [{cron: '0 */3 * * *', to: [ops, pager]}]" : ""));
        for (auto& [name, inbox] : inboxes)
            misbehave(inbox);
        live(events);

        for (const auto& [name, inbox] : inboxes)
            answer(name, {Reply::Kind::Accepted});
        const Fleet fleet = orRefuse(fleetFrom(events));
        for (const LanePointer& lane : fleet.lanes)
            add(Mark{EventKind::Retire, lane->id(), now});
        until(now + 75min);

        for (const auto& [name, inbox] : inboxes) {
            const std::vector<Notice> notices = noticesInOrder(inbox, linesOf(events));
            requireWithinHours(inbox, linesOf(events));
            if (hasReports)
                requireEveryPeriodOnce(notices, linesOf(events));
            for (const LaneIncidents& found :
                 orRefuse(readIncidents(Workspace::of(ledger), distantPast, now, {}, true))) {
                for (const Incident& incident : found.incidents) {
                    require(incident.lane == notify::laneOfChannel(name == "ops" ? name : "pager") ||
                                wasTold(inbox, incident) || cameToLightLate(incident, events),
                            fmt::format("{} never heard of {} at {}\n{}\n{}", name, incident.lane,
                                        formatInstant(incident.openedAt), routes, linesOf(events)));
                }
            }
        }
    });
    std::printf("%d faults in %d histories\n", faults.load(), cases);
    EXPECT_GT(faults, 1000);
}

TEST_F(SendingUnderFaults, ADependantIsSentWhenItHasHadItsChanceAndNoSoonerWheneverTheSenderRestarts) {
    enum class Fate { Recovers, FailsAgain, StaysAway };
    int cases = 0;
    checkProperty(15, [&] {
        random.seed(anyInt(0, 1'000'000));
        sender.reset();
        inboxes.at("ops") = {};
        ledger = Ledger(box.path(fmt::format("{}.db", ++cases)));
        ledger.engine().keepConnections(true);
        route("[{to: ops, wait: 0s, remind: 0s}]");
        const auto fate = static_cast<Fate>(below(3, random));
        const Duration period = 1min * (30 + below(150, random));
        const Duration grace = 1min * (1 + below(20, random));
        const Instant failedAt = now = at("01:00");
        const Instant dueAt = failedAt + period;
        const auto run = [&](const char* lane, Instant time, Outcome outcome) {
            for (; now + 20min < time; sender.reset())
                until(now + 1min * (1 + below(20, random)));
            until(time);
            add(stillgreen::Run{.lane = lane, .endedAt = time, .outcome = outcome});
        };
        add(Declaration{
            "report", at("00:55"),
            orRefuse(WrittenSettings{{.grace = grace, .needs = {"export"}}, {.every = period}}.parsed())});
        add(stillgreen::Run{.lane = "export", .endedAt = failedAt - 1min, .outcome = Outcome::Failed});
        run("report", failedAt, Outcome::Failed);
        run("export", failedAt + 1min * (1 + below(28, random)), Outcome::Success);
        run(fate == Fate::StaysAway ? "other" : "report", dueAt,
            fate == Fate::FailsAgain ? Outcome::Failed : Outcome::Success);
        until(dueAt + grace + 2min);

        std::vector<Instant> sent;
        for (const auto& [instant, message] : inboxes.at("ops").accepted)
            if (std::ranges::count(message.notices, "report", &Notice::subject) > 0)
                sent.emplace_back(std::chrono::floor<std::chrono::minutes>(instant));
        std::vector<Instant> expected;
        if (fate != Fate::Recovers)
            expected.push_back(fate == Fate::FailsAgain ? dueAt : dueAt + grace);
        require(sent == expected, fmt::format("sent {} times, with fate {} at {}", sent.size(),
                                              static_cast<int>(fate), formatInstant(dueAt)));
    });
}

} // namespace
} // namespace stillgreen
