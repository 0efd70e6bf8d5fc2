#include "evals/harness/receiver.h"

namespace stillgreen::harness {

Receiver::Receiver(std::string path) : path_(std::move(path)) {
    answerWith(WebServer::Page{"ok"});
}

void Receiver::answerWith(WebServer::Handler handler) {
    server_.handle(path_, [this, handler = std::move(handler)](const WebServer::Request& request) {
        WebServer::Page page = handler(request);
        const std::scoped_lock lock(mutex_);
        arrivals_.push_back({request, page.status, std::chrono::system_clock::now()});
        return page;
    });
}

void Receiver::answerWith(const WebServer::Page& page) {
    answerWith([page](const WebServer::Request&) { return page; });
}

std::vector<Receiver::Arrival> Receiver::arrivals() const {
    const std::scoped_lock lock(mutex_);
    return arrivals_;
}

std::vector<std::string> Receiver::accepted() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> bodies;
    for (const Arrival& arrival : arrivals_)
        if (arrival.status / 100 == 2)
            bodies.push_back(arrival.request.body);
    return bodies;
}

} // namespace stillgreen::harness
