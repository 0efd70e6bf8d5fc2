#pragma once

#include "app/config/config_entry.h"
#include "core/base/deadline.h"
#include "core/incidents/delivery_queue.h"
#include "core/json/writer.h"
#include "core/net/http_client.h"

#include <functional>

namespace stillgreen::notify {

/// One try at sending a message.
struct Attempt {
    const Message& message;
    Instant now;
    std::function<std::string(const Notice&)> linkTo; ///< Returns an empty string if there is no link.
    Deadline deadline;
    std::stop_token stop;
    std::string authorities;
    Resumption resumption;
};

struct Reply {
    enum class Kind {
        TryAgain,
        SlowDown, ///< The receiver works, and wants fewer requests.
        Refused,  ///< A retry is unlikely to help until somebody fixes the cause.
        Accepted,
        Unfinished, ///< Nothing went wrong, but some parts wait for an earlier message or for more time.
    };

    Kind kind = Kind::TryAgain;
    std::string text;
    Duration retryAfter{0};
    /// The state of every part, including those of earlier attempts. Empty if nothing has changed.
    Parts parts;

    /// Whether nothing of the message is left to try.
    bool finishes() const { return kind == Kind::Accepted || (!parts.isEmpty() && parts.deferred.empty()); }
};

/// Makes one attempt at a message. It may be called on any thread, and must return by the attempt's deadline.
using Send = std::function<Reply(const Attempt&)>;

/// A kind of channel turns a message into a request and reads the reply. The Sender handles retries, ordering
/// and logging.
struct ChannelKind {
    std::string_view name;
    std::string_view keys; ///< Its own keys in config.yaml, separated by spaces.
    Send (*configure)(ConfigEntry&) = nullptr;
    bool forgets = false; ///< Open alerts must be sent to the receiver again every minute.
    /// Reads an entry's recipients, for a kind that has them. Each is a part of every message.
    std::vector<std::string> (*readRecipients)(const json::Value& entry) = nullptr;
};

extern const ChannelKind alertmanager, commandChannel, discord, email, ntfy, pagerDuty, slack, teams,
    telegram, webhook;

[[nodiscard]] std::span<const ChannelKind* const> allKinds();
[[nodiscard]] std::vector<std::string_view> kindNames();

struct Channel {
    std::string name;
    ChannelKind kind;
    Send send;
    Duration timeout = std::chrono::seconds(20);
    std::string authorities;
    std::vector<std::string> secrets;
    std::vector<std::string> recipients;

    /// Reads a channel's entry in config.yaml. Throws a Refusal.
    [[nodiscard]] static Channel read(std::string name, const json::Value& entry);
    [[nodiscard]] static Result<Channel> from(std::string name, const Json& entry);

    /// Calls `send` with this channel's time limit. The reply's text is short, on one line, and has no
    /// secret.
    [[nodiscard]] Reply deliver(const Message& message, Instant now,
                                std::function<std::string(const Notice&)> linkTo, std::stop_token stop,
                                Resumption resumption = {}) const;

    /// Whether the channel still sends `part`. False for a recipient who was taken off its list.
    bool hasPart(const std::string& part) const;
};

} // namespace stillgreen::notify
