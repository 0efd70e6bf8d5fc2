#include "core/base/text.h"
#include "core/ledger/ledger.h"
#include "evals/harness/database.h"
#include "evals/harness/receiver.h"
#include "evals/harness/served.h"
#include "evals/harness/sockets.h"
#include "evals/soak/soak.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <filesystem>
#include <fstream>

#include <sched.h>
#include <sys/mount.h>

namespace stillgreen::soak {
namespace {

using namespace std::chrono_literals;

/// Only this process and its children see it.
class SmallDisk {
public:
    SmallDisk() {
        require(::unshare(CLONE_NEWNS) == 0 &&
                    ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
                    ::mount("tmpfs", folder_.path().c_str(), "tmpfs", 0, "size=128m") == 0,
                "a small disk can be mounted, which needs root");
    }
    SmallDisk(const SmallDisk&) = delete;
    SmallDisk& operator=(const SmallDisk&) = delete;
    ~SmallDisk() { ::umount2(folder_.path().c_str(), MNT_DETACH); }

    std::string path(std::string_view name) const { return folder_.path(name); }
    void fill() const {
        for (std::ofstream filler(path("filler")); filler << std::string(4096, 'x') << std::flush;) {
        }
    }
    void clear() const { std::filesystem::remove(path("filler")); }

private:
    harness::Scratch folder_;
};

/// A server with its ledger and its channel, and jobs that report all the time.
class Site {
public:
    Site(std::string name, std::string ledger, const std::string& clockFile)
        : name_(std::move(name)), ledger_(std::move(ledger)) {
        home_.environment = {{"STILLGREEN_DB", ledger_},
                             {"STILLGREEN_PING_KEY", "key"},
                             {"STILLGREEN_SOAK_CLOCK", clockFile},
                             {"LD_PRELOAD", STILLGREEN_SOAK_CLOCK_LIBRARY}};
        home_.configure(fmt::format("retention: 4h\nchannels: {{ops: {{kind: webhook, url: '{}'}}}}\n"
                                    "routes: [{{to: ops, wait: 2s}}]\n",
                                    receiver_.url()));
        restart();
        pinger_ = std::jthread([this](const std::stop_token& stop) {
            for (int number = 0; !stop.stop_requested(); ++number, std::this_thread::sleep_for(100ms))
                if (const std::string id = harness::runIdOf(0, number);
                    ping(fmt::format("steady-{}?create=1&rid={}", number % 20, id)))
                    noteAcknowledged(id);
        });
    }

    /// With `kill -9`, if it runs.
    void restart() {
        server_.reset();
        server_.emplace(home_, harness::Home::Arguments{"--listen", fmt::format("127.0.0.1:{}", port_)});
    }
    void setChannelUp(bool isUp) { receiver_.answerWith(harness::WebServer::Page{"", isUp ? 200U : 500U}); }

    void pingUntilAcknowledged(const std::string& path) const {
        require(harness::eventually([&] { return ping(path); }), name_ + " takes pings again");
    }

    /// Every other command is killed at some point of its work.
    void reportByCommand(int round) {
        for (int number = 0; number < 20; ++number) {
            const std::string id = harness::runIdOf(round + 1, number);
            harness::Process command(home_.launch({"report", "by-command", "success", "--run", id}));
            if (number % 2 == 1) {
                std::this_thread::sleep_for(number * 500us);
                command.signal(SIGKILL);
            }
            if (command.wait() == 0)
                noteAcknowledged(id);
        }
    }

    void requireTold(const std::string& lane, std::string_view kind) const {
        const auto isTold = [&] {
            for (const std::string& body : receiver_.accepted())
                for (const nlohmann::json message = nlohmann::json::parse(body);
                     const nlohmann::json& change : message.at("changes"))
                    if (change.at("subject") == lane && change.at("kind") == kind)
                        return true;
            return false;
        };
        for (const Deadline deadline(6min); !isTold(); std::this_thread::sleep_for(200ms))
            require(!deadline.passed(), fmt::format("{} tells that {} {}", name_, lane, kind));
    }

    /// Of those since it was last asked, since the retention takes old ones.
    void requireAcknowledgedStored() {
        std::unique_lock lock(mutex_);
        std::set<std::string> owed = std::exchange(acknowledged_, {});
        lock.unlock();
        checked_ += owed.size();
        orRefuse(Ledger(ledger_).dump(
            [&](std::string_view line) { owed.erase(nlohmann::json::parse(line).value("run", "")); }));
        require(owed.empty(), name_ + " has stored every event that it acknowledged");
    }

    Footprint footprint() {
        return server_ ? Footprint::of(std::to_string(server_->process().id())) : Footprint();
    }

    void requireSound(const Footprint& early) {
        require(home_.run({"doctor"}).status == 0, name_ + " has a whole ledger");
        fmt::print("{}: {} acknowledged events, all stored\n", name_, checked_);
        const Footprint late = footprint();
        requireFlat(name_ + ": memory, in MB", early.residentBytes / 1e6, late.residentBytes / 1e6, 1.5);
        requireFlat(name_ + ": descriptors", early.descriptors, late.descriptors, 1.5);
    }

private:
    bool ping(const std::string& path) const {
        return harness::PingClient(port_).get("/ping/key/" + path) / 100 == 2;
    }

    void noteAcknowledged(const std::string& id) {
        const std::scoped_lock lock(mutex_);
        acknowledged_.insert(id);
    }

    std::string name_;
    std::string ledger_;
    harness::Home home_;
    harness::Receiver receiver_;
    int port_ = harness::freePort();
    std::optional<harness::Served> server_;
    std::mutex mutex_;
    std::set<std::string> acknowledged_;
    std::size_t checked_ = 0;
    std::jthread pinger_;
};

struct Fault {
    std::string name;
    std::function<void()> begin;
    std::function<void()> end = [] {};
};

/// A lane fails at each site just as the fault strikes, and recovers after it.
void passRound(int round, const Fault& fault, std::span<Site* const> sites) {
    fmt::print("round {}: {}\n", round, fault.name);
    const std::string lane = fmt::format("alarm-{}", round);
    for (Site* site : sites)
        site->pingUntilAcknowledged(lane + "/fail?create=1");
    // The message is due two seconds after the failure, so the fault falls before, on or after its sending.
    std::this_thread::sleep_for(1700ms + round % 5 * 150ms);
    fault.begin();
    for (Site* site : sites)
        site->reportByCommand(round);
    std::this_thread::sleep_for(8s);
    fault.end();
    for (Site* site : sites) {
        site->requireTold(lane, "opened");
        site->pingUntilAcknowledged(lane);
    }
    for (Site* site : sites) {
        site->requireTold(lane, "closed");
        site->requireAcknowledgedStored();
    }
}

} // namespace

void injectFaults(std::chrono::minutes length) {
    const SmallDisk disk;
    harness::Database database(true);
    const harness::Scratch shared;
    const std::string clockFile = shared.write("clock", std::string(sizeof(std::int64_t), '\0'));
    std::int64_t offset = 0;
    const auto stepClock = [&](Duration by) {
        return [&, by] {
            offset += by.count();
            std::fstream(clockFile).write(reinterpret_cast<const char*>(&offset), sizeof(offset));
        };
    };
    Site onSqlite("SQLite", disk.path("ledger.db"), clockFile);
    Site onPostgres("PostgreSQL", database.fresh(), clockFile);
    const std::array sites{&onSqlite, &onPostgres};
    const auto setChannels = [&](bool isUp) {
        return [&, isUp] { std::ranges::for_each(sites, [&](Site* site) { site->setChannelUp(isUp); }); };
    };
    const std::array<Fault, 7> faults{
        {{"kill -9", [&] { std::ranges::for_each(sites, &Site::restart); }},
         {"a full disk", [&] { disk.fill(); }, [&] { disk.clear(); }},
         {"PostgreSQL crashes", [&] { database.crash(); }, [&] { database.start(); }},
         {"the clock is an hour behind", stepClock(-1h), stepClock(1h)},
         {"the clock is an hour ahead", stepClock(1h), stepClock(-1h)},
         {"the clock leaps two hours", stepClock(2h)},
         {"the channel is down", setChannels(false), setChannels(true)}}};

    // In the second half the servers are left alive, to show whether they grow.
    const Deadline killsEnd(length / 2);
    const Deadline settled(length * 2 / 3);
    std::vector<Footprint> early;
    const Deadline end(length);
    for (int round = 0; !end.passed() || early.empty(); ++round) {
        const std::size_t turn = static_cast<std::size_t>(round) % faults.size();
        if (turn > 0 || !killsEnd.passed())
            passRound(round, faults[turn], sites);
        if (early.empty() && settled.passed())
            early = {onSqlite.footprint(), onPostgres.footprint()};
    }
    onSqlite.requireSound(early[0]);
    onPostgres.requireSound(early[1]);
}

} // namespace stillgreen::soak
