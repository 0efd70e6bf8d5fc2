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

/// How to start an MCP server that talks over its standard input and output.
struct Launch {
    std::vector<std::string> command;
    /// Added to the few variables, such as PATH, that it inherits.
    std::map<std::string, std::string> environment;
    std::string folder;
};

/// An MCP client, for both the stateless revision and those with an `initialize` handshake. It starts the
/// server, and stops the server's whole process group when it is destroyed. Failures are thrown as a Refusal,
/// no later than the deadline.
class Client {
public:
    Client(Launch launch, Deadline deadline);

    /// Sends a request and returns the JSON-RPC response, which has a `result` or an `error`. The value is
    /// valid until the next request.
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
    /// Sends a request and waits for its response. Empty if the server closed its output, or the deadline
    /// passed.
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
