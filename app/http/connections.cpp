#include "app/http/connections.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include <sys/socket.h>

namespace stillgreen::web {

void Connections::opened(int socket, std::string client) {
    const std::scoped_lock lock(mutex_);
    open_[socket] = {std::move(client), Deadline::Clock::now()};
}

void Connections::closed(int socket) {
    const std::scoped_lock lock(mutex_);
    open_.erase(socket);
}

void Connections::setClient(int socket, const std::string& client) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = open_.find(socket); found != open_.end())
        found->second.client = client;
}

void Connections::setClientsTurn(int socket, bool isClientsTurn) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = open_.find(socket); found != open_.end())
        found->second.waitingSince = isClientsTurn ? std::optional(Deadline::Clock::now()) : std::nullopt;
}

std::string Connections::dropIdle() {
    // A connection counts as idle only after a delay, since in a burst it may just be waiting to be read.
    constexpr std::chrono::milliseconds idleAfter{500};
    const auto now = Deadline::Clock::now();
    const std::scoped_lock lock(mutex_);
    std::map<std::string, std::size_t> held;
    std::vector<std::pair<Deadline::Clock::time_point, int>> idle;
    for (const auto& [socket, connection] : open_) {
        ++held[connection.client];
        if (connection.waitingSince && now - *connection.waitingSince >= idleAfter)
            idle.emplace_back(*connection.waitingSince, socket);
    }
    std::ranges::sort(idle);

    // The first pass drops connections of clients over their own limit, and the second those of any client.
    for (const bool ofAnyClient : {false, true})
        for (const auto& [since, socket] : idle) {
            const auto found = open_.find(socket);
            if (found == open_.end())
                continue;
            const std::string& client = found->second.client;
            const bool isInTheWay = ofAnyClient ? open_.size() > usualMost : held[client] > mostOfOneClient;
            if (!isInTheWay && now - since < clientTime)
                continue;
            ::shutdown(socket, SHUT_RDWR);
            --held[client];
            if (isInTheWay)
                ++unlogged_[client];
            open_.erase(found);
        }
    return noteOfDropped();
}

std::string Connections::noteOfDropped() {
    if (unlogged_.empty() || !quietUntil_.passed())
        return "";
    quietUntil_ = Deadline(std::chrono::seconds(10));
    const std::map<std::string, std::size_t> dropped = std::exchange(unlogged_, {});
    std::size_t all = 0;
    for (const auto& [client, count] : dropped)
        all += count;
    const auto worst = std::ranges::max_element(dropped, {}, [](const auto& each) { return each.second; });
    return fmt::format("dropped {} to make room, {} from {}: a client may hold {}, and all together {}",
                       counted(all, "idle connection"), dropped.size() == 1 ? "all" : "most often",
                       worst->first, mostOfOneClient, usualMost);
}

} // namespace stillgreen::web
