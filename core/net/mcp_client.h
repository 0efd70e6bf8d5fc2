#pragma once

#include "core/base/deadline.h"
#include "core/base/descriptor.h"
#include "core/json/reader.h"
#include "core/json/writer.h"
#include "core/net/mcp_framing.h"
#include "core/process/child.h"

#include <deque>
#include <map>

namespace stillgreen::mcp {

/// How to start a server on stdio.
struct Launch {
    std::vector<std::string> command;
    std::map<std::string, std::string> environment; ///< Beside a few plain variables of ours.
    std::string folder;
};

/// Talks to a server of either generation, which it starts, and stops with all that it started.
/// Failures are thrown as a Refusal, at the deadline at the latest.
class Client {
public:
    Client(Launch launch, Deadline deadline);

    /// The whole answer, with its `result` or its `error`. It is valid until the next request.
    json::Value request(std::string_view method, Json parameters);

private:
    struct Server {
        std::optional<process::Child> child;
        Descriptor socket;
        Framer framer;
        std::deque<std::string> messages;

        explicit Server(const Launch& launch);
        ~Server();
    };

    void negotiate();
    void shakeHands();
    /// Empty if the server closed its output, or the deadline passed.
    std::optional<json::Value> ask(std::string_view method, Json parameters, Deadline deadline);
    void send(const Json& message);
    bool receive(Deadline deadline);

    Launch launch_;
    Deadline deadline_;
    std::optional<Server> server_;
    json::Document message_;
    std::int64_t lastId_ = 0;
    bool stateless_ = true;
};

} // namespace stillgreen::mcp
