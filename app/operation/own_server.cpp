#include "app/operation/own_server.h"

#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/net/local_sockets.h"
#include "core/net/url.h"

#include <fmt/format.h>

#include <sys/stat.h>

namespace stillgreen::own_server {
namespace {

constexpr std::string_view tokenName = "server.token";

/// This folder has a file for each address, which holds the inode of the socket that last listened there.
std::string notesFolder() {
    return stateFolder() + "/sockets";
}

std::string authorityOf(const std::string& host, int port) {
    return contains(host, ":") ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

bool isAnnounced(const net::Listener& listener) {
    return readBytes(notesFolder() + '/' + authorityOf(listener.host, listener.port)).value_or("") ==
           std::to_string(listener.inode);
}

/// The address at which a socket that is bound to `bound` serves `host`. Empty if it does not.
std::string addressFor(const std::string& host, const std::string& bound) {
    if (bound == "0.0.0.0" && isOneOf(host, "localhost 127.0.0.1 0.0.0.0"))
        return "127.0.0.1";
    if (bound == "::" && isOneOf(host, "localhost 127.0.0.1 ::1 ::"))
        return "::1";
    const bool isLocalhost = host == "localhost" && isOneOf(bound, "127.0.0.1 ::1");
    return host == bound || isLocalhost ? bound : "";
}

} // namespace

std::string tokenFile() {
    return fmt::format("{}/{}", configurationFolder(), tokenName);
}

Result<void> makeToken() {
    TRY(keptSecret(tokenName));
    return {};
}

Result<void> announce(const std::string& authority, int socket) {
    struct stat status {};
    if (::fstat(socket, &status) != 0 || !makePrivateFolder(notesFolder()))
        return fail(systemProblem("create", notesFolder()));
    return replaceFile(notesFolder() + '/' + authority, std::to_string(status.st_ino), Readers::OwnerOnly);
}

std::optional<Access> accessTo(const std::string& url) {
    const std::string token(trimmed(readBytes(tokenFile()).value_or("")));
    if (token.empty())
        return std::nullopt;
    const std::string origin = http::originOf(url);
    const std::string host = http::hostIn(origin);
    for (const net::Listener& listener : net::ownListeners()) {
        const std::string address = addressFor(host, listener.host);
        if (!address.empty() && origin.ends_with(fmt::format(":{}", listener.port)) && isAnnounced(listener))
            return Access{token, authorityOf(address, listener.port)};
    }
    return std::nullopt;
}

} // namespace stillgreen::own_server
