#pragma once

#include "core/base/limits.h"
#include "core/base/names.h"

#include <functional>
#include <string>

namespace stillgreen::mcp {

/// The constants and the message framing of the Model Context Protocol, which our client and our server
/// share.

inline constexpr std::string_view statelessRevision = "2026-07-28";
/// The revisions that begin with an `initialize` handshake, newest first.
inline constexpr auto handshakeRevisions = nameList("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05");

/// Keys of `_meta` in the stateless revision.
inline constexpr const char* revisionKey = "io.modelcontextprotocol/protocolVersion";
inline constexpr const char* capabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
inline constexpr const char* clientKey = "io.modelcontextprotocol/clientInfo";
inline constexpr const char* serverKey = "io.modelcontextprotocol/serverInfo";

enum class ErrorCode {
    Parse = -32700,
    InvalidRequest = -32600,
    UnknownMethod = -32601,
    InvalidParameters = -32602,
    UnknownResource = -32002,
    UnsupportedRevision = -32022,
};

/// Splits a byte stream into messages, one to a line. It buffers at most one message.
class Framer {
public:
    /// Receives each line that is not blank, or `nullopt` in place of a line that is too long.
    using Listener = std::function<void(std::optional<std::string_view>)>;

    explicit Framer(std::size_t maxBytes = limits::messageBytes) : maxBytes_(maxBytes) {}

    void feed(std::string_view bytes, const Listener& listener);

private:
    std::size_t maxBytes_;
    std::string line_;
    bool skipping_ = false;
};

} // namespace stillgreen::mcp
