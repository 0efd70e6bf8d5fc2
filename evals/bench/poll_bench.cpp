#include "core/json/writer.h"
#include "core/ledger/ledger.h"
#include "evals/bench/ratios.h"
#include "evals/harness/served.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <thread>

namespace stillgreen::bench {
namespace {

using namespace std::chrono_literals;

/// As kubectl prints them: daily CronJobs that have just succeeded.
std::string cronJobList(int count) {
    const std::string ranAt = formatInstant(std::chrono::floor<std::chrono::seconds>(clockNow()));
    const Json container{{"name", "job"},
                         {"image", "registry.example.com/team/job:1.4.2"},
                         {"imagePullPolicy", "IfNotPresent"},
                         {"command", {"/bin/job", "--all"}},
                         {"resources", Json::object()},
                         {"terminationMessagePath", "/dev/termination-log"},
                         {"terminationMessagePolicy", "File"}};
    const Json pod{{"containers", Json::array({container})},
                   {"dnsPolicy", "ClusterFirst"},
                   {"restartPolicy", "OnFailure"},
                   {"schedulerName", "default-scheduler"},
                   {"terminationGracePeriodSeconds", 30}};
    Json items = Json::array();
    for (int job = 0; job < count; ++job)
        items.push_back({{"apiVersion", "batch/v1"},
                         {"kind", "CronJob"},
                         {"metadata",
                          {{"name", fmt::format("job-{}", job)},
                           {"namespace", "prod"},
                           {"creationTimestamp", "2026-01-01T00:00:00Z"},
                           {"uid", harness::runIdOf(1, job)}}},
                         {"spec",
                          {{"schedule", "0 2 * * *"},
                           {"concurrencyPolicy", "Allow"},
                           {"suspend", false},
                           {"jobTemplate", {{"spec", {{"template", {{"spec", pod}}}}}}}}},
                         {"status", {{"lastScheduleTime", ranAt}, {"lastSuccessfulTime", ranAt}}}});
    return Json{
        {"apiVersion", "v1"}, {"items", items}, {"kind", "List"}, {"metadata", {{"resourceVersion", ""}}}}
        .dump(4);
}

void useCluster(const harness::Home& home, int count) {
    home.configure(fmt::format("sources: {{prod: {{kind: kubernetes, program: [sh, -c, 'exec cat {}']}}}}",
                               home.write("list.json", cronJobList(count))));
}

void measureQuietPoll(benchmark::State& state) {
    const harness::Home home;
    useCluster(home, 5000);
    const auto sync = [&] { runToSuccess(home.launch({"sync"})); };
    sync();
    sync();
    const auto seconds = medianSeconds(
        9, {[&] {
                runToSuccess({{harness::programPath("stillgreen-bench-parse"), home.path("list.json")}});
            },
            sync});
    record(state, {"sync, 5,000 CronJobs with nothing new", seconds[1], "a bare simdjson parse", seconds[0]});
}

void measureDayOfPolls(benchmark::State& state) {
    const harness::Home home;
    useCluster(home, 1000);
    const auto sizeAfter = [&](int polls) {
        for (int poll = 0; poll < polls; ++poll)
            runToSuccess(home.launch({"sync"}));
        return static_cast<double>(
            std::filesystem::file_size(home.path(".local/share/stillgreen/ledger.db")));
    };
    const double before = sizeAfter(1);
    record(state, {.what = "what a day of polls, one a minute, adds for 1,000 lanes",
                   .ours = sizeAfter(1440) - before,
                   .unit = Unit::Bytes});
}

void measureIntervals(benchmark::State& state) {
    const harness::Home home;
    constexpr Duration every = 5s;
    std::string entries = "sources:\n  hanging: {kind: command, run: [sleep, '100'], every: 5s}\n";
    for (int source = 1; source < 50; ++source)
        entries += fmt::format("  s{0}: {{kind: command, run: [cat, {1}], every: 5s, prefix: s{0}/}}\n",
                               source, home.path("list.json"));
    home.write("list.json", cronJobList(20));
    home.configure(entries);
    {
        const harness::Served server(home);
        std::this_thread::sleep_for(8 * every);
    }
    Duration longest{0};
    for (const Fleet fleet =
             orRefuse(Ledger(home.path(".local/share/stillgreen/ledger.db")).read({distantPast, never}));
         const LanePointer& lane : fleet.lanes) {
        if (!lane->id().starts_with("source/s"))
            continue;
        const auto polls = lane->successesBy(never);
        if (polls.size() < 6)
            throw std::runtime_error(lane->id() + " was hardly polled");
        for (std::size_t poll = 1; poll < polls.size(); ++poll)
            longest = std::max(longest, polls[poll]->anchor() - polls[poll - 1]->anchor());
    }
    record(state, {"the longest gap between polls, 49 sources beside one that hangs",
                   std::chrono::duration<double>(longest).count(), "their interval", 5});
}

void measureQuietFolder(benchmark::State& state) {
    const harness::Home home;
    const auto now = std::filesystem::file_time_type::clock::now();
    for (int file = 1; file <= 10'000; ++file)
        std::filesystem::last_write_time(home.write(fmt::format("dumps/shop-{}.gz", file), "dump"),
                                         now - file * 1h);
    home.configure(
        fmt::format("sources: {{dumps: {{kind: file, path: '{}'}}}}", home.path("dumps/shop-*.gz")));
    const auto sync = [&] { runToSuccess(home.launch({"sync"})); };
    sync();
    sync();
    const auto find = [&] {
        runToSuccess({{"find", home.path("dumps"), "-name", "shop-*.gz", "-mmin", "-5"}});
    };
    const auto seconds = medianSeconds(21, {find, sync});
    record(state, {"sync, a folder of 10,000 unchanged files", seconds[1], "find -name -mmin", seconds[0]});
}

const bool pollAdded = add("poll/quiet", measureQuietPoll) && add("poll/folder", measureQuietFolder) &&
                       add("poll/day", measureDayOfPolls) && add("poll/intervals", measureIntervals);

} // namespace
} // namespace stillgreen::bench
