#pragma once

#include "evals/harness/web_server.h"

namespace stillgreen::harness {

/// Takes requests at one path of a web server of its own, as a webhook does, and keeps them.
class Receiver {
public:
    struct Arrival {
        WebServer::Request request;
        unsigned status = 0; ///< That of its answer.
        std::chrono::system_clock::time_point at;
    };

    explicit Receiver(std::string path = "/hook");

    std::string url() const { return server_.url(path_); }
    /// The URL without the path.
    std::string root() const { return server_.url(); }

    /// Until this is called, every answer is 200.
    void answerWith(WebServer::Handler handler);
    void answerWith(const WebServer::Page& page);

    std::vector<Arrival> arrivals() const;
    /// The bodies that were answered with 2xx, in order.
    std::vector<std::string> accepted() const;

private:
    std::string path_;
    mutable std::mutex mutex_;
    std::vector<Arrival> arrivals_;
    WebServer server_;
};

} // namespace stillgreen::harness
