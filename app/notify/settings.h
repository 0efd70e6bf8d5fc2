#pragma once

#include "app/notify/channel.h"
#include "app/workspace/lane_selector.h"
#include "core/incidents/channel_log.h"
#include "core/time/hours.h"

namespace stillgreen::notify {

struct Route {
    struct Escalation {
        Duration after{0};
        std::vector<std::string> to;
    };

    LaneSelector lanes;
    std::vector<Topic> topics{Topic::Lane};
    std::vector<std::string> to;
    Terms terms;
    std::optional<Escalation> escalation;
    std::optional<Hours> hours;        ///< Outside these, all that the route would tell waits.
    std::vector<std::string> holidays; ///< The names of the ledger's lists of days that have no hours.
};

struct ScheduledReport {
    std::string title;
    std::string
        key; ///< Identifies the report in the record of what was sent. It changes when the entry does.
    Schedule schedule;
    LaneSelector lanes;
    std::vector<std::string> to;
};

/// Makes and checks the signed links in messages. A link lets its holder see one lane, and acknowledge its
/// incident, until the link expires.
class Links {
public:
    static constexpr Duration validity = std::chrono::days(3);

    Links() = default;
    /// With no `key`, the one in the configuration folder is used, and made when it is first needed.
    Links(std::string base, std::string key) : base_(std::move(base)), key_(std::move(key)) {}

    const std::string& base() const { return base_; }
    /// The link for `notice`, or an empty string if no base URL is set.
    std::string to(const Notice& notice, Instant now) const;
    /// The value of a link's `pass`. Empty if there is no key to sign it with.
    std::string passFor(std::string_view lane, Instant now) const;
    /// Whether this machine's key signed `pass` for `lane`, and it has not expired.
    bool admits(std::string_view pass, std::string_view lane, Instant now) const;

    /// Stores the hashes of a message's links, so that servers with other keys accept them. It stores nothing
    /// for a configured key, which every server is given.
    [[nodiscard]] Result<void> share(const Message& message, const Ledger& ledger, Instant now) const;

private:
    std::string signature(std::string_view lane, std::string_view expiry) const;

    std::string base_;
    std::string key_;
};

/// The part of config.yaml that says who is told of what.
struct Settings {
    struct Heartbeat {
        std::string url;
        Duration every = std::chrono::minutes(1);
    };

    std::vector<Channel> channels;
    std::vector<Route> routes;
    std::vector<ScheduledReport> reports;
    std::optional<Heartbeat> heartbeat;
    Links links;
    Zone zone; ///< The time zone of the times in messages.

    /// Reads the settings from the root of a parsed config.yaml. Throws a Refusal, also for an unknown
    /// top-level key.
    [[nodiscard]] static Settings read(const json::Value& root);

    /// The channel called `name`, or null.
    const Channel* channel(std::string_view name) const;
    bool isRouted(Topic topic) const;
    /// The terms on which `alert` goes to `channel`, or nothing if it does not. Every matching route applies,
    /// and a lane that matches none goes to every channel.
    std::optional<Terms> termsFor(const Alert& alert, const std::string& channel, Instant now,
                                  const HolidayLists& holidays) const;
    /// The names of the lists of holidays that the routes use.
    std::set<std::string> holidaysInUse() const;
};

/// The id of the lane that exists while messages to that channel fail.
[[nodiscard]] inline std::string laneOfChannel(std::string_view name) {
    return "channel/" + std::string(name);
}

} // namespace stillgreen::notify
