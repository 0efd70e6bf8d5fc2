#pragma once

#include "app/http/connections.h"
#include "app/http/router.h"
#include "app/http/worker_pool.h"
#include "core/base/descriptor.h"

#include <atomic>
#include <string>

struct MHD_Daemon;

namespace stillgreen::web {

/// A TLS certificate chain and its private key, in PEM. Both are empty for plain HTTP.
struct Certificate {
    std::string chain;
    std::string key;
};

/// Carries requests to a router and its replies back, on libmicrohttpd, within fixed limits. One thread
/// reads and writes every connection, so a client that stalls costs next to nothing. Whole requests go to
/// workers.
class Daemon {
public:
    static constexpr std::size_t headerBytes = 32'768;

    /// Takes over a listening socket. Throws a Refusal.
    Daemon(Descriptor socket, Router& router, Connections& connections, Certificate certificate);
    Daemon(const Daemon&) = delete;
    Daemon& operator=(const Daemon&) = delete;
    /// Stops the server, after the requests in progress have been answered.
    ~Daemon();

private:
    struct Callbacks;

    Router& router_;
    Connections& connections_;
    Certificate certificate_;
    std::size_t bufferedBytes_ = 0; ///< The total of all bodies. Only libmicrohttpd's thread uses it.
    std::atomic<int> answering_ = 0;
    /// Pings and /health have a pool of their own, so that a slow query cannot delay them.
    WorkerPool urgentWorkers_{64};
    WorkerPool otherWorkers_{16};
    MHD_Daemon* daemon_ = nullptr;
};

} // namespace stillgreen::web
