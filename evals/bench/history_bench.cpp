#include "core/base/limits.h"
#include "core/events/event_kinds.h"
#include "evals/bench/histories.h"
#include "evals/bench/ratios.h"
#include "evals/harness/home.h"
#include "evals/harness/served.h"

#include <fmt/format.h>

#include <ctime>
#include <thread>

namespace stillgreen::bench {
namespace {

using namespace std::chrono_literals;

using EventAt = std::function<std::string(Instant at, int number)>;

/// A lane that pings every minute, with one more event after each run.
std::string minutelyLaneWith(int count, const EventAt& eventAt) {
    std::string lines = eventLine(declarationOf(0, "* * * * *", lastDue() - count * 1min)) + '\n';
    for (int age = count - 1; age >= 0; --age) {
        Run run = runOf(0, age, lastDue() - age * 1min);
        run.via = "ping";
        lines += eventLine(run) + '\n' + eventAt(*run.endedAt + 1s, age) + '\n';
    }
    return lines;
}

/// Records the command whose time grows most with each kind of event.
void measureChangesOfALane(benchmark::State& state) {
    const std::vector<std::pair<const char*, EventAt>> kinds{
        {"pauses",
         [](Instant at, int) {
             return eventLine(Mark{EventKind::Pause, "lane-0", at, at + 5s});
         }},
        {"outages",
         [](Instant at, int) {
             return eventLine(Outage{at, at + 5s});
         }},
        {"settings", [](Instant at, int number) {
             return fmt::format(R"({{"type":"set","lane":"lane-0","at":"{}","settings":{{"grace":"{}m"}}}})",
                                formatInstant(at), 10 + number % 7);
         }}};
    for (const auto& [name, eventAt] : kinds) {
        const harness::Scratch scratch;
        const std::string large = ledgerOf(scratch, "large.db", minutelyLaneWith(10'000, eventAt));
        const std::string small = ledgerOf(scratch, "small.db", minutelyLaneWith(1000, eventAt));
        Ratio worst{.baseline = 1};
        for (const char* command : {"incidents", "history", "stats"}) {
            const std::vector<std::string> arguments{command, "--from", formatInstant(lastDue() - 168h)};
            const auto seconds = medianSeconds(3, {timed(arguments, large), timed(arguments, small)});
            if (seconds[0] / seconds[1] > worst.ours / worst.baseline)
                worst = {fmt::format("10,000 {} of a lane: {}", name, command), seconds[0], "1,000",
                         seconds[1]};
        }
        record(state, std::move(worst));
    }
}

/// Stores a year of delivered messages, half of whose incidents never close.
void storeMessages(harness::Home& home, int count) {
    home.configure("channels: {hook: {kind: command, run: 'true'}}");
    home.environment["STILLGREEN_DB"] = home.path("ledger.db");
    const Instant now = clockNow();
    std::vector<Event> events{runOf(0, 1, now - 1min)};
    for (int number = 0; number < count; ++number) {
        const Instant at = now - Duration(365 * 24h) / count * (count - number);
        const bool isOver = number % 2 == 0;
        const std::string id = fmt::format("msg_{}", number);
        const Notice notice{.kind = isOver ? NoticeKind::Closed : NoticeKind::Opened,
                            .subject = fmt::format("lane-{}", number % 5000),
                            .incident = fmt::format("{:012x}", number),
                            .openedAt = at - 1min,
                            .closedAt = isOver ? at : never,
                            .reason = "failed",
                            .thread = id,
                            .label = "lane",
                            .groupSize = 1,
                            .headline = "failed",
                            .text = "failed"};
        events.emplace_back(Message{id, "hook", at, "attention", {notice}});
        events.emplace_back(Delivery{id, "hook", at + 1s, true});
    }
    orRefuse(Ledger(home.path("ledger.db")).append(std::move(events), now));
}

void measureSendersStart(benchmark::State& state) {
    harness::Home year;
    harness::Home tenth;
    storeMessages(year, 36'000);
    storeMessages(tenth, 3600);
    const auto notifying = [](const harness::Home& home) {
        runToSuccess(home.launch({"notify", "--now"}));
        return [&home] { runToSuccess(home.launch({"notify"})); };
    };
    const auto seconds = medianSeconds(3, {notifying(year), notifying(tenth)});
    record(state, {"notify, after 36,000 messages", seconds[0], "3,600", seconds[1]});
}

/// The server's processor time for one more failure of a lane that has failed every minute for `length`.
double secondsOfFailingPing(Duration length) {
    harness::Home home;
    home.environment = {{"STILLGREEN_PING_KEY", "key"}, {"STILLGREEN_DB", home.path("ledger.db")}};
    const Instant now = clockNow();
    std::vector<Event> events{declarationOf(0, "* * * * *", now - length)};
    for (Instant end = now - length; end < now; end += 1min)
        events.emplace_back(Run{.lane = "lane-0", .endedAt = end, .outcome = Outcome::Failed});
    orRefuse(Ledger(home.path("ledger.db")).append(std::move(events), now));

    harness::Served server(home);
    harness::PingClient client(server.port());
    clockid_t clock{};
    if (::clock_getcpuclockid(server.process().id(), &clock) != 0)
        throw std::runtime_error("the server's processor time cannot be read");
    const auto secondsUsed = [&] {
        timespec used{};
        ::clock_gettime(clock, &used);
        return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
    };
    std::vector<double> seconds;
    for (int round = 0; round < 21; ++round) {
        const double before = secondsUsed();
        if (client.get("/ping/key/lane-0/fail") != 200)
            throw std::runtime_error("a ping was not acknowledged");
        std::this_thread::sleep_for(500ms);
        seconds.push_back(secondsUsed() - before);
    }
    return quantile(seconds, 0.5);
}

void measureFailingLane(benchmark::State& state) {
    record(state, {"a server's processor time for a ping of a lane that has failed every minute for a month",
                   secondsOfFailingPing(30 * 24h), "for an hour", secondsOfFailingPing(1h)});
}

void measureLanesFile(benchmark::State& state) {
    const harness::Scratch scratch;
    const auto applying = [&](std::size_t bytes) {
        std::string text = "lanes:\n";
        for (int lane = 0; text.size() < bytes - 200; ++lane)
            text += fmt::format("  lane-{0}:\n    cron: '{1} 2 * * *'\n    grace: 10m\n    owner: team-{1}\n"
                                "    runbook: https://wiki.example.com/runbooks/lane-{0}\n",
                                lane, lane % 60);
        return std::vector<std::string>{"apply", scratch.write(fmt::format("{}.yaml", bytes), text), "--db",
                                        scratch.path(fmt::format("{}.db", bytes))};
    };
    double peak = 0;
    const std::vector<std::string> large = applying(limits::yamlBytes);
    const std::vector<std::string> small = applying(limits::yamlBytes / 10);
    record(state, {"apply, a lanes file of 16 MiB", secondsOf([&] { peak = peakBytesOfStillgreen(large); }),
                   "a tenth of it", secondsOf([&] { runStillgreen(small); })});
    record(state, {.what = "the same, peak memory", .ours = peak, .unit = Unit::Bytes});
}

const bool historyAdded = add("scale/changes", measureChangesOfALane) &&
                          add("scale/messages", measureSendersStart) &&
                          add("scale/failing", measureFailingLane) && add("scale/apply", measureLanesFile);

} // namespace
} // namespace stillgreen::bench
