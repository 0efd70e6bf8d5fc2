#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

namespace stillgreen::mcp {

/// A way to cancel each request of a message, by the JSON of the request's id. Only a batch has several.
using Cancellers = std::map<std::string, std::stop_source>;

/// The messages that have been read and not yet answered. They are handed out in order, one at a time, so a
/// call sees what the calls before it wrote. A message that is cancelled gives up its turn at once, even if
/// its work cannot stop. Any thread may use the inbox.
class Inbox {
public:
    struct Message {
        std::optional<std::string> text; ///< Empty for a message that was too long.
        Cancellers requests;
    };
    using Turn = std::shared_ptr<Message>;

    /// Waits while the inbox is full.
    void add(Message message);
    /// Does nothing if no request with that id is waiting or running.
    void cancel(const std::string& id);
    bool isIdle() const;

    /// Waits for the next message's turn. Null once the inbox is closed and empty.
    [[nodiscard]] Turn next();
    void finish(const Turn& turn);

    /// Says that no more messages will come.
    void close();
    /// Closes the inbox, and cancels all that it holds.
    void abandon();

private:
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Turn> waiting_;
    std::size_t waitingBytes_ = 0;
    Turn running_;
    bool isClosed_ = false;
};

} // namespace stillgreen::mcp
