#pragma once

#include "evals/harness/places.h"

#include <chrono>
#include <functional>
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

    struct Request {
        std::string method;
        std::string path;
        std::map<std::string, std::string> query;
        std::map<std::string, std::string> headers; ///< By their names in lower case.
        std::string body;
    };

    using Handler = std::function<Page(const Request&)>;

    /// With a folder that has a certificate, it speaks HTTPS.
    explicit WebServer(const Scratch* certificate = nullptr);
    WebServer(const WebServer&) = delete;
    WebServer& operator=(const WebServer&) = delete;
    ~WebServer();

    std::string url(std::string_view path = {}) const;
    void put(const std::string& path, Page page);
    /// `handler` answers for that path, on any thread but one request at a time.
    void handle(const std::string& path, Handler handler);
    /// Since it was last asked: `GET /path`, then any Authorization header.
    std::vector<std::string> takeRequests();

private:
    Page answer(const Request& request);

    std::string certificate_;
    std::string key_;
    std::mutex mutex_;
    std::map<std::string, Handler> handlers_;
    std::vector<std::string> requests_;
    int port_ = 0;
    MHD_Daemon* daemon_ = nullptr;
};

} // namespace stillgreen::harness
