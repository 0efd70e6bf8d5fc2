#include "evals/soak/site.h"

#include "core/ledger/ledger.h"
#include "core/net/http_client.h"
#include "evals/harness/sockets.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <csignal>
#include <filesystem>

namespace stillgreen::soak {
namespace {

using namespace std::chrono_literals;

bool anyChange(const harness::Receiver& receiver, const std::function<bool(const nlohmann::json&)>& test) {
    return std::ranges::any_of(receiver.accepted(), [&](const std::string& body) {
        const nlohmann::json changes = nlohmann::json::parse(body).at("changes");
        return std::any_of(changes.begin(), changes.end(), test);
    });
}

} // namespace

void Site::Machine::serve() {
    server.reset();
    server.emplace(home, harness::Home::Arguments{"--listen", fmt::format("127.0.0.1:{}", port)});
}

Site::Site(std::string name, std::string ledger, int servers, const std::string& clockFile)
    : name_(std::move(name)), ledger_(std::move(ledger)), machines_(servers) {
    jobsHost_.environment = {{"STILLGREEN_SOAK_CLOCK", clockFile},
                             {"LD_PRELOAD", STILLGREEN_SOAK_CLOCK_LIBRARY}};
    for (Machine& machine : machines_) {
        machine.port = harness::freePort();
        machine.home.environment = jobsHost_.environment;
        machine.home.environment.insert({{"STILLGREEN_DB", ledger_}, {"STILLGREEN_PING_KEY", "key"}});
        machine.home.configure(fmt::format("retention: 4h\nchannels: {{ops: {{kind: webhook, url: '{}'}}}}\n"
                                           "routes: [{{to: ops, wait: 2s}}]\n",
                                           receiver_.url()));
    }
    jobsHost_.environment["STILLGREEN_TO"] =
        fmt::format("http://127.0.0.1:{}/ping/key", machines_.front().port);
    start();
    pinger_ = std::jthread([this](const std::stop_token& stop) {
        for (int number = 0; !stop.stop_requested(); ++number, std::this_thread::sleep_for(100ms))
            if (const std::string id = harness::runIdOf(0, number);
                ping(fmt::format("steady-{}?create=1&rid={}", number % 20, id)))
                noteAcknowledged(id);
    });
}

void Site::stop() {
    for (Machine& machine : machines_)
        machine.server.reset();
}

void Site::start() {
    std::ranges::for_each(machines_, &Machine::serve);
}

void Site::setFrozen(bool isFrozen) {
    machines_.front().server->process().signal(isFrozen ? SIGSTOP : SIGCONT);
}

void Site::setChannelUp(bool isUp) {
    receiver_.answerWith(harness::WebServer::Page{"", isUp ? 200U : 500U});
}

void Site::command(const harness::Home::Arguments& arguments) const {
    const harness::Finished finished = machines_.front().home.run(arguments);
    require(finished.status == 0, fmt::format("{} can {}: {}", name_, arguments.front(), finished.err));
}

void Site::backUp() {
    command({"backup", "copy.db"});
}

void Site::restore() {
    const harness::Finished restored = machines_.front().home.run({"restore", "copy.db", "--json"});
    require(restored.status == 0, name_ + " can be restored: " + restored.out);
    std::filesystem::remove(nlohmann::json::parse(restored.out).at("keptAs").get<std::string>());
    forgetAcknowledged();
}

void Site::holdFailingJob() {
    jobsHost_.write("held", "");
}

void Site::loseCommits() {
    orRefuse(Ledger(ledger_).replaceWith(Ledger(machines_.front().home.path("copy.db")), {}, ""));
    std::filesystem::remove(jobsHost_.path("held"));
    forgetAcknowledged();
}

bool Site::ping(const std::string& path) const {
    return std::ranges::any_of(machines_, [&](const Machine& machine) {
        const Result<http::Response> response =
            http::exchange({.url = fmt::format("http://127.0.0.1:{}/ping/key/{}", machine.port, path),
                            .deadline = Deadline(1s),
                            .maxBytes = 4096});
        return response && response->status / 100 == 2;
    });
}

void Site::pingUntilAcknowledged(const std::string& path) const {
    require(harness::eventually([&] { return ping(path); }), name_ + " takes pings again");
}

void Site::reportByCommand(int round) {
    for (int number = 0; number < 20; ++number) {
        const std::string id = harness::runIdOf(round + 1, number);
        harness::Process reporter(
            machines_.front().home.launch({"report", "by-command", "success", "--run", id}));
        if (number % 2 == 1) {
            std::this_thread::sleep_for(number * 500us);
            reporter.signal(SIGKILL);
        }
        if (reporter.wait() == 0)
            noteAcknowledged(id);
    }
}

void Site::startFailingJob(const std::string& lane) {
    failingJob_.emplace(jobsHost_.launch(
        {"run", lane, "--", "sh", "-c", "sleep 1; while [ -e held ]; do sleep 0.1; done; exit 1"}));
}

void Site::startPunctualJob(const std::string& lane) {
    command({"lane", "add", lane, "--every", "3s", "--grace", "3s"});
    pingUntilAcknowledged(lane);
    punctualJob_ = std::jthread([this, lane](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(1s))
            ping(lane);
    });
}

void Site::requireTold(const std::string& lane, std::string_view kind) const {
    const auto isIt = [&](const nlohmann::json& change) {
        return change.at("subject") == lane && change.at("kind") == kind;
    };
    for (const Deadline deadline(6min); !anyChange(receiver_, isIt); std::this_thread::sleep_for(200ms))
        require(!deadline.passed(), fmt::format("{} tells that {} {}", name_, lane, kind));
}

void Site::requireNeverMissed(const std::string& lane) {
    command({"lane", "retire", lane});
    punctualJob_ = {};
    const auto isMiss = [&](const nlohmann::json& each) {
        return each.at("lane") == lane && each.at("reason") == "missed";
    };
    const nlohmann::json incidents =
        nlohmann::json::parse(machines_.front().home.run({"incidents", "--json"}).out).at("incidents");
    require(std::none_of(incidents.begin(), incidents.end(), isMiss),
            fmt::format("{} never calls {} missed", name_, lane));
    require(!anyChange(receiver_, isMiss), fmt::format("{} never tells that {} was missed", name_, lane));
}

void Site::noteAcknowledged(const std::string& id) {
    const std::scoped_lock lock(mutex_);
    acknowledged_.insert(id);
}

/// A ping that was stored just before the ledger went back may be noted a moment after.
void Site::forgetAcknowledged() {
    std::this_thread::sleep_for(300ms);
    const std::scoped_lock lock(mutex_);
    acknowledged_.clear();
}

void Site::requireAcknowledgedStored() {
    std::unique_lock lock(mutex_);
    std::set<std::string> owed = std::exchange(acknowledged_, {});
    lock.unlock();
    checked_ += owed.size();
    orRefuse(Ledger(ledger_).dump(
        [&](std::string_view line) { owed.erase(nlohmann::json::parse(line).value("run", "")); }));
    require(owed.empty(), name_ + " has stored every event that it acknowledged");
}

Footprint Site::footprint() {
    std::optional<harness::Served>& server = machines_.front().server;
    return server ? Footprint::of(std::to_string(server->process().id())) : Footprint();
}

void Site::requireSound(const Footprint& early) {
    command({"doctor"});
    fmt::print("{}: {} acknowledged events, all stored\n", name_, checked_);
    const Footprint late = footprint();
    requireFlat(name_ + ": memory, in MB", early.residentBytes / 1e6, late.residentBytes / 1e6, 1.5);
    requireFlat(name_ + ": descriptors", early.descriptors, late.descriptors, 1.5);
    // The engine keeps up to eight idle connections. A ping and the sender may each have one more in use.
    fmt::print("{}: {} connections to SQLite\n", name_, late.sqliteConnections);
    require(late.sqliteConnections <= 10, name_ + " keeps no more connections than its pool holds");
}

} // namespace stillgreen::soak
