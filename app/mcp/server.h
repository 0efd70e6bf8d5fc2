#pragma once

#include "app/api/table.h"
#include "app/mcp/inbox.h"

#include <atomic>

namespace stillgreen::mcp {

/// The operations as MCP tools, for clients of the handshake revisions and of the stateless one. Any
/// thread may use it.
class Server {
public:
    explicit Server(Backend& backend) : backend_(backend) {}

    /// The line that answers a message, without its newline; empty for a notification. Nothing in
    /// place of a message stands for one that was too long. A request that is cancelled through `cancellers`
    /// is not begun, or is stopped where it can be, and gets no answer.
    [[nodiscard]] std::string answer(std::optional<std::string_view> message,
                                     const Cancellers& cancellers = {});

private:
    Json replyTo(const json::Value& message, const std::stop_token& cancelled);
    Json resultOf(std::string_view method, const json::Value& parameters, const std::stop_token& cancelled);
    Json statelessResultOf(std::string_view method, const json::Value& parameters,
                           const std::stop_token& cancelled);
    Json listTools() const;
    Json callTool(const json::Value& parameters, const std::stop_token& cancelled);

    Backend& backend_;
    std::atomic<bool> takesBatches_ = false; ///< A handshake agreed on the one revision that has batches.
};

} // namespace stillgreen::mcp
