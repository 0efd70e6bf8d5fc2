#pragma once

#include "evals/harness/places.h"

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <vector>

struct MHD_Daemon;

namespace stillgreen::harness {

/// Makes `cert.pem` and `key.pem` in the folder: a certificate for 127.0.0.1 that vouches for itself.
void makeCertificate(const Scratch& folder);

/// A real HTTP server on loopback, whose pages can be changed while it runs.
class WebServer {
public:
    struct Page {
        std::string body;
        unsigned status = 200;
        std::map<std::string, std::string> headers;
        std::chrono::milliseconds delay{0};
    };

    /// With a folder that has a certificate, it speaks HTTPS.
    explicit WebServer(const Scratch* certificate = nullptr);
    WebServer(const WebServer&) = delete;
    WebServer& operator=(const WebServer&) = delete;
    ~WebServer();

    std::string url(std::string_view path = {}) const;
    void put(const std::string& path, Page page);
    /// Since it was last asked: `GET /path`, then any Authorization header.
    std::vector<std::string> takeRequests();

private:
    Page answer(const std::string& path, std::string request);

    std::string certificate_;
    std::string key_;
    std::mutex mutex_;
    std::map<std::string, Page> pages_;
    std::vector<std::string> requests_;
    int port_ = 0;
    MHD_Daemon* daemon_ = nullptr;
};

} // namespace stillgreen::harness
