#include "app/operation/server_client.h"
#include "evals/bench/distant_server.h"
#include "evals/bench/ratios.h"

#include <fmt/format.h>

#include <latch>
#include <list>
#include <thread>

#include <sys/resource.h>
#include <unistd.h>

namespace stillgreen::bench {
namespace {

using namespace std::chrono_literals;

void measureCommands(benchmark::State& state, DistantServer& server) {
    harness::Home laptop;
    laptop.environment = {{"STILLGREEN_SERVER", server.link.url()},
                          {"STILLGREEN_TOKEN", DistantServer::token}};
    orRefuse(server.ledger.append({Run{.lane = "broken", .endedAt = clockNow(), .outcome = Outcome::Failed}},
                                  clockNow()));
    for (const harness::Home::Arguments& arguments :
         {harness::Home::Arguments{"status", "--problems"}, {"incidents", "--open"}, {"ack", "broken"}}) {
        int roundTrips = 0;
        const auto run = [&] {
            if (const harness::Finished finished = laptop.run(arguments); finished.status == 2)
                throw std::runtime_error(finished.err);
            roundTrips = std::max(roundTrips, server.link.takeTraffic().roundTrips);
        };
        const std::string command = fmt::to_string(fmt::join(arguments, " "));
        record(state, {command + ", 10,000 lanes and 50 ms away", medianSeconds(7, {run}).front()});
        record(state, {.what = "round trips of " + command,
                       .ours = static_cast<double>(roundTrips),
                       .unit = Unit::Count});
    }
}

/// Asks what a console's window would: the changes, and the incidents after each. It draws nothing.
void followAsConsole(const std::string& url, std::latch& opened, const std::atomic<bool>& isOpen,
                     const std::stop_token& stop) {
    // A console runs on another machine, so its own work gives way to the server's.
    ::setpriority(PRIO_PROCESS, static_cast<id_t>(::gettid()), 19);
    const ServerClient client({.url = url, .token = DistantServer::token}, {}, {});
    Follower follower(client.ledger());
    const Instant from = clockNow();
    const auto look = [&] {
        if (!orRefuse(follower.catchUp(from, clockNow())).feed.isEmpty())
            orRefuse(follower.troubleAt(clockNow()));
    };
    look();
    opened.count_down();
    for (Instant next = clockNow(); !stop.stop_requested(); std::this_thread::sleep_until(next += 750ms))
        if (isOpen)
            look();
}

/// Spells with and without the consoles take turns, so that a slow spell hits both.
void measurePingsBesideConsoles(benchmark::State& state, DistantServer& server) {
    constexpr int consoleCount = 20;
    std::atomic<bool> areOpen = false;
    std::list<std::latch> opened;
    std::vector<std::jthread> consoles;
    for (int console = 0; console < consoleCount; ++console) {
        consoles.emplace_back([&, &latch = opened.emplace_back(1)](const std::stop_token& stop) {
            followAsConsole(server.link.url(), latch, areOpen, stop);
        });
        opened.back().wait();
    }

    harness::PingClient pinger(server.served.port());
    int sent = 0;
    const auto ping = [&] {
        if (pinger.get(fmt::format("/ping/key/lane-{}", ++sent * 7 % fleetSize)) != 200)
            throw std::runtime_error("a ping was not acknowledged");
    };
    std::vector<double> with;
    std::vector<double> without;
    for (int spell = 0; spell < 6; ++spell) {
        areOpen = spell % 2 == 1;
        // The consoles catch up, or finish their last look.
        std::this_thread::sleep_for(1500ms);
        Instant next = clockNow();
        for (int count = 0; count < 150; ++count) {
            (areOpen ? with : without).push_back(secondsOf(ping));
            std::this_thread::sleep_until(next += 20ms);
        }
    }
    record(state, {"a ping, at 50 a second with twenty consoles open", quantile(with, 0.5), "with none",
                   quantile(without, 0.5)});
    record(state, {"the same, 95th percentile", quantile(with, 0.95), "with none", quantile(without, 0.95)});
}

void measureRemote(benchmark::State& state) {
    DistantServer server;
    measureCommands(state, server);
    measurePingsBesideConsoles(state, server);
}

const bool remoteAdded = add("remote/clients", measureRemote);

} // namespace
} // namespace stillgreen::bench
