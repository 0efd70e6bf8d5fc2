#include "evals/bench/distant_server.h"
#include "evals/bench/histories.h"
#include "evals/bench/large_snapshot.h"
#include "evals/bench/ratios.h"
#include "ui/main_window.h"
#include "ui/pages/overview_page.h"
#include "ui/shell/preferences.h"
#include "ui/text.h"
#include "ui/theme/style.h"
#include "ui/timeline/timeline_table.h"

#include <QApplication>

#include <QScrollBar>
#include <ctime>
#include <malloc.h>
#include <thread>

namespace stillgreen::bench {
namespace {

using namespace std::chrono_literals;

/// The real window, drawn into memory.
struct Console {
    explicit Console(const harness::Scratch& scratch) : preferences(ui::qt(scratch.path("console.ini"))) {
        window.show();
    }

    ui::Preferences preferences;
    ui::Session session;
    ui::MainWindow window{session, preferences};
};

void stepTo(Console& console, Instant instant) {
    console.session.showInstant(instant);
    // Once for the layout, and once for the painting that follows it.
    QApplication::processEvents();
    QApplication::processEvents();
}

/// 1,000 hourly lanes, so that all of either history is in the opening view.
std::string history(int runsPerLane, Instant end) {
    const Schedule hourly = orRefuse(Schedule::from({.cron = {"@hourly"}, .tz = "Europe/Berlin"}));
    std::string lines;
    for (int lane = 0; lane < 1000; ++lane) {
        const std::string id = "lane-" + std::to_string(lane);
        lines += eventLine(Declaration{id, end - runsPerLane * 1h - 1min, {.schedule = hourly}}) + '\n';
        for (int age = 1; age <= runsPerLane; ++age)
            lines += eventLine(Run{id,
                                   {},
                                   end - age * 1h,
                                   end - age * 1h + 4min,
                                   (lane + age) % 23 == 0 ? Outcome::Failed : Outcome::Success}) +
                     '\n';
    }
    return lines;
}

void measureCursor(benchmark::State& state, const harness::Scratch& scratch) {
    const Instant end = orRefuse(parseInstant("2026-07-28T00:00:00Z"));
    std::array<Console, 2> consoles{Console(scratch), Console(scratch)};
    std::vector<std::function<void()>> steps;
    for (Console& console : consoles) {
        console.session.open(
            Origin::ofPaths({scratch.write("events.jsonl", history(steps.empty() ? 100 : 10, end))}), end);
        ui::MainWindow::settle();
        steps.emplace_back([&console, end, step = 0]() mutable { stepTo(console, end - ++step * 97s); });
    }
    const auto seconds = medianSeconds(301, steps);
    record(state, {"cursor step, 1,000 lanes and 100,000 runs", seconds[0], "10,000 runs", seconds[1]});
    record(state, {"the same step", seconds[0]});
}

void measureLoading(benchmark::State& state, const harness::Scratch& scratch) {
    const std::string file = scratch.write("large.json", largeSnapshot(10'000));
    Console console(scratch);
    ui::MainWindow::settle();
    double longestStall = 0;
    const double whole = secondsOf([&] {
        console.session.open(Origin::ofPaths({file}));
        for (int idleRounds = 0; idleRounds < 10; idleRounds += ui::LatestJob::anyBusy() ? 0 : 1) {
            longestStall = std::max(longestStall, secondsOf([] { QApplication::processEvents(); }));
            std::this_thread::sleep_for(1ms);
        }
    });
    record(state, {"longest stall while a 95 MB snapshot opens", longestStall, "the whole opening", whole});
}

void openLedger(Console& console, const Ledger& ledger) {
    console.session.open({Origin::Kind::Ledger, {ledger.location()}});
    ui::MainWindow::settle();
}

void runEventsFor(Duration length) {
    QEventLoop loop;
    QTimer::singleShot(length, &loop, &QEventLoop::quit);
    loop.exec();
}

double processorSeconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

/// Another thread writes the pings. One in ten is a failure, so that rows keep moving.
void measurePings(benchmark::State& state, Console& console, const Ledger& ledger) {
    ui::TimelineTable& table = console.window.overview().timeline();
    table.select("lane-5000");
    table.scrollTo(table.currentIndex(), QAbstractItemView::PositionAtCenter);
    const int place = table.visualRect(table.currentIndex()).top();
    const std::jthread pinging([own = Ledger(ledger.location())](const std::stop_token& stop) {
        const Instant began = clockNow();
        for (int ping = 0; !stop.stop_requested(); std::this_thread::sleep_until(began + ++ping * 20ms))
            orRefuse(own.append({Run{.lane = "lane-" + std::to_string(ping * 7 % 4000),
                                     .endedAt = clockNow(),
                                     .outcome = ping % 10 == 0 ? Outcome::Failed : Outcome::Success}},
                                clockNow()));
    });
    double longestTurn = 0;
    for (const Instant end = clockNow() + 30s; clockNow() < end; std::this_thread::sleep_for(1ms))
        longestTurn = std::max(longestTurn, secondsOf([] { QApplication::processEvents(); }));
    if (table.currentKey() != "lane-5000" || table.visualRect(table.currentIndex()).top() != place)
        state.SkipWithError("the selected row did not stay put");
    record(state, {"longest turn, 10,000 lanes and 50 pings a second", longestTurn});

    // A drag brings a step with each frame. Some of those frames also show the verdicts of an earlier step.
    Instant instant = clockNow();
    std::vector<double> steps;
    for (Instant frame = clockNow(); steps.size() < 601; std::this_thread::sleep_until(frame += 17ms))
        steps.push_back(secondsOf([&] { stepTo(console, instant -= 97s); }));
    record(state, {"cursor step, meanwhile", quantile(steps, 0.5)});
    record(state, {"the same, 95th percentile", quantile(steps, 0.95)});
    const auto stepAndWait = [&] {
        for (stepTo(console, instant -= 97s); console.session.status()->times.asOf != instant;)
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    };
    record(state, {"from a step to every lane's verdict", medianSeconds(51, {stepAndWait}).front()});
    console.session.endReplay();
}

void measureLive(benchmark::State& state, const harness::Scratch& scratch) {
    const Ledger ledger(scratch.path("live.db"));
    fillLedger(ledger, fleetSize, 24);
    Console console(scratch);
    openLedger(console, ledger);

    const double before = processorSeconds();
    const double idle = secondsOf([] { runEventsFor(60s); });
    record(state, {"processor time of an idle minute, 10,000 lanes", processorSeconds() - before,
                   "that minute", idle});
    measurePings(state, console, ledger);
}

/// The ledger begins with as much as the window holds, so that it has to let go of as much as it takes in.
void measureWeek(benchmark::State& state, const harness::Scratch& scratch) {
    constexpr int lanes = 120;
    const Ledger ledger(scratch.path("week.db"));
    fillLedger(ledger, lanes, 10 * 24);
    Console console(scratch);
    openLedger(console, ledger);
    int hour = 0;
    const auto bytesAfter = [&](int hours) {
        for (const int last = hour + hours; hour < last; ++hour) {
            console.session.advanceClock(1h);
            std::vector<Event> runs;
            for (int lane = 0; lane < lanes; ++lane)
                runs.emplace_back(runOf(lane, 1000 + hour, lastDueOf(lane, console.session.now())));
            orRefuse(ledger.append(std::move(runs), console.session.now()));
            console.session.follow();
            console.window.showPage(static_cast<ui::PageId>(hour % 4 == 3 ? hour / 4 % 7 : 0));
            ui::MainWindow::settle();
            QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        }
        const struct mallinfo2 heap = ::mallinfo2();
        return static_cast<double>(heap.uordblks + heap.hblkhd);
    };
    ::setenv("XDG_CACHE_HOME", scratch.path("cache").c_str(), 1);
    const double first = bytesAfter(56);
    record(state, {"heap after a simulated week, 120 hourly lanes", bytesAfter(7 * 24), "before it", first,
                   Unit::Bytes});
}

/// The time until `condition` holds, and the window has been drawn.
double secondsUntil(const std::function<bool()>& condition) {
    return secondsOf([&] {
        for (const Deadline deadline(20s); !condition(); runEventsFor(2ms))
            if (deadline.passed())
                throw std::runtime_error("the console did not show what was awaited");
        QApplication::processEvents();
        QApplication::processEvents();
    });
}

void measureDistant(benchmark::State& state, const harness::Scratch& scratch) {
    DistantServer server;
    ::setenv("XDG_CONFIG_HOME", scratch.path("config").c_str(), 1);
    ::setenv("XDG_CACHE_HOME", scratch.path("cache").c_str(), 1);
    Console console(scratch);
    ui::Session& session = console.session;
    ui::MainWindow::settle();
    session.openServer(server.link.url(), DistantServer::token);
    const double first = secondsUntil([&] { return session.status() != nullptr; });
    record(state, {"first answer, 10,000 lanes and 50 ms away", first});
    record(state,
           {"the same with its day of history",
            first + secondsUntil([&] { return session.timeline()->readFrom < clockNow() - openingReach; })});
    ui::MainWindow::settle();

    // The pauses differ, so that the failures fall at all points between two looks.
    std::vector<double> seconds;
    for (int round = 0; round < 10; ++round) {
        runEventsFor(300ms + round * 75ms);
        const std::string lane = "broken-" + std::to_string(round);
        orRefuse(server.ledger.append({Run{.lane = lane, .endedAt = clockNow(), .outcome = Outcome::Failed}},
                                      clockNow()));
        seconds.push_back(secondsUntil([&] { return session.status()->assessment.lane(lane) != nullptr; }));
    }
    record(state, {"a new failure is on show, the slowest of ten", quantile(seconds, 1)});

    ui::MainWindow::settle();
    server.link.takeTraffic();
    const double idle = secondsOf([] { runEventsFor(15s); });
    record(state, {.what = "bytes a second of an idle console",
                   .ours = static_cast<double>(server.link.takeTraffic().bytes) / idle,
                   .unit = Unit::Count});
}

template <void (*measure)(benchmark::State&, const harness::Scratch&)>
void withApplication(benchmark::State& state) {
    std::string program = "stillgreen-bench";
    std::array<char*, 2> pointers{program.data(), nullptr};
    int count = 1;
    ui::drawWithoutDisplay();
    const QApplication application(count, pointers.data());
    ui::prepareStyle();
    ui::applyTheme(ui::Theme::Light);
    measure(state, harness::Scratch());
}

const bool consoleAdded = add("console/cursor", withApplication<measureCursor>) &&
                          add("console/loading", withApplication<measureLoading>) &&
                          add("console/live", withApplication<measureLive>) &&
                          add("console/week", withApplication<measureWeek>) &&
                          add("remote/console", withApplication<measureDistant>);

} // namespace
} // namespace stillgreen::bench
