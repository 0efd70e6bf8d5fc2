#include "core/base/text.h"
#include "core/net/http_client.h"
#include "evals/bench/ratios.h"
#include "evals/bench/year_ledger.h"
#include "evals/harness/receiver.h"
#include "evals/harness/served.h"

#include <fmt/format.h>

#include <csignal>

namespace stillgreen::bench {
namespace {

using namespace std::chrono_literals;

/// Shell commands that ask about now, one lane or one week. `$WEEK` is a week ago, and `$N` differs in each
/// run.
constexpr auto commandsAboutNow = nameList(
    "status", "status --lane lane-21", "status --tag team-1", "incidents --open", "incidents", "handover",
    "dashboards", "stats", "stats --lane lane-21", "history --from $WEEK", "activity --from $WEEK",
    "lane list", "lane show lane-21", "lane graph", "lane export", "schedule lane-21", "runs", "runs lane-21",
    "output lane-21", "export", "search database", "show runbook-1", "validate", "fact list", "stale",
    "check decision:pin-1", "changes", "source list", "notify", "notify --log", "flush",
    "report lane-5 success", "run lane-6 -- true", "report failing failed", "ack failing", "note failing $N",
    "lane add new-$N --every 1d", "lane set lane-7 --owner $N", "lane pause lane-8 --for 1h",
    "guard lane:lane-5 -- true", "fact add a b $N", "apply lanes.yaml", "sync", "import runs.csv",
    "decide plan-$N x --on lane:lane-5");

constexpr auto commandsOnWholeHistory =
    nameList("history", "history --json", "stats --from $FIRST", "incidents --from $FIRST",
             "dashboards --from $FIRST", "activity", "log", "audit --verify", "dump", "dump --json", "doctor",
             "backup copy.db", "prune --older-than 7d --dry-run", "restore copy.db --db restored.db");

constexpr auto routesAboutNow =
    nameList("/v1/summary", "/v1/status", "/v1/lanes", "/v1/lanes/lane-21", "/v1/lanes/lane-21/details",
             "/v1/lanes/lane-21/output", "/v1/dashboards", "/v1/graph", "/v1/runs", "/v1/stats",
             "/v1/incidents", "/v1/incidents?open=true", "/v1/handover", "/v1/search?query=database",
             "/v1/records/runbook-1", "/v1/facts", "/v1/stale", "/health", "/metrics", "/", "/lanes/lane-21",
             "/tags/team-1", "/incidents", "/handover", "/badge.svg");

/// A team's machine, with a ledger of some days and a webhook.
class Team {
public:
    Team(int days, Instant now) {
        home_.environment = {{"STILLGREEN_DB", home_.path("ledger.db")},
                             {"STILLGREEN_PING_KEY", "key"},
                             {"WEEK", formatInstant(now - 168h)},
                             {"FIRST", formatInstant(now - (days + 1) * 24h)}};
        home_.write("lanes.yaml", "lanes: {applied: {every: 1d}}");
        const std::string runs = home_.write("runs.csv", "job,status,end\nlisted,ok," + formatInstant(now));
        home_.configure(
            fmt::format("channels: {{hook: {{kind: webhook, url: '{}'}}}}\nroutes: [{{to: hook, wait: 0s}}]\n"
                        "sources: {{table: {{kind: command, run: [cat, '{}']}}}}",
                        hook_.url(), runs));
        storeDays(Ledger(home_.path("ledger.db")), days, now);
    }

    /// Runs a command, and returns its peak memory in bytes.
    double run(std::string_view command) {
        const harness::Finished finished = home_.shell(
            fmt::format("N={}; env time --quiet --format=%M stillgreen {} >/dev/null", ++commands_, command));
        if (finished.status == 2 || finished.status > 3)
            throw std::runtime_error(fmt::format("{}: {}", command, finished.err));
        return 1024.0 * static_cast<double>(parseInteger(words(finished.err).back()).value());
    }

    /// Starts the server with a failure waiting, and returns the time until the webhook has it.
    double startServer() {
        server_.reset();
        run("notify --now");
        const std::string lane = fmt::format("waiting-{}", commands_);
        run(fmt::format("report {} failed", lane));
        const std::size_t earlier = hook_.arrivals().size();
        const auto began = std::chrono::system_clock::now();
        server_.emplace(home_);
        if (!harness::eventually([&] { return hook_.arrivals().size() > earlier; }) ||
            !contains(hook_.arrivals()[earlier].request.body, lane))
            throw std::runtime_error("the server did not tell of the failure");
        return std::chrono::duration<double>(hook_.arrivals()[earlier].at - began).count();
    }

    /// Ends the server as its operator would, so that it gives up its leases.
    void stopServer() {
        server_->process().signal(SIGTERM);
        server_->process().wait();
    }

    void get(std::string_view path) const {
        const http::Response response =
            orRefuse(http::exchange({.url = server_->url(path),
                                     .headers = {"Authorization: Bearer " + server_->madeToken()},
                                     .deadline = Deadline(2min),
                                     .maxBytes = 100'000'000}));
        if (response.status != 200)
            throw std::runtime_error(fmt::format("{}: {}", path, response.body));
    }

private:
    harness::Receiver hook_;
    harness::Home home_;
    std::optional<harness::Served> server_;
    int commands_ = 0;
};

/// Commands, routes and pages, on a year of 5,000 daily lanes and on its last tenth.
void measureYear(benchmark::State& state) {
    const Instant now = clockNow();
    Team year(365, now);
    Team tenth(36, now);
    const auto compare = [&](std::string_view what, int rounds, const std::function<void(Team&)>& work) {
        const auto seconds = medianSeconds(rounds, {[&] { work(year); }, [&] { work(tenth); }});
        record(state, {std::string(what), seconds[0], "a tenth", seconds[1]});
    };

    for (const std::string_view command : commandsAboutNow)
        compare(command, 3, [&](Team& team) { team.run(command); });
    compare("fact add, then commit", 3, [](Team& team) {
        team.run("fact add a c $N");
        team.run("commit -m $N");
    });
    for (const std::string_view command : commandsOnWholeHistory) {
        double peak = 0;
        compare(command, 1, [&](Team& team) { peak = std::max(peak, team.run(command)); });
        record(state, {.what = fmt::format("{}, peak memory", command), .ours = peak, .unit = Unit::Bytes});
    }

    const auto untilFirstAlert = [](Team& team) {
        std::vector<double> seconds;
        for (int round = 0; round < 5; ++round) {
            if (round > 0)
                team.stopServer();
            seconds.push_back(team.startServer());
        }
        return quantile(seconds, 0.5);
    };
    record(state, {"from starting serve to its first alert", untilFirstAlert(year), "a tenth",
                   untilFirstAlert(tenth)});
    for (const std::string_view path : routesAboutNow)
        compare(path, 5, [&](const Team& team) { team.get(path); });
}

const bool yearAdded = add("year", measureYear);

} // namespace
} // namespace stillgreen::bench
