#include "app/http/address.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/net/url.h"

#include <fmt/format.h>

#include <memory>

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>

namespace stillgreen::web {

Result<BoundSocket> bindTo(const std::string& address) {
    const std::size_t colon = address.rfind(':');
    const std::string port = address.substr(colon + 1);
    const std::string host =
        colon == std::string::npos || colon == 0 ? "127.0.0.1" : http::hostIn(address.substr(0, colon));
    const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const auto number = parseInteger(port);
        !number || *number < 0 || *number > 65535 ||
        ::getaddrinfo(host == "localhost" ? "127.0.0.1" : host.c_str(), port.c_str(), &wanted, &found) != 0)
        return fail({.message = "expected an address of this machine and a port, found " + inQuotes(address),
                     .where = {.path = "--listen"},
                     .help = "Write it like 127.0.0.1:8377, 0.0.0.0:8377 or [::1]:8377."});
    const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owned(found, ::freeaddrinfo);

    BoundSocket bound{Descriptor(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0))};
    const int on = 1;
    ::setsockopt(bound.socket.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (::bind(bound.socket.number(), found->ai_addr, found->ai_addrlen) != 0) {
        Problem problem = systemProblem("listen", address);
        problem.help = "Choose another address with --listen, or stop what is using this one.";
        return fail(std::move(problem));
    }
    std::array<char, NI_MAXHOST> name{};
    std::array<char, NI_MAXSERV> service{};
    ::getsockname(bound.socket.number(), found->ai_addr, &found->ai_addrlen);
    ::getnameinfo(found->ai_addr, found->ai_addrlen, name.data(), name.size(), service.data(), service.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV);
    bound.authority = found->ai_family == AF_INET6 ? fmt::format("[{}]:{}", name.data(), service.data())
                                                   : fmt::format("{}:{}", name.data(), service.data());
    bound.isLoopback = http::isLoopbackName(name.data());
    return bound;
}

bool isIpAddress(const std::string& text) {
    in6_addr address{};
    return ::inet_pton(AF_INET, text.c_str(), &address) == 1 ||
           ::inet_pton(AF_INET6, text.c_str(), &address) == 1;
}

} // namespace stillgreen::web
