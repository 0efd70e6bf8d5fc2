#include "evals/bench/large_snapshot.h"
#include "evals/bench/ratios.h"
#include "ui/main_window.h"
#include "ui/shell/preferences.h"
#include "ui/text.h"
#include "ui/theme/style.h"

#include <QApplication>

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
        console.window.settle();
        steps.emplace_back([&console, end, step = 0]() mutable {
            console.session.showInstant(end - ++step * 97s);
            // Once for the layout, and once for the painting that follows it.
            QApplication::processEvents();
            QApplication::processEvents();
        });
    }
    const auto seconds = medianSeconds(301, steps);
    record(state, {"cursor step, 1,000 lanes and 100,000 runs", seconds[0], "10,000 runs", seconds[1], 2});
    record(state, {"the same step", seconds[0], "a frame at 60 a second", 1.0 / 60, 1});
}

void measureLoading(benchmark::State& state, const harness::Scratch& scratch) {
    const std::string file = scratch.write("large.json", largeSnapshot(10'000));
    Console console(scratch);
    console.window.settle();
    double longestStall = 0;
    const double whole = secondsOf([&] {
        console.session.open(Origin::ofPaths({file}));
        for (int idleRounds = 0; idleRounds < 10; idleRounds += console.session.busy() ? 0 : 1) {
            longestStall = std::max(longestStall, secondsOf([] { QApplication::processEvents(); }));
            std::this_thread::sleep_for(1ms);
        }
    });
    record(state,
           {"longest stall while a 95 MB snapshot opens", longestStall, "the whole opening", whole, 0.1});
}

void measureConsole(benchmark::State& state) {
    std::string program = "stillgreen-bench";
    std::array<char*, 2> pointers{program.data(), nullptr};
    int count = 1;
    ui::drawWithoutDisplay();
    const QApplication application(count, pointers.data());
    ui::prepareStyle();
    ui::applyTheme(ui::Theme::Light);
    const harness::Scratch scratch;
    measureCursor(state, scratch);
    measureLoading(state, scratch);
}

const bool consoleAdded = add("console", measureConsole);

} // namespace
} // namespace stillgreen::bench
