#pragma once

#include "app/http/router.h"
#include "core/base/deadline.h"
#include "core/base/descriptor.h"

#include <atomic>
#include <map>
#include <mutex>
#include <string>

struct MHD_Daemon;

namespace stillgreen::web {

/// Both in PEM, or both empty.
struct Certificate {
    std::string chain;
    std::string key;
};

/// Carries requests to a router and its replies back, on libmicrohttpd, within fixed limits. Each
/// connection has a thread, so one that stalls holds up nobody else.
class Daemon {
public:
    static constexpr unsigned maxConnections = 512;
    static constexpr std::size_t headerBytes = 32'768;
    /// For a client to send a whole request, or to take a reply.
    static constexpr std::chrono::seconds clientTime{30};

    /// Takes over a listening socket. Throws a Refusal.
    Daemon(Descriptor socket, Router& router, Certificate certificate);
    Daemon(const Daemon&) = delete;
    Daemon& operator=(const Daemon&) = delete;
    /// Lets the requests that are being answered finish.
    ~Daemon();

    /// To be called every second or so. The library's own limit is on silence, which a trickle evades.
    void dropSlowClients();

private:
    struct Callbacks;

    void setDeadline(int socket, std::optional<Deadline> deadline);

    Router& router_;
    Certificate certificate_;
    std::mutex mutex_;
    std::map<int, Deadline> deadlines_; ///< By socket, while it is the client's turn.
    std::atomic<int> answering_ = 0;
    MHD_Daemon* daemon_ = nullptr;
};

} // namespace stillgreen::web
