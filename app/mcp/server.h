#pragma once

#include "app/api/table.h"

namespace stillgreen::mcp {

/// The operations as MCP tools, for clients of the handshake revisions and of the stateless one.
class Server {
public:
    explicit Server(Backend& backend) : backend_(backend) {}

    /// The line that answers a message, without its newline; empty for a notification. Nothing in
    /// place of a message stands for one that was too long.
    [[nodiscard]] std::string answer(std::optional<std::string_view> message);

    /// Until the input ends.
    [[nodiscard]] Result<void> serve(int input, int output);

private:
    Json replyTo(const json::Value& message);
    Json resultOf(std::string_view method, const json::Value& parameters);
    Json statelessResultOf(std::string_view method, const json::Value& parameters);
    Json listTools() const;
    Json callTool(const json::Value& parameters);

    Backend& backend_;
    std::string_view revision_; ///< The one that a handshake agreed on.
};

} // namespace stillgreen::mcp
