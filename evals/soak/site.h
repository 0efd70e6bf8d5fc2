#pragma once

#include "evals/harness/receiver.h"
#include "evals/harness/served.h"
#include "evals/soak/soak.h"

#include <deque>
#include <set>
#include <thread>

namespace stillgreen::soak {

/// One ledger with its servers and its channel, and jobs that report all the time.
class Site {
public:
    Site(std::string name, std::string ledger, int servers, const std::string& clockFile);

    /// Starts each server in turn, after a `kill -9` if it runs.
    void start();
    /// Kills every server at once.
    void stop();
    /// The first server alone.
    void setFrozen(bool isFrozen);
    void setChannelUp(bool isUp);

    void backUp();
    /// Goes back to the last backup with `stillgreen restore`.
    void restore();
    /// Goes back to the last backup with no word to anybody, as a failover to a replica that was behind does.
    void loseCommits();

    void pingUntilAcknowledged(const std::string& path) const;
    /// Every other command is killed at some point of its work.
    void reportByCommand(int round);
    /// Starts a job on another host, under `run --to`, that fails a second later.
    void startFailingJob(const std::string& lane);
    /// Keeps the failing job running until `loseCommits` is done. Nobody can be told of a failure that is
    /// lost before any server has read it.
    void holdFailingJob();
    /// Starts a job that is due every three seconds, and pings every second with no retry.
    void startPunctualJob(const std::string& lane);

    void requireTold(const std::string& lane, std::string_view kind) const;
    /// It then retires the punctual job.
    void requireNeverMissed(const std::string& lane);
    /// Of those since it was last asked, since the retention takes old ones.
    void requireAcknowledgedStored();
    void requireSound(const Footprint& early);
    Footprint footprint();

private:
    struct Machine {
        harness::Home home;
        int port = 0;
        std::optional<harness::Served> server;

        void serve();
    };

    /// Tries each server once, as a load balancer would.
    bool ping(const std::string& path) const;
    void command(const harness::Home::Arguments& arguments) const;
    void noteAcknowledged(const std::string& id);
    void forgetAcknowledged();

    std::string name_;
    std::string ledger_;
    harness::Receiver receiver_;
    std::deque<Machine> machines_;
    harness::Home jobsHost_;
    std::optional<harness::Process> failingJob_;
    std::mutex mutex_;
    std::set<std::string> acknowledged_;
    std::size_t checked_ = 0;
    std::jthread pinger_;
    std::jthread punctualJob_;
};

} // namespace stillgreen::soak
