#pragma once

#include "app/service/configuration.h"
#include "app/service/poller.h"
#include "core/ledger/ledger.h"

#include <atomic>
#include <condition_variable>
#include <thread>

namespace stillgreen::service {

/// The background work of `serve` and the console. It polls the sources, sends notifications and applies the
/// retention on its own threads, and reloads the configuration when that changes. Any thread may call it.
class Service {
public:
    enum class Host { Console, Server };

    /// `log` is called on the service's threads.
    Service(Ledger ledger, std::shared_ptr<const Configuration> configuration, Log log,
            Host host = Host::Console);

    /// The last configuration that loaded without an error.
    std::shared_ptr<const Configuration> configuration() const;
    /// Reloads the configuration even if its files look unchanged.
    void reload();

    struct Activity {
        std::size_t sources = 0;
        std::size_t channels = 0;
        bool isSender = false; ///< This process held a channel's lease at its last step.
    };
    Activity activity() const;
    /// A sentence for each thing that is going wrong now, with polling, sending, pruning or the
    /// configuration.
    std::vector<std::string> troubles() const;
    /// The channels that nobody would send to if this service stopped. It reads the ledger.
    std::vector<std::string> channelsSentOnlyHere() const;

private:
    void run(const std::stop_token& stop);
    /// Reloads the configuration if its files have changed. Returns whether there is a new one.
    bool readIfChanged();

    Ledger ledger_;
    Log log_;
    Host host_;
    mutable std::mutex mutex_;
    std::condition_variable_any woken_;
    std::shared_ptr<const Configuration> configuration_;
    bool mustReload_ = false;
    std::map<std::string, std::string> secretFiles_; ///< Maps each secret file to its stamp.
    std::string stamp_;
    std::string configurationFault_; ///< Why the last reload failed. Empty if it did not.
    std::vector<std::string> troubles_;
    std::atomic<bool> isSender_ = false;
    std::jthread thread_;
};

} // namespace stillgreen::service
