#include "core/net/local_sockets.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <array>
#include <charconv>

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

namespace stillgreen::net {
namespace {

struct SocketEnd {
    std::string host;
    int port = 0;

    bool operator==(const SocketEnd&) const = default;
};

struct SocketRow {
    SocketEnd own;
    SocketEnd peer;
    std::uint32_t state = 0;
    uid_t user = 0;
    std::uint64_t inode = 0;
};

std::uint32_t fromHex(std::string_view digits) {
    std::uint32_t number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number, 16);
    return number;
}

/// Formats an IP address. An IPv6 socket sees an IPv4 peer as `::ffff:127.0.0.1`. That prefix is dropped, so
/// that both ends of a connection give the same text.
std::string hostText(int family, const void* address) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    ::inet_ntop(family, address, text.data(), text.size());
    const std::string_view host = text.data();
    return std::string(host.starts_with("::ffff:") && contains(host, ".") ? host.substr(7) : host);
}

/// Parses an address in /proc/net/tcp: each 32-bit word in hex, then a colon and the port in hex.
SocketEnd endIn(std::string_view field) {
    constexpr std::size_t wordDigits = 8;
    const std::string_view digits = field.substr(0, field.find(':'));
    std::array<std::uint32_t, 4> address{};
    for (std::size_t word = 0; word < address.size() && word * wordDigits < digits.size(); ++word)
        address.at(word) = fromHex(digits.substr(word * wordDigits, wordDigits));
    return {hostText(digits.size() == wordDigits ? AF_INET : AF_INET6, address.data()),
            static_cast<int>(fromHex(field.substr(field.find(':') + 1)))};
}

/// The address of one end of `socket`. `ask` is `getsockname` for our end, or `getpeername` for the other.
SocketEnd endOf(int socket, decltype(&::getsockname) ask) {
    sockaddr_storage address{};
    socklen_t size = sizeof address;
    if (ask(socket, reinterpret_cast<sockaddr*>(&address), &size) != 0)
        return {};
    if (address.ss_family == AF_INET6) {
        const auto* six = reinterpret_cast<const sockaddr_in6*>(&address);
        return {hostText(AF_INET6, &six->sin6_addr), ntohs(six->sin6_port)};
    }
    const auto* four = reinterpret_cast<const sockaddr_in*>(&address);
    return {hostText(AF_INET, &four->sin_addr), ntohs(four->sin_port)};
}

std::vector<SocketRow> socketRows() {
    std::vector<SocketRow> rows;
    for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
        const std::string text = readBytes(table).value_or("");
        for (const std::string_view line : split(text, "\n")) {
            const std::vector<std::string_view> fields = words(line);
            const auto user = fields.size() > 9 ? parseInteger(fields[7]) : std::nullopt;
            if (user)
                rows.push_back({endIn(fields[1]), endIn(fields[2]), fromHex(fields[3]),
                                static_cast<uid_t>(*user),
                                static_cast<std::uint64_t>(parseInteger(fields[9]).value_or(0))});
        }
    }
    return rows;
}

} // namespace

std::vector<Listener> ownListeners() {
    std::vector<Listener> listeners;
    for (const SocketRow& row : socketRows())
        if (row.state == TCP_LISTEN && row.user == ::geteuid())
            listeners.push_back({row.own.host, row.own.port, row.inode});
    return listeners;
}

std::optional<uid_t> userAtOtherEnd(int socket) {
    const SocketEnd own = endOf(socket, ::getsockname);
    const SocketEnd peer = endOf(socket, ::getpeername);
    // A socket that its process has closed has no inode, and is listed as root's.
    for (const SocketRow& row : socketRows())
        if (row.own == peer && row.peer == own && row.inode != 0)
            return row.user;
    return std::nullopt;
}

} // namespace stillgreen::net
