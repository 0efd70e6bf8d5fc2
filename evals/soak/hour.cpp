#include "core/time/instant.h"
#include "evals/harness/pooler.h"
#include "evals/soak/site.h"

#include <fmt/format.h>

#include <algorithm>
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

struct Fault {
    enum class Kind { Plain, KillsServers, StepsClock };

    std::string name;
    std::function<void()> begin;
    std::function<void()> end = [] {};
    Kind kind = Kind::Plain;
};

/// At each site a lane fails just before the fault strikes, and recovers after it. Unless the fault is the
/// clock's, a job also fails while it lasts, and another runs on time throughout.
void passRound(int round, const Fault& fault, std::span<Site* const> sites) {
    fmt::print("round {}: {}\n", round, fault.name);
    const auto atEachSite = [&](const std::function<void(Site&)>& step) {
        for (Site* site : sites)
            step(*site);
    };
    const bool hasJobs = fault.kind != Fault::Kind::StepsClock;
    const std::string punctual = fmt::format("punctual-{}", round);
    std::vector<std::string> failing{fmt::format("alarm-{}", round)};
    if (hasJobs)
        atEachSite([&](Site& site) { site.startPunctualJob(punctual); });
    atEachSite(&Site::backUp);
    atEachSite([&](Site& site) { site.pingUntilAcknowledged(failing.front() + "/fail?create=1"); });
    // The message is due two seconds after the failure, so the fault falls before, on or after its sending.
    std::this_thread::sleep_for(1700ms + round % 5 * 150ms);
    if (hasJobs) {
        failing.push_back(fmt::format("job-{}", round));
        atEachSite([&](Site& site) { site.startFailingJob(failing.back()); });
    }
    fault.begin();
    // SQLite cannot take its lock from a frozen writer, so the commands may have to wait for the fault's end.
    std::jthread reporter([&] { atEachSite([&](Site& site) { site.reportByCommand(round); }); });
    std::this_thread::sleep_for(9s + round % 3 * 3s);
    fault.end();
    reporter.join();
    for (const std::string& lane : failing) {
        atEachSite([&](Site& site) { site.requireTold(lane, "opened"); });
        atEachSite([&](Site& site) { site.pingUntilAcknowledged(lane); });
    }
    for (const std::string& lane : failing)
        atEachSite([&](Site& site) { site.requireTold(lane, "closed"); });
    if (hasJobs)
        atEachSite([&](Site& site) { site.requireNeverMissed(punctual); });
    atEachSite(&Site::requireAcknowledgedStored);
}

} // namespace

void injectFaults(std::chrono::minutes length) {
    const SmallDisk disk;
    harness::Database database(true);
    const harness::Pooler pooler(database);
    const harness::Scratch shared;
    const std::string clockFile = shared.write("clock", std::string(sizeof(std::int64_t), '\0'));
    std::int64_t offset = 0;
    const auto stepClock = [&](Duration by) {
        return [&, by] {
            offset += by.count();
            std::fstream(clockFile).write(reinterpret_cast<const char*>(&offset), sizeof(offset));
        };
    };
    Site onSqlite("SQLite", disk.path("ledger.db"), 1, clockFile);
    Site onPostgres("PostgreSQL", database.fresh(), 1, clockFile);
    Site pooled("Two servers behind pgbouncer", pooler.url(database.fresh()), 2, clockFile);
    const std::array sites{&onSqlite, &onPostgres, &pooled};
    const auto everywhere = [&](auto step, auto... arguments) {
        return [&, step, arguments...] {
            for (Site* site : sites)
                (site->*step)(arguments...);
        };
    };
    const auto failOver = [&] {
        std::ranges::for_each(sites, &Site::holdFailingJob);
        std::ranges::for_each(sites, &Site::loseCommits);
    };
    using Kind = Fault::Kind;
    const std::vector<Fault> faults{
        {.name = "kill -9", .begin = everywhere(&Site::start), .kind = Kind::KillsServers},
        {"the servers are away", everywhere(&Site::stop), everywhere(&Site::start), Kind::KillsServers},
        {"a server is frozen", everywhere(&Site::setFrozen, true), everywhere(&Site::setFrozen, false)},
        {"a restore", everywhere(&Site::restore)},
        {"a failover loses commits", failOver},
        {"a full disk", [&] { disk.fill(); }, [&] { disk.clear(); }},
        {"PostgreSQL crashes", [&] { database.crash(); }, [&] { database.start(); }},
        {"the clock is an hour behind", stepClock(-1h), stepClock(1h), Kind::StepsClock},
        {"the clock is an hour ahead", stepClock(1h), stepClock(-1h), Kind::StepsClock},
        {.name = "the clock leaps two hours", .begin = stepClock(2h), .kind = Kind::StepsClock},
        {"the channel is down", everywhere(&Site::setChannelUp, false),
         everywhere(&Site::setChannelUp, true)}};

    // In the second half the servers are left alive, to show whether they grow.
    const Deadline killsEnd(length / 2);
    const Deadline settled(length * 2 / 3);
    std::vector<Footprint> early;
    std::size_t tried = 0;
    const Deadline end(length);
    for (int round = 0; !end.passed() || early.empty(); ++round) {
        const Fault& fault = faults[static_cast<std::size_t>(round) % faults.size()];
        if (fault.kind != Kind::KillsServers || !killsEnd.passed()) {
            passRound(round, fault, sites);
            ++tried;
        }
        if (early.empty() && settled.passed())
            std::ranges::transform(sites, std::back_inserter(early), &Site::footprint);
    }
    fmt::print(
        "{} faults, each at {} sites: every failed job was told, and no punctual one was called missed\n",
        tried, sites.size());
    for (std::size_t index = 0; index < sites.size(); ++index)
        sites.at(index)->requireSound(early[index]);
}

} // namespace stillgreen::soak
